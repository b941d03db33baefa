//! Trains shift models on structures with measured shifts, and scores them.

mod config;
mod dataset;
mod loss;
mod observations;
mod score;
mod task;
mod transfer;

pub use config::{Stage, TrainingConfig};
pub use score::{RoleScore, Scores, evaluate};
pub use task::{train, train_from};
