//! Readers for structures (PDB, mmCIF, GRO), topologies (PSF, Amber prmtop), trajectories (XTC, TRR, DCD, Amber
//! NetCDF), computed shielding tensors, shift lists and tables.
//!
//! A format is told by content, never by file name. Readers keep the file's own names and know no chemistry. All
//! lengths come out in Å.
//!
//! ```
//! let text = "ATOM      1  N   MET A   1      27.343  24.294   2.683  1.00 14.70           N\n";
//! let structure = nmr_formats::read_structure_from("example", text.as_bytes())?;
//! assert_eq!(structure.listing.atoms[0].residue_name, "MET");
//! assert_eq!(structure.frame.unwrap().positions[0].x, 27.343);
//! assert_eq!(structure.later_models.count(), 0);
//! # Ok::<(), nmr_formats::Error>(())
//! ```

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
mod pdb;
mod prmtop;
mod psf;
pub mod shieldings;
mod shift_list;
mod source;
mod star;
mod structure;
pub mod table;
mod trajectory;
mod units;
mod weights;

pub use error::{Cause, Cut, Error, Place};
pub use format::Format;
pub use models::{Model, Models};
pub use shift_list::{ListedShift, ShiftList};
pub use source::Source;
pub use structure::{Structure, read_structure, read_structure_from};
pub use trajectory::Trajectory;
pub use weights::Weights;
