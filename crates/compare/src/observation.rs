//! Measured peaks, and the predictions that they are compared with.

use nmr_shift::{Estimate, Role};

/// A residue of a list: the index of its chain there, and its own in that.
pub type Origin = [usize; 2];

/// A measured shift, and the predictions whose mean it is compared with.
#[derive(Clone, Debug, PartialEq)]
pub struct Peak {
    /// As in `CA` or `HB%`. One value for both of a geminal pair has the first's name.
    pub site: &'static str,
    /// Indices among the predicted atoms.
    pub outputs: Vec<usize>,
    /// The measured shift, in ppm.
    pub shift: f64,
    /// For a lone value of a geminal pair, which of the two the list gives it to, unless it is for both.
    pub member: Option<usize>,
}

/// One peak, or the two of a geminal pair, whose deposited stereo assignment cannot be trusted.
#[derive(Clone, Debug, PartialEq)]
pub struct Observation {
    /// The index of its residue in the structure's sequence, in the first of any copies.
    pub residue: usize,
    /// Its residue in the list.
    pub origin: Origin,
    /// The role of its atoms.
    pub role: Role,
    /// Its one or two peaks.
    pub peaks: Vec<Peak>,
}

/// A measured shift beside its prediction, in ppm.
#[derive(Clone, Debug, PartialEq)]
pub struct Residual {
    /// The index of its residue in the structure's sequence, in the first of any copies.
    pub residue: usize,
    /// Its residue in the list.
    pub origin: Origin,
    /// The predicted site, or `HA` for glycine's two.
    pub site: &'static str,
    /// The role of its atoms.
    pub role: Role,
    /// The predicted atoms.
    pub outputs: Vec<usize>,
    /// The shift that the list gives.
    pub measured: f64,
    /// The mean of the atoms.
    pub predicted: f64,
    /// The mean of their error bars.
    pub sigma: f64,
}

impl Peak {
    /// The mean over its atoms of what `value` gives for each.
    pub fn mean(&self, value: impl Fn(usize) -> f64) -> f64 {
        self.outputs.iter().copied().map(value).sum::<f64>() / self.outputs.len() as f64
    }
}

impl Observation {
    /// For each peak's prediction, the measured shift that it is compared with when low goes with low and high with
    /// high.
    pub fn best_assignment(&self, predicted: &[f64]) -> Vec<f64> {
        let mut shifts: Vec<_> = self.peaks.iter().map(|peak| peak.shift).collect();
        if let ([first, second], [one, other]) = (&shifts[..], predicted)
            && (first - second) * (one - other) < 0.0
        {
            shifts.reverse();
        }
        shifts
    }

    /// One for each peak, under the best assignment.
    fn by_peak(&self, estimates: &[Estimate]) -> Vec<Residual> {
        let predicted: Vec<_> = self.peaks.iter().map(|peak| peak.mean(|output| estimates[output].shift.0)).collect();
        let pairs = self.peaks.iter().zip(self.best_assignment(&predicted));
        pairs.map(|(peak, shift)| self.residual(Peak { shift, ..peak.clone() }, estimates)).collect()
    }

    /// Gives a residual for each peak, under the best assignment. Glycine's two count as one HA, mean against mean.
    pub fn residuals(&self, estimates: &[Estimate]) -> Vec<Residual> {
        if self.role != Role::AlphaHydrogen {
            return self.by_peak(estimates);
        }
        let shift = self.peaks.iter().map(|peak| peak.shift).sum::<f64>() / self.peaks.len() as f64;
        let outputs = self.peaks.iter().flat_map(|peak| &peak.outputs).copied().collect();
        vec![self.residual(Peak { site: "HA", outputs, shift, member: None }, estimates)]
    }

    pub(crate) fn residual(&self, peak: Peak, estimates: &[Estimate]) -> Residual {
        let predicted = peak.mean(|output| estimates[output].shift.0);
        let sigma = peak.mean(|output| estimates[output].sigma);
        let (&Self { residue, origin, role, .. }, Peak { site, outputs, shift, .. }) = (self, peak);
        Residual { residue, origin, site, role, outputs, measured: shift, predicted, sigma }
    }
}

impl Residual {
    /// Measured less predicted.
    pub fn error(&self) -> f64 {
        self.measured - self.predicted
    }
}
