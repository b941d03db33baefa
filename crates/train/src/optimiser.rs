//! AdamW with a running average of the weights. Candle's own keeps its state private, so it could not resume.

use nmr_checkpoint::Array;

use crate::task::Recipe;

const BETAS: [f32; 2] = [0.9, 0.995];
/// Large enough to damp the rows of tables that few proteins reach, for gradients summed over a protein's shifts.
const EPSILON: f32 = 1e-3;
const WARM_UP_STEPS: f32 = 100.0;

/// One tensor, and what the optimiser remembers of it.
#[derive(Clone, Debug)]
pub(crate) struct Slot {
    pub weights: Array,
    pub average: Vec<f32>,
    pub mean: Vec<f32>,
    pub square: Vec<f32>,
}

/// The settings of one step.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    rate: f32,
    /// The corrections of the moments for their start at zero.
    corrections: [f32; 2],
    /// The share of the new weights in the average.
    blend: f32,
}

impl Step {
    /// Step `done + 1` of a stage that has `epochs` of `per_epoch` steps.
    pub(crate) fn new(config: &impl Recipe, stage: usize, done: usize, per_epoch: usize) -> Self {
        let (stage, number) = (config.schedules()[stage], done as f32 + 1.0);
        let total = (stage.epochs * per_epoch) as f32;
        let schedule = (number / WARM_UP_STEPS.min(total / 10.0)).min(1.0).min(0.05 + 1.9 * (1.0 - number / total));
        Self {
            rate: stage.learning_rate * schedule,
            corrections: BETAS.map(|beta| 1.0 - beta.powf(number)),
            // Early on, the average forgets faster, or it would lag far behind.
            blend: (config.averaging_epochs() * per_epoch as f32).min(number / 5.0).max(1.0).recip(),
        }
    }
}

impl Slot {
    pub(crate) fn new(weights: Array) -> Self {
        let zeros = vec![0.0; weights.values.len()];
        Self { average: weights.values.clone(), mean: zeros.clone(), square: zeros, weights }
    }

    pub(crate) fn averaged(&self) -> Array {
        Array { shape: self.weights.shape.clone(), values: self.average.clone() }
    }

    pub(crate) fn update(&mut self, (relative_rate, decay): (f32, f32), gradient: &[f32], step: Step) {
        let rate = step.rate * relative_rate;
        let moments = self.mean.iter_mut().zip(&mut self.square);
        let weights = self.weights.values.iter_mut().zip(&mut self.average);
        // Moments that only decay would turn denormal, which is slow.
        let flushed = |value: f32| if value.abs() < 1e-20 { 0.0 } else { value };
        for (((mean, square), (weight, average)), &gradient) in moments.zip(weights).zip(gradient) {
            *mean = flushed(BETAS[0] * *mean + (1.0 - BETAS[0]) * gradient);
            *square = flushed(BETAS[1] * *square + (1.0 - BETAS[1]) * gradient * gradient);
            let direction = *mean / (step.corrections[0] * ((*square / step.corrections[1]).sqrt() + EPSILON));
            *weight -= rate * (direction + decay * *weight);
            *average += step.blend * (*weight - *average);
        }
    }
}
