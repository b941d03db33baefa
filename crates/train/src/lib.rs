#![doc = include_str!("../README.md")]

mod conformers;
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
pub use shift::{Evaluation, Parent, RoleScore, Scores, Stage, TrainingConfig, evaluate, join, train};
pub use state::EpochMetrics;
