//! Decides what in a file is protein, and accounts for everything else.

use std::collections::BTreeMap;

use crate::links::{self, Links};
use crate::protonation::Protons;
use crate::records::{self, Found};
use crate::{End, Error, Flag, Frame, Listing, Note, Residue, chains, confidence, inspect, names};

/// With their hydrogens, this many would take about 17 GB to predict.
const MOST_HEAVY_ATOMS: usize = 1_250_000;

/// The protein residues of a file, before they are given atoms. The first three fields run in parallel.
pub(crate) struct Survey {
    pub residues: Vec<Residue>,
    pub found: Vec<Found>,
    pub low_plddt: Vec<bool>,
    pub disulfides: Vec<[usize; 2]>,
    /// The heavy records that are left out, and the flag that each gives to atoms near it.
    pub ignored: Vec<(usize, Flag)>,
    pub notes: Vec<Note>,
}

impl Survey {
    pub(crate) fn new(listing: &Listing, frame: &Frame, ph: f64) -> Result<Self, Error> {
        if !(0.0..=14.0).contains(&ph) {
            return Err(Error::Ph(ph));
        }
        inspect::check_frame(listing, frame)?;
        let atoms = listing.atoms.len();
        if listing.bonds.iter().flatten().flatten().any(|&atom| atom as usize >= atoms) {
            return Err(Error::BondIndex { atoms });
        }
        let mut sorted = records::sort(listing)?;
        if sorted.incomplete.len() > 10 * sorted.residues.len() {
            return Err(Error::NoBackbone { residues: sorted.incomplete.len() });
        }
        let heavy = sorted.residues.iter().map(|residue| residue.kind.heavy_atoms().count()).sum();
        if heavy > MOST_HEAVY_ATOMS {
            return Err(Error::TooLarge { atoms: heavy, most: MOST_HEAVY_ATOMS });
        }
        let bond = |residue: &Found| Some(frame.distance(residue.atom("N")?, residue.atom("CA")?));
        inspect::check_scale(sorted.residues.iter().filter(|residue| !residue.renamed).filter_map(bond))?;

        sorted
            .residues
            .iter_mut()
            .filter(|residue| residue.renamed)
            .for_each(|residue| residue.unmatch_unbonded(frame));
        let (mut found, links) = keep_chains(sorted.residues, &mut sorted.foreign, listing, frame);
        if found.iter().all(|residue| residue.kind.is_cap()) {
            return Err(Error::NoProtein { atoms });
        }
        let mut residues = chains::residues(&found, &links, &Protons::new(&found, listing, frame, ph), listing);
        let chain_names = chains::make_labels_unique(&mut residues);
        for (found, _) in found.iter_mut().zip(&residues).filter(|pair| !matches!(pair.1.after, End::Terminus { .. })) {
            found.extra.extend(found.heavy.extract_if(.., |atom| atom.0 == "OXT").map(|atom| atom.1));
        }
        let mut low_plddt = vec![false; found.len()];
        confidence::doubtful(&found, listing).into_iter().for_each(|index| low_plddt[index] = true);
        let pairs = links.iter().enumerate().filter_map(|(index, links)| Some([index, links.disulfide?]));
        let disulfides = pairs.filter(|pair| pair[0] < pair[1]).collect();

        let mut ignored: Vec<_> = sorted.incomplete.iter().flatten().map(|&record| (record, Flag::Gap)).collect();
        let mut counts = BTreeMap::new();
        for group in &sorted.foreign {
            ignored.extend(names::foreign_atoms(listing, group));
            *counts.entry(listing.atoms[group[0]].residue_name.clone()).or_default() += 1;
        }
        let incomplete: Vec<_> =
            sorted.incomplete.iter().map(|group| listing.atoms[group[0]].residue.clone()).collect();
        let notes = [
            (sorted.solvent_atoms > 0).then_some(Note::Solvent(sorted.solvent_atoms)),
            (sorted.with_conformers > 0).then_some(Note::Conformers(sorted.with_conformers)),
            (!counts.is_empty()).then(|| Note::Ignored(counts.into_iter().collect())),
            (!incomplete.is_empty()).then_some(Note::Incomplete(incomplete)),
            (!chain_names.is_empty()).then_some(Note::ChainsNamed(chain_names)),
        ];
        Ok(Self { residues, found, low_plddt, disulfides, ignored, notes: notes.into_iter().flatten().collect() })
    }

    /// The residues of these ascending indices alone. A cysteine whose partner goes stays oxidised.
    pub(crate) fn only(&self, kept: &[usize]) -> Self {
        let new = |old: usize| kept.binary_search(&old).ok();
        let end = |end: End| end.residue().map_or(end, |old| new(old).map_or(End::Gap, End::Bonded));
        let residue = |old: &Residue| Residue { before: end(old.before), after: end(old.after), ..old.clone() };
        Self {
            residues: kept.iter().map(|&index| residue(&self.residues[index])).collect(),
            found: kept.iter().map(|&index| self.found[index].clone()).collect(),
            low_plddt: kept.iter().map(|&index| self.low_plddt[index]).collect(),
            disulfides: self.disulfides.iter().filter_map(|&[a, b]| Some([new(a)?, new(b)?])).collect(),
            ignored: self.ignored.clone(),
            notes: self.notes.clone(),
        }
    }
}

/// Moves to `foreign` what only looks like a residue: free amino acids, and ligands with atoms named N, CA and C.
fn keep_chains(
    mut found: Vec<Found>,
    foreign: &mut Vec<Vec<usize>>,
    listing: &Listing,
    frame: &Frame,
) -> (Vec<Found>, Vec<Links>) {
    let links = links::find(&found, listing, frame);
    let in_chain = |(residue, links): (&Found, &Links)| {
        let fragment = !residue.renamed && !residue.kind.is_cap() && residue.atom("OXT").is_none();
        links.previous.is_some() || links.next.is_some() || fragment
    };
    let kept: Vec<_> = found.iter().zip(&links).map(in_chain).collect();
    if kept.iter().all(|&kept| kept) {
        return (found, links);
    }
    let mut kept = kept.into_iter();
    foreign.extend(found.extract_if(.., |_| kept.next() == Some(false)).map(|residue| residue.heavy_records()));
    let links = links::find(&found, listing, frame);
    (found, links)
}
