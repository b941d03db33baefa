//! The robust loss of one protein, and its gradient with respect to the network's outputs.

use nmr_compare::Peak;
use nmr_shift::Role;

use super::dataset::{Dataset, Example};
use crate::TrainingConfig;

/// The loss is quadratic for errors under this share of a pair's spread, and linear beyond.
const KNEE: f64 = 0.25;
/// A geminal pair is fitted under its better assignment, and pushed apart this hard in the deposited direction.
/// Depositors are right more often than not, which keeps the two outputs from trading places. Where they guessed, the
/// pushes cancel, whereas fitting the deposited values would draw the pair together.
const DEPOSITED: f64 = 0.08;
/// An entry's offset in a role is shrunk as if this many more shifts had shown none.
const OFFSET_PRIOR: f64 = 10.0;

/// An error counts for its error bar as no more than this many times the expected one.
const BLUNDER: f64 = 8.0;

/// One comparison of a prediction with a measured shift.
struct Term<'a> {
    role: Role,
    peak: &'a Peak,
    /// In ppm.
    error: f64,
    /// 1 or −1 where the list has it above or below its geminal partner, and otherwise 0.
    side: f64,
}

/// The mean loss of a protein's peaks, and the gradient of their sum. `outputs` are one member's, and `taught` a
/// teacher's shifts for the same atoms, which then assign the geminal pairs.
pub(crate) fn loss(
    config: &TrainingConfig,
    data: &Dataset,
    example: &Example,
    outputs: &[[f32; 2]],
    taught: Option<&[f64]>,
) -> (f64, Vec<[f32; 2]>) {
    let terms = terms(data, example, outputs, taught);
    let offsets = Role::ALL.map(|role| {
        let limit = f64::from(data.fitted.targets[role as usize].scale);
        let of_role = terms.iter().filter(|term| term.role == role);
        let [sum, count] = of_role.fold([0.0; 2], |[sum, n], t| [sum + t.error.clamp(-limit, limit), n + 1.0]);
        f64::from(config.offset_forgiven) * sum / (count + OFFSET_PRIOR)
    });
    let (mut total, mut count, mut gradient) = (0.0, 0.0, vec![[0.0; 2]; outputs.len()]);
    for Term { role, peak, error, side } in terms {
        let scale = f64::from(data.fitted.targets[role as usize].scale);
        let spread = f64::from(data.statistics[&example.pair(peak.outputs[0])].spread);
        let side_chain = matches!(role, Role::OtherHydrogen | Role::OtherCarbon);
        // Halfway between counting every pair's relative error alike, and counting a role's ppm alike.
        let importance = (spread / scale).sqrt() * if side_chain { f64::from(config.side_chain_weight) } else { 1.0 };
        let weight = importance / example.misfit.powi(2);
        let relative = (error - offsets[role as usize]) / spread;
        let smooth = relative.hypot(KNEE);
        (total, count) = (total + weight * (smooth - KNEE), count + 1.0);
        let expected = scale * peak.mean(|output| outputs[output][1].into()).exp();
        // That of the likelihood of a Laplace distribution, which is not forgiven an offset or moved far by a blunder.
        let of_error_bar =
            f64::from(config.error_bar_weight) * importance * (1.0 - (error.abs() / expected).min(BLUNDER));
        let slopes = [weight * (relative / smooth - DEPOSITED * side) * scale / spread, of_error_bar];
        for &output in &peak.outputs {
            (0..2).for_each(|k| gradient[output][k] += (slopes[k] / peak.outputs.len() as f64) as f32);
        }
    }
    (total / f64::max(count, 1.0), gradient)
}

fn terms<'a>(data: &Dataset, example: &'a Example, outputs: &[[f32; 2]], taught: Option<&[f64]>) -> Vec<Term<'a>> {
    let mut terms = Vec::new();
    for observation in &example.observations {
        let (role, peaks) = (observation.role, &observation.peaks);
        let restore =
            |peak: &Peak| peak.mean(|output| data.fitted.targets[role as usize].restore(outputs[output][0]).into());
        let predicted: Vec<_> = peaks.iter().map(restore).collect();
        let taught =
            taught.map(|shifts| peaks.iter().map(|peak| peak.mean(|output| shifts[output])).collect::<Vec<_>>());
        let assigned = observation.best_assignment(taught.as_ref().unwrap_or(&predicted));
        for ((peak, value), best) in peaks.iter().zip(&predicted).zip(assigned) {
            let side =
                peaks.iter().map(|other| f64::from(peak.shift > other.shift) - f64::from(peak.shift < other.shift));
            terms.push(Term { role, peak, error: value - best, side: side.sum() });
        }
    }
    terms
}
