//! Protein chemistry: from the atoms that a file lists to a complete, whole molecule.
//!
//! A [`Listing`] and its [`Frame`]s are what a file says. [`Protein::prepare`] finds the chains in them, decides
//! bonds and protonation, and plans how to rebuild what is missing. Each frame then gives a [`Conformation`] with
//! every hydrogen in place. This crate knows nothing of file formats or networks.
//!
//! ```
//! use nmr_molecule::{DVec3, Frame, ListedAtom, Listing, Preparation, Protein};
//!
//! let backbone = [("N", [0.0, 0.0, 0.0]), ("CA", [1.46, 0.0, 0.0]), ("C", [2.0, 1.42, 0.0])];
//! let atoms = backbone.map(|(name, _)| ListedAtom { name: name.into(), residue_name: "ALA".into(), ..Default::default() });
//! let listing = Listing { atoms: atoms.into(), ..Default::default() };
//! let frame = Frame { positions: backbone.map(|(_, xyz)| DVec3::from(xyz)).into(), cell: None };
//!
//! let protein = Protein::prepare(listing.into(), &frame, &Preparation::default())?;
//! let positions = protein.conformation(&frame)?.positions;
//! let [cb, hb1] = protein.topology().find_all(0, ["CB", "HB1"]).unwrap();
//! assert!((positions[cb].distance(positions[hb1]) - 1.09).abs() < 1e-9);
//! # Ok::<(), nmr_molecule::Error>(())
//! ```

mod as_listed;
mod assemble;
mod cell;
mod chains;
mod confidence;
mod error;
mod flags;
pub mod geometry;
mod grid;
mod hydrogens;
mod inspect;
mod links;
mod listing;
mod names;
mod note;
mod protein;
mod protonation;
mod rebuild;
mod records;
mod sequence;
mod sites;
mod survey;
mod template;
mod topology;
mod whole;

pub use as_listed::{AsListed, ListedConformation, Placing};
pub use cell::Cell;
pub use error::{AtomPlace, Error};
pub use flags::{Flag, Flags};
pub use glam::DVec3;
pub use grid::Grid;
pub use listing::{Frame, ListedAtom, Listing, Origin, ResidueId};
pub use note::{Note, brief_list};
pub use protein::{Conformation, Preparation, Protein};
pub use sequence::Monomer;
pub use sites::Named;
pub use smol_str::SmolStr;
pub use template::{Element, ResidueKind};
pub use topology::{Atom, End, Residue, State, Topology};
