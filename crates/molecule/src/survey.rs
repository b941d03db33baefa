//! Decides what in a file is protein, and accounts for everything else.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::bonds::Joint;
use crate::found::Found;
use crate::hetero::ListedGroup;
use crate::links::{self, Disulfides};
use crate::protonation::Protons;
use crate::records::{self, Sorted};
use crate::solvent::{self, Ion};
use crate::{
    Consensus, End, Error, Flag, Frame, Listing, Note, Ph, Preparation, Residue, ResidueId, SmolStr, View, chains,
    confidence, conformers, labels,
};

/// The protein residues of a file, before they are given atoms. The first two fields run in parallel.
pub(crate) struct Survey {
    pub residues: Vec<Residue>,
    pub found: Vec<Found>,
    /// The bonds between residues that are no peptide bonds.
    pub cross_links: Vec<[Joint; 2]>,
    pub surroundings: Arc<Surroundings>,
    /// Whether other chains of the file were dropped.
    pub is_isolated: bool,
}

/// What is known of the whole file. Chains that are prepared apart share it.
#[derive(Debug)]
pub(crate) struct Surroundings {
    /// The heavy records that get no rows, and the flag that each gives to atoms near it.
    pub ignored: Vec<(usize, Flag)>,
    /// The molecules that are not protein or solvent, each in one conformer, and the ions that are bound.
    pub others: Vec<ListedGroup>,
    pub ions: Vec<Ion>,
    pub disulfides: Disulfides,
    pub notes: Vec<Note>,
}

impl Survey {
    pub(crate) fn new(listing: &Listing, frame: &Frame, preparation: &Preparation) -> Result<Self, Error> {
        preparation.sample.check()?;
        let (ph, mut sorted) = (preparation.sample.ph, records::sort(listing, frame)?);
        let consensus = match preparation.consensus.as_ref().filter(|given| given.fits(sorted.residues.len())) {
            Some(given) => given.clone(),
            None => Consensus::of_residues(&sorted.residues, listing, frame)?.into(),
        };
        let misplaced = follow(&consensus, &mut sorted.residues, listing);
        let (mut found, bonds) = keep_chains(&mut sorted, consensus.bonds());
        if found.iter().all(|residue| residue.kind.is_cap()) {
            return Err(Error::NoProtein { atoms: listing.atoms.len() });
        }
        let (peptides, mut cross_links): (Vec<_>, Vec<_>) = bonds.into_iter().partition(links::is_peptide);
        cross_links.iter().flatten().for_each(|&(residue, name)| found[residue].linked.push(name));
        let atoms = found.iter().enumerate().flat_map(|(index, residue)| {
            residue.heavy.iter().map(move |&(name, record)| (index, name, frame.positions[record]))
        });
        let bound = solvent::bound(&sorted.ions, frame, atoms);
        sorted.solvent_atoms -= bound.len();
        let molecules = sorted.foreign.len();
        sorted.foreign.extend(bound.iter().map(|ion| vec![ion.record]));
        let mut notes = left_out(&sorted, listing, preparation);
        if preparation.without_ligands {
            (sorted.foreign, sorted.ions) = Default::default();
        }
        let mut ignored: Vec<_> = sorted.incomplete.iter().flatten().map(|&record| (record, Flag::Gap)).collect();
        // An ion flags its surroundings only in the frames in which it is bound.
        let molecules = sorted.foreign.iter().take(molecules).filter_map(|own| ListedGroup::new(&listing.atoms, own));
        ignored.extend(molecules.flat_map(ListedGroup::flags));
        let metals = ignored.iter().filter(|atom| atom.1 == Flag::Metal).map(|atom| atom.0).collect();
        let disulfides = Disulfides::new(&found, metals, listing, frame);
        cross_links.extend(&disulfides.bonds);

        let protons = Protons::new(&found, listing, frame);
        let at_ph = |ph| chains::residues(&found, &peptides, &disulfides.bonds, (&protons, ph), listing);
        let mut residues = at_ph(ph);
        let as_stated = matches!(ph, Ph::Given(_)).then(|| at_ph(Ph::Assumed(ph.value())));
        let changed = as_stated.iter().flatten().zip(&residues).map(|(stated, own)| stated != own);
        let changed: Vec<_> = changed.collect();
        let chain_names = labels::name_chains(&mut residues);
        let codes = labels::add_insertion_codes(&mut residues);
        let overridden: Vec<_> = residues.iter().zip(changed).filter(|own| own.1).map(|own| own.0.id.clone()).collect();
        for (index, plddt) in confidence::plddt(&found, listing).into_iter().enumerate() {
            (found[index].plddt, found[index].stated) = (plddt, protons.stated(index, &found[index]));
        }
        let cut_ends = chains::mark_cut_ends(&mut residues, &mut found, &protons, listing);
        for (found, _) in found.iter_mut().zip(&residues).filter(|pair| !matches!(pair.1.after, End::Terminus { .. })) {
            found.extra.extend(found.heavy.extract_if(.., |atom| atom.0 == "OXT").map(|atom| atom.1));
        }
        let other = |group: &Vec<usize>| ListedGroup::new(&listing.atoms, &conformers::choose(&listing.atoms, group));
        let others = sorted.foreign.iter().filter_map(other).collect();
        let decided = [
            (!misplaced.is_empty()).then_some(Note::Misplaced(misplaced)),
            (!chain_names.is_empty()).then_some(Note::ChainsNamed(chain_names)),
            (!codes.is_empty()).then_some(Note::InsertionCodes(codes)),
            (!cut_ends.is_empty()).then_some(Note::CutEnds(cut_ends)),
            (!overridden.is_empty()).then_some(Note::ChargesOverridden(ph.value(), overridden)),
        ];
        notes.extend(decided.into_iter().flatten());
        let surroundings = Arc::new(Surroundings { ignored, others, ions: sorted.ions, disulfides, notes });
        Ok(Self { residues, found, cross_links, surroundings, is_isolated: false })
    }

    /// The residues of these ascending indices alone. A residue whose cross-linked partner goes keeps its state.
    pub(crate) fn only(&self, kept: &[usize]) -> Self {
        let new = |old: usize| kept.binary_search(&old).ok();
        let end = |end: End| end.residue().map_or(end, |old| new(old).map_or(End::Gap, End::Bonded));
        let residue = |old: &Residue| Residue { before: end(old.before), after: end(old.after), ..old.clone() };
        Self {
            residues: kept.iter().map(|&index| residue(&self.residues[index])).collect(),
            found: kept.iter().map(|&index| self.found[index].clone()).collect(),
            cross_links: renumbered(&self.cross_links, kept),
            surroundings: self.surroundings.clone(),
            is_isolated: self.is_isolated || kept.len() < self.residues.len(),
        }
    }
}

/// The bonds among the residues of these ascending indices, numbered as those alone.
fn renumbered(bonds: &[[Joint; 2]], kept: &[usize]) -> Vec<[Joint; 2]> {
    let new = |(residue, name): Joint| Some((kept.binary_search(&residue).ok()?, name));
    bonds.iter().filter_map(|&[a, b]| Some([new(a)?, new(b)?])).collect()
}

/// Ends chains where any frame does, and takes away the atoms that every frame misplaces. Returns their names.
fn follow(consensus: &Consensus, found: &mut [Found], listing: &Listing) -> Vec<(ResidueId, SmolStr)> {
    consensus.carboxyls.iter().for_each(|&residue| found[residue].carboxyl = true);
    let take = |&(residue, name): &Joint| {
        let heavy = &mut found[residue].heavy;
        let atom = &listing.atoms[heavy.remove(heavy.iter().position(|atom| atom.0 == name)?).1];
        Some((atom.residue.clone(), atom.name.clone()))
    };
    consensus.misplaced.iter().filter_map(take).collect()
}

/// The residues of chains, and the bonds among them. Free amino acids, ligands with atoms named N, CA and C, and
/// residues that lost one of those go to the other lists of `sorted`.
fn keep_chains(sorted: &mut Sorted, mut bonds: Vec<[Joint; 2]>) -> (Vec<Found>, Vec<[Joint; 2]>) {
    let all = std::mem::take(&mut sorted.residues);
    bonds.retain(|bond| bond.iter().all(|&(index, name)| all[index].has_anchors() && all[index].atom(name).is_some()));
    let mut in_chain = vec![false; all.len()];
    bonds.iter().filter(|bond| links::is_peptide(bond)).flatten().for_each(|joint| in_chain[joint.0] = true);
    let (mut found, mut kept) = (Vec::new(), Vec::new());
    for (index, residue) in all.into_iter().enumerate() {
        let plain = !residue.renamed && !residue.kind.is_cap();
        if !residue.has_anchors() && plain {
            sorted.incomplete.push(residue.heavy_records());
        } else if in_chain[index] || (plain && !residue.carboxyl) {
            found.push(residue);
            kept.push(index);
        } else {
            sorted.foreign.push(residue.heavy_records());
        }
    }
    (found, renumbered(&bonds, &kept))
}

/// The notes on all that gets no rows.
fn left_out(sorted: &Sorted, listing: &Listing, preparation: &Preparation) -> Vec<Note> {
    let mut counts = BTreeMap::new();
    for &record in sorted.foreign.iter().filter_map(|group| group.first()) {
        *counts.entry(listing.atoms[record].residue_name.clone()).or_default() += 1;
    }
    let place = |group: &Vec<usize>| Some(listing.atoms[*group.first()?].residue.clone());
    let incomplete: Vec<_> = sorted.incomplete.iter().filter_map(place).collect();
    let is_bare = preparation.without_ligands || preparation.view == View::Protein;
    let of_groups = if is_bare { Note::Ignored } else { Note::Counted };
    let notes = [
        listing.assembled.clone().map(|(name, atoms)| Note::Assembled(name, atoms)),
        (listing.added_parts > 0).then_some(Note::Joined(1 + listing.added_parts)),
        (sorted.solvent_atoms > 0).then_some(Note::Solvent(sorted.solvent_atoms)),
        (sorted.placeholders > 0).then_some(Note::Placeholders(sorted.placeholders)),
        (sorted.with_conformers > 0).then_some(Note::Conformers(sorted.with_conformers)),
        (!sorted.with_repeats.is_empty()).then(|| Note::Repeats(sorted.with_repeats.clone())),
        (!counts.is_empty()).then(|| of_groups(counts.into_iter().collect())),
        (!incomplete.is_empty()).then_some(Note::Incomplete(incomplete)),
    ];
    notes.into_iter().flatten().collect()
}
