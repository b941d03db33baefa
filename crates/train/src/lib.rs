#![doc = include_str!("../README.md")]

mod conformers;
mod corpus;
mod error;
mod events;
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
pub use events::{EpochMetrics, Event, Outcome};
pub use shielding::{ShieldingConfig, evaluate_shielding, train_shielding};
pub use shift::{Evaluation, Guides, Parent, RoleScore, Scores, Stage, TrainingConfig, evaluate, join, train};
