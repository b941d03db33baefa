//! Finds the bonds between residues, from a force field's topology or else from distances.

use crate::grid::PeriodicGrid;
use crate::records::Found;
use crate::{Frame, Listing, ResidueKind};

/// In Å. A peptide bond is 1.33 Å long, and unbonded C and N stay 2.6 Å apart.
const LONGEST_PEPTIDE: f64 = 2.1;
/// In Å. A disulfide is 2.04 Å long, and the thiolates on one metal are 3.5 Å apart.
const LONGEST_DISULFIDE: f64 = 2.9;

/// For each residue, the residues that it is bonded to.
#[derive(Clone, Copy, Default)]
pub(crate) struct Links {
    pub previous: Option<usize>,
    pub next: Option<usize>,
    pub disulfide: Option<usize>,
}

pub(crate) fn find(residues: &[Found], listing: &Listing, frame: &Frame) -> Vec<Links> {
    let mut links = vec![Links::default(); residues.len()];
    let named = |name| residues.iter().map(|residue| residue.atom(name)).collect::<Vec<_>>();
    let sulfur = |residue: &Found| residue.atom("SG").filter(|_| residue.kind == ResidueKind::Cys);
    let sulfurs: Vec<_> = residues.iter().map(sulfur).collect();
    for [carbon, nitrogen] in bonded_pairs(&named("C"), &named("N"), LONGEST_PEPTIDE, listing, frame) {
        if links[carbon].next.is_none() && links[nitrogen].previous.is_none() {
            links[carbon].next = Some(nitrogen);
            links[nitrogen].previous = Some(carbon);
        }
    }
    for [first, second] in bonded_pairs(&sulfurs, &sulfurs, LONGEST_DISULFIDE, listing, frame) {
        if links[first].disulfide.is_none() && links[second].disulfide.is_none() {
            links[first].disulfide = Some(second);
            links[second].disulfide = Some(first);
        }
    }
    links
}

/// Pairs of residues where the first's atom in `from` is bonded to the second's in `to`.
fn bonded_pairs(
    from: &[Option<usize>],
    to: &[Option<usize>],
    longest: f64,
    listing: &Listing,
    frame: &Frame,
) -> Vec<[usize; 2]> {
    let present = |atoms: &[Option<usize>]| -> Vec<(usize, usize)> {
        atoms.iter().enumerate().filter_map(|(residue, atom)| Some((residue, (*atom)?))).collect()
    };
    if let Some(bonds) = &listing.bonds {
        let [from, to] = [from, to].map(|atoms| {
            let mut owners = vec![None; listing.atoms.len()];
            present(atoms).into_iter().for_each(|(residue, atom)| owners[atom] = Some(residue));
            owners
        });
        let both_ways = bonds.iter().flat_map(|&[a, b]| [[a, b], [b, a]]);
        let pairs = both_ways.filter_map(|[a, b]| Some([from[a as usize]?, to[b as usize]?]));
        return pairs.filter(|pair| pair[0] != pair[1]).collect();
    }
    let targets = present(to).into_iter().map(|(residue, atom)| (residue, frame.positions[atom]));
    let grid = PeriodicGrid::new(targets, longest, frame.cell);
    let partner = |(residue, atom): (usize, usize)| {
        // Trying the file's next residue first keeps overlaid copies apart, and the search short.
        let follower = to.get(residue + 1).copied().flatten().filter(|&next| frame.distance(atom, next) < longest);
        let nearest = || grid.nearest(frame.positions[atom], |other| other != residue);
        Some([residue, follower.map(|_| residue + 1).or_else(nearest)?])
    };
    present(from).into_iter().filter_map(partner).collect()
}
