//! Stereo assignments that the predictions make clear.

use nmr_molecule::{Monomer, ResidueKind};
use nmr_shift::Role;

use crate::assignment::Assignment;
use crate::{Observation, Residual};

/// The logarithm of the least ratio between the likelihoods of the two assignments, for normal errors.
const EVIDENCE: f64 = 5.0;
/// In error bars: under the better assignment, both shifts must lie this near their predictions.
const NEAR: f64 = 2.5;

/// Which of a geminal pair has which shift.
#[derive(Clone, Debug, PartialEq)]
pub struct StereoAssignment {
    /// The index of the residue in the structure's sequence.
    pub residue: usize,
    /// Each site, with its measured shift in ppm.
    pub sites: [(&'static str, f64); 2],
    /// Whether the list has them the other way round. Of a pair such as `HBx` and `HBy`, it has x first.
    pub swapped: bool,
}

/// One for each pair of an assignment that is clear. `correction` is taken from a role's measured shifts, and a role
/// with none cannot be trusted.
pub(crate) fn suggestions(
    Assignment { parts, swapped, evidence }: &Assignment,
    correction: impl Fn(Role) -> Option<f64>,
    sequence: &[Monomer],
) -> Vec<StereoAssignment> {
    let is_near =
        |own: &Residual| correction(own.role).is_some_and(|offset| (own.error() - offset).abs() <= NEAR * own.sigma);
    if *evidence < EVIDENCE || !parts.iter().flat_map(|part| &part.1).all(is_near) {
        return Vec::new();
    }
    let suggestion = |(observation, residuals): &(&Observation, Vec<Residual>)| {
        let [one, other] = &residuals[..] else { return None };
        // For this pair alone, the shift models and DFT disagree on which is which.
        let sites = [one, other].map(|own| (own.site, own.measured));
        let is_trusted = (sequence[one.residue].kind, one.site) != (ResidueKind::Pro, "HB2");
        is_trusted.then_some(StereoAssignment { residue: observation.residue, sites, swapped: *swapped })
    };
    parts.iter().filter_map(suggestion).collect()
}
