//! Stereo assignments that the predictions make clear.

use nmr_molecule::{Monomer, ResidueKind};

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

/// `residuals` are the observation's, and `correction` is taken from their measured shifts.
pub(crate) fn suggestion(
    observation: &Observation,
    residuals: &[Residual],
    correction: f64,
    sequence: &[Monomer],
) -> Option<StereoAssignment> {
    let [one, other] = residuals else { return None };
    // For this pair alone, the shift models and DFT disagree on which is which.
    if (sequence[one.residue].kind, one.site) == (ResidueKind::Pro, "HB2") {
        return None;
    }
    let evidence = (one.predicted - other.predicted) * (one.measured - other.measured) / (one.sigma * other.sigma);
    let near = residuals.iter().all(|own| (own.error() - correction).abs() <= NEAR * own.sigma);
    (evidence >= EVIDENCE && near).then(|| StereoAssignment {
        residue: observation.residue,
        sites: [one, other].map(|own| (own.site, own.measured)),
        swapped: one.measured != observation.peaks[0].shift,
    })
}
