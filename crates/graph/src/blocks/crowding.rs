//! How buried an atom is: the heavy atoms within 4.5 Å and within 9 Å, counted with soft edges.

use crate::block::{Block, Column, Rows};

pub const BLOCK: Block = Block::new(
    "crowding",
    Rows::Atoms,
    || Column::scalars("near atoms, far atoms"),
    |shared| {
        let sensors = shared.sensors();
        Box::new(move |frame| frame.of_atoms(|atom| frame.surroundings(&sensors)[atom].counts))
    },
);
