#![doc = include_str!("../README.md")]

mod blocks;
mod edges;
mod fitted;
mod labels;
mod settings;

pub use blocks::{FittedBlock, find_block};
pub use edges::edges;
pub use fitted::FittedInputs;
pub use labels::LabelRows;
pub use settings::{EncoderSettings, check_width};
