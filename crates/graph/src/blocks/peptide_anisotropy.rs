//! The field of the peptide groups' magnetic anisotropy, each taken as a point dipole.

use crate::block::{Block, Column, Rows};

pub const BLOCK: Block = Block::new(
    "peptide_anisotropy",
    Rows::Atoms,
    || Column::scalars("peptide anisotropy"),
    |shared| {
        let sensors = shared.sensors();
        Box::new(move |frame| frame.of_atoms(|atom| [frame.surroundings(&sensors)[atom].dipoles[1]]))
    },
);
