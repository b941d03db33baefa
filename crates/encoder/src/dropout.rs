//! Seeded dropout.

use candle_core::{Result, Tensor};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Zeroes values at random in training. The default changes nothing.
#[derive(Clone, Debug, Default)]
pub struct Dropout(Option<(f32, ChaCha8Rng)>);

impl Dropout {
    /// Drops each value with probability `rate`.
    pub fn new(rate: f32, generator: ChaCha8Rng) -> Self {
        Self((rate > 0.0).then_some((rate, generator)))
    }

    /// An independent one, for work that may run on another thread.
    pub fn fork(&mut self) -> Self {
        Self(self.0.as_mut().map(|(rate, generator)| (*rate, ChaCha8Rng::from_rng(generator))))
    }

    /// Drops some values, and scales the others to keep the mean.
    /// # Errors
    /// Fails if the device does.
    pub fn apply(&mut self, values: Tensor) -> Result<Tensor> {
        let Some((rate, generator)) = &mut self.0 else { return Ok(values) };
        let mask = (0..values.elem_count()).map(|_| f32::from(generator.random::<f32>() >= *rate) / (1.0 - *rate));
        &values * Tensor::from_vec(mask.collect(), values.shape(), values.device())?
    }
}
