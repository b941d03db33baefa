//! The field of the aromatic rings' currents, each taken as a point dipole.

use crate::block::{Block, Column, Rows};

pub const BLOCK: Block = Block::new(
    "ring_currents",
    Rows::Atoms,
    || Column::scalars("ring current"),
    |shared| {
        let sensors = shared.sensors();
        Box::new(move |frame| frame.of_atoms(|atom| [frame.surroundings(&sensors)[atom].dipoles[0]]))
    },
);
