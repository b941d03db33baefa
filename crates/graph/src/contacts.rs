//! The graph of residues: each one's nearest, and where their backbones lie in its own axes.

use nmr_molecule::{DVec3, Grid, Topology};
use rayon::prelude::*;

use crate::axes::axes;
use crate::connectivity::Connectivity;

/// The values that describe one contact.
pub const CONTACT_DESCRIPTORS: usize = 52;
/// The most contacts of a residue.
const NEAREST: usize = 16;
/// In Å: the farthest that the beta carbons of a contact are apart.
const REACH: f64 = 12.0;

/// Directed contacts between residues, ordered by receiver.
#[derive(Clone, Debug, Default)]
pub struct Contacts {
    /// The receiver and the sender of each.
    pub residues: Vec<[u32; 2]>,
    /// From 0 to 1. It falls to 0 at the first residue that is left out, so that nothing jumps when one replaces another.
    pub weights: Vec<f32>,
    /// [`CONTACT_DESCRIPTORS`] for each.
    pub descriptors: Vec<f32>,
}

impl Contacts {
    /// Puts those of `other` after its own, which are among this many `residues`.
    pub(crate) fn append(&mut self, other: Self, residues: usize) {
        self.residues.extend(other.residues.iter().map(|ends| ends.map(|own| own + residues as u32)));
        self.weights.extend(other.weights);
        self.descriptors.extend(other.descriptors);
    }
}

/// Each residue that has a backbone, with its N, CA and C, and its oxygens.
pub(crate) struct Backbones(Vec<(usize, [usize; 3], Vec<usize>)>);

impl Backbones {
    pub fn new(topology: &Topology) -> Self {
        let backbone = |residue| {
            let oxygens = topology.equivalents(topology.find(residue, "O")?).collect();
            Some((residue, topology.find_all(residue, ["N", "CA", "C"])?, oxygens))
        };
        Self((0..topology.residues().len()).filter_map(backbone).collect())
    }

    pub fn contacts(&self, connectivity: &Connectivity, positions: &[DVec3]) -> Contacts {
        let points = |(_, atoms, oxygens): &(usize, [usize; 3], Vec<usize>)| {
            let [n, ca, c] = atoms.map(|atom| positions[atom]);
            // Where an ideal beta carbon would be, which glycine has too.
            let beta = ca + 0.568 * (ca - n) - 0.541 * (c - ca) - 0.583 * (ca - n).cross(c - ca);
            [n, oxygens.iter().map(|&atom| positions[atom]).sum::<DVec3>() / oxygens.len() as f64, ca, beta]
        };
        let points: Vec<_> = self.0.iter().map(points).collect();
        let grid = Grid::new(points.iter().map(|own| own[3]).enumerate(), 0.7 * REACH);
        let of_receiver = |index: usize| {
            let (own, (receiver, atoms, _), mut near) = (points[index], &self.0[index], Vec::with_capacity(64));
            grid.for_each_near(own[3], REACH, |other, offset| {
                near.extend((other != index).then(|| (offset.length_squared(), other)));
            });
            near.sort_unstable_by_key(|own| (own.0.to_bits(), own.1));
            let horizon = near.get(NEAREST).map_or(REACH * REACH, |first| first.0);
            let axes = axes(own[2], [own[0], positions[atoms[2]]]);
            let contact = |&(squared, other): &(f64, usize)| {
                let (sender, mut values) = (self.0[other].0, [0.0; CONTACT_DESCRIPTORS]);
                for k in 0..16 {
                    let distance = (points[other][k % 4] - own[k / 4]).as_vec3().length();
                    values[k] = (distance - 7.0) / 3.0;
                    values[16 + k] = 4.0 * (1.0 - (distance / 6.5).powi(2)).max(0.0).powi(3);
                }
                for (values, point) in values[32..44].as_chunks_mut().0.iter_mut().zip(points[other]) {
                    let direction = 1.5 * (point - own[2]).normalize_or_zero();
                    *values = axes.map(|axis| axis.dot(direction) as f32);
                }
                if let Some(place) = connectivity.window(*receiver).position(|own| own == Some(sender)) {
                    values[44 + place] = 1.0;
                }
                (
                    [*receiver as u32, sender as u32],
                    (1.0 - (squared / horizon.max(1e-9)).powi(3)).powi(2) as f32,
                    values,
                )
            };
            Vec::from_iter(near.iter().take(NEAREST).map(contact))
        };
        let mut contacts = Contacts::default();
        let all: Vec<_> = (0..points.len()).into_par_iter().with_min_len(32).map(of_receiver).collect();
        contacts.descriptors.reserve_exact(all.iter().map(Vec::len).sum::<usize>() * CONTACT_DESCRIPTORS);
        for (residues, weight, descriptors) in all.into_iter().flatten() {
            contacts.residues.push(residues);
            contacts.weights.push(weight);
            contacts.descriptors.extend(descriptors);
        }
        contacts
    }
}
