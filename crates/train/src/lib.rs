//! Trains shift models on measured shifts and shielding models on computed tensors, and scores them. It knows nothing
//! of terminals.
//!
//! ```
//! use nmr_train::TrainingConfig;
//!
//! let config = TrainingConfig::from_toml("seed = 7\n[model]\nradial_width = 24")?;
//! assert_eq!((config.seed, config.model.radial_width), (7, 24));
//! assert!(TrainingConfig::from_toml("sede = 7").is_err());
//! # Ok::<(), String>(())
//! ```

mod corpus;
mod error;
mod optimiser;
mod run;
mod settings;
mod shielding;
mod shift;
mod state;
mod task;
mod trainer;

pub use corpus::Corpus;
pub use error::Error;
pub use run::{Event, Outcome};
pub use shielding::{ShieldingConfig, evaluate_shielding, train_shielding};
pub use shift::{Evaluation, Parent, RoleScore, Scores, Stage, TrainingConfig, evaluate, join, train, train_from};
pub use state::EpochMetrics;
