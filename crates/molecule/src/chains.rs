//! Divides residues into chains, tells gaps from termini, and makes every residue's label unique.

use std::collections::{BTreeSet, HashMap, HashSet};

use smol_str::{SmolStr, format_smolstr};

use crate::links::Links;
use crate::protonation::Protons;
use crate::records::Found;
use crate::{End, Error, Listing, Residue, ResidueId, ResidueKind, State};

/// The residues, still with no atoms.
pub(crate) fn residues(found: &[Found], links: &[Links], protons: &Protons, listing: &Listing) -> Vec<Residue> {
    let id = |index: usize| &found[index].record(listing).residue;
    let mut seen = HashSet::new();
    let repeated: Vec<_> = (0..found.len()).map(|index| !seen.insert(id(index))).collect();
    // Whether missing residues lie between a residue and the one before it in the file.
    let gap_before = |index: usize| {
        let (Some(earlier), Some(later)) = (index.checked_sub(1), found.get(index)) else { return false };
        let loose = links[earlier].next.is_none() && links[index].previous.is_none();
        let same_label = (&id(earlier).chain, &id(earlier).segment) == (&id(index).chain, &id(index).segment);
        let terminated = found[earlier].atom("OXT").is_some() || found[earlier].atom("C").is_none();
        let restarted = later.atom("N").is_none() || (repeated[index] && id(index).number < id(earlier).number);
        // Programs write TER and add an ammonium at gaps too, so these end only a chain that has no name.
        let unnamed_ends = id(index).chain.is_empty() && (later.follows_ter || protons.on(index, &["N"]) > 1);
        loose && same_label && !(terminated || restarted || unnamed_ends)
    };
    let residue = |(index, residue): (usize, &Found)| Residue {
        id: id(index).clone(),
        kind: residue.kind,
        state: if links[index].disulfide.is_some() { State::Disulfide } else { protons.side_chain(index, residue) },
        chain: 0,
        before: match links[index].previous {
            Some(previous) => End::Bonded(previous),
            None if residue.kind.is_cap() => End::Open,
            None if gap_before(index) => End::Gap,
            None => End::Terminus { charged: protons.amine_is_charged(index, residue) },
        },
        after: match links[index].next {
            Some(next) => End::Bonded(next),
            None if gap_before(index + 1) => End::Gap,
            None if residue.atom("OXT").is_none() || residue.kind == ResidueKind::Ace => End::Open,
            None => End::Terminus { charged: protons.carboxyl_is_charged(index) },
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

/// Gives new chain names where the file's would merge rows, and returns them.
///
/// Chains that only their segments tell apart take the segments' names. Chains that still repeat a residue number, as
/// those of a GRO file can, take unused letters.
pub(crate) fn make_labels_unique(residues: &mut [Residue]) -> Vec<SmolStr> {
    let mut segments: HashMap<SmolStr, HashSet<SmolStr>> = HashMap::new();
    for residue in residues.iter() {
        segments.entry(residue.id.chain.clone()).or_default().insert(residue.id.segment.clone());
    }
    let repeated = repeating_names(residues);
    let mut given = BTreeSet::new();
    for ResidueId { chain, segment, .. } in residues.iter_mut().map(|residue| &mut residue.id) {
        if segments[chain].len() > 1 && !segment.is_empty() && (chain.is_empty() || repeated.contains(chain)) {
            *chain = segment.clone();
            given.insert(segment.clone());
        }
    }
    let repeated = repeating_names(residues);
    let used: HashSet<_> = residues.iter().map(|residue| residue.id.chain.clone()).collect();
    let mut unused = (0..).map(letters).filter(|name| !used.contains(name));
    let (mut names, mut kept) = (HashMap::new(), HashSet::new());
    for residue in residues.iter_mut().filter(|residue| repeated.contains(&residue.id.chain)) {
        let old = residue.id.chain.clone();
        let name = names.entry((old.clone(), residue.chain)).or_insert_with(|| {
            if !old.is_empty() && kept.insert(old.clone()) {
                return old;
            }
            let new = unused.next().unwrap_or_default();
            given.insert(new.clone());
            new
        });
        residue.id.chain = name.clone();
    }
    given.into_iter().collect()
}

/// The chain names under which two chains have a residue of the same number.
fn repeating_names(residues: &[Residue]) -> HashSet<SmolStr> {
    let mut owners = HashMap::new();
    let repeats = |residue: &&Residue| {
        let id = &residue.id;
        *owners.entry((id.chain.clone(), id.number, id.insertion)).or_insert(residue.chain) != residue.chain
    };
    residues.iter().filter(|residue| !residue.kind.is_cap()).filter(repeats).map(|r| r.id.chain.clone()).collect()
}

/// A to Z, then A2 to Z2, and so on.
fn letters(number: usize) -> SmolStr {
    let letter = char::from(b'A' + (number % 26) as u8);
    if number < 26 { format_smolstr!("{letter}") } else { format_smolstr!("{letter}{}", number / 26 + 1) }
}

/// Refuses a name that no chain has.
pub(crate) fn require(residues: &[Residue], wanted: &[String]) -> Result<(), Error> {
    let mut seen = HashSet::new();
    let names = residues.iter().map(|residue| &residue.id.chain).filter(|&name| seen.insert(name));
    let available: Vec<_> = names.map(SmolStr::to_string).collect();
    match wanted.iter().find(|chain| !available.contains(chain)) {
        Some(chain) => Err(Error::NoSuchChain { chain: chain.clone(), available }),
        None => Ok(()),
    }
}
