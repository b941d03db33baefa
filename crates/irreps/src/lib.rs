#![doc = include_str!("../README.md")]

mod coupling;
mod harmonics;
mod irreps;
mod product;
mod rotation;

pub use coupling::Coupling;
pub use harmonics::{HARMONICS, harmonics};
pub use irreps::{Irreps, ParseIrrepsError, Term};
pub use product::{Path, TensorProduct};
pub use rotation::Rotation;
