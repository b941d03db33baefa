//! Sorts a file's records into residues, chooses among conformers, and matches atoms to templates.

use std::collections::{HashMap, HashSet};

use crate::error::AtomPlace;
use crate::names::{self, Named, Particle};
use crate::{Error, Frame, ListedAtom, Listing, ResidueKind, State};

/// No amino acid has more records, with all its conformers. Longer groups are passed over as ligands.
const MOST_RECORDS: usize = 1000;
/// In Å: just over the bond from carbon to selenium.
const LONGEST_BOND: f64 = 2.2;

/// A residue that may be part of a protein, in one conformer. Numbers are indices into the listing.
#[derive(Clone, Debug)]
pub(crate) struct Found {
    pub kind: ResidueKind,
    /// The state that the residue's name gives.
    pub named_state: Option<State>,
    /// Whether its name is not an amino acid's, so that `kind` is only its parent.
    pub renamed: bool,
    /// The heavy atoms that the template has, by the template's names. It is never empty.
    pub heavy: Vec<(&'static str, usize)>,
    /// The heavy atoms that the template lacks.
    pub extra: Vec<usize>,
    pub hydrogens: Vec<usize>,
    pub follows_ter: bool,
}

impl Found {
    pub(crate) fn atom(&self, name: &str) -> Option<usize> {
        self.heavy.iter().find(|atom| atom.0 == name).map(|atom| atom.1)
    }

    /// A record that stands for the whole residue.
    pub(crate) fn record<'a>(&self, listing: &'a Listing) -> &'a ListedAtom {
        &listing.atoms[self.heavy[0].1]
    }

    /// Moves to `extra` the side-chain atoms that have the template's names but not its bonds. An unknown residue may
    /// use a name for another atom.
    pub(crate) fn unmatch_unbonded(&mut self, frame: &Frame) {
        let tree = self.kind.heavy_atoms().filter_map(|atom| Some([atom.name, atom.parent?]));
        for bond in
            tree.chain(self.kind.closures().iter().copied()).filter(|bond| !self.kind.anchors().contains(&bond[0]))
        {
            if let [Some(atom), Some(other)] = bond.map(|name| self.atom(name))
                && frame.distance(atom, other) > LONGEST_BOND
            {
                self.heavy.retain(|matched| matched.1 != atom);
                self.extra.push(atom);
            }
        }
    }

    pub(crate) fn heavy_records(&self) -> Vec<usize> {
        self.heavy.iter().map(|atom| atom.1).chain(self.extra.iter().copied()).collect()
    }
}

#[derive(Default)]
pub(crate) struct Sorted {
    pub residues: Vec<Found>,
    /// The records of each amino acid that lacks N, CA or C.
    pub incomplete: Vec<Vec<usize>>,
    /// The records of each other residue.
    pub foreign: Vec<Vec<usize>>,
    /// Water and bulk ions.
    pub solvent_atoms: usize,
    /// Residues that had conformers to choose from.
    pub with_conformers: usize,
}

pub(crate) fn sort(listing: &Listing) -> Result<Sorted, Error> {
    let atoms = &listing.atoms;
    let mut sorted = Sorted::default();
    for group in groups(atoms, &mut sorted.solvent_atoms) {
        let named = names::residue(&atoms[group[0]].residue_name);
        let has = |name: &str| group.iter().any(|&index| atoms[index].name.eq_ignore_ascii_case(name));
        if group.len() > MOST_RECORDS || (named == Named::Other && !["N", "CA", "C"].into_iter().all(has)) {
            sorted.foreign.push(group);
            continue;
        }
        let chosen = most_occupied(atoms, &group);
        sorted.with_conformers += usize::from(chosen.len() < group.len());
        let follows_ter = atoms[group[0]].follows_ter;
        for (records, named) in split_caps(atoms, chosen) {
            let found = identify(atoms, &records, named, follows_ter)?;
            if found.kind.anchors().iter().all(|name| found.atom(name).is_some()) {
                sorted.residues.push(found);
            } else if found.kind.is_cap() || found.renamed {
                sorted.foreign.push(records);
            } else {
                sorted.incomplete.push(records);
            }
        }
    }
    Ok(sorted)
}

/// The records of each residue but the solvent's. Records that stand apart, as hydrogens do that were appended to a
/// file, join their residue. A residue whose number is used again, as in a GRO file's second chain, stays apart.
fn groups(atoms: &[ListedAtom], solvent_atoms: &mut usize) -> Vec<Vec<usize>> {
    let same_residue = |a: &ListedAtom, b: &ListedAtom| {
        let alternatives = a.conformer.is_some() && b.conformer.is_some();
        a.residue == b.residue && (a.residue_name == b.residue_name || alternatives) && !b.follows_ter
    };
    let mut groups: Vec<Vec<usize>> = Vec::new();
    let mut latest = HashMap::new();
    let mut end = 0;
    for run in atoms.chunk_by(same_residue) {
        let indices = end..end + run.len();
        end = indices.end;
        if names::residue(&run[0].residue_name) == Named::Solvent {
            *solvent_atoms += run.len();
            continue;
        }
        let repeats = |group: &[usize]| {
            let heavy = || run.iter().filter(|atom| names::particle(atom) == Particle::Heavy);
            let repeated =
                |old: &ListedAtom| heavy().any(|new| (&new.name, new.conformer) == (&old.name, old.conformer));
            group.len() + run.len() > MOST_RECORDS || group.iter().any(|&index| repeated(&atoms[index]))
        };
        let slot = latest.entry((&run[0].residue, &run[0].residue_name)).or_insert(groups.len());
        if groups.get(*slot).is_none_or(|group| repeats(group)) {
            *slot = groups.len();
            groups.push(Vec::new());
        }
        groups[*slot].extend(indices);
    }
    groups
}

/// The records of the most occupied conformer, completed from the next ones. Ties go to the earlier letter.
fn most_occupied(atoms: &[ListedAtom], group: &[usize]) -> Vec<usize> {
    let mut letters: Vec<char> = group.iter().filter_map(|&index| atoms[index].conformer).collect();
    letters.sort_unstable();
    letters.dedup();
    let members = |letter: char| group.iter().copied().filter(move |&index| atoms[index].conformer == Some(letter));
    // In thousandths, so that rounding in the mean cannot break a tie.
    let occupancy = |letter: char| {
        let sum: f32 = members(letter).map(|index| atoms[index].occupancy.unwrap_or(1.0)).sum();
        (1000.0 * sum / members(letter).count() as f32).round() as i64
    };
    letters.sort_by_cached_key(|&letter| std::cmp::Reverse(occupancy(letter)));
    let Some(best) = letters.first().and_then(|&letter| members(letter).next()) else {
        return group.to_vec();
    };
    let mut chosen: Vec<_> = members(letters[0]).collect();
    chosen.extend(group.iter().filter(|&&index| atoms[index].conformer.is_none()));
    let mut taken: HashSet<_> = chosen.iter().map(|&index| &atoms[index].name).collect();
    for index in letters[1..].iter().flat_map(|&letter| members(letter)) {
        let atom = &atoms[index];
        let completes = names::particle(atom) == Particle::Heavy && atom.residue_name == atoms[best].residue_name;
        if completes && taken.insert(&atom.name) {
            chosen.push(index);
        }
    }
    chosen
}

/// CHARMM lists a cap's atoms inside the residue that it caps.
fn split_caps(atoms: &[ListedAtom], records: Vec<usize>) -> Vec<(Vec<usize>, Named)> {
    let named = names::residue(&atoms[records[0]].residue_name);
    if !matches!(named, Named::Standard(kind, _) if !kind.is_cap()) {
        return vec![(records, named)];
    }
    let among = |names: &'static [&str]| move |index: &usize| names.contains(&atoms[*index].name.as_str());
    let (acetyl, rest): (Vec<_>, Vec<_>) = records.into_iter().partition(among(&["CAY", "CY", "OY"]));
    let (amide, rest): (Vec<_>, Vec<_>) = rest.into_iter().partition(among(&["NT", "CAT"]));
    let amide_kind = if amide.len() == 2 { ResidueKind::Nme } else { ResidueKind::Nh2 };
    let cap = |kind| Named::Standard(kind, None);
    let parts = [(acetyl, cap(ResidueKind::Ace)), (rest, named), (amide, cap(amide_kind))];
    parts.into_iter().filter(|part| !part.0.is_empty()).collect()
}

fn identify(atoms: &[ListedAtom], records: &[usize], named: Named, follows_ter: bool) -> Result<Found, Error> {
    let of_kind = |particle| records.iter().copied().filter(move |&index| names::particle(&atoms[index]) == particle);
    let heavy: Vec<_> = of_kind(Particle::Heavy).map(|index| (atoms[index].name.to_ascii_uppercase(), index)).collect();
    let (kind, named_state) = match named {
        Named::Standard(kind, state) => (kind, state),
        Named::Modified(kind) => (kind, None),
        Named::Solvent | Named::Other => (largest_template_within(&heavy), None),
    };
    let renamed = !matches!(named, Named::Standard(..));
    let hydrogens = of_kind(Particle::Hydrogen).collect();
    let mut found = Found { kind, named_state, renamed, heavy: Vec::new(), extra: Vec::new(), hydrogens, follows_ter };
    let mut oxygens = Vec::new();
    for (position, (name, index)) in heavy.iter().enumerate() {
        if heavy[..position].iter().any(|earlier| earlier.0 == *name) {
            return Err(Error::Duplicate { atom: AtomPlace::new(&atoms[*index]) });
        }
        // In a modified residue, O1 and O2 are more often a phosphate's than a terminus's.
        let standard =
            if renamed && matches!(name.as_str(), "O1" | "O2") { name } else { names::heavy_atom(kind, name) };
        match kind.heavy_atoms().find(|atom| atom.name == standard) {
            Some(atom) if atom.name == "O" => oxygens.push((name, *index)),
            Some(atom) if found.atom(atom.name).is_none() => found.heavy.push((atom.name, *index)),
            _ => found.extra.push(*index),
        }
    }
    oxygens.sort();
    let mut oxygens = oxygens.into_iter().map(|oxygen| oxygen.1);
    found.heavy.extend(["O", "OXT"].into_iter().zip(oxygens.by_ref()));
    found.extra.extend(oxygens);
    Ok(found)
}

/// The parent of an unknown residue: the largest amino acid whose atom names it has.
fn largest_template_within(heavy: &[(String, usize)]) -> ResidueKind {
    let contained = |kind: &ResidueKind| kind.heavy_atoms().all(|atom| heavy.iter().any(|own| own.0 == atom.name));
    // Proline's names are those of any chain of three carbons.
    let candidates = ResidueKind::amino_acids().filter(|&kind| kind != ResidueKind::Pro).filter(contained);
    candidates.max_by_key(|kind| kind.heavy_atoms().count()).unwrap_or(ResidueKind::Gly)
}
