//! AdamW and Muon, with a running average of the weights. Candle's AdamW keeps its state private, so it could not resume.

use candle_core::{Device, Result, Tensor};
use nmr_checkpoint::Array;

use crate::task::Recipe;

const BETAS: [f32; 2] = [0.9, 0.995];
/// Large enough to damp the rows of tables that few proteins reach, for gradients summed over a protein's shifts.
const EPSILON: f32 = 1e-3;
const MOMENTUM: f32 = 0.95;
/// The polynomial of Newton and Schulz that takes a matrix's singular values towards 1, and how often it is applied.
const POLYNOMIAL: [f64; 3] = [3.4445, -4.775, 2.0315];
const ROUNDS: usize = 4;
/// The root mean square of a step of Muon, which is about that of Adam's.
const MUON_STEP: f32 = 0.2;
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
    /// The step that ends with example `done + 1` of a stage, whose epochs have `per_epoch` examples.
    pub(crate) fn new(config: &impl Recipe, stage: usize, done: usize, per_epoch: usize) -> Self {
        let (stage, number) = (config.schedules()[stage], done as f32 + 1.0);
        let total = (stage.epochs * per_epoch) as f32;
        let batch = config.batch() as f32;
        let schedule =
            (number / (batch * WARM_UP_STEPS).min(total / 10.0)).min(1.0).min(0.05 + 1.9 * (1.0 - number / total));
        Self {
            rate: stage.learning_rate * schedule,
            corrections: BETAS.map(|beta| 1.0 - beta.powf((number / batch).ceil())),
            // Early on, the average forgets faster, or it would lag far behind.
            blend: ((config.averaging_epochs() * per_epoch as f32).min(number / 5.0) / batch).max(1.0).recip(),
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

    /// A step of Muon (Jordan and others, 2024): along the momentum, with each matrix's singular values made alike.
    pub(crate) fn update_matrices(
        &mut self,
        (relative_rate, decay): (f32, f32),
        gradient: &[f32],
        step: Step,
    ) -> Result<()> {
        let (rate, &[.., rows, columns]) = (step.rate * relative_rate, &self.weights.shape[..]) else { return Ok(()) };
        let (size, length) = (rows * columns, MUON_STEP * (rows.max(columns) as f32).sqrt());
        let weights = self.weights.values.chunks_mut(size).zip(self.average.chunks_mut(size));
        for ((weights, average), (mean, gradient)) in weights.zip(self.mean.chunks_mut(size).zip(gradient.chunks(size)))
        {
            // A group that no example of the step has would go on at full speed in its last direction.
            if rate > 0.0 && gradient.iter().any(|&own| own != 0.0) {
                mean.iter_mut().zip(gradient).for_each(|(mean, gradient)| *mean = MOMENTUM * *mean + gradient);
                let ahead = mean.iter().zip(gradient).map(|(mean, gradient)| gradient + MOMENTUM * mean).collect();
                let direction = orthogonalised(Tensor::from_vec(ahead, (rows, columns), &Device::Cpu)?)?;
                let direction = direction.flatten_all()?.to_vec1::<f32>()?;
                weights
                    .iter_mut()
                    .zip(direction)
                    .for_each(|(own, direction)| *own -= rate * (length * direction + decay * *own));
            }
            average
                .iter_mut()
                .zip(&*weights)
                .for_each(|(average, weight)| *average += step.blend * (weight - *average));
        }
        Ok(())
    }
}

/// The rounds work on the small square of the matrix with itself, and the matrix is multiplied once at the end.
fn orthogonalised(matrix: Tensor) -> Result<Tensor> {
    let is_tall = matrix.dim(0)? >= matrix.dim(1)?;
    let square = if is_tall { matrix.t()?.matmul(&matrix)? } else { matrix.matmul(&matrix.t()?)? };
    let identity = Tensor::eye(square.dim(0)?, square.dtype(), square.device())?;
    let trace = f64::from((&square * &identity)?.sum_all()?.to_scalar::<f32>()?) + 1e-18;
    let (mut square, mut product) = ((square / trace)?, (&identity / trace.sqrt())?);
    for round in 1..=ROUNDS {
        let [constant, first, second] = POLYNOMIAL;
        let factor = (((&identity * constant)? + (&square * first)?)? + square.matmul(&square)? * second)?;
        product = product.matmul(&factor)?;
        if round < ROUNDS {
            square = factor.matmul(&square)?.matmul(&factor)?;
        }
    }
    if is_tall { matrix.matmul(&product) } else { product.matmul(&matrix) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn singular_values_a_hundredfold_apart_end_near_one() -> Result<()> {
        let matrix = Tensor::new(&[[0.6f32, 0.008], [0.8, -0.006], [0.0, 0.0]], &Device::Cpu)?;
        for matrix in [matrix.t()?.contiguous()?, matrix] {
            let (found, along) = (orthogonalised(matrix.clone())?, usize::from(matrix.dim(0)? == 2));
            let lengths = found.sqr()?.sum(along)?.sqrt()?.to_vec1::<f32>()?;
            assert!(lengths.iter().all(|length| (0.65..1.25).contains(length)), "{lengths:?}");
            assert!((found * matrix)?.flatten_all()?.to_vec1::<f32>()?.iter().all(|&product| product >= 0.0));
        }
        Ok(())
    }
}
