//! A measured list with its referencing corrected, as a table that any writer takes.

use std::collections::HashMap;

use nmr_formats::ShiftList;
use nmr_molecule::{Monomer, Named, ResidueId};
use nmr_predict::{Estimate, Prediction, Row, Shift, Site};
use nmr_shift::Role;

use crate::listed::{self, ListedChain};
use crate::{Comparison, Error, Finding, LeftOut, Reason, left_out};

/// The lists that were compared, with their own chains and numbers, less [`Comparison::referencing`] and with their
/// aliased peaks unfolded. Also gives a line for each change, and for each reason that shifts are left out for.
/// # Errors
/// Fails if the list contradicts itself.
pub fn corrected_list(
    list: &ShiftList,
    prediction: &Prediction,
    comparison: &Comparison,
) -> Result<(Prediction, Vec<String>), Error> {
    let (chains, referencing) = (listed::chains(list)?, comparison.referencing());
    let observations = || comparison.matching.observations.iter();
    let kinds: HashMap<_, _> = observations().map(|own| (own.origin, prediction.sequence[own.residue].kind)).collect();
    let peaks = observations().flat_map(|own| own.peaks.iter().map(move |peak| (own.origin, peak)));
    let aliased: Vec<_> = peaks.filter(|own| own.1.fold != 0.0).collect();
    let (mut sequences, mut rows, mut omitted) = (Vec::<Vec<(ResidueId, _)>>::new(), Vec::new(), Vec::new());
    for (index, ListedChain { list: number, name, residues }) in chains.iter().enumerate() {
        let is_repeated = sequences.iter().any(|own| own[0].0.chain == *name);
        let mut sequence = Vec::new();
        for (place, residue) in residues.iter().enumerate() {
            let (id, kind) = (listed::place(residue.named), residue.kind.or(kinds.get(&[index, place]).copied()));
            let is_other = is_repeated || !comparison.matching.lists[*number].is_used;
            let Some(kind) = kind.filter(|_| !is_other) else {
                let (reason, label) = if is_other {
                    (Reason::LaterList, list.describe(*number))
                } else {
                    (Reason::UnknownResidue, residue.label())
                };
                omitted.extend(residue.shifts.iter().map(|_| LeftOut { reason, label: label.clone(), role: None }));
                continue;
            };
            let values = residue.sites(kind, &mut omitted);
            for site in kind.sites() {
                // One value for both of a pair is written for each, unless they have their own too.
                let has_own = |pair: &[&'static str; 2]| pair.iter().any(|&own| values.contains_key(&Named::Site(own)));
                let pair = kind.geminal_pairs().iter().find(|pair| pair.contains(&site) && !has_own(pair));
                let Some(&value) = values.get(&pair.map_or(Named::Site(site), |pair| Named::Pair(*pair))) else {
                    continue;
                };
                let is_own = |own: &&(_, &crate::Peak)| {
                    own.0 == [index, place] && (own.1.shift + own.1.fold - value).abs() < 1e-9
                };
                let fold = aliased
                    .iter()
                    .filter(is_own)
                    .find(|own| Role::of_atom(own.1.site) == Role::of_atom(site))
                    .map_or(0.0, |own| own.1.fold);
                let shift = Shift(value - fold - Role::of_atom(site).map_or(0.0, |role| referencing[role as usize]));
                let row = |atom| {
                    Row::new(
                        Site { residue: id.clone(), residue_name: kind.code(), atom },
                        0,
                        Estimate { shift, sigma: 0.0 },
                    )
                };
                rows.extend(kind.atoms_of(site).into_iter().map(row));
            }
            sequence.push((id, Some(kind)));
        }
        sequences.extend((!sequence.is_empty()).then(|| Monomer::with_gaps(sequence)));
    }
    let unassigned = |line| LeftOut { reason: Reason::Unassigned, label: format!("line {line}"), role: None };
    omitted.extend(list.unassigned.iter().map(unassigned));
    let sequence = Monomer::of_chains(sequences, prediction.sample.ph);
    let table = Prediction { is_measured: true, ..Prediction::of_rows(&list.name, rows, sequence, prediction.sample)? };
    Ok((table, [changes(comparison, &referencing, aliased.len()), left_out::summary(&omitted)].concat()))
}

fn changes(comparison: &Comparison, referencing: &[f64], aliased: usize) -> Vec<String> {
    let moved = comparison.roles.keys().filter(|&&role| referencing[role as usize] != 0.0);
    let moved =
        Vec::from_iter(moved.map(|&role| format!("{:+.2} ppm to {}", -referencing[role as usize], role.name())));
    let offsets = if moved.is_empty() {
        "no offset is beyond doubt, so none was added".into()
    } else {
        format!("added {}", moved.join(", "))
    };
    let unmended = comparison
        .findings
        .iter()
        .filter_map(Finding::spoils)
        .map(|role| format!("{} is still mirrored or out of register", role.name()));
    [offsets]
        .into_iter()
        .chain((aliased > 0).then(|| format!("unfolded {aliased} aliased shifts")))
        .chain(unmended)
        .collect()
}
