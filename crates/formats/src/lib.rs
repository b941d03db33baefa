#![doc = include_str!("../README.md")]

mod assemblies;
mod element;
mod error;
mod field;
mod format;
mod gro;
pub mod limits;
mod lines;
mod mmcif;
mod models;
mod origin;
mod parts;
mod pdb;
mod prmtop;
mod psf;
mod records;
mod sequence;
pub mod shieldings;
mod shift_list;
mod source;
mod star;
mod structure;
pub mod table;
mod trajectory;
mod units;
mod weights;

pub use error::{Cause, Error, Place, Truncation};
pub use format::Format;
pub use models::{Model, Models};
pub use sequence::Sequences;
pub use shift_list::{Conditions, ListedShift, ShiftList};
pub use source::Source;
pub use structure::{Structure, read_assembly, read_structure, read_structure_from};
pub use trajectory::{Bookmark, Trajectory, write_trr_frame};
pub use weights::Weights;
