//! A protein's residues, without their atoms.

use crate::{End, ResidueId, ResidueKind, State, Topology};

/// A residue of a sequence.
#[derive(Clone, Debug, PartialEq)]
pub struct Monomer {
    /// Its place in the file.
    pub id: ResidueId,
    /// What it is.
    pub kind: ResidueKind,
    /// Whether it is a cysteine in a disulfide.
    pub disulfide: bool,
    /// A number that the residues of one chain share.
    pub chain: usize,
    /// The indices of the residues that are bonded to its N and its C.
    pub neighbours: [Option<usize>; 2],
}

impl Topology {
    /// Its residues, as they would be indexed after `earlier` others.
    pub fn sequence(&self, earlier: usize) -> impl Iterator<Item = Monomer> {
        self.residues.iter().map(move |residue| Monomer {
            id: residue.id.clone(),
            kind: residue.kind,
            disulfide: residue.state == State::Disulfide,
            chain: earlier + residue.chain,
            neighbours: [residue.before, residue.after].map(|end| End::residue(end).map(|index| earlier + index)),
        })
    }
}
