//! Each atom's own axes, and how its bonds are stretched and bent.
//!
//! A tensor is nearly fixed in these axes, and a hundredth of an ångström moves it by several ppm. An encoder can learn
//! both from the edges, but only from far more labels than DFT gives.

use std::f64::consts::SQRT_2;

use nmr_molecule::{DVec3, Element, Topology};
use nmr_units::Shielding;

use crate::axes::{axes, orders, stem};
use crate::block::{Block, Column, Measure, Rows, Scaling, SharedPreparation, Values};
use crate::connectivity::ideal_length;

pub const BLOCK: Block = Block::new("bond_frames", Rows::Atoms, columns, prepare);
/// In Å, and as a change of cosine: about the spreads of bond lengths and angles at room temperature.
const STRETCH_UNIT: f64 = 0.03;
const BEND_UNIT: f64 = 0.06;
/// The cosines of 120° and 111°.
const FLAT: f64 = -0.5;
const TETRAHEDRAL: f64 = -0.36;

/// The scalars belong to the atom or, for a hydrogen, to its carrier. The vectors are the atom's three axes, and the
/// tensors their five traceless products.
fn columns() -> Vec<Column> {
    let scalars = "stretch 1, stretch 2, stretch 3, bend 1-2, bend 1-3, bend 2-3, pucker";
    let names = [scalars, "axis a, axis b, axis c", "aa, bb - cc, ab, ac, bc"];
    names.iter().enumerate().flat_map(|(rank, names)| Column::list(rank, Scaling::Unscaled, names)).collect()
}

fn prepare(shared: &SharedPreparation) -> Measure {
    let probes: Vec<_> =
        (0..shared.topology.atoms().len()).map(|atom| FrameProbe::new(shared.topology, atom)).collect();
    Box::new(move |frame| measure(&probes, frame.positions))
}

/// The bonds of one atom. Where equivalent atoms leave a choice, each is taken and the results are averaged.
struct FrameProbe {
    /// The first axis points at the first atom, the neighbour towards the backbone's N. The second leans towards the
    /// other.
    guides: Box<[[usize; 2]]>,
    /// The heavy atom whose bonds are measured, and its ideal cosine.
    centre: (usize, f64),
    /// Its heavy neighbours, with their ideal distances.
    arms: Box<[Vec<(usize, f64)>]>,
}

impl FrameProbe {
    fn new(topology: &Topology, index: usize) -> Self {
        let (atoms, stem) = (topology.atoms(), stem(topology, index));
        let hydrogens: Vec<_> = topology.hydrogens(index).collect();
        let beyond = |order: Vec<usize>| Some([stem, order.into_iter().find(|&other| other != index)?]);
        let guides = match (topology.heavy_neighbours(index).count(), &hydrogens[..]) {
            (2.., _) => orders(topology, index).iter().map(|order| [order[0], order[1]]).collect(),
            (_, &[hydrogen]) => [[stem, hydrogen]].into(),
            _ => orders(topology, stem).into_iter().filter_map(beyond).collect(),
        };
        let centre = if atoms[index].element == Element::H { stem } else { index };
        let arm = |arm: usize| (arm, ideal_length([&atoms[centre], &atoms[arm]]));
        // The ideal lengths are a protein's, so a hetero atom counts as unstrained.
        let measured = orders(topology, centre).into_iter().filter(|_| atoms[index].likeness.is_none());
        let arms = measured.map(|order| order.into_iter().map(arm).collect()).collect();
        Self { guides, centre: (centre, if atoms[centre].planar { FLAT } else { TETRAHEDRAL }), arms }
    }

    fn scalars(&self, arms: &[(usize, f64)], positions: &[DVec3]) -> [f64; 7] {
        let (centre, cosine) = self.centre;
        let arm = |k: usize| arms.get(k).map(|&(atom, ideal)| (positions[atom] - positions[centre], ideal));
        let stretch = |k| arm(k).map_or(0.0, |(bond, ideal)| (bond.length() - ideal) / STRETCH_UNIT);
        let unit = |k| arm(k).map(|(bond, _)| bond.normalize_or_zero());
        let bend = |a, b| unit(a).zip(unit(b)).map_or(0.0, |(a, b)| (a.dot(b) - cosine) / BEND_UNIT);
        let volume = unit(0).zip(unit(1)).zip(unit(2)).map_or(0.0, |((a, b), c)| a.cross(b).dot(c));
        // Only a flat centre's volume says more than its angles do.
        let pucker = if cosine == FLAT { 8.0 * volume } else { 0.0 };
        let scalars = [stretch(0), stretch(1), stretch(2), bend(0, 1), bend(0, 2), bend(1, 2), pucker];
        // Levels off, so that a strained model cannot drive the network far outside its training.
        scalars.map(|value| 6.0 * (value / 6.0).tanh())
    }
}

fn measure(probes: &[FrameProbe], positions: &[DVec3]) -> Values {
    let [mut scalars, mut vectors, mut rank2] = [Vec::new(), Vec::new(), Vec::new()];
    for (index, probe) in probes.iter().enumerate() {
        let (mut own, mut directions, mut products) = ([0.0; 7], [[0.0; 3]; 3], [[0.0; 5]; 5]);
        for [a, b, c] in probe.guides.iter().map(|guides| axes(positions[index], guides.map(|atom| positions[atom]))) {
            let share = (probe.guides.len() as f64).recip();
            for (channel, axis) in [a, b, c].into_iter().enumerate() {
                (0..3).for_each(|k| directions[k][channel] += share * 3f64.sqrt() * axis[k]);
            }
            let pairs = [(a, a * 0.75f64.sqrt()), (b + c, (b - c) / 2.0), (a, b), (a, c), (b, c)];
            for (channel, (left, right)) in pairs.into_iter().enumerate() {
                let product = Shielding::from_matrix(left.to_array().map(|value| (value * right).into())).traceless();
                (0..5).for_each(|k| products[k][channel] += share * SQRT_2 * 5f64.sqrt() * product[k]);
            }
        }
        for values in probe.arms.iter().map(|arms| probe.scalars(arms, positions)) {
            (0..7).for_each(|k| own[k] += values[k] / probe.arms.len() as f64);
        }
        scalars.extend(own.map(|value| value as f32));
        vectors.extend(directions.as_flattened().iter().map(|&value| value as f32));
        rank2.extend(products.as_flattened().iter().map(|&value| value as f32));
    }
    [scalars, vectors, rank2]
}
