//! Stretches whose measured shifts are those of a disordered chain, where the structure's are not.

use std::ops::Range;

use nmr_predict::Prediction;
use nmr_shift::Role;

use crate::Residual;
use crate::statistics::{BIAS, surprise};

/// How much wider the coil model's errors are beside a folded domain than in a chain that is all disordered.
const WIDENING: f64 = 1.5;
/// In log-likelihood: the most that one residue says for or against, and what each costs.
const MOST_OF_ONE: f64 = 6.0;
const COST: f64 = 0.5;
/// The least that a stretch has of residues, of evidence, and of the RMS distance of its predictions from the coil's.
const FEWEST: usize = 5;
const LEAST_EVIDENCE: f64 = 12.0;
const LEAST_CONTRAST: f64 = 1.3;

/// For one residue: the evidence that it is disordered, and the squared distances and number of its backbone shifts.
fn weigh(prediction: &Prediction, residuals: &[Residual]) -> [f64; 3] {
    let of_shift = |own: &Residual| {
        let coil = nmr_sample::coil(&prediction.sequence, &prediction.sample, own.residue, own.site)?;
        let sigma = (WIDENING * coil.sigma).hypot(BIAS[own.role as usize]);
        let [contrast, z] = [own.predicted, own.measured - own.explained].map(|shift| (shift - coil.shift.0) / sigma);
        Some([
            surprise(own.unexplained() / own.sigma) - surprise(z) + (own.sigma / sigma).ln(),
            contrast * contrast,
            1.0,
        ])
    };
    let backbone = residuals.iter().filter(|own| own.role < Role::OtherHydrogen && own.set_aside.is_none());
    let [evidence, squares, count] =
        backbone.filter_map(of_shift).fold([0.0; 3], |a, b| [0, 1, 2].map(|k| a[k] + b[k]));
    [evidence.clamp(-MOST_OF_ONE, MOST_OF_ONE) - COST, squares, count]
}

/// The stretches, as ranges of the sequence. `residuals` have their roles' offsets counted as explained.
pub(crate) fn stretches(prediction: &Prediction, residuals: &[Residual]) -> Vec<Range<usize>> {
    let residues = residuals.chunk_by(|a, b| a.origin == b.origin);
    let weighed: Vec<_> = residues.map(|own| (own[0].residue, weigh(prediction, own))).collect();
    let chain = |residue: usize| prediction.sequence[residue].chain;
    let follows = |a: &(usize, _), b: &(usize, _)| (a.0 + 1..a.0 + 4).contains(&b.0) && chain(a.0) == chain(b.0);
    let (mut left, mut found) = (Vec::from_iter(weighed.chunk_by(follows)), Vec::new());
    while let Some(run) = left.pop() {
        // Kadane's search for the stretch with the most evidence.
        let (mut best, mut start, mut sum) = ((0.0, 0..0), 0, 0.0);
        for (place, (_, [evidence, ..])) in run.iter().enumerate() {
            (start, sum) = if sum > 0.0 { (start, sum + evidence) } else { (place, *evidence) };
            best = if sum > best.0 { (sum, start..place + 1) } else { best };
        }
        if let (LEAST_EVIDENCE.., range) = best {
            let [squares, count] = [1, 2].map(|k| run[range.clone()].iter().map(|own| own.1[k]).sum::<f64>());
            let is_clear = range.len() >= FEWEST && squares > LEAST_CONTRAST.powi(2) * count;
            found.extend(is_clear.then(|| run[range.start].0..run[range.end - 1].0 + 1));
            left.extend([&run[..range.start], &run[range.end..]]);
        }
    }
    found.sort_by_key(|range| range.start);
    found
}
