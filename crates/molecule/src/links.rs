//! Finds the bonds between residues, from a force field's topology or else from distances.

use std::collections::{HashMap, HashSet};

use crate::ResidueKind::{self, *};
use crate::bonds::Joint;
use crate::found::Found;
use crate::grid::PeriodicGrid;
use crate::{Frame, Listing};

/// In Å. A peptide bond is 1.33 Å long, and unbonded C and N stay 2.6 Å apart.
const LONGEST_ACYL: f64 = 2.1;
/// In Å. A disulfide is 2.04 Å long, and the thiolates on one metal are 3.5 Å apart.
const LONGEST_DISULFIDE: f64 = 2.9;
/// In Å. NMR ensembles of zinc fingers bring thiolates nearer, so on one metal a disulfide must be as short as this.
const LONGEST_ON_A_METAL: f64 = 2.2;
/// In Å: a bond from sulfur to a metal is shorter.
const LONGEST_TO_METAL: f64 = 3.0;

/// The side-chain atom that can take an acyl group.
fn nucleophile(kind: ResidueKind) -> Option<&'static str> {
    match kind {
        Lys => Some("NZ"),
        Cys => Some("SG"),
        Ser => Some("OG"),
        Thr => Some("OG1"),
        Tyr => Some("OH"),
        _ => None,
    }
}

/// Whether a bond from [`acyl_bonds`] joins two backbones.
pub(crate) fn is_peptide(bond: &[Joint; 2]) -> bool {
    (bond[0].1, bond[1].1) == ("C", "N")
}

/// The peptide bonds, and then the isopeptide, ester and thioester bonds. Each has its carbonyl carbon first.
pub(crate) fn acyl_bonds(residues: &[Found], listing: &Listing, frame: &Frame) -> Vec<[Joint; 2]> {
    let select = |choose: &dyn Fn(&Found) -> Option<&'static str>| -> Vec<Candidate> {
        let candidate = |(index, residue): (usize, &Found)| Candidate::new(index, residue, choose(residue)?);
        residues.iter().enumerate().filter_map(candidate).collect()
    };
    let (mut carbons, mut partners) = (select(&|_| Some("C")), select(&|_| Some("N")));
    let mut bonds = pairs(&carbons, &partners, LONGEST_ACYL, listing, frame);

    let taken: HashSet<_> = bonds.iter().flatten().copied().collect();
    carbons.retain(|carbon| !taken.contains(&carbon.joint) && !residues[carbon.joint.0].carboxyl);
    carbons.extend(select(&|residue| residue.open_carbonyl().map(|names| names[0])));
    partners.retain(|nitrogen| !taken.contains(&nitrogen.joint));
    if !carbons.is_empty() {
        partners.extend(select(&|residue| nucleophile(residue.kind)));
        bonds.extend(pairs(&carbons, &partners, LONGEST_ACYL, listing, frame));
    }
    bonds
}

/// The cysteines of a file, and which of them are bonded in one frame.
#[derive(Debug)]
pub(crate) struct Disulfides {
    sulfurs: Vec<Candidate>,
    /// The records of the metals.
    metals: Vec<usize>,
    pub bonds: Vec<[Joint; 2]>,
}

impl Disulfides {
    pub(crate) fn new(residues: &[Found], metals: Vec<usize>, listing: &Listing, frame: &Frame) -> Self {
        let free = |(_, residue): &(usize, &Found)| residue.kind == Cys && !residue.linked.contains(&"SG");
        let cysteines = residues.iter().enumerate().filter(free);
        let sulfurs: Vec<_> = cysteines.filter_map(|(index, residue)| Candidate::new(index, residue, "SG")).collect();
        let unpaired = Self { sulfurs, metals, bonds: Vec::new() };
        Self { bonds: unpaired.find(listing, frame), ..unpaired }
    }

    fn find(&self, listing: &Listing, frame: &Frame) -> Vec<[Joint; 2]> {
        let record = |joint: Joint| self.sulfurs[self.sulfurs.partition_point(|own| own.joint < joint)].record;
        let share_a_metal = |[a, b]: [usize; 2]| {
            let binds = |&metal: &usize| frame.distance(metal, a).max(frame.distance(metal, b)) < LONGEST_TO_METAL;
            frame.distance(a, b) > LONGEST_ON_A_METAL && self.metals.iter().any(binds)
        };
        let mut bonds = pairs(&self.sulfurs, &self.sulfurs, LONGEST_DISULFIDE, listing, frame);
        bonds.retain(|bond| listing.bonds.is_some() || !share_a_metal(bond.map(record)));
        bonds
    }

    /// Whether another frame of the same listing has the same bonds.
    pub(crate) fn hold_in(&self, listing: &Listing, frame: &Frame) -> bool {
        listing.bonds.is_some() || self.find(listing, frame) == self.bonds
    }
}

/// An atom that may have a bond to another residue.
#[derive(Clone, Copy, Debug)]
struct Candidate {
    joint: Joint,
    record: usize,
}

impl Candidate {
    fn new(index: usize, residue: &Found, name: &'static str) -> Option<Self> {
        Some(Self { joint: (index, name), record: residue.atom(name)? })
    }
}

/// The bonds from an atom of `from` to one of `to` in another residue. No atom has two.
fn pairs(from: &[Candidate], to: &[Candidate], longest: f64, listing: &Listing, frame: &Frame) -> Vec<[Joint; 2]> {
    let mut found: Vec<[Joint; 2]> = if let Some(bonds) = &listing.bonds {
        let [from, to] = [from, to].map(|atoms| {
            let mut joints = vec![None; listing.atoms.len()];
            atoms.iter().for_each(|atom| joints[atom.record] = Some(atom.joint));
            joints
        });
        let both_ways = bonds.iter().flat_map(|&[a, b]| [[a, b], [b, a]]);
        both_ways.filter_map(|[a, b]| Some([from[a as usize]?, to[b as usize]?])).collect()
    } else {
        let grid =
            PeriodicGrid::new(to.iter().map(|atom| frame.positions[atom.record]).enumerate(), longest, frame.cell);
        let by_residue: HashMap<_, _> = to.iter().map(|atom| (atom.joint.0, atom)).collect();
        let bond = |atom: &Candidate| {
            // Trying the file's next residue first keeps overlaid copies apart, and the search short.
            let next = by_residue.get(&(atom.joint.0 + 1)).copied();
            let next = next.filter(|next| frame.distance(atom.record, next.record) < longest);
            let nearest = || grid.nearest(frame.positions[atom.record], |other| to[other].joint.0 != atom.joint.0);
            Some([atom.joint, next.or_else(|| Some(&to[nearest()?]))?.joint])
        };
        from.iter().filter_map(bond).collect()
    };
    found.retain(|bond| bond[0].0 != bond[1].0);
    exclusive(found)
}

/// Drops each bond to an atom that an earlier bond has.
pub(crate) fn exclusive(mut bonds: Vec<[Joint; 2]>) -> Vec<[Joint; 2]> {
    let mut taken = HashSet::new();
    bonds.retain(|bond| {
        let free = bond.iter().all(|joint| !taken.contains(joint));
        taken.extend(bond.iter().copied().filter(|_| free));
        free
    });
    bonds
}
