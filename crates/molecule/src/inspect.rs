//! Looks for faults in coordinates. Those that spoil every number are refused, and local ones are flagged.

use std::collections::BTreeSet;

use glam::DVec3;
use smol_str::SmolStr;

use crate::bonds::{Bond, Fit, global_fault};
use crate::error::AtomPlace;
use crate::geometry::handedness;
use crate::{Error, Frame, Grid, Listing, ResidueKind, Topology};

/// In Å: no coordinate lies farther from the origin.
const FARTHEST: f64 = 1e7;
/// In Å: heavy atoms of different residues are never this close unless they are bonded.
const CLASH: f64 = 2.1;
/// In Å: chains this close touch.
pub(crate) const TOUCH: f64 = 4.5;
/// The share of a chain's atoms that may clash. In overlaid copies most do.
const MOST_CLASHING: f64 = 0.2;
/// A clash of no more atoms than one residue has is local, however short its chain.
const FEW_ATOMS: f64 = 15.0;

pub(crate) fn check_frame(listing: &Listing, frame: &Frame) -> Result<(), Error> {
    let (expected, found) = (listing.atoms.len(), frame.positions.len());
    if expected != found {
        return Err(Error::AtomCount { expected, found });
    }
    let wild = frame.positions.iter().position(|position| !position.abs().cmplt(DVec3::splat(FARTHEST)).all());
    wild.map_or(Ok(()), |atom| Err(Error::Coordinate { atom: AtomPlace::new(&listing.atoms[atom]) }))
}

/// Checks the units by the median of the N–CA bond lengths.
pub(crate) fn check_scale(lengths: impl Iterator<Item = f64>) -> Result<(), Error> {
    let mut lengths: Vec<_> = lengths.collect();
    lengths.sort_by(f64::total_cmp);
    match lengths.get(lengths.len() / 2) {
        Some(&length) if (0.12..0.18).contains(&length) => Err(Error::Nanometres { length }),
        Some(&length) if !(1.3..1.65).contains(&length) => Err(Error::Scale { length }),
        _ => Ok(()),
    }
}

/// Those of the heavy atoms `among` that overlap one of another residue.
pub(crate) fn clashing(topology: &Topology, positions: &[DVec3], among: &[usize]) -> Vec<usize> {
    let (atoms, grid) = (&topology.atoms, Grid::new(among.iter().map(|&atom| (atom, positions[atom])), 1.5 * CLASH));
    let neighbours = |a: usize, b: usize| atoms[a].bonded.iter().any(|&c| c == b || atoms[c].bonded.contains(&b));
    let clashes = |&atom: &usize| {
        let foreign = |other: usize, _| atoms[other].residue != atoms[atom].residue && !neighbours(atom, other);
        grid.any_near(positions[atom], CLASH, foreign)
    };
    among.iter().copied().filter(clashes).collect()
}

/// The heavy atoms that a file has, made whole.
pub(crate) struct Inspection<'a> {
    pub topology: &'a Topology,
    pub listing: &'a Listing,
    pub sources: &'a [Option<usize>],
    pub positions: &'a [DVec3],
}

impl Inspection<'_> {
    fn listed(&self) -> impl Iterator<Item = usize> {
        (0..self.sources.len()).filter(|&atom| self.sources[atom].is_some())
    }

    fn place(&self, atom: usize) -> Box<AtomPlace> {
        AtomPlace::new(&self.listing.atoms[self.sources[atom].unwrap_or_default()])
    }

    /// The bonds that are far from their usual length.
    pub(crate) fn unsound_bonds(&self) -> Result<Vec<Bond>, Error> {
        let measure = |ends: [usize; 2]| {
            let names = ends.map(|atom| self.topology.atoms[atom].name.as_str());
            Bond::new(ends, names, self.positions[ends[0]].distance(self.positions[ends[1]]))
        };
        let pairs = self.listed().flat_map(|atom| self.topology.heavy_neighbours(atom).map(move |other| [atom, other]));
        let mut bonds: Vec<_> = pairs.filter(|&[a, b]| a < b && self.sources[b].is_some()).map(measure).collect();
        if let Some(&Bond { ends, length, .. }) = global_fault(&bonds) {
            return Err(Error::InPieces { first: self.place(ends[0]), second: self.place(ends[1]), length });
        }
        bonds.retain(|bond| bond.fit != Fit::Sound);
        Ok(bonds)
    }

    /// The chiral centres that have the unnatural hand.
    pub(crate) fn inverted(&self) -> Result<Vec<usize>, Error> {
        let centres = |names: fn(ResidueKind) -> Option<[&'static str; 4]>| {
            let atoms = self.topology.residues.iter().enumerate();
            let atoms = atoms.filter_map(move |(index, residue)| self.topology.find_all(index, names(residue.kind)?));
            let listed = atoms.filter(|atoms| atoms.iter().all(|&atom| self.sources[atom].is_some()));
            listed.map(|atoms| (atoms[1], handedness(atoms.map(|atom| self.positions[atom])) < 0.0))
        };
        let alphas: Vec<_> = centres(|_| Some(["N", "CA", "CB", "C"])).collect();
        let inverted = alphas.iter().filter(|centre| centre.1).count();
        if 2 * inverted > alphas.len() {
            return Err(Error::Mirrored { inverted, centres: alphas.len() });
        }
        let betas = centres(|kind| match kind {
            ResidueKind::Ile => Some(["CA", "CB", "CG2", "CG1"]),
            ResidueKind::Thr => Some(["CA", "CB", "CG2", "OG1"]),
            _ => None,
        });
        Ok(alphas.into_iter().chain(betas).filter(|centre| centre.1).map(|centre| centre.0).collect())
    }

    /// The atoms that overlap an atom of another residue.
    pub(crate) fn clashing(&self) -> Result<Vec<usize>, Error> {
        let clashing = clashing(self.topology, self.positions, &self.listed().collect::<Vec<_>>());
        let chain = |atom: usize| self.topology.residue_of(atom).chain;
        let mut counts = vec![[0.0; 2]; self.listed().map(chain).max().map_or(0, |last| last + 1)];
        self.listed().for_each(|atom| counts[chain(atom)][0] += 1.0);
        clashing.iter().for_each(|&atom| counts[chain(atom)][1] += 1.0);
        let share = |atom: usize| counts[chain(atom)][1] / counts[chain(atom)][0];
        match clashing.iter().find(|&&atom| share(atom) > MOST_CLASHING && counts[chain(atom)][1] > FEW_ATOMS) {
            Some(&atom) => Err(Error::Overlaid { share: 100.0 * share(atom), atom: self.place(atom) }),
            None => Ok(clashing),
        }
    }

    /// The names of the pairs of chains that touch.
    pub(crate) fn touching_chains(&self) -> Vec<[SmolStr; 2]> {
        let mut pairs = BTreeSet::new();
        if self.topology.residues.iter().any(|residue| residue.chain != self.topology.residues[0].chain) {
            let grid = Grid::new(self.listed().map(|atom| (atom, self.positions[atom])), TOUCH);
            for atom in self.listed() {
                let own = self.topology.residue_of(atom);
                grid.for_each_near(self.positions[atom], TOUCH, |other, _| {
                    let other = self.topology.residue_of(other);
                    if own.chain < other.chain {
                        pairs.insert([&own.id.chain, &other.id.chain]);
                    }
                });
            }
        }
        pairs.into_iter().map(|pair| pair.map(SmolStr::clone)).collect()
    }
}
