//! Keeps what a file says of single atoms, which a shift averages away but a tensor does not: how each methyl and
//! hydroxyl group is turned, and which of two twins has which name.

use glam::{DQuat, DVec3};

use crate::hydrogens::Hydroxyls;
use crate::protonation::STRETCHED_BOND;
use crate::{Completion, Conformation, Error, Frame, ListedAtom, Note, Protein, Topology};

const ORDERS: [[usize; 3]; 6] = [[0, 1, 2], [1, 0, 2], [0, 2, 1], [1, 2, 0], [2, 0, 1], [2, 1, 0]];

/// What is taken from the position of a hydrogen that the file has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placing {
    /// The rotation of its group. Lengths and angles are the standard ones, whichever program placed it.
    Rotation,
    /// All of it.
    Exact,
}

/// A conformation, and where the file's atoms are in it.
#[derive(Clone, Debug)]
pub struct ListedConformation {
    /// Its prochiral atoms are named by handedness, as a network expects.
    pub conformation: Conformation,
    /// For each atom of the topology, the index in `conformation` of the atom that has its name in the file.
    pub namesakes: Vec<usize>,
}

/// The record of a file that each atom of its [`Protein`] is named after.
///
/// A hydrogen whose name is one of its carrier's PDB v3 names keeps it. The others take the names that are left.
#[derive(Clone, Debug)]
pub struct AsListed {
    records: Vec<Option<usize>>,
    note: Option<Note>,
}

impl AsListed {
    /// Matches the file's records to the atoms. `frame` is the one that `protein` was prepared with.
    /// # Errors
    /// Fails as [`Protein::conformation`] does.
    pub fn new(protein: &Protein, frame: &Frame) -> Result<Self, Error> {
        let (topology, listed) = (protein.topology(), &protein.listing.atoms);
        let (built, Completion { traded, .. }) = protein.complete(frame, Hydroxyls::Likeliest)?;
        let namesakes = namesakes(topology, &traded);
        let (mut records, mut unmatched) = (protein.sources.clone(), Vec::new());
        for (residue, hydrogens) in topology.residues().iter().zip(&protein.hydrogen_records) {
            let carrier = |hydrogen: usize| {
                let heavy = residue.atoms.clone().filter_map(|atom| Some((atom, protein.sources[atom]?)));
                let bonds = heavy.map(|(atom, record)| (atom, frame.offset(record, hydrogen)));
                let nearest = bonds.min_by(|a, b| a.1.length().total_cmp(&b.1.length()));
                nearest.filter(|(_, bond)| STRETCHED_BOND.contains(&bond.length()))
            };
            let is_named =
                |atom: usize, record: usize| listed[record].name.eq_ignore_ascii_case(&topology.atoms[atom].name);
            let mut bonded: Vec<_> = hydrogens.iter().filter_map(|&record| Some((record, carrier(record)?))).collect();
            bonded.sort_by_key(|&(record, (carrier, _))| {
                (!topology.hydrogens(carrier).any(|atom| is_named(atom, record)), &listed[record].name)
            });
            for (record, (carrier, bond)) in bonded {
                let free = || topology.hydrogens(carrier).filter(|&atom| records[atom].is_none());
                let at = |atom: usize| built.positions[namesakes[atom]];
                let along = |&atom: &usize| bond.dot(at(atom) - at(carrier));
                // A rotor's hydrogens have no handedness, so they take their names in order.
                let nearest = || match is_rotor(topology, carrier) {
                    true => free().next(),
                    false => free().max_by(|a, b| along(a).total_cmp(&along(b))),
                };
                match free().find(|&atom| is_named(atom, record)).or_else(nearest) {
                    Some(atom) => records[atom] = Some(record),
                    None => unmatched.push((residue.id.clone(), listed[record].name.clone())),
                }
            }
        }
        Ok(Self { records, note: (!unmatched.is_empty()).then_some(Note::UnmatchedHydrogens(unmatched)) })
    }

    /// The index of an atom's record, unless the atom was built.
    pub fn record(&self, atom: usize) -> Option<usize> {
        *self.records.get(atom)?
    }

    /// An atom's record, unless the atom was built.
    pub fn listed<'a>(&self, protein: &'a Protein, atom: usize) -> Option<&'a ListedAtom> {
        protein.listing.atoms.get(self.record(atom)?)
    }

    /// The file's hydrogens that no atom is named after.
    pub fn note(&self) -> Option<&Note> {
        self.note.as_ref()
    }

    /// The conformation of a frame. A hydroxyl group that the file leaves open takes its likeliest rotamer.
    /// # Errors
    /// Fails as [`Protein::conformation`] does.
    pub fn conformation(
        &self,
        protein: &Protein,
        frame: &Frame,
        placing: Placing,
    ) -> Result<ListedConformation, Error> {
        let topology = protein.topology();
        let (mut conformation, Completion { traded, .. }) = protein.complete(frame, Hydroxyls::Likeliest)?;
        let (mut namesakes, at) = (namesakes(topology, &traded), &mut conformation.positions);
        for carrier in topology.heavy_atoms() {
            let names: Vec<_> = topology.hydrogens(carrier).collect();
            let bond = |&name: &usize| Some(frame.offset(self.records[carrier]?, self.records[name]?));
            let listed: Vec<_> = names.iter().map(bond).collect();
            if listed.iter().all(Option::is_none) {
                continue;
            }
            let (centre, slots) =
                (at[namesakes[carrier]], names.iter().map(|&name| namesakes[name]).collect::<Vec<_>>());
            let built: Vec<_> = slots.iter().map(|&slot| at[slot] - centre).collect();
            let stem = topology.heavy_neighbours(carrier).next().filter(|_| is_rotor(topology, carrier));
            let (order, turn) = best_match(&built, &listed, stem.map(|stem| (centre - at[stem]).normalize_or_zero()));
            for ((&name, listed), slot) in names.iter().zip(listed).zip(order) {
                namesakes[name] = slots[slot];
                at[slots[slot]] = centre + listed.filter(|_| placing == Placing::Exact).unwrap_or(turn * built[slot]);
            }
        }
        Ok(ListedConformation { conformation, namesakes })
    }
}

/// Whether an atom's hydrogens turn freely about its one bond to a heavy atom.
fn is_rotor(topology: &Topology, carrier: usize) -> bool {
    topology.heavy_neighbours(carrier).count() == 1
        && (!topology.atoms[carrier].planar || topology.atoms[carrier].bonded.len() == 2)
}

/// Each atom itself, but for methyl groups that traded places.
fn namesakes(topology: &Topology, traded: &[[usize; 2]]) -> Vec<usize> {
    let mut namesakes: Vec<_> = (0..topology.atoms.len()).collect();
    for pair in traded {
        let [first, second] = pair.map(|carbon| topology.hydrogens(carbon).chain([carbon]));
        first.zip(second).for_each(|(a, b)| namesakes.swap(a, b));
    }
    namesakes
}

/// The built bond that each listed one is, and the turn about `axis` that brings the built ones nearest to them.
fn best_match(built: &[DVec3], listed: &[Option<DVec3>], axis: Option<DVec3>) -> ([usize; 3], DQuat) {
    let fit = |order: [usize; 3]| {
        let across = |bond: DVec3| bond.reject_from_normalized(axis.unwrap_or_default()).normalize_or_zero();
        let pairs = listed.iter().zip(order).filter_map(|(listed, slot)| Some([built[slot], (*listed)?].map(across)));
        let (cos, sin) =
            pairs.fold((0.0, DVec3::ZERO), |(cos, sin), [from, to]| (cos + from.dot(to), sin + from.cross(to)));
        match axis {
            Some(axis) => (cos.hypot(sin.dot(axis)), order, DQuat::from_scaled_axis(axis * sin.dot(axis).atan2(cos))),
            None => (cos, order, DQuat::IDENTITY),
        }
    };
    let possible = ORDERS.into_iter().filter(|order| order[..built.len()].iter().all(|&slot| slot < built.len()));
    // A later order must be clearly better, so that rounding cannot choose among equal ones.
    let better = |best: (f64, _, _), next: (f64, _, _)| if next.0 > best.0 + 1e-6 { next } else { best };
    possible.map(fit).reduce(better).map_or((ORDERS[0], DQuat::IDENTITY), |best| (best.1, best.2))
}
