//! Reads pLDDT from the B-factor column of predicted structures.

use crate::found::Found;
use crate::{Listing, Origin};

/// Below this, AlphaFold calls its own prediction of low confidence.
pub(crate) const CONFIDENT: f32 = 70.0;
/// Predictors give no lower pLDDT, while most sets of B-factors and deviations have lower values.
const LOWEST: f32 = 15.0;
/// A pLDDT for each atom reaches this in any folded part.
const HIGH: f32 = 80.0;
/// Where nothing is that high, the pLDDT must fall by this much from CA to the rest of the side chain.
const CLEAR_FALL: f32 = 2.0;

/// Each residue's pLDDT from 0 to 100, if the structure is a prediction that has them.
pub(crate) fn plddt(residues: &[Found], listing: &Listing) -> Vec<Option<f32>> {
    let column = |atom: usize| listing.atoms[atom].b_factor;
    let values = || residues.iter().flat_map(|residue| &residue.heavy).filter_map(|atom| column(atom.1));
    let highest = values().fold(0.0, f32::max);
    // ESMFold and RoseTTAFold write a fraction.
    let is_fraction = highest <= 1.0;
    let percent = |atom: usize| Some(column(atom)? * if is_fraction { 100.0 } else { 1.0 });
    let is_plddt = (highest > 0.0 && highest <= 100.0)
        && match listing.origin {
            Origin::Experiment => false,
            Origin::Prediction => true,
            Origin::Unstated => looks_like_plddt(residues, percent, is_fraction),
        };
    residues.iter().map(|residue| residue.atom("CA").and_then(percent).filter(|_| is_plddt)).collect()
}

/// Whether a column from 0 to 100 is pLDDT, where no header says so.
///
/// One value for each residue is. With one for each atom, B-factors rise from CA towards the tip of a side chain, and
/// pLDDT does not.
fn looks_like_plddt(residues: &[Found], percent: impl Fn(usize) -> Option<f32>, is_fraction: bool) -> bool {
    let values_of = |residue: &Found| residue.heavy.iter().filter_map(|atom| percent(atom.1)).collect::<Vec<_>>();
    let mut distinct: Vec<_> = residues.iter().flat_map(values_of).collect();
    distinct.sort_by(f32::total_cmp);
    distinct.dedup();
    let &[lowest, .., highest] = &distinct[..] else { return false };
    if residues.iter().all(|residue| values_of(residue).array_windows().all(|[a, b]| a == b)) {
        // Two values may only mark chains or restraints.
        let is_confident = highest >= CONFIDENT && (!is_fraction || lowest >= LOWEST);
        return is_confident || (lowest >= LOWEST && distinct.len() > 2);
    }
    let rise = |residue: &Found| {
        let outer = residue.heavy.iter().filter(|atom| atom.0.contains(['G', 'D', 'E', 'Z', 'H']));
        Some(mean(&outer.filter_map(|atom| percent(atom.1)).collect::<Vec<_>>())? - percent(residue.atom("CA")?)?)
    };
    let rises: Vec<_> = residues.iter().filter_map(rise).collect();
    let Some(typical) = mean(&rises) else { return false };
    let standard_error = rises.iter().map(|rise| (rise - typical).powi(2)).sum::<f32>().sqrt() / rises.len() as f32;
    let may_be_level = typical <= (2.0 * standard_error).min(1.0);
    let falls = typical + 2.0 * standard_error < -CLEAR_FALL;
    lowest >= LOWEST && (falls || (may_be_level && (highest >= HIGH || is_fraction)))
}

fn mean(values: &[f32]) -> Option<f32> {
    (!values.is_empty()).then(|| values.iter().sum::<f32>() / values.len() as f32)
}
