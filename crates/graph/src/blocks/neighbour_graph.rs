//! How the two atoms of an edge are related, as [`kind_descriptors`](crate::kind_descriptors) gives it.

use crate::block::{Block, Column, Rows, Scaling};

pub const BLOCK: Block = Block::typed("neighbour_graph", Rows::Edges, columns);

fn columns() -> Vec<Column> {
    let names = "single bond, bond to hydrogen, conjugated bond, peptide bond, disulfide, one bond apart, two bonds apart, \
        three bonds apart, farther, same residue, residue -1, residue +1, residue -2, residue +2, residue -3 or -4, \
        residue +3 or +4, same ring, other chain";
    Column::list(0, Scaling::Unscaled, names)
}
