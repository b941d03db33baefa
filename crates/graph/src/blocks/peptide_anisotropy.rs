//! The field of the peptide groups' magnetic anisotropy, each taken as a point dipole.

use crate::anisotropy::{Anisotropy, Plane};
use crate::block::{Block, Column, Rows};

/// In Å: how far each is felt.
const RANGE: f32 = 9.0;

pub const BLOCK: Block = Block::new(
    "peptide_anisotropy",
    Rows::Atoms,
    || Column::scalars("peptide anisotropy"),
    |shared| {
        let planes = Anisotropy::new(shared.topology, Plane::peptides(shared.topology), RANGE);
        Box::new(move |frame| [planes.measure(frame.positions), Vec::new(), Vec::new()])
    },
)
.with_backward(|shared| {
    let planes = Anisotropy::new(shared.topology, Plane::peptides(shared.topology), RANGE);
    Box::new(move |frame, upstream, slopes| planes.add_slopes(frame.positions, upstream, slopes))
});
