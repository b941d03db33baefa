//! Hetero groups: ligands, metals, nucleic acids, and the atoms that a modification adds to a residue.

mod complex;
mod elements;
mod groups;
mod likeness;
mod listed;
mod paramagnetism;
mod perception;
mod placement;
mod rings;
mod selection;

pub(crate) use complex::add_complex;
pub use groups::{Hetero, HeteroAtom, HeteroGroup, HeteroKind, Porphyrin, Ring};
pub use likeness::Likeness;
pub(crate) use listed::ListedGroup;
pub(crate) use paramagnetism::mark_paramagnetic;
pub(crate) use perception::{Perceived, perceive};
pub(crate) use placement::Placement;
pub(crate) use selection::Selection;
