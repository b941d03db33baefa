//! The robust loss of one protein, and its gradient with respect to the network's outputs.

use nmr_shift::Role;

use super::dataset::{Dataset, Example};
use super::observations::Peak;
use crate::TrainingConfig;

/// The loss is quadratic for errors under this share of a pair's spread, and linear beyond.
const KNEE: f64 = 0.25;
/// The weight of a geminal pair as deposited. Depositors are right more often than not, and that keeps the two
/// outputs from trading places, which the better assignment alone would allow.
const DEPOSITED: f64 = 0.15;
/// An entry's offset in a role is shrunk as if this many more shifts had shown none.
const OFFSET_PRIOR: f64 = 10.0;

/// One comparison of a prediction with a measured shift.
struct Term<'a> {
    role: Role,
    peak: &'a Peak,
    /// In ppm.
    error: f64,
    share: f64,
}

/// The mean loss of a protein's peaks, and the gradient of their sum. `outputs` are normalised.
pub(crate) fn loss(config: &TrainingConfig, data: &Dataset, example: &Example, outputs: &[f32]) -> (f64, Vec<f32>) {
    let terms = terms(data, example, outputs);
    let offsets = Role::ALL.map(|role| {
        let limit = f64::from(data.fitted.targets[role as usize].scale);
        let of_role = terms.iter().filter(|term| term.role == role);
        let [sum, count] =
            of_role.fold([0.0; 2], |[sum, n], t| [sum + t.share * t.error.clamp(-limit, limit), n + t.share]);
        f64::from(config.offset_forgiven) * sum / (count + OFFSET_PRIOR)
    });
    let (mut total, mut count, mut gradient) = (0.0, 0.0, vec![0.0; outputs.len()]);
    for Term { role, peak, error, share } in terms {
        let scale = f64::from(data.fitted.targets[role as usize].scale);
        let spread = f64::from(data.statistics[&example.pair(peak.outputs[0])].spread);
        let side_chain = matches!(role, Role::OtherHydrogen | Role::OtherCarbon);
        // Halfway between counting every pair's relative error alike, and counting a role's ppm alike.
        let importance = (spread / scale).sqrt() * if side_chain { f64::from(config.side_chain_weight) } else { 1.0 };
        let weight = share * importance / example.misfit.powi(2);
        let relative = (error - offsets[role as usize]) / spread;
        let smooth = relative.hypot(KNEE);
        (total, count) = (total + weight * (smooth - KNEE), count + share);
        let slope = weight * relative / smooth * scale / spread / peak.outputs.len() as f64;
        peak.outputs.iter().for_each(|&output| gradient[output] += slope as f32);
    }
    (total / count, gradient)
}

fn terms<'a>(data: &Dataset, example: &'a Example, outputs: &[f32]) -> Vec<Term<'a>> {
    let mut terms = Vec::new();
    for observation in example.observations.iter().filter(|observation| observation.is_predicted()) {
        let (role, peaks) = (observation.role, &observation.peaks);
        let restore =
            |peak: &Peak| f64::from(data.fitted.targets[role as usize].restore(peak.predicted(outputs) as f32));
        let predicted: Vec<_> = peaks.iter().map(restore).collect();
        for ((peak, value), best) in peaks.iter().zip(&predicted).zip(observation.best_assignment(&predicted)) {
            terms.push(Term { role, peak, error: value - best, share: 1.0 - DEPOSITED });
            terms.push(Term { role, peak, error: value - peak.shift, share: DEPOSITED });
        }
    }
    terms
}
