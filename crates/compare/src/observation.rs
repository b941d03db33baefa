//! Measured peaks, and the predictions that they are compared with.

use nmr_predict::Row;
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
    /// The measured shift, in ppm. One that was aliased is where it belongs.
    pub shift: f64,
    /// In ppm: how far from there the list has it.
    pub fold: f64,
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
    /// The part of its error that findings account for.
    pub explained: f64,
    /// The kind of the finding that keeps it out of offsets and outliers.
    pub set_aside: Option<&'static str>,
}

/// A predicted atom, and what findings say of its measured shift.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Explanation {
    estimate: Estimate,
    pub explained: f64,
    pub set_aside: Option<&'static str>,
}

impl Explanation {
    fn plain(estimate: Estimate) -> Self {
        Self { estimate, explained: 0.0, set_aside: None }
    }

    pub fn none(row: &Row) -> Self {
        Self::plain(Estimate { shift: row.shift, sigma: row.sigma })
    }
}

impl Peak {
    /// Its atoms with the measured shift of `other`.
    pub(crate) fn with_shift_of(&self, other: &Self) -> Self {
        Self { shift: other.shift, fold: other.fold, ..self.clone() }
    }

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

    /// Gives a residual for each peak, under the best assignment. Glycine's two count as one HA, mean against mean.
    pub fn residuals(&self, estimates: &[Estimate]) -> Vec<Residual> {
        self.residuals_by(&|output| Explanation::plain(estimates[output]))
    }

    pub(crate) fn explained_residuals(&self, atoms: &[Explanation]) -> Vec<Residual> {
        self.residuals_by(&|output| atoms[output])
    }

    fn residuals_by(&self, atom: &impl Fn(usize) -> Explanation) -> Vec<Residual> {
        let predicted = |peak: &Peak| peak.mean(|output| atom(output).estimate.shift.0);
        let peaks = match &self.peaks[..] {
            peaks if self.role == Role::AlphaHydrogen => {
                let shift = peaks.iter().map(|peak| peak.shift).sum::<f64>() / peaks.len() as f64;
                let outputs = peaks.iter().flat_map(|peak| &peak.outputs).copied().collect();
                vec![Peak { site: "HA", outputs, shift, fold: 0.0, member: None }]
            }
            [one, other] if self.best_assignment(&[one, other].map(predicted))[0] != one.shift => {
                vec![one.with_shift_of(other), other.with_shift_of(one)]
            }
            peaks => peaks.into(),
        };
        peaks.into_iter().map(|peak| self.residual(peak, atom)).collect()
    }

    pub(crate) fn residual(&self, peak: Peak, atom: &impl Fn(usize) -> Explanation) -> Residual {
        let predicted = peak.mean(|output| atom(output).estimate.shift.0);
        let sigma = peak.mean(|output| atom(output).estimate.sigma);
        let explained = peak.fold + peak.mean(|output| atom(output).explained);
        let set_aside =
            (peak.fold != 0.0).then_some("aliased").or(peak.outputs.iter().find_map(|&own| atom(own).set_aside));
        let (&Self { residue, origin, role, .. }, Peak { site, outputs, shift, fold, .. }) = (self, peak);
        Residual {
            residue,
            origin,
            site,
            role,
            outputs,
            measured: shift + fold,
            predicted,
            sigma,
            explained,
            set_aside,
        }
    }
}

impl Residual {
    /// Measured less predicted.
    pub fn error(&self) -> f64 {
        self.measured - self.predicted
    }

    /// The error, less what findings account for.
    pub fn unexplained(&self) -> f64 {
        self.error() - self.explained
    }
}
