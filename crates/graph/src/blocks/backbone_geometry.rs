//! How far the peptide bond before an atom's residue is twisted, and how far its angle at CA is opened.

use crate::block::{Block, Column, Measure, Rows, SharedPreparation};
use crate::dihedrals::OMEGA;

pub const BLOCK: Block =
    Block::new("backbone_geometry", Rows::Atoms, || Column::scalars("sin omega, N-CA-C angle"), prepare);

fn prepare(shared: &SharedPreparation) -> Measure {
    let (torsions, backbones) = (shared.torsions(), shared.backbones());
    Box::new(move |frame| {
        frame.of_residues(|residue, _| {
            let degrees = backbones[residue].map_or(111.0, |atoms| {
                let [n, ca, c] = atoms.map(|atom| frame.positions[atom]);
                (n - ca).normalize().dot((c - ca).normalize()).clamp(-1.0, 1.0).acos().to_degrees()
            });
            // The angle levels off, since its tails are faults of a model or thermal motion in a simulation.
            [frame.angles(&torsions)[residue][OMEGA].map_or(0.0, |omega| omega[1]), ((degrees - 111.0) / 10.0).tanh()]
        })
    })
}
