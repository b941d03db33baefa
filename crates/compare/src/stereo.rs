//! Stereo assignments that the predictions make likely.

use nmr_molecule::ResidueKind::{self, *};
use nmr_predict::Prediction;
use nmr_shift::Role;

use crate::assignment::Assignment;
use crate::{Observation, Residual};

/// The least probability of a suggestion, and the most that any has.
const PROBABILITIES: [f64; 2] = [0.9, 0.98];
/// In error bars: with a shift this far from its prediction, the logarithm of the odds is halved.
const NEAR: f64 = 2.06;
/// The logarithm of the odds grows as this power of the evidence.
const POWER: f64 = 0.9;

/// The logarithm of the odds for a unit of evidence, fitted to depositors' assignments. Too few lists assign the other
/// pairs to tell how often a suggestion would be right.
fn slope(kind: ResidueKind, first: &str) -> Option<f64> {
    match (kind, first) {
        (Leu, "CD1" | "HD1%") => Some(0.37),
        (Val, _) => Some(0.25),
        (Asn, "HD21") | (Gln, "HE21") => Some(1.31),
        (Ile, _) => Some(0.66),
        (_, "HB2") if kind != Pro => Some(0.74),
        _ => None,
    }
}

/// Which of a geminal pair has which shift.
#[derive(Clone, Debug, PartialEq)]
pub struct StereoAssignment {
    /// The index of the residue in the structure's sequence.
    pub residue: usize,
    /// Each site, with its measured shift in ppm.
    pub sites: [(&'static str, f64); 2],
    /// Whether the list has them the other way round. Of a pair such as `HBx` and `HBy`, it has x first.
    pub swapped: bool,
    /// How often such a suggestion agrees with a stereo assignment that a depositor meant.
    pub probability: f64,
}

/// One for each pair of an assignment that is likely. `correction` is taken from a role's measured shifts, and a role
/// with none cannot be trusted.
pub(crate) fn suggestions(
    Assignment { parts, swapped, evidence }: &Assignment,
    correction: impl Fn(Role) -> Option<f64>,
    Prediction { sequence, .. }: &Prediction,
) -> Vec<StereoAssignment> {
    let distance = |own: &Residual| {
        Some((own.unexplained() - correction(own.role).filter(|_| own.set_aside.is_none())?).abs() / own.sigma)
    };
    let worst = parts.iter().flat_map(|part| &part.1).try_fold(0.0, |worst, own| Some(distance(own)?.max(worst)));
    let suggestion = |(observation, residuals): &(&Observation, Vec<Residual>)| {
        let [one, other] = &residuals[..] else { return None };
        let log_odds =
            slope(sequence[one.residue].kind, one.site)? * evidence.powf(POWER) / (1.0 + (worst? / NEAR).powi(4));
        let (sites, probability) =
            ([one, other].map(|own| (own.site, own.measured)), (1.0 + (-log_odds).exp()).recip());
        let probability = Some(probability.min(PROBABILITIES[1])).filter(|&own| own >= PROBABILITIES[0])?;
        Some(StereoAssignment { residue: observation.residue, sites, swapped: *swapped, probability })
    };
    parts.iter().filter_map(suggestion).collect()
}
