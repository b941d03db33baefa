//! The electric field of the protein's charges at each atom, in e/Å², and its part along the atom's bonds.

use crate::block::{Block, Column, Measure, Rows, Scaling, SharedPreparation};
use crate::hydrogen_bonds::outer_atoms;

pub const BLOCK: Block = Block::new("electric_field", Rows::Atoms, columns, prepare);

fn columns() -> Vec<Column> {
    [Column::scalars("field along bond"), Column::list(1, Scaling::Scaled, "field")].concat()
}

fn prepare(shared: &SharedPreparation) -> Measure {
    let (sensors, atoms) = (shared.sensors(), shared.topology.atoms());
    // The field is projected on the mean direction of these bonds.
    let bonds = |index: usize| match atoms[index].parent {
        Some(parent) if atoms[index].bonded.len() == 1 => [[parent, index]].into(),
        _ => outer_atoms(shared.topology, index).map(|other| [index, other]).collect(),
    };
    let bonds: Vec<Box<[[usize; 2]]>> = (0..atoms.len()).map(bonds).collect();
    Box::new(move |frame| {
        let (around, at) = (frame.surroundings(&sensors), frame.positions);
        let [along, ..] = frame.of_atoms(|atom| {
            let directions = bonds[atom].iter().map(|&[from, to]| (at[to] - at[from]).normalize_or_zero());
            [around[atom].field.dot(directions.sum()) / bonds[atom].len().max(1) as f64]
        });
        [along, around.iter().flat_map(|own| own.field.as_vec3().to_array()).collect(), Vec::new()]
    })
}
