//! Values from 0 to 1 that say which of the other measurements apply to an atom.

use crate::block::{Block, Column, Measure, Rows, Scaling, SharedPreparation};
use crate::dihedrals::{CHI1, CHI2, OMEGA, PHI, PSI};

pub const BLOCK: Block = Block::new("applicability", Rows::Atoms, columns, prepare);

fn columns() -> Vec<Column> {
    let names = "has phi, has psi, has chi1, has chi2, has previous chi1, has next chi1, has cis peptide, has own bond";
    Column::list(0, Scaling::Unscaled, names)
}

fn prepare(shared: &SharedPreparation) -> Measure {
    let (torsions, partners, first_hetero) = (shared.torsions(), shared.partners(), shared.protein_residues());
    Box::new(move |frame| {
        let angles = frame.angles(&torsions);
        let mut values = frame.of_residues(|residue, neighbours| {
            let (own, [previous, next]) = (angles[residue], neighbours.map(|k| angles[k?][CHI1]));
            // A hetero group counts as a side chain inside a chain, whose angles average to nothing.
            let applies = |angle: Option<_>| (angle.is_some() || residue >= first_hetero).into();
            let [a, b, c, d, e, f] = [own[PHI], own[PSI], own[CHI1], own[CHI2], previous, next].map(applies);
            [a, b, c, d, e, f, own[OMEGA].map_or(0.0, |omega| (1.0 + omega[0]) / 2.0), 0.0]
        });
        values[0].chunks_mut(8).enumerate().for_each(|(atom, row)| row[7] = partners.can_bond(atom).into());
        values
    })
}
