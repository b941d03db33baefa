//! Reads pLDDT from the B-factor column of predicted structures.

use crate::records::Found;
use crate::{Listing, Origin};

/// Below this, AlphaFold calls its own prediction of low confidence.
const CONFIDENT: f32 = 70.0;

/// The residues with a low pLDDT.
///
/// Where the header is silent, the column counts as pLDDT if it is the same within each residue, differs between
/// residues, and reaches a confident value without passing 100. No refinement of B-factors looks like that.
pub(crate) fn doubtful(residues: &[Found], listing: &Listing) -> Vec<usize> {
    let column = |atom: usize| listing.atoms[atom].b_factor;
    let alphas = residues.iter().enumerate().filter_map(|(index, residue)| Some((index, column(residue.atom("CA")?)?)));
    let values: Vec<_> = alphas.collect();
    let highest = values.iter().map(|value| value.1).fold(0.0, f32::max);
    let uniform = |residue: &Found| residue.heavy.iter().all(|atom| column(atom.1) == column(residue.heavy[0].1));
    let is_plddt = match listing.origin {
        Origin::Experiment => false,
        Origin::Prediction => highest > 0.0 && highest <= 100.0,
        Origin::Unstated => (CONFIDENT..=100.0).contains(&highest) && residues.iter().all(uniform),
    };
    // ESMFold writes a fraction.
    let threshold = if highest <= 1.0 { CONFIDENT / 100.0 } else { CONFIDENT };
    values.into_iter().filter(|value| is_plddt && value.1 < threshold).map(|value| value.0).collect()
}
