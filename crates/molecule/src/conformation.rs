//! The coordinates of a prepared protein in one frame.

use glam::DVec3;

use crate::{Flags, Grid, Topology};

/// In Å: how far a broken bond spoils the values of other residues' atoms.
const SPOILED_REACH: f64 = 5.0;

/// The coordinates of a [`Topology`]: whole, complete, and with prochiral atoms named by handedness.
#[derive(Clone, Debug, Default)]
pub struct Conformation {
    /// In Å, one for each atom.
    pub positions: Vec<DVec3>,
    /// In Å, one for each of the topology's hetero atoms.
    pub hetero_positions: Vec<DVec3>,
    /// The flags of each atom.
    pub flags: Vec<Flags>,
    /// The atoms of each bond that has an impossible length in this frame.
    pub broken_bonds: Vec<[usize; 2]>,
}

impl Conformation {
    /// For each atom, whether it is in a residue with a broken bond or near such a bond, so that its values are wrong.
    pub fn spoiled(&self, topology: &Topology) -> Vec<bool> {
        let ends = self.broken_bonds.as_flattened();
        if ends.is_empty() {
            return vec![false; self.positions.len()];
        }
        let grid = Grid::new(ends.iter().map(|&atom| (atom, self.positions[atom])), SPOILED_REACH);
        let mut spoiled: Vec<_> =
            self.positions.iter().map(|&at| grid.any_near(at, SPOILED_REACH, |_, _| true)).collect();
        ends.iter().for_each(|&atom| spoiled[topology.residue_of(atom).atoms.clone()].fill(true));
        spoiled
    }
}
