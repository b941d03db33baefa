//! Protein chemistry.

mod cell;
mod listing;

pub use cell::Cell;
pub use glam::DVec3;
pub use listing::{Frame, ListedAtom, Listing, Origin, ResidueId};
pub use smol_str::SmolStr;
