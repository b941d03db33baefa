//! How badly some shifts fit a list, as one smooth number that a structure can be relaxed on.

use nmr_molecule::ResidueKind;
use nmr_predict::Prediction;
use nmr_sample::of_deuteration;
use nmr_shift::Role;

use crate::finding::is_sound;
use crate::{Comparison, Finding, Observation, Peak};

/// In ppm, for each role: about the spread of the fast model's errors. It is fixed, so that a structure gains nothing by
/// becoming uncertain.
const SIGMAS: [f64; Role::ALL.len()] = [0.38, 0.19, 2.1, 0.82, 0.88, 0.9, 0.18, 0.72, 1.5];
/// The same for the nitrogens of a histidine's ring, which depend on its state.
const IMIDAZOLE_SIGMA: f64 = 15.0;
/// In σ: an error up to this costs nothing.
const FLAT: f64 = 0.5;
/// In σ: how far the two of a geminal pair are taken to be from their middle at the least, which rounds off the corner
/// where they trade places.
const ROUNDING: f64 = 0.25;
/// The findings whose shifts no structure can explain.
const UNEXPLAINED: [&str; 2] = ["aliased", "paramagnetic"];
/// H, C, N and the carbonyls have an offset each.
const AXES: usize = 4;

/// One peak, or the two of a geminal pair, with shifts in σ.
#[derive(Clone, Debug)]
struct Term {
    peaks: Vec<Peak>,
    sigma: f64,
    axis: usize,
}

/// The restraint energy of a list. It has no unit: an error of 2 σ costs about 0.8, and each further σ nearly 1 more.
#[derive(Clone, Debug)]
pub(crate) struct Energy(Vec<Term>);

/// The cost of an error in σ, its slope and its curvature.
fn cost(error: f64) -> [f64; 3] {
    let excess = (error.abs() - FLAT).max(0.0);
    let root = (1.0 + excess * excess).sqrt();
    [root - 1.0, (excess / root).copysign(error), f64::from(excess > 0.0) / (root * root * root)]
}

/// A pair's lower and higher value, and the slope of the higher less their middle by the first less their middle.
fn sorted(one: f64, other: f64) -> ([f64; 2], f64) {
    let (middle, half) = ((one + other) / 2.0, (one - other) / 2.0);
    let apart = (half * half + ROUNDING * ROUNDING).sqrt();
    ([middle - apart, middle + apart], half / apart)
}

/// The offset that makes the sum of the costs least. Each error comes with how far the offset moves it.
fn best_offset(errors: &[[f64; 2]]) -> f64 {
    let ends = errors.iter().map(|[error, step]| -error / step);
    let [mut low, mut high] = [f64::min, f64::max].map(|end| ends.clone().reduce(end).unwrap_or_default());
    let mut offset = 0f64.clamp(low, high);
    // The sum is convex, so Newton's steps find its least, with a halving wherever one leaves the bracket.
    for _ in 0..100 {
        let add = |[slope, curvature]: [f64; 2], &[error, step]: &[f64; 2]| {
            let own = cost(error + offset * step);
            [slope + own[1] * step, curvature + own[2] * step * step]
        };
        let [slope, curvature] = errors.iter().fold([0.0; 2], add);
        if slope.abs() < 1e-9 {
            break;
        }
        *(if slope > 0.0 { &mut high } else { &mut low }) = offset;
        offset =
            Some(offset - slope / curvature).filter(|&next| low < next && next < high).unwrap_or((low + high) / 2.0);
    }
    offset
}

impl Energy {
    /// Takes the shifts of a comparison that a structure can answer for, less any deuteration that it found.
    pub fn new(prediction: &Prediction, Comparison { matching, residuals, findings, .. }: &Comparison) -> Self {
        let level = findings
            .iter()
            .find_map(|own| if let Finding::Deuterated { level, .. } = own { Some(*level) } else { None });
        let mut is_usable = vec![true; prediction.rows.len()];
        for residual in residuals.iter().filter(|own| own.set_aside.is_some_and(|kind| UNEXPLAINED.contains(&kind))) {
            residual.outputs.iter().for_each(|&row| is_usable[row] = false);
        }
        let counts = |own: &&Observation| {
            is_sound(findings, own.role) && own.peaks.iter().all(|peak| is_usable[peak.outputs[0]])
        };
        let term = |&Observation { residue, role, ref peaks, .. }: &Observation| {
            let is_imidazole = role == Role::SideChainNitrogen && prediction.sequence[residue].kind == ResidueKind::His;
            let sigma = if is_imidazole { IMIDAZOLE_SIGMA } else { SIGMAS[role as usize] };
            let isotopes =
                |site| level.map_or(0.0, |level| level * of_deuteration(&prediction.sequence, residue, site));
            let peaks =
                peaks.iter().map(|peak| Peak { shift: (peak.shift - isotopes(peak.site)) / sigma, ..peak.clone() });
            Term {
                peaks: peaks.collect(),
                sigma,
                axis: if role == Role::Carbonyl { AXES - 1 } else { role.nucleus() as usize },
            }
        };
        Self(matching.observations.iter().filter(counts).map(term).collect())
    }

    /// Makes it read shifts in another order. `places` has the new place of each row.
    pub fn reorder(&mut self, places: &[usize]) {
        self.0
            .iter_mut()
            .flat_map(|term| &mut term.peaks)
            .flat_map(|peak| &mut peak.outputs)
            .for_each(|own| *own = places[*own]);
    }

    /// The peaks that count.
    pub fn peaks(&self) -> usize {
        self.0.iter().map(|term| term.peaks.len()).sum()
    }

    /// The energy of some predicted shifts, and its slope by each. The offsets are at a minimum, so they add no slope.
    pub fn of(&self, shifts: &[f64]) -> (f64, Vec<f64>) {
        let compare = |Term { peaks, sigma, .. }: &Term| {
            let predicted = |peak: &Peak| peak.mean(|row| shifts[row]) / sigma;
            let [one, other] = &peaks[..] else { return ([predicted(&peaks[0]) - peaks[0].shift; 2], 0.0) };
            let ((predicted, lean), (measured, _)) =
                (sorted(predicted(one), predicted(other)), sorted(one.shift, other.shift));
            ([predicted[0] - measured[0], predicted[1] - measured[1]], lean)
        };
        let (compared, mut axes): (Vec<_>, [Vec<_>; AXES]) = (self.0.iter().map(compare).collect(), Default::default());
        for (term, (errors, _)) in self.0.iter().zip(&compared) {
            axes[term.axis].extend(errors[..term.peaks.len()].iter().map(|&error| [error, term.sigma.recip()]));
        }
        let (offsets, mut energy, mut slopes) = (axes.map(|own| best_offset(&own)), 0.0, vec![0.0; shifts.len()]);
        for (Term { peaks, sigma, axis }, (errors, lean)) in self.0.iter().zip(compared) {
            let [low, high] = errors.map(|error| cost(error + offsets[*axis] / sigma));
            energy += (low[0] + high[0]) * peaks.len() as f64 / 2.0;
            for (peak, side) in peaks.iter().zip([lean, -lean]) {
                let slope =
                    ((1.0 - side) * low[1] + (1.0 + side) * high[1]) / (2.0 * sigma * peak.outputs.len() as f64);
                peak.outputs.iter().for_each(|&row| slopes[row] += slope);
            }
        }
        (energy, slopes)
    }
}

impl Comparison {
    /// The restraint energy of the prediction that was compared: a robust sum of its errors, with a flat bottom, at the
    /// referencing offsets that make it least.
    pub fn energy(&self, prediction: &Prediction) -> f64 {
        Energy::new(prediction, self).of(&Vec::from_iter(prediction.rows.iter().map(|row| row.shift.0))).0
    }
}
