//! Trains shift models on structures with measured shifts, and scores them.

mod calibration;
mod config;
mod dataset;
mod example;
mod join;
mod loss;
mod parent;
mod score;
mod statistics;
mod structure;
mod task;
mod thermal;
mod unknowns;

pub use config::{Stage, TrainingConfig};
pub use join::join;
pub use parent::{Guides, Parent};
pub use score::{Evaluation, RoleScore, Scores, evaluate};
pub use task::train;
