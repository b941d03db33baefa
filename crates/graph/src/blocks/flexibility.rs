//! How rigid an atom's residue is likely to be: an order parameter from contacts, and its nearness to a chain's end.

use std::iter::successors;

use nmr_molecule::Residue;

use crate::block::{Block, Column, Measure, Rows, SharedPreparation};

pub const BLOCK: Block = Block::new("flexibility", Rows::Atoms, || Column::scalars("order, near end"), prepare);
/// A hetero group has the values of a residue in a core.
const BOUND: [f64; 2] = [0.95, 0.0];

fn prepare(shared: &SharedPreparation) -> Measure {
    let (sensors, backbones, residues) = (shared.sensors(), shared.backbones(), shared.topology.residues());
    let nearness = |index: usize| {
        let to_end =
            |step: fn(&Residue) -> Option<usize>| successors(Some(index), |&k| step(&residues[k])).take(13).count() - 1;
        (-(to_end(|own| own.before.residue()).min(to_end(|own| own.after.residue())) as f64) / 2.5).exp()
    };
    let nearness: Vec<_> = (0..residues.len()).map(nearness).collect();
    let first_hetero = shared.protein_residues();
    Box::new(move |frame| {
        let around = frame.surroundings(&sensors);
        let contacts = |residue: Option<usize>| {
            residue.and_then(|k| backbones[k]).map_or(0.0, |atoms| atoms.iter().map(|&k| around[k].contacts).sum())
        };
        frame.of_residues(|residue, [previous, next]| {
            if residue >= first_hetero {
                return BOUND;
            }
            [(0.6 * (contacts(previous) + 2.0 * contacts(Some(residue)) + contacts(next))).tanh(), nearness[residue]]
        })
    })
}
