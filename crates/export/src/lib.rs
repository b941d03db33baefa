#![doc = include_str!("../README.md")]

mod chains;
mod format;
mod frame_array;
mod json;
mod magres;
mod nef;
mod nmr_star;
mod per_frame;
mod refusal;
mod saved;
mod shiftx2;
mod sparky;
mod spin_systems;
mod star;
mod table;
mod talos;
mod tensor_columns;
mod tensors;

pub use format::{Format, plain_name};
pub use frame_array::FrameArray;
pub use per_frame::PerFrameFile;
pub use saved::SavedTable;
pub use tensor_columns::{DESCRIPTION_COLUMNS, SUMMARY_COLUMNS, describe, summarise, summary_of};
pub use tensors::TensorFormat;

const PROGRAM: &str = concat!("nmr ", env!("CARGO_PKG_VERSION"));
