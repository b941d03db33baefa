#![doc = include_str!("../README.md")]

mod closure;
mod conformer;
mod container;
mod error;
mod features;
mod files;
mod mopac;

pub use conformer::Conformer;
pub use error::{Error, Unfit};
pub use files::{InputFiles, Supplied};
pub use mopac::Mopac;
