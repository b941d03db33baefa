//! Errors, correlations and referencing offsets.

use nmr_predict::Prediction;
use nmr_shift::Role;
use serde::Serialize;

use crate::Residual;

/// An error counts towards an offset as no more than this many error bars.
const CLIP: f64 = 1.5;
/// In ppm, for each role: the standard deviation of the offset between the training proteins, whose lists were
/// referenced with care. It is the predictor's own bias for a protein, which no number of shifts averages away.
pub(crate) const BIAS: [f64; 9] = [0.07, 0.05, 0.45, 0.15, 0.17, 0.2, 0.05, 0.19, 0.5];

/// What has to be taken from the measured shifts to fit the predicted ones, in ppm.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Offset {
    /// Measured less predicted, as a weighted mean that outliers do not move.
    pub offset: f64,
    /// The half-width of its 95% interval.
    pub interval: f64,
}

/// How well one role agrees. Errors are in ppm.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct RoleSummary {
    /// The number of shifts.
    pub count: usize,
    /// The mean absolute error, as listed.
    pub mae: f64,
    /// The root-mean-square error, as listed.
    pub rmse: f64,
    /// Pearson's, between measured and predicted secondary shifts, if there are three that vary.
    pub correlation: Option<f64>,
    /// The role's own.
    #[serde(flatten)]
    pub offset: Offset,
    /// What the corrected errors take off: its own offset or, with too few shifts for that, its element's.
    pub correction: f64,
    /// The mean absolute error after the correction.
    pub corrected_mae: f64,
    /// The root-mean-square error after it.
    pub corrected_rmse: f64,
}

impl Offset {
    /// Huber's estimate, from at least one residual.
    pub(crate) fn of(residuals: &[&Residual]) -> Self {
        let mut offset = median(residuals.iter().map(|residual| residual.unexplained()).collect());
        let weight: f64 = residuals.iter().map(|residual| residual.sigma.powi(-2)).sum();
        let pulls = |offset: f64| {
            residuals.iter().map(move |own| ((own.unexplained() - offset) / own.sigma).clamp(-CLIP, CLIP) / own.sigma)
        };
        for _ in 0..20 {
            offset += pulls(offset).sum::<f64>() / weight;
        }
        // Errors past their error bars widen the interval, but a few that happen to be small do not narrow it.
        let variance = pulls(offset).map(|pull| (pull / (0.8 * weight)).powi(2)).sum::<f64>().max(weight.recip());
        let bias: f64 = residuals.iter().map(|own| BIAS[own.role as usize] * own.sigma.powi(-2) / weight).sum();
        Self { offset, interval: 1.96 * (variance + bias * bias).sqrt() }
    }
}

impl RoleSummary {
    /// The fewest shifts that a role needs for an offset of its own.
    pub(crate) const FEWEST: usize = 10;

    /// Of the residuals of one role. Those that are set aside count only as listed, unless there are no others.
    pub(crate) fn new(listed: &[&Residual], prediction: &Prediction, element: Option<Offset>) -> Self {
        let kept: Vec<_> = listed.iter().copied().filter(|own| own.set_aside.is_none()).collect();
        let residuals = if kept.is_empty() { listed } else { &kept };
        let (count, offset) = (listed.len(), Offset::of(residuals));
        let correction = if kept.len() >= Self::FEWEST { offset.offset } else { element.map_or(0.0, |own| own.offset) };
        let sizes = |errors: Vec<f64>| {
            let mean = |power| errors.iter().map(|error| error.abs().powi(power)).sum::<f64>() / errors.len() as f64;
            (mean(1), mean(2).sqrt())
        };
        let secondary = |own: &&Residual| {
            prediction
                .random_coil(own.residue, own.site)
                .map(|coil| [own.measured - own.explained - coil, own.predicted - coil])
        };
        let correlation = correlation(&residuals.iter().filter_map(secondary).collect::<Vec<_>>());
        let (mae, rmse) = sizes(listed.iter().map(|own| own.error()).collect());
        let (corrected_mae, corrected_rmse) =
            sizes(residuals.iter().map(|own| own.unexplained() - correction).collect());
        Self { count, mae, rmse, correlation, offset, correction, corrected_mae, corrected_rmse }
    }
}

/// A role's residuals that are not set aside.
pub(crate) fn counted(residuals: &[Residual], role: Role) -> Vec<&Residual> {
    residuals.iter().filter(|residual| residual.role == role && residual.set_aside.is_none()).collect()
}

/// Less the logarithm of the likelihood of an error of `z` error bars, by Student's t with four degrees of freedom.
pub(crate) fn surprise(z: f64) -> f64 {
    2.5 * (z * z / 3.2).ln_1p()
}

/// Of at least one value.
pub(crate) fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}

pub(crate) fn correlation(points: &[[f64; 2]]) -> Option<f64> {
    let means = [0, 1].map(|k| points.iter().map(|point| point[k]).sum::<f64>() / points.len() as f64);
    let moment =
        |a: usize, b: usize| points.iter().map(|point| (point[a] - means[a]) * (point[b] - means[b])).sum::<f64>();
    Some(moment(0, 1) / (moment(0, 0) * moment(1, 1)).sqrt()).filter(|value| points.len() >= 3 && value.is_finite())
}
