//! What a tensor's frames say beyond their mean: its shift tensor, its order parameter and its mean principal values.

use std::array::from_fn;

use nmr_molecule::DVec3;
use nmr_sample::sigma_of_mean;
use nmr_units::{Estimate, Principal, Shielding, Shift};

use crate::Row;
use crate::calibration::Kind;

/// A chemical shift tensor on the DSS scale, in ppm. Its axes are those of the shielding.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ShiftTensor {
    /// The shift model's prediction.
    pub isotropic: Estimate,
    /// δ11 ≥ δ22 ≥ δ33 of the mean tensor, calibrated against experiment.
    pub principal: [f64; 3],
    /// Their error bars.
    pub errors: [f64; 3],
    /// The means of the single frames' principal values.
    pub mean_principal: [f64; 3],
}

/// What follows from a row's [`Moments`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TensorSummary {
    /// Present if the shift model has a row for the atom.
    pub shift: Option<ShiftTensor>,
    /// In degrees: the mean angle between σ11's axis and a peptide's N–H, or between σ22's and its C=O.
    pub beta: Option<f64>,
    /// S²: the squared norm of the mean traceless part, over the mean of its squared norm. It is 1 for one frame.
    pub order_parameter: f64,
    /// The means of the single frames' σ11, σ22 and σ33, in ppm.
    pub mean_principal: [f64; 3],
}

/// Weighted means over frames. Those of two stretches of a run join as any means do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moments(pub [f64; Self::COUNT]);

/// Where each part of the moments starts. The last is from the shift model, and is NaN where that has no row.
const CALIBRATED: usize = 0;
const PRINCIPAL: usize = 5;
const SHIFTS: usize = 8;
const ERRORS: usize = 11;
const SQUARED_SIZE: usize = 14;
const BETA: usize = 15;
const ISOTROPIC: usize = 16;

impl Moments {
    /// How many there are.
    pub const COUNT: usize = ISOTROPIC + 4;
    /// How many come from the tensors.
    pub(crate) const OF_FRAME: usize = ISOTROPIC;

    /// One frame's part. `bond` is the direction that β is measured from, with the index of the axis that it is to.
    pub(crate) fn of_frame(tensor: Shielding, kind: Kind, bond: Option<(DVec3, usize)>) -> Vec<f64> {
        let principal = tensor.principal();
        let [shifts, errors] = kind.calibrated(principal.departures().map(|own| -own));
        let calibrated = Principal { values: shifts.map(|own| -own), ..principal }.tensor();
        let angle =
            |(bond, axis): (DVec3, usize)| bond.normalize().dot(principal.axes[axis].into()).abs().min(1.0).acos();
        // A mean cannot hold NaN, so a negative angle stands for none.
        let rest = [tensor.size().powi(2), bond.map_or(-1.0, angle)];
        [&calibrated.traceless()[..], &principal.values, &shifts, &errors, &rest].concat()
    }

    /// From the means of what [`Self::of_frame`] gives, and the shift model's row.
    pub(crate) fn new(means: &[f64], row: Option<&Row>) -> Self {
        let moments = |&Row { shift: Shift(shift), spread, frame_sigmas: [usual, least], .. }: &Row| {
            [shift, shift.hypot(spread).powi(2), usual, least]
        };
        let isotropic = row.map_or([f64::NAN; 4], moments);
        Self(from_fn(|k| if k < ISOTROPIC { means[k] } else { isotropic[k - ISOTROPIC] }))
    }

    fn part<const N: usize>(&self, start: usize) -> [f64; N] {
        from_fn(|k| self.0[start + k])
    }

    /// Sums them up. `mean` is the mean tensor of the same frames.
    pub fn summary(&self, mean: Shielding) -> TensorSummary {
        let [shift, square, usual, least] = self.part(ISOTROPIC);
        let shift_tensor = || {
            let sigma = sigma_of_mean(usual, least, (square - shift * shift).max(0.0).sqrt());
            let calibrated = Shielding::from_parts(0.0, self.part(CALIBRATED)).principal();
            ShiftTensor {
                isotropic: Estimate { shift: Shift(shift), sigma },
                principal: calibrated.values.map(|own| shift - own),
                errors: self.part(ERRORS).map(|own| own.hypot(sigma)),
                mean_principal: self.part(SHIFTS).map(|own| shift + own),
            }
        };
        TensorSummary {
            shift: shift.is_finite().then(shift_tensor),
            beta: (self.0[BETA] >= 0.0).then(|| self.0[BETA].to_degrees()),
            order_parameter: (mean.size().powi(2) / self.0[SQUARED_SIZE]).min(1.0),
            mean_principal: self.part(PRINCIPAL),
        }
    }
}
