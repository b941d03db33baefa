#![doc = include_str!("../README.md")]

mod branch;
mod config;
mod encoded;
mod fitted;
mod folded;
mod frames;
mod groups;
mod layers;
mod member;
mod model;
pub mod names;
mod plan;
mod projection;
mod readout;
mod roles;

pub use config::{Encoders, ResidueEmbedding, ShiftConfig};
pub use fitted::{Fitted, Labels};
pub use frames::FrameSettings;
pub use model::{Linearised, Prepared, ShiftModel};
pub use nmr_encoder::Dropout;
pub use nmr_units::Estimate;
pub use roles::{Nucleus, Role};
