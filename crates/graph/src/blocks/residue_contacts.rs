//! How a residue sees each of its nearest residues, which [`Contacts`](crate::Contacts) holds.

use crate::block::{Block, Column, Rows, Scaling};

pub const BLOCK: Block = Block::typed("residue_contacts", Rows::Edges, columns);

fn columns() -> Vec<Column> {
    let points = ["N", "O", "CA", "CB"];
    let pairs = |what| points.into_iter().flat_map(move |own| points.map(|other| format!("{own} to {other} {what}")));
    let directions = points.into_iter().flat_map(|other| ["x", "y", "z"].map(|axis| format!("{other} {axis}")));
    let places = [-4, -3, -2, -1, 1, 2, 3, 4].map(|step| format!("residue {step:+}"));
    let names = pairs("distance").chain(pairs("touch")).chain(directions).chain(places);
    Column::list(0, Scaling::Unscaled, &Vec::from_iter(names).join(", "))
}
