#![doc = include_str!("../README.md")]

mod branch;
mod config;
mod fitted;
mod folded;
mod labels;
mod layers;
mod member;
mod model;
pub mod names;
mod prepared;
mod projection;
mod readout;
mod roles;
mod rotamer;

pub use config::{Encoders, ResidueEmbedding, ShiftConfig};
pub use fitted::Fitted;
pub use labels::Labels;
pub use model::{Estimate, ShiftModel};
pub use nmr_encoder::Dropout;
pub use prepared::Prepared;
pub use roles::{Nucleus, Role};
