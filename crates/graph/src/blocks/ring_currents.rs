//! The field of the aromatic rings' currents, each taken as a point dipole.

use crate::anisotropy::{Anisotropy, Plane};
use crate::block::{Block, Column, Rows};

/// In Å: how far each is felt.
const RANGE: f32 = 13.0;

pub const BLOCK: Block = Block::new(
    "ring_currents",
    Rows::Atoms,
    || Column::scalars("ring current"),
    |shared| {
        let planes = Anisotropy::new(shared.topology, Plane::rings(shared.topology), RANGE);
        Box::new(move |frame| [planes.measure(frame.positions), Vec::new(), Vec::new()])
    },
)
.with_backward(|shared| {
    let planes = Anisotropy::new(shared.topology, Plane::rings(shared.topology), RANGE);
    Box::new(move |frame, upstream, slopes| planes.add_slopes(frame.positions, upstream, slopes))
});
