//! Which residue of a reference stands for each of a prediction's, and where the two sequences differ.

use std::collections::HashSet;

use nmr_predict::Prediction;

use crate::align::Sequence;
use crate::chains::{align, of_sequence};
use crate::{Comparison, Error};

pub(super) struct Kinship {
    /// For each residue of the prediction, the reference's that is of the same kind and in its place.
    pub partners: Vec<Option<usize>>,
    /// For each, whether the reference has another residue or none there, or more beside it.
    pub differs: Vec<bool>,
    /// For each, the share of its chain's aligned residues that are the same.
    pub identities: Vec<f64>,
}

impl Kinship {
    fn new(target: &Prediction, partners: Vec<Option<usize>>, differs: Vec<bool>) -> Self {
        let mut identities = vec![0.0; partners.len()];
        for chain in of_sequence(&target.sequence, |_| true) {
            let same = chain.iter().filter(|&&own| partners[own].is_some()).count();
            let other = chain.iter().filter(|&&own| partners[own].is_none() && differs[own]).count();
            chain.iter().for_each(|&own| identities[own] = same as f64 / (same + other).max(1) as f64);
        }
        Self { partners, differs, identities }
    }

    /// Over all the residues that have a partner.
    pub fn identity(&self) -> f64 {
        let own = self.partners.iter().zip(&self.identities).filter(|own| own.0.is_some());
        own.clone().map(|own| own.1).sum::<f64>() / own.count().max(1) as f64
    }

    /// For a list that was compared with the prediction itself.
    pub fn of_list(target: &Prediction, comparison: &Comparison) -> Self {
        let (mut partners, mut differs) = (vec![None; target.sequence.len()], vec![false; target.sequence.len()]);
        let rows = comparison.residuals.iter().flat_map(|own| &own.outputs);
        rows.map(|&row| target.rows[row].residue).for_each(|residue| partners[residue] = Some(residue));
        comparison.matching.substituted.iter().for_each(|&residue| differs[residue] = true);
        Self::new(target, partners, differs)
    }

    /// Each chain takes the most similar of the reference's chains that have measured shifts.
    pub fn of_structures(
        name: &str,
        target: &Prediction,
        (own, comparison): (&Prediction, &Comparison),
    ) -> Result<Self, Error> {
        let measured: HashSet<_> = comparison.residuals.iter().map(|residual| residual.residue).collect();
        let (lenders, mut work) = (of_sequence(&own.sequence, |residue| measured.contains(&residue)), 0);
        let (mut partners, mut differs) = (vec![None; target.sequence.len()], vec![false; target.sequence.len()]);
        for chain in of_sequence(&target.sequence, |residue| !target.rows_of(residue).is_empty()) {
            let sequence = Sequence::of_residues(&target.sequence, &chain);
            let aligned = |lender| {
                let other = Sequence::of_residues(&own.sequence, lender);
                align(name, [&sequence, &other], true, &mut work).map(|alignment| (alignment, lender))
            };
            let found = lenders.iter().map(Vec::as_slice).map(aligned).collect::<Result<Vec<_>, _>>()?;
            let Some((alignment, lender)) =
                found.into_iter().filter(|own| own.0.accepted).max_by_key(|own| own.0.matched)
            else {
                continue;
            };
            for &[place, other] in &alignment.pairs {
                let (residue, partner) = (chain[place], lender[other]);
                partners[residue] =
                    Some(partner).filter(|_| target.sequence[residue].kind == own.sequence[partner].kind);
                differs[residue] = partners[residue].is_none();
            }
            // A residue that only one structure shows is no difference, so the gaps count by their numbers.
            for [before, after] in alignment.pairs.array_windows() {
                let step = |sequence: &Prediction, chain: &[usize], k: usize| {
                    i64::from(sequence.sequence[chain[after[k]]].id.number)
                        - i64::from(sequence.sequence[chain[before[k]]].id.number)
                };
                let is_gap = after[0] - before[0] != after[1] - before[1];
                if is_gap && step(target, &chain, 0) != step(own, lender, 1) {
                    chain[before[0]..=after[0]].iter().for_each(|&residue| differs[residue] = true);
                }
            }
        }
        if partners.iter().all(Option::is_none) {
            Err(Error::Unrelated(name.into()))
        } else {
            Ok(Self::new(target, partners, differs))
        }
    }
}
