//! Makes every residue's label unique, so that no two share their rows.

use std::collections::{BTreeSet, HashMap, HashSet};

use smol_str::{SmolStr, format_smolstr};

use crate::{Residue, ResidueId};

/// Gives new chain names where the file's would merge rows, and returns them.
///
/// Chains that only their segments tell apart take the segments' names. Chains that still repeat a residue number, as
/// those of a GRO file can, take unused letters.
pub(crate) fn name_chains(residues: &mut [Residue]) -> Vec<SmolStr> {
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
    let mut unused = (0..).map(chain_name).filter(|name| !used.contains(name));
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

/// The names that chains are given, by their number from 0: A to Z, then A2 to Z2, and so on.
pub fn chain_name(number: usize) -> SmolStr {
    let letter = char::from(b'A' + (number % 26) as u8);
    if number < 26 { format_smolstr!("{letter}") } else { format_smolstr!("{letter}{}", number / 26 + 1) }
}

/// Gives an unused insertion code to each residue that repeats an earlier one's label, and returns the new labels.
pub(crate) fn add_insertion_codes(residues: &mut [Residue]) -> Vec<ResidueId> {
    let key = |id: &ResidueId, insertion| (id.chain.clone(), id.number, insertion);
    let mut used: HashSet<_> = residues.iter().map(|residue| key(&residue.id, residue.id.insertion)).collect();
    let (mut codes, mut given) = (HashMap::new(), Vec::new());
    // CHARMM's caps have the label of the residue that they cap, and get no rows.
    for Residue { id, .. } in residues.iter_mut().filter(|residue| !residue.kind.is_cap()) {
        let mut repeats = true;
        let later_codes = codes.entry(key(id, id.insertion)).or_insert_with(|| {
            repeats = false;
            ('A'..=char::MAX).filter(|code| code.is_alphabetic())
        });
        if repeats {
            id.insertion = later_codes.find(|&code| used.insert(key(id, Some(code))));
            given.push(id.clone());
        }
    }
    given
}
