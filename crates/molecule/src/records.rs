//! Sorts a file's records into amino acids, other molecules and solvent.

use std::collections::HashMap;
use std::ops::Range;

use crate::found::Found;
use crate::names::{self, Named, Particle};
use crate::solvent::{self, Ion, Solvent};
use crate::{Error, Frame, ListedAtom, Listing, ResidueId, ResidueKind, conformers, inspect};

/// No amino acid has more records, with all its conformers. Longer groups are passed over as ligands.
const MOST_RECORDS: usize = 1000;
/// With their hydrogens, this many would take about 17 GB to predict.
const MOST_HEAVY_ATOMS: usize = 1_250_000;
/// In Å: two records this close are one atom.
const SAME_PLACE: f64 = 0.1;
/// In Å: successive alpha carbons are farther apart, even across a cis peptide bond.
const NEAREST_ALPHAS: f64 = 2.6;

#[derive(Default)]
pub(crate) struct Sorted {
    pub residues: Vec<Found>,
    /// The records of each amino acid that lacks N, CA or C.
    pub incomplete: Vec<Vec<usize>>,
    /// The records of each other residue.
    pub foreign: Vec<Vec<usize>>,
    /// The atoms of water, and the ions.
    pub solvent_atoms: usize,
    /// The ions that are solvent unless the protein binds them.
    pub ions: Vec<Ion>,
    /// Records that stand for no atom.
    pub placeholders: usize,
    /// Residues that had conformers to choose from.
    pub with_conformers: usize,
    /// Residues that list an atom twice, and not as a conformer.
    pub with_repeats: Vec<ResidueId>,
}

/// Refuses coordinates, units and sizes that no later step could use.
pub(crate) fn sort(listing: &Listing, frame: &Frame) -> Result<Sorted, Error> {
    inspect::check_frame(listing, frame)?;
    let atoms = listing.atoms.len();
    if listing.bonds.iter().flatten().flatten().any(|&atom| atom as usize >= atoms) {
        return Err(Error::BondIndex { atoms });
    }
    let mut sorted = Sorted::default();
    for group in sorted.groups(&listing.atoms, frame) {
        sorted.add(&listing.atoms, frame, group);
    }
    if sorted.incomplete.len() > 10 * sorted.residues.len() {
        return Err(Error::NoBackbone { residues: sorted.incomplete.len() });
    }
    let heavy = sorted.residues.iter().map(|residue| residue.kind.heavy_atoms().count()).sum();
    if heavy > MOST_HEAVY_ATOMS {
        return Err(Error::TooLarge { atoms: heavy, most: MOST_HEAVY_ATOMS });
    }
    let bond = |residue: &Found| Some(frame.distance(residue.atom("N")?, residue.atom("CA")?));
    inspect::check_scale(sorted.residues.iter().filter(|residue| !residue.renamed).filter_map(bond))?;
    Ok(sorted)
}

impl Sorted {
    /// The records of each residue but the solvent's. Records that stand apart, as hydrogens do that were appended to
    /// a file, join their residue. A residue whose number is used again, as in a GRO file's second chain, stays apart.
    fn groups(&mut self, atoms: &[ListedAtom], frame: &Frame) -> Vec<Vec<usize>> {
        let same_residue = |a: &ListedAtom, b: &ListedAtom| {
            let alternatives = a.conformer.is_some() && b.conformer.is_some();
            a.residue == b.residue && !b.follows_ter && (alternatives || names::may_share_residue(a, b))
        };
        let mut groups: Vec<Vec<usize>> = Vec::new();
        let mut latest = HashMap::new();
        let mut end = 0;
        for run in atoms.chunk_by(same_residue) {
            let indices = end..end + run.len();
            end = indices.end;
            match solvent::classify(run) {
                Some(Solvent::Placeholder) => self.placeholders += run.len(),
                Some(Solvent::Water) => self.solvent_atoms += run.len(),
                Some(Solvent::Ions) => {
                    self.solvent_atoms += run.len();
                    self.ions.extend(indices.filter_map(|record| Ion::new(atoms, record)));
                }
                None => {
                    for part in split_at_repeats(atoms, frame, indices) {
                        let is_other = |group: &Vec<usize>| {
                            let elsewhere = |new: usize, old: usize| {
                                is_same_atom(&atoms[new], &atoms[old]) && frame.distance(new, old) > SAME_PLACE
                            };
                            group.len() + part.len() > MOST_RECORDS
                                || part.clone().any(|new| group.iter().any(|&old| elsewhere(new, old)))
                        };
                        let first = &atoms[part.start];
                        let slot = latest.entry((&first.residue, &first.residue_name)).or_insert(groups.len());
                        if groups.get(*slot).is_none_or(is_other) {
                            *slot = groups.len();
                            groups.push(Vec::new());
                        }
                        groups[*slot].extend(part);
                    }
                }
            }
        }
        groups
    }

    fn add(&mut self, atoms: &[ListedAtom], frame: &Frame, group: Vec<usize>) {
        let named = |records: &[usize]| names::residue(&atoms[names::labelling_record(atoms, records)].residue_name);
        let has = |name: &str| group.iter().any(|&index| atoms[index].name.eq_ignore_ascii_case(name));
        if group.len() > MOST_RECORDS || (named(&group) == Named::Other && !["N", "CA", "C"].into_iter().all(has)) {
            return self.foreign.push(group);
        }
        let chosen = conformers::choose(atoms, &group);
        let single = conformers::without_repeats(atoms, &chosen, |a, b| frame.distance(a, b) < SAME_PLACE);
        self.with_conformers += usize::from(chosen.len() < group.len());
        self.with_repeats.extend((single.len() < chosen.len()).then(|| atoms[group[0]].residue.clone()));
        let (follows_ter, named) = (atoms[group[0]].follows_ter, named(&single));
        for (records, named) in split_caps(atoms, single, named) {
            let mut found = Found::new(atoms, &records, named, follows_ter);
            // The wwPDB gives some of the force fields' names to other molecules, such as HSE to homoserine.
            let name = &atoms[names::labelling_record(atoms, &records)].residue_name;
            let may_be_other = !found.renamed && !found.kind.is_cap() && !name.eq_ignore_ascii_case(found.kind.code());
            if may_be_other && (found.contradicts_template() || found.atom("CA").is_none()) {
                found = Found::new(atoms, &records, Named::Other, follows_ter);
            }
            if found.renamed {
                found.match_by_bonds(atoms, frame);
            }
            match found.has_anchors() {
                true => self.residues.push(found),
                false if found.kind.is_cap() || found.renamed => self.foreign.push(records),
                false => self.incomplete.push(records),
            }
        }
    }
}

fn is_same_atom(a: &ListedAtom, b: &ListedAtom) -> bool {
    (&a.name, a.conformer) == (&b.name, b.conformer) && names::particle(a) == Particle::Heavy
}

/// The residues in a run of records with one label. There are several where a program dropped their insertion codes.
fn split_at_repeats(atoms: &[ListedAtom], frame: &Frame, run: Range<usize>) -> Vec<Range<usize>> {
    let is_alpha = |&index: &usize| atoms[index].name == "CA" && atoms[index].conformer.is_none();
    let alphas: Vec<_> = run.clone().filter(is_alpha).collect();
    let (mut parts, mut start) = (Vec::new(), run.start);
    for &[earlier, alpha] in alphas.array_windows() {
        if frame.distance(earlier, alpha) > NEAREST_ALPHAS && alpha - start < MOST_RECORDS {
            let repeats = |&new: &usize| (start..new).any(|old| is_same_atom(&atoms[new], &atoms[old]));
            let next = (earlier + 1..alpha).find(repeats).unwrap_or(alpha);
            parts.push(start..next);
            start = next;
        }
    }
    parts.push(start..run.end);
    parts
}

/// CHARMM lists a cap's atoms inside the residue that it caps.
fn split_caps(atoms: &[ListedAtom], records: Vec<usize>, named: Named) -> Vec<(Vec<usize>, Named)> {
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
