//! An atom's own hydrogen bonds, or those of the hydrogens or oxygens that it carries.

use crate::block::{Block, Column, Rows};

pub const BLOCK: Block = Block::new(
    "hydrogen_bonds",
    Rows::Atoms,
    || Column::scalars("own bond, donor cosine, acceptor cosine"),
    |shared| {
        let partners = shared.partners();
        Box::new(move |frame| frame.of_atoms(|atom| partners.own_bonds(atom, frame.hydrogen_bonds(&partners))))
    },
);
