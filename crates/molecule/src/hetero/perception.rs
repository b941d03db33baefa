//! Finds the bonds of hetero groups, from a force field's topology or else from one frame's geometry.

use std::collections::HashMap;
use std::ops::Range;

use super::elements::{LONGEST_BOND, is_metal, longest_bond};
use super::rings::{porphyrins, rings};
use super::{Hetero, HeteroAtom, HeteroGroup, HeteroKind, ListedGroup};
use crate::bonds::Joint;
use crate::found::{Found, is_backbone};
use crate::grid::PeriodicGrid;
use crate::{Frame, Listing};

/// In Å: atoms that are closer are two copies of one, or were never located.
const SHORTEST_BOND: f64 = 0.9;
/// In Å: a ligand at another distance from a carbon or from the backbone clashes with it, and is not bonded.
const SOUND_BOND: Range<f64> = 1.25..1.65;
/// No atom has more others within a bond's reach, except in overlaid molecules. The limit keeps the search short.
const MOST_NEIGHBOURS: usize = 50;

/// The share of a nucleic acid's ring currents that is seen in solution, where it moves on the protein's surface.
const MOBILE_BASE: f64 = 0.4;

/// Hetero groups whose protein has no atoms yet.
#[derive(Default)]
pub(crate) struct Perceived {
    pub hetero: Hetero,
    /// The record of each hetero atom.
    pub records: Vec<usize>,
    /// Each bond from a hetero atom to the protein.
    pub bonds: Vec<(usize, Joint)>,
}

pub(crate) fn perceive(groups: &[ListedGroup], residues: &[Found], listing: &Listing, frame: &Frame) -> Perceived {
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
            anisotropy: 0.0,
            place: None,
        }));
        records.extend(listed.atoms.iter().map(|atom| atom.0));
    }
    if records.is_empty() {
        return Perceived::default();
    }
    let bonds = add_bonds(&mut hetero.atoms, &records, residues, listing, frame);
    hetero.rings = rings(&hetero.atoms, |from, to| frame.offset(records[from], records[to]));
    let is_base = |atom: usize| hetero.groups[hetero.atoms[atom].group].kind == HeteroKind::NucleicAcid;
    hetero.rings.iter_mut().filter(|ring| is_base(ring.atoms[0])).for_each(|ring| ring.current *= MOBILE_BASE);
    hetero.porphyrins = porphyrins(&hetero.atoms, &mut hetero.rings);
    Perceived { hetero, records, bonds }
}

/// Bonds the hetero atoms to each other, and gives their bonds to the protein. A force field lists no bonds to an ion,
/// so a metal's always come from distances.
fn add_bonds(
    atoms: &mut [HeteroAtom],
    records: &[usize],
    residues: &[Found],
    listing: &Listing,
    frame: &Frame,
) -> Vec<(usize, Joint)> {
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
    let mut bonds = Vec::new();
    for (index, residue) in residues.iter().enumerate() {
        for &(name, record) in &residue.heavy {
            let is_bond = |&other: &usize| match atoms[other].is_metal() {
                true => !name.starts_with('C'),
                false => {
                    let is_reactive = !name.starts_with('C') && !is_backbone(name);
                    let is_own = residue.extra.contains(&records[other]);
                    is_reactive
                        || is_own
                        || (name != "O" && SOUND_BOND.contains(&frame.distance(record, records[other])))
                }
            };
            bonds.extend(partners(atoms, record, &name[..1]).into_iter().filter(is_bond).map(|k| (k, (index, name))));
        }
    }
    bonds
}
