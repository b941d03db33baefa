//! Fourier terms of a residue's side-chain angles, alone and in pairs. Those of an angle that it lacks are zero.

use std::array::from_fn;

use crate::block::{Block, Column, Measure, Rows, Scaling};
use crate::dihedrals::{Angles, CHI1, CHI2, CHI3, CHI4, PHI, PSI, ROTAMER_DESCRIPTORS, SINGLE_DESCRIPTORS, harmonics};
use crate::shared::{SharedPreparation, scalars};

pub const BLOCK: Block = Block::new("rotamers", Rows::Residues, columns, prepare);
#[rustfmt::skip]
const PAIRS: [[usize; 2]; 10] = [
    [PHI, PSI], [PHI, CHI1], [PSI, CHI1], [PHI, CHI2], [PSI, CHI2], [CHI1, CHI2], [CHI1, CHI3], [CHI2, CHI3], [CHI2, CHI4], [CHI3, CHI4],
];

fn columns() -> Vec<Column> {
    let angles = ["omega", "phi", "psi", "chi1", "chi2", "chi3", "chi4", "chi5"];
    let term = |angle: usize, k: usize| {
        format!("{} {}", ["cos", "sin", "cos 2", "sin 2", "cos 3", "sin 3", "has"][k], angles[angle])
    };
    let singles = (0..SINGLE_DESCRIPTORS).map(|k| term(CHI1 + k / 7, k % 7));
    let pairs =
        PAIRS.iter().flat_map(|&[a, b]| (0..16).map(move |k| format!("{} × {}", term(a, k / 4), term(b, k % 4))));
    Column::list(0, Scaling::ScaledWhereSet, &Vec::from_iter(singles.chain(pairs)).join(", "))
}

fn prepare(shared: &SharedPreparation) -> Measure {
    let torsions = shared.torsions();
    Box::new(move |frame| scalars(frame.angles(&torsions).iter().map(descriptors).collect()))
}

/// The descriptors of single angles, then of pairs.
fn descriptors(angles: &Angles) -> [f32; ROTAMER_DESCRIPTORS] {
    let series = angles.map(|angle| harmonics(angle.unwrap_or_default()));
    let term = |angle: usize, term: usize| series[angle].as_flattened()[term] as f32;
    from_fn(|column| match column.checked_sub(SINGLE_DESCRIPTORS) {
        None if column % 7 == 6 => f32::from(angles[CHI1 + column / 7].is_some()),
        None => term(CHI1 + column / 7, column % 7),
        Some(column) => term(PAIRS[column / 16][0], column / 4 % 4) * term(PAIRS[column / 16][1], column % 4),
    })
}
