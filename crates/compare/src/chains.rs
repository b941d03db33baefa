//! Decides which of the structure's chains each of the list's stands for.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use nmr_molecule::{Monomer, SmolStr, brief_list};

use crate::align::{Alignment, Sequence};
use crate::listed::ListedChain;
use crate::{Error, Reason};

/// The most cells of one alignment, which take a byte each. All together may have ten times as many.
const MOST_CELLS: usize = 100_000_000;

/// How one chain of the list was matched.
#[derive(Clone, Debug, PartialEq)]
pub struct ChainMatch {
    /// Its name in the list.
    pub name: SmolStr,
    /// The structure's chains that it stands for. Their predictions are averaged.
    pub copies: Vec<SmolStr>,
    /// Its residues that have shifts.
    pub listed: usize,
    /// How many of those residues the first copy has too.
    pub matched: usize,
    /// The list's numbers less the structure's, stretch by stretch.
    pub offsets: Vec<i64>,
}

impl fmt::Display for ChainMatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, copies, listed, matched, offsets } = self;
        let of = if name.is_empty() { String::new() } else { format!(" of its chain {name}") };
        let chains = match &copies[..] {
            [name] if name.is_empty() => "the structure".into(),
            [name] => format!("chain {name}"),
            _ => format!("the mean of {} chains ({})", copies.len(), brief_list(copies)),
        };
        write!(f, "the list matches {chains} at {matched} of the {listed} residues{of}")?;
        match offsets[..] {
            [0] => Ok(()),
            _ => write!(f, ", with numbers that differ by {}", brief_list(offsets.iter().map(|by| format!("{by:+}")))),
        }
    }
}

/// A chain's match and, for each of its residues, those of the structure that stand in its place.
pub(crate) type Assigned = Result<(ChainMatch, Vec<Vec<usize>>), Reason>;

/// A chain of the list, and one of the structure.
struct Candidate {
    listed: usize,
    chain: usize,
    alignment: Alignment,
}

/// The indices of each chain's amino acids, for the chains that have `wanted` ones.
pub(crate) fn of_sequence(sequence: &[Monomer], wanted: impl Fn(usize) -> bool) -> Vec<Vec<usize>> {
    let mut chains: BTreeMap<_, Vec<_>> = BTreeMap::new();
    (0..sequence.len())
        .filter(|&k| !sequence[k].kind.is_cap())
        .for_each(|k| chains.entry(sequence[k].chain).or_default().push(k));
    chains.into_values().filter(|residues| residues.iter().any(|&k| wanted(k))).collect()
}

/// Aligns two chains of a list or a structure. `work` counts the cells so far, and messages call them `name`.
pub(crate) fn align(
    name: &str,
    [own, other]: [&Sequence; 2],
    relatives: bool,
    work: &mut usize,
) -> Result<Alignment, Error> {
    let cells = own.slot_count().saturating_mul(other.slot_count());
    *work = work.saturating_add(cells);
    if cells > MOST_CELLS || *work > 10 * MOST_CELLS {
        return Err(Error::TooLong(name.into()));
    }
    let same = own.by_sequence(other);
    let related = relatives.then(|| own.by_similarity(other));
    Ok(related.filter(|own| own.accepted && (own.matched > same.matched || !same.accepted)).unwrap_or(same))
}

/// Only the structure's chains that have `wanted` residues are looked at. With `relatives`, a homologue matches too.
pub(crate) fn assign(
    name: &str,
    listed: &[ListedChain],
    sequence: &[Monomer],
    wanted: impl Fn(usize) -> bool,
    relatives: bool,
) -> Result<Vec<Assigned>, Error> {
    let chains = of_sequence(sequence, wanted);
    let mut candidates = candidates(name, listed, sequence, &chains, relatives)?;
    let chain_name = |chain: usize| &sequence[chains[chain][0]].id.chain;
    // Copies differ in how many residues they show, so a shared name counts for more than a few matches.
    candidates.sort_by_key(|own| {
        let named = usize::from(listed[own.listed].name == chain_name(own.chain));
        let substituted = own.alignment.pairs.len() - own.alignment.matched;
        (
            listed[own.listed].list,
            Reverse((own.alignment.matched * (4 + named)) as i64 - if relatives { 0 } else { 16 * substituted as i64 }),
        )
    });
    let (mut owners, mut copies) = (vec![None; chains.len()], vec![Vec::new(); listed.len()]);
    // Each of the list's chains takes a free chain, then the remaining copies are shared out, and any that has none
    // shares one with another chain of the same list.
    for of_list in candidates.chunk_by(|a, b| listed[a.listed].list == listed[b.listed].list) {
        for pass in 0..3 {
            for candidate in of_list {
                let (owner, own) = (&mut owners[candidate.chain], &mut copies[candidate.listed]);
                let substituted = |own: &Candidate| own.alignment.pairs.len() - own.alignment.matched;
                let takes = match (pass, *owner, own.first()) {
                    (0, None, None) => true,
                    (1, None, Some(&first)) => substituted(candidate) <= substituted(first) + 1,
                    (2, Some(list), None) => list == listed[candidate.listed].list,
                    _ => false,
                };
                if takes {
                    *owner = Some(listed[candidate.listed].list);
                    own.push(candidate);
                }
            }
        }
    }
    let describe = |(index, copies): (usize, Vec<&Candidate>)| {
        let (chain, fits) = (&listed[index], candidates.iter().any(|candidate| candidate.listed == index));
        let first = copies.first().ok_or(if fits { Reason::LaterList } else { Reason::OtherChain })?;
        let mut places = vec![Vec::new(); chain.residues.len()];
        for copy in &copies {
            copy.alignment.pairs.iter().for_each(|&[own, other]| places[own].push(chains[copy.chain][other]));
        }
        let offset = |&[own, other]: &[usize; 2]| {
            i64::from(chain.residues[own].named.number.0) - i64::from(sequence[chains[first.chain][other]].id.number)
        };
        let mut offsets: Vec<_> = first.alignment.pairs.iter().map(offset).collect();
        offsets.dedup();
        let (copies, matched) =
            (copies.iter().map(|copy| chain_name(copy.chain).clone()).collect(), first.alignment.matched);
        Ok((ChainMatch { name: chain.name.into(), copies, listed: places.len(), matched, offsets }, places))
    };
    Ok(copies.into_iter().enumerate().map(describe).collect())
}

/// Every pair that is the same protein. There is at least one.
fn candidates(
    name: &str,
    listed: &[ListedChain],
    sequence: &[Monomer],
    chains: &[Vec<usize>],
    relatives: bool,
) -> Result<Vec<Candidate>, Error> {
    let chains: Vec<_> = chains.iter().map(|residues| Sequence::of_residues(sequence, residues)).collect();
    let (mut candidates, mut best, mut work) = (Vec::new(), (0, 0), 0usize);
    for (index, listed) in listed.iter().enumerate() {
        let own = listed.sequence();
        for (chain, other) in chains.iter().enumerate() {
            let mut alignment = own.by_number(other).unwrap_or_default();
            if alignment.matched < listed.residues.len() {
                let aligned = align(name, [&own, other], relatives, &mut work)?;
                if (aligned.accepted, aligned.matched) > (alignment.accepted, alignment.matched) {
                    alignment = aligned;
                }
            }
            best = best.max((alignment.matched, listed.residues.len()));
            candidates.extend(alignment.accepted.then_some(Candidate { listed: index, chain, alignment }));
        }
    }
    match candidates.is_empty() {
        true if relatives => Err(Error::Unrelated(name.into())),
        true => Err(Error::OtherProtein { list: name.into(), matched: best.0, listed: best.1 }),
        false => Ok(candidates),
    }
}
