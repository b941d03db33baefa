//! A residue's φ and ψ, the twist of its two peptide bonds, and how its backbone is bent.

use std::ops::Range;

use nmr_molecule::{DVec3, Topology, add_slopes};

use crate::block::{Block, Column, Measure, PullBack, Rows, Scaling, SharedPreparation};
use crate::dihedrals::{OMEGA, PHI, PSI, harmonics, slope_by_angle};
use crate::shared::scalars;

pub const BLOCK: Block = Block::new("backbone_angles", Rows::Residues, columns, prepare).with_backward(differentiate);
/// The columns that come from torsions, and the bends that follow them.
const TWISTS: usize = 12;
const BENDS: usize = 5;

/// Three atoms, and the usual cosine of their angle.
type Bend = Option<([usize; 3], f64)>;

fn columns() -> Vec<Column> {
    let names = "cos phi, sin phi, cos 2 phi, sin 2 phi, cos psi, sin psi, cos 2 psi, sin 2 psi, cis, sin omega, next cis, \
        next sin omega, C-N-CA bend, N-CA-C bend, CA-C-N bend, N-CA-CB bend, C-CA-CB bend";
    Column::list(0, Scaling::Unscaled, names)
}

fn bends(topology: &Topology, index: usize) -> [Bend; BENDS] {
    let (residue, own) = (&topology.residues()[index], |name| topology.find(index, name));
    let beside = |end: Option<usize>, name| topology.find(end?, name);
    let bend = |[a, b, c]: [Option<usize>; 3], degrees: f64| Some(([a?, b?, c?], degrees.to_radians().cos()));
    [
        bend([beside(residue.before.residue(), "C"), own("N"), own("CA")], 121.7),
        bend([own("N"), own("CA"), own("C")], 111.0),
        bend([own("CA"), own("C"), beside(residue.after.residue(), "N")], 116.6),
        bend([own("N"), own("CA"), own("CB")], 110.5),
        bend([own("C"), own("CA"), own("CB")], 110.3),
    ]
}

/// It levels off, since its tails are faults of a model.
fn bent([a, b, c]: [DVec3; 3], usual: f64) -> f64 {
    levelled(((a - b).normalize_or_zero().dot((c - b).normalize_or_zero()) - usual) / 0.05)
}

fn levelled(value: f64) -> f64 {
    value / (1.0 + value * value / 9.0).sqrt()
}

/// The four columns of φ or ψ.
fn turned(angle: [f64; 2]) -> [f64; 4] {
    let [[a, b], [c, d], _] = harmonics(angle);
    [a, b, c, d]
}

/// The two columns of a peptide bond, followed by zeros.
fn twisted([cos, sin]: [f64; 2]) -> [f64; 4] {
    [1.0 + cos, levelled(sin / 0.12), 0.0, 0.0]
}

/// The residue and the angle of each torsion that a residue reads, its columns, and what fills them.
type Twist = (Option<usize>, usize, Range<usize>, fn([f64; 2]) -> [f64; 4]);

fn twists(residue: usize, next: Option<usize>) -> [Twist; 4] {
    let own = Some(residue);
    [
        (own, PHI, 0..4, turned),
        (own, PSI, 4..8, turned),
        (own, OMEGA, 8..10, twisted),
        (next, OMEGA, 10..TWISTS, twisted),
    ]
}

fn probes(topology: &Topology) -> Vec<([Twist; 4], [Bend; BENDS])> {
    topology
        .residues()
        .iter()
        .enumerate()
        .map(|(k, own)| (twists(k, own.after.residue()), bends(topology, k)))
        .collect()
}

fn prepare(shared: &SharedPreparation) -> Measure {
    let (torsions, probes) = (shared.torsions(), probes(shared.topology));
    Box::new(move |frame| {
        let (angles, mut rows) = (frame.angles(&torsions), vec![[0.0; TWISTS + BENDS]; probes.len()]);
        for ((twists, bends), row) in probes.iter().zip(&mut rows) {
            for (residue, angle, columns, fill) in twists {
                let values = residue.and_then(|own| angles[own][*angle]).map(fill).unwrap_or_default();
                row[columns.clone()].iter_mut().zip(values).for_each(|(own, value)| *own = value as f32);
            }
            for (own, bend) in row[TWISTS..].iter_mut().zip(bends) {
                *own = bend.map_or(0.0, |(atoms, usual)| bent(atoms.map(|atom| frame.positions[atom]), usual) as f32);
            }
        }
        scalars(rows)
    })
}

fn differentiate(shared: &SharedPreparation) -> PullBack {
    let (torsions, probes) = (shared.torsions(), probes(shared.topology));
    Box::new(move |frame, upstream, slopes| {
        let angles = frame.angles(&torsions);
        for ((twists, bends), row) in probes.iter().zip(upstream.as_chunks::<{ TWISTS + BENDS }>().0) {
            for (residue, angle, columns, fill) in twists {
                let Some((residue, at)) = residue.and_then(|own| Some((own, angles[own][*angle]?))) else { continue };
                let value = |at| {
                    row[columns.clone()].iter().zip(fill(at)).map(|(&slope, value)| f64::from(slope) * value).sum()
                };
                slopes.angles[residue][*angle] += slope_by_angle(at, value);
            }
            for (&slope, (atoms, usual)) in row[TWISTS..].iter().zip(bends).filter_map(|own| Some((own.0, (*own.1)?))) {
                let value = |positions: &[DVec3]| f64::from(slope) * bent(atoms.map(|atom| positions[atom]), usual);
                add_slopes(&mut slopes.scratch, &atoms, &mut slopes.positions, value);
            }
        }
    })
}
