//! Fourier terms of a residue's side-chain angles, alone and in pairs. Those of an angle that it lacks are zero.

use crate::block::{Block, Column, Measure, PullBack, Rows, Scaling};
use crate::dihedrals::{Angles, CHI1, CHI2, CHI3, CHI4, PHI, PSI, ROTAMER_DESCRIPTORS, SINGLE_DESCRIPTORS, harmonics};
use crate::shared::{SharedPreparation, scalars};

pub const BLOCK: Block = Block::new("rotamers", Rows::Residues, columns, prepare).with_backward(differentiate);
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
    let (series, mut values) = (series(angles), [0.0; ROTAMER_DESCRIPTORS]);
    let (singles, pairs) = values.split_at_mut(SINGLE_DESCRIPTORS);
    for (angle, values) in (CHI1..).zip(singles.as_chunks_mut::<7>().0) {
        values[..6].copy_from_slice(&series[angle]);
        values[6] = angles[angle].is_some().into();
    }
    for (&[a, b], values) in PAIRS.iter().zip(pairs.as_chunks_mut::<16>().0) {
        *values = std::array::from_fn(|k| series[a][k / 4] * series[b][k % 4]);
    }
    values
}

/// The cosines and sines of each angle's three harmonics.
fn series(angles: &Angles) -> [[f32; 6]; 8] {
    angles.map(|angle| {
        let harmonics = harmonics(angle.unwrap_or_default());
        std::array::from_fn(|k| harmonics[k / 2][k % 2] as f32)
    })
}

fn differentiate(shared: &SharedPreparation) -> PullBack {
    let torsions = shared.torsions();
    Box::new(move |frame, upstream, slopes| {
        let rows = frame.angles(&torsions).iter().zip(upstream.as_chunks::<ROTAMER_DESCRIPTORS>().0);
        for ((angles, upstream), slopes) in rows.zip(&mut slopes.angles) {
            let (series, (singles, pairs), mut by_term) =
                (series(angles), upstream.split_at(SINGLE_DESCRIPTORS), [[0.0; 6]; 8]);
            by_term[CHI1..]
                .iter_mut()
                .zip(singles.chunks(7))
                .for_each(|(own, upstream)| own.copy_from_slice(&upstream[..6]));
            for (&[a, b], upstream) in PAIRS.iter().zip(pairs.as_chunks::<16>().0) {
                for (k, upstream) in upstream.iter().enumerate() {
                    by_term[a][k / 4] += upstream * series[b][k % 4];
                    by_term[b][k % 4] += upstream * series[a][k / 4];
                }
            }
            for (slope, (terms, by_term)) in slopes.iter_mut().zip(series.iter().zip(by_term)) {
                let of_harmonic =
                    |k: usize| (k + 1) as f32 * (by_term[2 * k + 1] * terms[2 * k] - by_term[2 * k] * terms[2 * k + 1]);
                *slope += f64::from((0..3).map(of_harmonic).sum::<f32>());
            }
        }
    })
}
