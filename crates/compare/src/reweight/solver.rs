//! The weights of least relative entropy that fit some measured means, from the problem's dual.
//!
//! With each frame's values z and the measured ones y in units of their error bars, the weights minimise
//! θ KL(w ‖ prior) + ½ |Σ w z + offsets − y|². They are the prior times exp(−λ·z), where λ minimises the convex function
//! ln Σ prior exp(−λ·z) + λ·y + ½ θ |λ|² (Hummer and Köfinger, J. Chem. Phys. 143, 243150, 2015). A free offset makes λ
//! orthogonal to it.

use std::collections::VecDeque;

use rayon::prelude::*;

/// The steps that L-BFGS remembers.
const MEMORY: usize = 40;
/// The frames that are summed together. The thread count changes no bit of a sum.
const CHUNK: usize = 2048;

/// Frames and measured values. Each value is in units of its error bar.
pub(super) struct Problem<'a> {
    pub frames: Vec<&'a [f32]>,
    /// Of any scale.
    pub prior: Vec<f64>,
    pub measured: &'a [f64],
    /// For each value, which offset moves it, and how far a unit of that does.
    pub offsets: &'a [Option<(usize, f64)>],
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn add(target: &mut [f64], factor: f64, added: &[f64]) {
    target.iter_mut().zip(added).for_each(|(own, added)| *own += factor * added);
}

/// In sixteen sums side by side, which the compiler makes vectors of.
#[inline(always)]
fn mixed_dot(frame: &[f32], multipliers: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest), mut sums) = (frame.as_chunks::<16>(), multipliers.as_chunks::<16>(), [0.0; 16]);
    for (a, b) in a.iter().zip(b) {
        sums = std::array::from_fn(|k| sums[k] + f64::from(a[k]) * b[k]);
    }
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(&a, b)| f64::from(a) * b).sum::<f64>()
}

impl Problem<'_> {
    /// Each frame's values times `multipliers`.
    fn products(&self, multipliers: &[f64]) -> Vec<f64> {
        let of_chunk = |frames: &[&[f32]]| {
            let mut products = vec![0.0; frames.len()];
            pulp::Arch::new().dispatch(
                #[inline(always)]
                || {
                    for (product, frame) in products.iter_mut().zip(frames) {
                        *product = mixed_dot(frame, multipliers);
                    }
                },
            );
            products
        };
        self.frames.par_chunks(CHUNK).flat_map_iter(of_chunk).collect()
    }

    /// The weighted mean of each value.
    pub fn means(&self, weights: &[f64]) -> Vec<f64> {
        let of_chunk = |(frames, weights): (&[&[f32]], &[f64])| {
            let mut sums = vec![0.0; self.measured.len()];
            pulp::Arch::new().dispatch(
                #[inline(always)]
                || {
                    for (frame, &weight) in frames.iter().zip(weights).filter(|own| *own.1 > 1e-30) {
                        for (sum, &value) in sums.iter_mut().zip(*frame) {
                            *sum += weight * f64::from(value);
                        }
                    }
                },
            );
            sums
        };
        let parts: Vec<_> = self.frames.par_chunks(CHUNK).zip(weights.par_chunks(CHUNK)).map(of_chunk).collect();
        let mut means = vec![0.0; self.measured.len()];
        parts.iter().for_each(|part| add(&mut means, 1.0, part));
        means
    }

    /// The weights, which sum to 1, for each frame's product with the multipliers.
    fn weights_of(&self, products: impl Iterator<Item = f64> + Clone) -> Vec<f64> {
        let possible = products.clone().zip(&self.prior).filter(|own| *own.1 > 0.0);
        let least = possible.map(|own| own.0).fold(f64::INFINITY, f64::min);
        let mut weights: Vec<_> =
            products.zip(&self.prior).map(|(own, prior)| prior * (least - own).min(0.0).exp()).collect();
        let sum: f64 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= sum);
        weights
    }

    pub fn weights(&self, multipliers: &[f64]) -> Vec<f64> {
        self.weights_of(self.products(multipliers).into_iter())
    }

    /// For each value, the part of `errors` that the offsets explain, when they are fitted to the values that are `used`.
    pub fn fitted_offsets(&self, errors: &[f64], used: &[bool]) -> Vec<f64> {
        let mut sums = vec![[0.0; 2]; self.offsets.iter().flatten().map(|own| own.0 + 1).max().unwrap_or_default()];
        for ((offset, error), _) in self.offsets.iter().zip(errors).zip(used).filter(|own| *own.1) {
            offset.inspect(|&(k, unit)| sums[k] = [sums[k][0] + unit * error, sums[k][1] + unit * unit]);
        }
        self.offsets
            .iter()
            .map(|own| own.map_or(0.0, |(k, unit)| unit * sums[k][0] / sums[k][1].max(f64::MIN_POSITIVE)))
            .collect()
    }

    /// Measured less mean, for each value.
    pub fn errors(&self, weights: &[f64]) -> Vec<f64> {
        self.measured.iter().zip(self.means(weights)).map(|(measured, mean)| measured - mean).collect()
    }

    /// The same less the offsets that fit the values that are `used`.
    pub fn corrected_errors(&self, weights: &[f64], used: &[bool]) -> Vec<f64> {
        let mut errors = self.errors(weights);
        let offsets = self.fitted_offsets(&errors, used);
        add(&mut errors, -1.0, &offsets);
        errors
    }

    /// Fits the values that are `used`, from these `multipliers` on. It ends once the weights lie within `tolerance` of
    /// the best ones in relative entropy, and says whether that took no more than `most_steps`.
    pub fn solve(&self, theta: f64, used: &[bool], multipliers: &mut [f64], tolerance: f64, most_steps: usize) -> bool {
        let (mut products, mut history) = (self.products(multipliers), VecDeque::<[Vec<f64>; 2]>::new());
        let mut last: Option<[Vec<f64>; 2]> = None;
        for _ in 0..most_steps {
            let mut gradient = self.corrected_errors(&self.weights_of(products.iter().copied()), used);
            gradient.iter_mut().zip(used).filter(|own| !own.1).for_each(|own| *own.0 = 0.0);
            add(&mut gradient, theta, multipliers);
            if dot(&gradient, &gradient) <= 2.0 * theta * tolerance {
                return true;
            }
            if let Some([step, earlier]) = last {
                let change = Vec::from_iter(gradient.iter().zip(earlier).map(|(new, old)| new - old));
                history.extend((dot(&step, &change) > 0.0).then_some([step, change]));
                history.drain(..history.len().saturating_sub(MEMORY));
            }
            let mut step = direction(&gradient, &history);
            let along = self.products(&step);
            let length = self.line_minimum(&products, &along, [dot(&gradient, &step), theta * dot(&step, &step)]);
            step.iter_mut().for_each(|own| *own *= length);
            add(multipliers, 1.0, &step);
            add(&mut products, length, &along);
            last = Some([step, gradient]);
        }
        false
    }

    /// How many times a step to take. It changes the frames' products by `along`, and has this first slope, and this
    /// curvature from θ. Newton's method is kept between the lengths that are known to be too short and too long.
    fn line_minimum(&self, products: &[f64], along: &[f64], [first_slope, least_curvature]: [f64; 2]) -> f64 {
        let moments = |length: f64| {
            let weights = self.weights_of(products.iter().zip(along).map(move |(own, along)| own + length * along));
            let mean = dot(&weights, along);
            (mean, weights.iter().zip(along).map(|(weight, own)| weight * (own - mean).powi(2)).sum::<f64>())
        };
        let ((first_mean, variance), mut known) = (moments(0.0), [0.0, -first_slope / least_curvature]);
        let mut length = -first_slope / (variance + least_curvature);
        for _ in 0..60 {
            let (mean, variance) = moments(length);
            let slope = first_slope + first_mean - mean + length * least_curvature;
            if slope.abs() <= 0.02 * first_slope.abs() {
                break;
            }
            known[usize::from(slope > 0.0)] = length;
            let newton = length - slope / (variance + least_curvature);
            length = if known[0] < newton && newton < known[1] { newton } else { known[0].midpoint(known[1]) };
        }
        length
    }
}

/// The step of L-BFGS, from the latest steps and the changes that they made to the gradient.
fn direction(gradient: &[f64], history: &VecDeque<[Vec<f64>; 2]>) -> Vec<f64> {
    let (mut direction, mut factors) = (Vec::from_iter(gradient.iter().map(|own| -own)), Vec::new());
    for [step, change] in history.iter().rev() {
        let factor = dot(step, &direction) / dot(step, change);
        add(&mut direction, -factor, change);
        factors.push(factor);
    }
    let scale = history.back().map_or(1.0, |[step, change]| dot(step, change) / dot(change, change));
    direction.iter_mut().for_each(|own| *own *= scale);
    for ([step, change], factor) in history.iter().zip(factors.into_iter().rev()) {
        let excess = dot(change, &direction) / dot(step, change);
        add(&mut direction, factor - excess, step);
    }
    direction
}
