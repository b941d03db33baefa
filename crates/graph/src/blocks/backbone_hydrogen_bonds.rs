//! The strength of the hydrogen bonds at the NH and CO of an atom's residue, and at the CO before it.

use crate::block::{Block, Column, Measure, Rows, SharedPreparation};

pub const BLOCK: Block = Block::new(
    "backbone_hydrogen_bonds",
    Rows::Atoms,
    || Column::scalars("NH bond, CO bond, previous CO bond"),
    prepare,
);

fn prepare(shared: &SharedPreparation) -> Measure {
    let (partners, backbones) = (shared.partners(), shared.backbones());
    Box::new(move |frame| {
        let bonds = frame.hydrogen_bonds(&partners);
        let at =
            |residue: usize, atom: usize| backbones[residue].map_or(0.0, |own| partners.own_bonds(own[atom], bonds)[0]);
        frame.of_residues(|residue, [previous, _]| [at(residue, 0), at(residue, 2), previous.map_or(0.0, |k| at(k, 2))])
    })
}
