//! Trains shielding models on structures with computed tensors, and scores them.

mod calculations;
mod config;
mod conformed;
mod dataset;
mod labelled;
mod score;
mod task;

pub use config::ShieldingConfig;
pub(crate) use labelled::labelled_conformer;
pub use score::evaluate_shielding;
pub use task::train_shielding;
