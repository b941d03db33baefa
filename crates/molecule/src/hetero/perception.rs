//! Finds the bonds and rings of hetero groups, from a force field's topology or else from one frame's geometry.

use std::collections::HashMap;

use glam::DVec3;

use super::elements::{LONGEST_BOND, is_metal, longest_bond};
use super::{Hetero, HeteroAtom, HeteroGroup, ListedGroup, Ring};
use crate::grid::PeriodicGrid;
use crate::{Frame, Listing, Topology};

/// In Å: atoms that are closer are two copies of one, or were never located.
const SHORTEST_BOND: f64 = 0.9;
/// No atom has more others within a bond's reach, except in overlaid molecules. The limit keeps the search short.
const MOST_NEIGHBOURS: usize = 50;
/// In Å: the RMS distance from its plane that an aromatic ring stays under, in a simulation too. A sugar's is over 0.15.
const FLAT: f64 = 0.1;
/// In Å: the mean bond of an aromatic ring is shorter, and that of a saturated one longer.
const AROMATIC_BOND: f64 = 1.46;

/// The hetero groups, and the record of each of their atoms. `sources` has the record of each of the protein's atoms.
pub(crate) fn perceive(
    groups: &[ListedGroup],
    (topology, sources): (&Topology, &[Option<usize>]),
    listing: &Listing,
    frame: &Frame,
) -> (Hetero, Vec<usize>) {
    let (mut hetero, mut records) = (Hetero::default(), Vec::new());
    for (group, listed) in groups.iter().enumerate() {
        let first = &listing.atoms[listed.atoms[0].0];
        let (id, name) = (first.residue.clone(), first.residue_name.clone());
        let atoms = records.len()..records.len() + listed.atoms.len();
        hetero.groups.push(HeteroGroup { id, name, kind: listed.kind, atoms });
        hetero.atoms.extend(listed.atoms.iter().map(|(record, element)| HeteroAtom {
            name: listing.atoms[*record].name.clone(),
            element: element.clone(),
            group,
            bonded: Vec::new(),
            bonded_to_protein: Vec::new(),
        }));
        records.extend(listed.atoms.iter().map(|atom| atom.0));
    }
    if !records.is_empty() {
        add_bonds(&mut hetero.atoms, &records, (topology, sources), listing, frame);
        hetero.rings = rings(&hetero.atoms, |from, to| frame.offset(records[from], records[to]));
    }
    (hetero, records)
}

/// A force field lists no bonds to an ion, so a metal's always come from distances.
fn add_bonds(
    atoms: &mut [HeteroAtom],
    records: &[usize],
    (topology, sources): (&Topology, &[Option<usize>]),
    listing: &Listing,
    frame: &Frame,
) {
    let mut stated: HashMap<usize, Vec<usize>> = records.iter().map(|&record| (record, Vec::new())).collect();
    for [a, b] in listing.bonds.iter().flatten().flat_map(|&[a, b]| [[a, b], [b, a]]) {
        stated.entry(a as usize).and_modify(|partners| partners.push(b as usize));
    }
    let grid = PeriodicGrid::new(records.iter().map(|&own| frame.positions[own]).enumerate(), LONGEST_BOND, frame.cell);
    let partners = |atoms: &[HeteroAtom], record: usize, element: &str| {
        let (mut found, mut tried) = (Vec::new(), 0);
        grid.any_near(frame.positions[record], |other, offset| {
            let by_distance = listing.bonds.is_none() || is_metal(element) || atoms[other].is_metal();
            let is_bonded = match by_distance {
                true => (SHORTEST_BOND..longest_bond([element, &atoms[other].element])).contains(&offset.length()),
                false => stated[&records[other]].contains(&record),
            };
            found.extend(is_bonded.then_some(other));
            tried += 1;
            tried > MOST_NEIGHBOURS
        });
        found.sort_unstable();
        found
    };
    for (atom, &record) in records.iter().enumerate() {
        atoms[atom].bonded = partners(atoms, record, &atoms[atom].element);
    }
    for (atom, record) in sources.iter().enumerate().filter_map(|(atom, record)| Some((atom, (*record)?))) {
        for partner in partners(atoms, record, topology.atoms()[atom].element.symbol()) {
            atoms[partner].bonded_to_protein.push(atom);
        }
    }
}

/// Each ring once, from its first atom. `offset` gives the vector from one atom to another that is close.
fn rings(atoms: &[HeteroAtom], offset: impl Fn(usize, usize) -> DVec3) -> Vec<Ring> {
    let can_be_in_ring = |atom: usize| !atoms[atom].is_metal() && (2..=5).contains(&atoms[atom].bonded.len());
    let mut paths: Vec<_> = (0..atoms.len()).rev().filter(|&atom| can_be_in_ring(atom)).map(|own| vec![own]).collect();
    let mut rings = Vec::new();
    while let Some(path) = paths.pop() {
        let last = path[path.len() - 1];
        for &next in &atoms[last].bonded {
            if next == path[0] && path.len() >= 5 && path[1] < last {
                let points: Vec<_> = path.iter().map(|&atom| offset(path[0], atom)).collect();
                rings.push(Ring { atoms: path.clone(), aromatic: is_aromatic(&points) });
            } else if next > path[0] && path.len() < 6 && !path.contains(&next) && can_be_in_ring(next) {
                paths.push([&path[..], &[next]].concat());
            }
        }
    }
    rings
}

fn is_aromatic(points: &[DVec3]) -> bool {
    let count = points.len() as f64;
    let centre = points.iter().sum::<DVec3>() / count;
    let sides = || points.iter().zip(points.iter().cycle().skip(1));
    let normal = sides().map(|(from, to)| (from - centre).cross(to - centre)).sum::<DVec3>().normalize_or_zero();
    let departure = (points.iter().map(|point| (point - centre).dot(normal).powi(2)).sum::<f64>() / count).sqrt();
    departure < FLAT && sides().map(|(from, to)| from.distance(*to)).sum::<f64>() / count < AROMATIC_BOND
}
