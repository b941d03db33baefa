//! Undoes periodic wrapping: makes each molecule whole, and brings the molecules of a complex together.

use std::collections::BTreeMap;

use glam::DVec3;

use crate::grid::PeriodicGrid;
use crate::{Cell, Topology};

/// In Å: residues whose alpha carbons are farther apart than this do not touch.
pub(crate) const CONTACT: f64 = 14.0;
/// In Å: alpha carbons are never this close. Images overlap so where frames were rotated and their box was not.
pub(crate) const OVERLAP: f64 = 3.0;
/// How many times larger an interface across the box must be, to part molecules that touch as they lie.
const INERTIA: f64 = 10.0;
/// In Å³: what a heavy atom of a protein fills, with its hydrogens.
const ATOM_VOLUME: f64 = 17.5;
/// Protein fills more than this share of a crystal, and less of a box of solvent.
const CRYSTAL_PACKING: f64 = 0.27;

/// The order in which to walk the bonds of the atoms that the file has.
#[derive(Clone, Debug)]
pub(crate) struct Molecules {
    /// For each molecule, each atom with the one that it is reached from.
    walks: Vec<Vec<[usize; 2]>>,
    /// Each alpha carbon, with its molecule.
    alphas: Vec<[usize; 2]>,
}

/// Divides the `waiting` atoms into molecules. Each lists its atoms with the bonded one that each is reached from.
pub(crate) fn walks<B: Iterator<Item = usize>>(
    mut waiting: Vec<bool>,
    bonded: impl Fn(usize) -> B,
) -> Vec<Vec<[usize; 2]>> {
    let mut walks = Vec::new();
    for root in 0..waiting.len() {
        if std::mem::take(&mut waiting[root]) {
            let (mut walk, mut visited) = (vec![[root, root]], 0);
            while let Some(&[atom, _]) = walk.get(visited) {
                walk.extend(
                    bonded(atom).filter(|&other| std::mem::take(&mut waiting[other])).map(|other| [other, atom]),
                );
                visited += 1;
            }
            walks.push(walk);
        }
    }
    walks
}

impl Molecules {
    pub(crate) fn new(topology: &Topology, sources: &[Option<usize>]) -> Self {
        let walks = walks(sources.iter().map(Option::is_some).collect(), |atom| topology.heavy_neighbours(atom));
        let atoms =
            walks.iter().enumerate().flat_map(|(molecule, walk)| walk.iter().map(move |step| [step[0], molecule]));
        Self { alphas: atoms.filter(|&[atom, _]| topology.atoms[atom].name == "CA").collect(), walks }
    }

    pub(crate) fn unwrap(&self, cell: Cell, positions: &mut [DVec3]) {
        for &[atom, from] in self.walks.iter().flatten() {
            positions[atom] -= cell.lattice_part(positions[atom] - positions[from]);
        }
        // A crystal in P 1 that lost its header looks like a box. Its chains touch on every side, and stay put.
        let filled = ATOM_VOLUME * self.walks.iter().map(Vec::len).sum::<usize>() as f64 / cell.volume();
        if self.walks.len() > 1 && filled < CRYSTAL_PACKING {
            self.gather(cell, positions);
        }
    }

    /// Joins molecules along their largest interfaces first.
    fn gather(&self, cell: Cell, positions: &mut [DVec3]) {
        let mut complex_of: Vec<_> = (0..self.walks.len()).collect();
        let mut members: Vec<_> = complex_of.iter().map(|&molecule| vec![molecule]).collect();
        let mut moves = vec![DVec3::ZERO; self.walks.len()];
        for ([first, second], shift) in self.interfaces(cell, positions) {
            let (mut kept, mut moved) = (complex_of[first], complex_of[second]);
            let mut shift = shift + moves[first] - moves[second];
            if members[kept].len() < members[moved].len() {
                (kept, moved, shift) = (moved, kept, -shift);
            }
            if kept != moved {
                for molecule in std::mem::take(&mut members[moved]) {
                    moves[molecule] += shift;
                    complex_of[molecule] = kept;
                    members[kept].push(molecule);
                }
            }
        }
        for (walk, shift) in self.walks.iter().zip(moves) {
            walk.iter().for_each(|&[atom, _]| positions[atom] += shift);
        }
    }

    /// Pairs of molecules, each with a lattice vector that brings the second against the first, the largest first.
    fn interfaces(&self, cell: Cell, positions: &[DVec3]) -> Vec<([usize; 2], DVec3)> {
        let points = self.alphas.iter().map(|alpha| positions[alpha[0]]).enumerate();
        let grid = PeriodicGrid::new(points, CONTACT, Some(cell));
        let mut sizes = BTreeMap::new();
        for &[atom, molecule] in &self.alphas {
            grid.for_each_near(positions[atom], |index, offset| {
                let [other, partner] = self.alphas[index];
                if partner > molecule {
                    let shift = cell.lattice_part(positions[atom] + offset - positions[other]);
                    let key = ([molecule, partner], shift.round().as_i64vec3().to_array());
                    let size = (CONTACT - offset.length()).powi(3);
                    sizes.entry(key).or_insert((0.0, shift)).0 +=
                        match (shift == DVec3::ZERO, offset.length() < OVERLAP) {
                            (true, _) => INERTIA * size,
                            (false, true) => f64::NEG_INFINITY,
                            (false, false) => size,
                        };
                }
            });
        }
        let mut interfaces: Vec<_> = sizes.into_iter().filter(|(_, (size, _))| *size > 0.0).collect();
        interfaces.sort_by(|a, b| f64::total_cmp(&b.1.0, &a.1.0));
        interfaces.into_iter().map(|((pair, _), (_, shift))| (pair, shift)).collect()
    }
}
