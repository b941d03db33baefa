//! What several frames of one protein show together, so that a fault in the first does not decide for all.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;

use crate::bonds::{Bond, Joint, global_fault};
use crate::error::AtomPlace;
use crate::found::Found;
use crate::{Error, Frame, Listing, links, records};

/// The bonds between residues, the terminal carboxyl groups and the misplaced atoms of the frames seen so far.
///
/// It does not depend on their order. Disulfides are no part of it, since each frame has its own.
#[derive(Clone, Debug, PartialEq)]
pub struct Consensus {
    residues: usize,
    frames: usize,
    /// The atoms that are misplaced in every frame.
    pub(crate) misplaced: BTreeSet<Joint>,
    /// The residues that have OXT in any frame.
    pub(crate) carboxyls: BTreeSet<usize>,
    /// How many frames have each acyl bond.
    votes: BTreeMap<[Joint; 2], usize>,
    /// The residues that have a backbone carbonyl group.
    carbonyls: Vec<usize>,
}

impl Consensus {
    /// Starts a consensus with one frame.
    /// # Errors
    /// Fails if the frame as a whole is unusable, as with wrong units or a molecule in pieces.
    pub fn new(listing: &Listing, frame: &Frame) -> Result<Self, Error> {
        Self::of_residues(&records::sort(listing, frame)?.residues, listing, frame)
    }

    pub(crate) fn of_residues(residues: &[Found], listing: &Listing, frame: &Frame) -> Result<Self, Error> {
        let indexed = || residues.iter().enumerate();
        // Atoms that were never located are often all put at the origin, where they would seem to be bonded.
        let is_parked = |record: usize| frame.positions[record] == DVec3::ZERO;
        let record = |&(residue, name): &Joint| residues[residue].atom(name);
        let measure = |joints: &[Joint; 2]| {
            let ends = [record(&joints[0])?, record(&joints[1])?];
            Some(Bond::new(ends, joints.map(|joint| joint.1), frame.distance(ends[0], ends[1])))
        };
        let mut acyl = links::acyl_bonds(residues, listing, frame);
        acyl.retain(|joints| measure(joints).is_some_and(|bond| !bond.ends.into_iter().all(is_parked)));

        let within = residues.iter().flat_map(|residue| residue.bonds(frame)).map(|(_, bond)| bond);
        let is_located = |record: usize| !is_parked(record) && listing.atoms[record].occupancy != Some(0.0);
        let mut bonds: Vec<_> = within.chain(acyl.iter().filter_map(measure)).collect();
        // Some programs give every atom an occupancy of 0.
        if bonds.iter().any(|bond| bond.ends.into_iter().all(is_located)) {
            bonds.retain(|bond| bond.ends.into_iter().all(is_located));
        }
        if let Some(&Bond { ends, length, .. }) = global_fault(&bonds) {
            let [first, second] = ends.map(|record| AtomPlace::new(&listing.atoms[record]));
            return Err(Error::InPieces { first, second, length });
        }
        Ok(Self {
            residues: residues.len(),
            frames: 1,
            misplaced: indexed().flat_map(|(index, residue)| residue.misplaced(index, frame)).collect(),
            carboxyls: indexed().filter(|(_, residue)| residue.carboxyl).map(|(index, _)| index).collect(),
            votes: acyl.into_iter().map(|bond| (bond, 1)).collect(),
            carbonyls: indexed().filter(|(_, residue)| residue.atom("C").is_some()).map(|(index, _)| index).collect(),
        })
    }

    /// Counts another frame, unless it is unusable or has other residues. Its own prediction reports those faults.
    pub fn add(&mut self, listing: &Listing, frame: &Frame) {
        let Some(other) = Self::new(listing, frame).ok().filter(|other| self.fits(other.residues)) else { return };
        self.frames += 1;
        self.misplaced.retain(|atom| other.misplaced.contains(atom));
        self.carboxyls.extend(other.carboxyls);
        other.votes.into_keys().for_each(|bond| *self.votes.entry(bond).or_default() += 1);
    }

    /// Whether the frames so far show plain, whole chains, so that more frames could change nothing.
    pub fn is_settled(&self) -> bool {
        let is_closed = |&residue: &usize| {
            self.carboxyls.contains(&residue) || self.votes.contains_key(&[(residue, "C"), (residue + 1, "N")])
        };
        self.misplaced.is_empty() && self.votes.keys().all(is_sequential) && self.carbonyls.iter().all(is_closed)
    }

    /// Whether it can be of a file with this many residues.
    pub(crate) fn fits(&self, residues: usize) -> bool {
        self.residues == residues
    }

    /// The acyl bonds. One frame shows a peptide bond to the file's next residue. Any other bond could be a clash, so
    /// half of the frames must have it.
    pub(crate) fn bonds(&self) -> Vec<[Joint; 2]> {
        let accepted = self.votes.iter().filter(|&(bond, &votes)| is_sequential(bond) || 2 * votes >= self.frames);
        let mut bonds: Vec<_> = accepted.map(|(&bond, _)| bond).collect();
        bonds.sort_by_key(|bond| !is_sequential(bond));
        links::exclusive(bonds)
    }
}

fn is_sequential(bond: &[Joint; 2]) -> bool {
    links::is_peptide(bond) && bond[0].0 + 1 == bond[1].0
}
