//! Trains shift models on structures with measured shifts, and scores them. It knows nothing of terminals.
//!
//! ```
//! use nmr_train::TrainingConfig;
//!
//! let config = TrainingConfig::from_toml("seed = 7\n[model]\nradial_width = 24")?;
//! assert_eq!((config.seed, config.model.radial_width), (7, 24));
//! assert!(TrainingConfig::from_toml("sede = 7").is_err());
//! # Ok::<(), String>(())
//! ```

mod config;
mod corpus;
mod dataset;
mod error;
mod loss;
mod observations;
mod optimiser;
mod run;
mod score;
mod state;
mod trainer;

pub use config::{Stage, TrainingConfig};
pub use corpus::Corpus;
pub use error::Error;
pub use run::{Event, Outcome, train};
pub use score::{RoleScore, Scores, evaluate};
pub use state::EpochMetrics;
