#![doc = include_str!("../README.md")]

mod closure;
mod conformer;
mod error;
mod features;
mod files;
mod header;
mod mopac;

pub use conformer::Conformer;
pub use error::{Error, Unfit};
pub use files::{InputFiles, Supplied};
pub use mopac::Mopac;
