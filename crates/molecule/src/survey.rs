//! Decides what in a file is protein, and accounts for everything else.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::bonds::Joint;
use crate::found::Found;
use crate::grid::PeriodicGrid;
use crate::hetero::ListedGroup;
use crate::inspect::TOUCH;
use crate::links::{self, Disulfides};
use crate::protonation::Protons;
use crate::records::{self, Sorted};
use crate::solvent::{self, Ion};
use crate::{
    Consensus, End, Error, Flag, Frame, HeteroKind, Listing, Note, Ph, Residue, ResidueId, Sample, SmolStr, chains,
    confidence, conformers, labels, modifications,
};

/// The choices that a file leaves open.
#[derive(Clone, Debug, Default)]
pub struct Preparation {
    /// The sample's conditions.
    pub sample: Sample,
    /// The only chains to keep, as if the others were not in the file.
    pub chains: Option<Vec<String>>,
    /// What other frames of the protein show. Without it, one frame decides alone.
    pub consensus: Option<Arc<Consensus>>,
}

/// The protein residues of a file, before they are given atoms. The first three fields run in parallel.
pub(crate) struct Survey {
    pub residues: Vec<Residue>,
    pub found: Vec<Found>,
    pub low_plddt: Vec<bool>,
    /// The bonds between residues that are no peptide bonds.
    pub cross_links: Vec<[Joint; 2]>,
    pub surroundings: Arc<Surroundings>,
    /// Whether other chains of the file were dropped.
    is_isolated: bool,
}

/// What is known of the whole file. Chains that are prepared apart share it.
#[derive(Debug)]
pub(crate) struct Surroundings {
    /// The heavy records that are left out, and the flag that each gives to atoms near it.
    pub ignored: Vec<(usize, Flag)>,
    /// The molecules that are not protein or solvent, each in one conformer, and the ions that are bound.
    others: Vec<ListedGroup>,
    pub ions: Vec<Ion>,
    pub disulfides: Disulfides,
    pub notes: Vec<Note>,
}

impl Survey {
    pub(crate) fn new(listing: &Listing, frame: &Frame, preparation: &Preparation) -> Result<Self, Error> {
        let ph = preparation.sample.ph;
        if !(0.0..=14.0).contains(&ph.value()) {
            return Err(Error::Ph(ph.value()));
        }
        let mut sorted = records::sort(listing, frame)?;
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
        let mut ignored: Vec<_> = sorted.incomplete.iter().flatten().map(|&record| (record, Flag::Gap)).collect();
        ignored.extend(
            sorted.foreign.iter().filter_map(|own| ListedGroup::new(&listing.atoms, own)).flat_map(ListedGroup::flags),
        );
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
        let cut_ends = chains::mark_cut_ends(&mut residues, &found, &protons, listing);
        for (found, _) in found.iter_mut().zip(&residues).filter(|pair| !matches!(pair.1.after, End::Terminus { .. })) {
            found.extra.extend(found.heavy.extract_if(.., |atom| atom.0 == "OXT").map(|atom| atom.1));
        }
        let mut low_plddt = vec![false; found.len()];
        confidence::doubtful(&found, listing).into_iter().for_each(|index| low_plddt[index] = true);

        modifications::find_substituted(&mut found, &ignored, frame);
        let atoms = found.iter().enumerate().flat_map(|(index, residue)| {
            residue.heavy.iter().map(move |&(name, record)| (index, name, frame.positions[record]))
        });
        let bound = solvent::bound(&sorted.ions, frame, atoms);
        sorted.solvent_atoms -= bound.len();
        sorted.foreign.extend(bound.iter().map(|ion| vec![ion.record]));
        let other = |group: &Vec<usize>| ListedGroup::new(&listing.atoms, &conformers::choose(&listing.atoms, group));
        let (others, mut notes) = (sorted.foreign.iter().filter_map(other).collect(), left_out(&sorted, listing));
        let decided = [
            (!misplaced.is_empty()).then_some(Note::Misplaced(misplaced)),
            (!chain_names.is_empty()).then_some(Note::ChainsNamed(chain_names)),
            (!codes.is_empty()).then_some(Note::InsertionCodes(codes)),
            (!cut_ends.is_empty()).then_some(Note::CutEnds(cut_ends)),
            (!overridden.is_empty()).then_some(Note::ChargesOverridden(ph.value(), overridden)),
        ];
        notes.extend(decided.into_iter().flatten());
        let surroundings = Arc::new(Surroundings { ignored, others, ions: sorted.ions, disulfides, notes });
        Ok(Self { residues, found, low_plddt, cross_links, surroundings, is_isolated: false })
    }

    /// The residues of these ascending indices alone. A residue whose cross-linked partner goes keeps its state.
    pub(crate) fn only(&self, kept: &[usize]) -> Self {
        let new = |old: usize| kept.binary_search(&old).ok();
        let end = |end: End| end.residue().map_or(end, |old| new(old).map_or(End::Gap, End::Bonded));
        let residue = |old: &Residue| Residue { before: end(old.before), after: end(old.after), ..old.clone() };
        Self {
            residues: kept.iter().map(|&index| residue(&self.residues[index])).collect(),
            found: kept.iter().map(|&index| self.found[index].clone()).collect(),
            low_plddt: kept.iter().map(|&index| self.low_plddt[index]).collect(),
            cross_links: renumbered(&self.cross_links, kept),
            surroundings: self.surroundings.clone(),
            is_isolated: self.is_isolated || kept.len() < self.residues.len(),
        }
    }

    /// The hetero groups of these residues: their modifications and the file's other molecules. A chain that is
    /// isolated keeps only the molecules that touch it.
    pub(crate) fn hetero_groups(&self, listing: &Listing, frame: &Frame) -> Vec<ListedGroup> {
        let atoms = self.found.iter().flat_map(|own| &own.heavy).map(|atom| (atom.1, frame.positions[atom.1]));
        let chains = self.is_isolated.then(|| PeriodicGrid::new(atoms, TOUCH, frame.cell));
        let touches =
            |record: usize| chains.as_ref().is_none_or(|own| own.any_near(frame.positions[record], |_, _| true));
        let others = self.surroundings.others.iter().filter(|group| group.atoms.iter().any(|atom| touches(atom.0)));
        let added = |own: &Found| ListedGroup::of_kind(HeteroKind::Modification, &listing.atoms, &own.extra);
        self.found.iter().filter_map(added).chain(others.cloned()).collect()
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
fn left_out(sorted: &Sorted, listing: &Listing) -> Vec<Note> {
    let mut counts = BTreeMap::new();
    for &record in sorted.foreign.iter().filter_map(|group| group.first()) {
        *counts.entry(listing.atoms[record].residue_name.clone()).or_default() += 1;
    }
    let place = |group: &Vec<usize>| Some(listing.atoms[*group.first()?].residue.clone());
    let incomplete: Vec<_> = sorted.incomplete.iter().filter_map(place).collect();
    let notes = [
        (listing.added_parts > 0).then_some(Note::Joined(1 + listing.added_parts)),
        (sorted.solvent_atoms > 0).then_some(Note::Solvent(sorted.solvent_atoms)),
        (sorted.placeholders > 0).then_some(Note::Placeholders(sorted.placeholders)),
        (sorted.with_conformers > 0).then_some(Note::Conformers(sorted.with_conformers)),
        (!sorted.with_repeats.is_empty()).then(|| Note::Repeats(sorted.with_repeats.clone())),
        (!counts.is_empty()).then(|| Note::Ignored(counts.into_iter().collect())),
        (!incomplete.is_empty()).then_some(Note::Incomplete(incomplete)),
    ];
    notes.into_iter().flatten().collect()
}
