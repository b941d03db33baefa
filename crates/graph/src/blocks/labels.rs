//! Each atom's 17 categories, which [`Chemistry`](crate::Chemistry) gives.

use crate::Label;
use crate::block::{Block, Column, Rows, Scaling};

pub const BLOCK: Block = Block::typed("labels", Rows::Atoms, columns);

fn columns() -> Vec<Column> {
    Column::list(0, Scaling::Categorical, &Label::TABLES.map(|table| table.1).join(", "))
}
