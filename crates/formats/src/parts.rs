//! Models that are parts of one structure: the copies in an assembly, and different molecules in joined files.

use std::collections::{HashMap, HashSet};

use nmr_molecule::{AssemblyCopy, DVec3, Grid, ListedAtom, Listing, ResidueId, SmolStr, brief_list, chain_name};

use crate::records::Records;
use crate::{Cause, limits};

/// In Å: alpha carbons of different molecules are never this close.
const OVERLAP: f64 = 3.0;
/// The share of a part's alpha carbons that may overlap. Of the models of an ensemble, most do.
const MOST_OVERLAPPING: f64 = 0.1;

/// A first model, with the parts that have been added to it.
pub(crate) struct Whole {
    records: Records,
    /// What later models are compared with. It is empty if none can be a part.
    alphas: Vec<(Residue, DVec3)>,
    residues: HashSet<Residue>,
    chains: HashSet<SmolStr>,
    /// The number of the next name that a copy of a chain may take.
    next_name: usize,
}

type Residue = (ResidueId, SmolStr);

fn residue(atom: &ListedAtom) -> Residue {
    (atom.residue.clone(), atom.residue_name.clone())
}

fn alphas(records: &Records) -> impl Iterator<Item = (Residue, DVec3)> {
    let atoms = records.listing.atoms.iter().zip(&records.frame.positions);
    atoms.filter(|(atom, _)| atom.name == "CA" && atom.residue_name != "CA").map(|(atom, &at)| (residue(atom), at))
}

impl Whole {
    pub fn new(first: Records) -> Self {
        let mut whole =
            Self { records: first, alphas: Vec::new(), residues: HashSet::new(), chains: HashSet::new(), next_name: 0 };
        if whole.may_grow() {
            whole.alphas.extend(alphas(&whole.records));
            whole.residues.extend(whole.alphas.iter().map(|alpha| alpha.0.clone()));
            whole.chains.extend(whole.records.listing.atoms.iter().map(|atom| atom.residue.chain.clone()));
            whole.next_name = first_unused(&whole.chains);
        }
        whole
    }

    /// Whether the header or the way that the last part ended allows another.
    pub fn may_grow(&self) -> bool {
        self.records.ends_a_file || self.records.may_have_copies
    }

    /// Whether the next model is a part, and not another conformation.
    pub fn takes(&self, model: &Records) -> bool {
        let Some(first_atom) = model.listing.atoms.first() else { return false };
        let (own, start) = (Vec::from_iter(alphas(model)), &self.records.listing.atoms[0]);
        // What has no alpha carbon is a ligand, or the first few atoms of a truncated frame.
        let is_repeat = match own.is_empty() {
            true => (&first_atom.name, residue(first_atom)) == (&start.name, residue(start)),
            false => 2 * own.iter().filter(|alpha| self.residues.contains(&alpha.0)).count() > own.len(),
        };
        let lies_apart = || {
            let grid = Grid::new(self.alphas.iter().map(|alpha| alpha.1).enumerate(), OVERLAP);
            let overlapping = own.iter().filter(|alpha| grid.any_near(alpha.1, OVERLAP, |_, _| true));
            overlapping.count() as f64 <= MOST_OVERLAPPING * own.len() as f64
        };
        match is_repeat {
            // Joined files may hold one molecule in several crystals.
            true => self.records.may_have_copies && !self.records.ends_a_file && !own.is_empty() && lies_apart(),
            false => lies_apart(),
        }
    }

    /// The copies in an assembly get the chain names that follow the file's own.
    pub fn add(&mut self, mut part: Records) -> Result<(), Cause> {
        let mut names = HashMap::new();
        self.residues.extend(alphas(&part).map(|alpha| alpha.0));
        part.listing.atoms.iter_mut().take(1).for_each(|atom| atom.follows_ter = true);
        for (mut atom, position) in part.listing.atoms.into_iter().zip(part.frame.positions) {
            let name = names.entry(atom.residue.chain.clone()).or_insert_with_key(|old: &SmolStr| {
                let mut name = old.clone();
                while !self.chains.insert(name.clone()) && !self.records.ends_a_file {
                    name = chain_name(self.next_name);
                    self.next_name += 1;
                }
                if let Some(sequence) = part.listing.sequences.get(old) {
                    self.records.listing.sequences.entry(name.clone()).or_insert_with(|| sequence.clone());
                }
                name
            });
            atom.residue.chain = name.clone();
            self.records.push(atom, position)?;
        }
        self.records.listing.added_parts += 1;
        // The header's operators are for one model, and have been applied already.
        self.records.listing.assemblies.clear();
        self.records.ends_a_file = part.ends_a_file;
        limits::at_most(self.records.listing.added_parts, limits::PARTS, "parts of a structure").map(drop)
    }

    pub fn into_records(self) -> Records {
        self.records
    }
}

/// Builds one of the assemblies that a model's header defines.
pub(crate) fn assembled(Records { listing, frame, unclosed, .. }: Records, name: &str) -> Result<Records, Cause> {
    let Listing { atoms, origin, sequences, assemblies, .. } = listing;
    let Some(assembly) = assemblies.iter().find(|own| own.name == name) else {
        let known =
            if assemblies.is_empty() { "none".into() } else { brief_list(assemblies.iter().map(|own| &own.name)) };
        return Err(Cause::NoAssembly(name.into(), known));
    };
    let size = |copy: &AssemblyCopy| copy.records.iter().map(|run| run.len()).sum::<usize>();
    limits::atom_count(assembly.copies.iter().map(size).sum())?;
    let mut is_copied = vec![false; atoms.len()];
    let mut parts = assembly.copies.iter().map(|AssemblyCopy { records, operator }| {
        let mut part = Records { may_have_copies: true, ..Records::default() };
        (part.listing.origin, part.listing.sequences) = (origin, sequences.clone());
        for record in records.iter().cloned().flatten() {
            part.push(atoms[record].clone(), operator.transform_point3(frame.positions[record]))?;
            is_copied[record] = true;
        }
        Ok::<_, Cause>(part)
    });
    let mut whole = Whole::new(parts.next().ok_or(Cause::NoAtoms)??);
    // A copy takes no name that the file has, even for a chain that comes later or not at all.
    whole.next_name = whole.next_name.max(first_unused(&atoms.iter().map(|atom| atom.residue.chain.clone()).collect()));
    whole.records.listing.sequences.retain(|chain, _| whole.chains.contains(chain));
    parts.try_for_each(|part| whole.add(part?))?;
    let (mut whole, lacking) = (whole.into_records(), is_copied.iter().filter(|&&own| !own).count());
    (whole.listing.added_parts, whole.listing.assembled) = (0, Some((name.into(), lacking)));
    Ok(Records { unclosed, ..whole })
}

/// The number of the first letter after all that name chains.
fn first_unused(chains: &HashSet<SmolStr>) -> usize {
    (0..26).rfind(|&number| chains.contains(&chain_name(number))).map_or(0, |last| last + 1)
}
