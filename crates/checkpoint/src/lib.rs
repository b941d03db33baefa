#![doc = include_str!("../README.md")]

mod container;
mod error;
mod file;
mod replace;

pub use container::Container;
pub use error::Error;
pub use file::{Array, Arrays, Checkpoint, FORMAT_VERSION, Precision};
pub use replace::Replacement;
