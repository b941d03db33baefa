#![doc = include_str!("../README.md")]

mod file;
mod replace;

pub use file::{Array, Checkpoint, Error, FORMAT_VERSION, Precision};
pub use replace::Replacement;
