//! Hetero groups: ligands, metals, nucleic acids, and the atoms that a modification adds to a residue.

mod elements;
mod groups;
mod listed;
mod perception;
mod placement;

pub use groups::{Hetero, HeteroAtom, HeteroGroup, HeteroKind, Ring};
pub(crate) use listed::ListedGroup;
pub(crate) use perception::perceive;
pub(crate) use placement::Placement;
