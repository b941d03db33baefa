//! The cosine and sine of the torsion angles of an atom's residue and of both neighbours. A missing angle gives zeros.

use crate::block::{Block, Column, Measure, Rows, SharedPreparation};
use crate::dihedrals::{CHI1, CHI2, PHI, PSI};

pub const BLOCK: Block = Block::new("torsions", Rows::Atoms, columns, prepare);

fn columns() -> Vec<Column> {
    let angles = ["phi", "psi", "chi1", "chi2"];
    let residues = [("", &angles[..]), ("previous ", &angles[..3]), ("next ", &angles[..3])];
    let pair = |side: &str, angle: &str| Column::scalars(&format!("{side}cos {angle}, {side}sin {angle}"));
    residues.iter().flat_map(|(side, angles)| angles.iter().flat_map(move |angle| pair(side, angle))).collect()
}

fn prepare(shared: &SharedPreparation) -> Measure {
    let torsions = shared.torsions();
    Box::new(move |frame| {
        let angles = frame.angles(&torsions);
        frame.of_residues::<20>(|residue, neighbours| {
            let (own, [previous, next]) = (angles[residue], neighbours.map(|k| k.map_or([None; 8], |k| angles[k])));
            let all = [own[PHI], own[PSI], own[CHI1], own[CHI2]].into_iter();
            let mut all = all
                .chain([previous, next].into_iter().flat_map(|side| [side[PHI], side[PSI], side[CHI1]]))
                .flat_map(Option::unwrap_or_default);
            std::array::from_fn(|_| all.next().unwrap_or_default())
        })
    })
}
