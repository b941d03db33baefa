#![doc = include_str!("../README.md")]

mod fitted;
mod model;
mod targets;

pub use fitted::{Fitted, Labels};
pub use model::ShieldingModel;
pub use targets::{COMPONENTS, TargetNormaliser};
