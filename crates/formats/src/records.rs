//! One model, as the readers of text formats give it.

use nmr_molecule::{DVec3, Frame, ListedAtom, Listing};

use crate::{Cause, limits};

/// The atoms and coordinates of one model.
#[derive(Default)]
pub(crate) struct Records {
    pub listing: Listing,
    pub frame: Frame,
    /// Whether the file ends with no record to close it, so that it may have been cut between two atoms.
    pub unclosed: bool,
    /// Whether a record that ends a whole file follows it, so that the next model may be of another file.
    pub ends_a_file: bool,
    /// Whether the next model may be a copy of it in an assembly.
    pub may_have_copies: bool,
}

impl Records {
    pub fn push(&mut self, atom: ListedAtom, position: DVec3) -> Result<(), Cause> {
        limits::atom_count(self.len() + 1)?;
        self.frame.positions.push(limits::position(self.len(), position)?);
        self.listing.atoms.push(atom);
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.listing.atoms.len()
    }

    pub fn is_empty(&self) -> bool {
        self.listing.atoms.is_empty()
    }
}
