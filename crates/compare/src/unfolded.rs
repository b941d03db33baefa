//! The disordered chains that a list is held against when there is no structure.

use nmr_formats::{Sequences, ShiftList};
use nmr_molecule::{Monomer, ResidueId, ResidueKind, SmolStr};
use nmr_predict::{Options, Prediction};

use crate::Error;
use crate::listed::{self, ListedChain};

/// The coil shifts of a list's own chains: those of its sequences if it has any, numbered from 1, and otherwise those of
/// the residues that have shifts, under their own numbers.
/// # Errors
/// Fails if the list names no residue or contradicts itself, or as [`Prediction::coil`] does.
pub fn coil_of_list(list: &ShiftList, options: &Options) -> Result<Prediction, Error> {
    let kinds = |names: &Vec<SmolStr>| Vec::from_iter(names.iter().map(|name| ResidueKind::from_name(name)));
    let stated: Vec<_> = list.sequences.iter().map(kinds).filter(|kinds| kinds.iter().any(Option::is_some)).collect();
    if !stated.is_empty() {
        return Prediction::coil(&list.name, &Sequences(stated), options).map_err(Into::into);
    }
    let chains = listed::chains(list)?;
    if chains.iter().flat_map(|chain| &chain.residues).all(|residue| residue.kind.is_none()) {
        return Err(Error::NoSequence(list.name.clone()));
    }
    let first = chains.iter().filter(|chain| chain.list == chains[0].list).map(with_gaps).collect();
    Prediction::coil_of_chains(&list.name, first, options).map_err(Into::into)
}

fn with_gaps(chain: &ListedChain) -> Vec<(ResidueId, Option<ResidueKind>)> {
    Monomer::with_gaps(chain.residues.iter().map(|residue| (listed::place(residue.named), residue.kind)))
}
