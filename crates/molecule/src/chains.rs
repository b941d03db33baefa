//! Divides residues into chains, and tells gaps from termini.

use std::collections::HashSet;
use std::iter::successors;

use smol_str::SmolStr;

use crate::bonds::Joint;
use crate::found::Found;
use crate::protonation::Protons;
use crate::{End, Listing, Origin, Ph, Residue, ResidueId, ResidueKind, State};

/// How many residues at a chain's end are looked up in its sequence. That is more than a histidine tag has.
const ALIGNED_RESIDUES: usize = 12;

/// The residues that one is bonded to.
#[derive(Clone, Copy, Default)]
struct Links {
    previous: Option<usize>,
    next: Option<usize>,
    disulfide: bool,
}

/// The residues, still with no atoms.
pub(crate) fn residues(
    found: &[Found],
    peptides: &[[Joint; 2]],
    disulfides: &[[Joint; 2]],
    (protons, ph): (&Protons, Ph),
    listing: &Listing,
) -> Vec<Residue> {
    let mut links = vec![Links::default(); found.len()];
    for &[(carbon, _), (nitrogen, _)] in peptides {
        (links[carbon].next, links[nitrogen].previous) = (Some(nitrogen), Some(carbon));
    }
    disulfides.iter().flatten().for_each(|joint| links[joint.0].disulfide = true);
    let id = |index: usize| &found[index].record(listing).residue;
    let mut seen = HashSet::new();
    let repeated: Vec<_> = (0..found.len()).map(|index| !seen.insert(id(index))).collect();
    // Whether missing residues lie between a residue and the one before it in the file.
    let gap_before = |index: usize| {
        let (Some(earlier), Some(later)) = (index.checked_sub(1), found.get(index)) else { return false };
        let loose = links[earlier].next.is_none() && links[index].previous.is_none();
        let same_label = (&id(earlier).chain, &id(earlier).segment) == (&id(index).chain, &id(index).segment);
        let terminated =
            found[earlier].carboxyl || found[earlier].atom("C").is_none() || found[earlier].linked.contains(&"C");
        let restarted = later.atom("N").is_none() || (repeated[index] && id(index).number < id(earlier).number);
        // Programs write TER and add an ammonium at gaps too, so these end only a chain that has no name.
        let unnamed_ends = id(index).chain.is_empty() && (later.follows_ter || protons.on(index, &["N"]) > 1);
        loose && same_label && !(terminated || restarted || unnamed_ends)
    };
    let residue = |(index, residue): (usize, &Found)| Residue {
        id: id(index).clone(),
        kind: residue.kind,
        state: if links[index].disulfide { State::Disulfide } else { protons.side_chain(index, residue, ph) },
        chain: 0,
        before: match links[index].previous {
            Some(previous) => End::Bonded(previous),
            None if residue.kind.is_cap() => End::Open,
            None if gap_before(index) => End::Gap,
            None => End::Terminus { charged: protons.amine_is_charged(index, residue, ph) },
        },
        after: match links[index].next {
            Some(next) => End::Bonded(next),
            None if gap_before(index + 1) => End::Gap,
            None if !residue.carboxyl || residue.kind == ResidueKind::Ace => End::Open,
            None => End::Terminus { charged: protons.carboxyl_is_charged(index, ph) },
        },
        atoms: 0..0,
    };
    let mut residues: Vec<_> = found.iter().enumerate().map(residue).collect();
    number_chains(&mut residues);
    residues
}

fn number_chains(residues: &mut [Residue]) {
    let mut numbered = vec![false; residues.len()];
    let mut chain = 0;
    for first in 0..residues.len() {
        if numbered[first] {
            continue;
        }
        let mut waiting = vec![first];
        while let Some(index) = waiting.pop() {
            if !std::mem::replace(&mut numbered[index], true) {
                let Residue { before, after, .. } = residues[index];
                residues[index].chain = chain;
                waiting.extend(before.residue().or((before == End::Gap).then(|| index - 1)));
                waiting.extend(after.residue().or((after == End::Gap).then_some(index + 1)));
            }
        }
        chain += 1;
    }
}

/// Turns into gaps the ends of chains that go on in the header's sequence, and returns those residues.
///
/// An end that the file's own atoms show to be a terminus stays one. A chain that ends with its sequence, or with a
/// predicted model, is marked as whole.
pub(crate) fn mark_cut_ends(
    residues: &mut [Residue],
    found: &mut [Found],
    protons: &Protons,
    listing: &Listing,
) -> Vec<ResidueId> {
    // Whether the sequence goes on past the bonded residues that run inwards from an end, if it has those.
    let is_cut = |residues: &[Residue], found: &[Found], end: usize, forwards: bool| {
        let sequence = listing.sequences.get(&found[end].record(listing).residue.chain)?;
        let next = |&index: &usize| if forwards { residues[index].after } else { residues[index].before }.residue();
        let mut stretch: Vec<_> = successors(Some(end), next).take(ALIGNED_RESIDUES).collect();
        if !forwards {
            stretch.reverse();
        }
        let is_named = |(name, &index): (&SmolStr, &usize)| {
            *name == found[index].record(listing).residue_name
                || ResidueKind::from_name(name) == Some(found[index].kind)
        };
        let mut matches = sequence.windows(stretch.len()).map(|names| names.iter().zip(&stretch).all(is_named));
        let at_end = if forwards { matches.next() } else { matches.next_back() };
        if at_end? { Some(false) } else { matches.any(|found| found).then_some(true) }
    };
    let mut cut = Vec::new();
    for index in 0..residues.len() {
        let (linked, &Residue { before, after, kind, .. }) = (&found[index].linked, &residues[index]);
        let is_free = matches!(before, End::Terminus { .. }) && protons.on(index, &["N"]) < 2 && !linked.contains(&"N");
        if is_free && is_cut(residues, found, index, true) == Some(true) {
            residues[index].before = End::Gap;
            cut.push(residues[index].id.clone());
        }
        if after == End::Open && !kind.is_cap() && !linked.contains(&"C") {
            let is_predicted = listing.origin == Origin::Prediction || found[index].plddt.is_some();
            match is_cut(residues, found, index, false) {
                Some(true) => {
                    residues[index].after = End::Gap;
                    cut.push(residues[index].id.clone());
                }
                known => found[index].is_last = known.is_some() || is_predicted,
            }
        }
    }
    cut
}
