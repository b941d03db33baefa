//! What the training loop needs of a model and its data, whether it learns shifts or tensors.

use candle_core::Tensor;
use candle_nn::VarBuilder;
use nmr_predict::{Head, Manifest};
use rand_chacha::ChaCha8Rng;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{EpochMetrics, Error, Event};

pub(crate) type Weights = nmr_checkpoint::Arrays;
/// The vocabularies and normalisers of a task's model.
pub(crate) type Fitted<T> = <<T as Task>::Head as Head>::Fitted;

/// A stretch of training with its own learning-rate schedule.
#[derive(Clone, Copy)]
pub(crate) struct Schedule {
    pub epochs: usize,
    pub learning_rate: f32,
}

/// The choices of a run, as the loop and the optimiser read them.
pub(crate) trait Recipe: Clone + Sync + Serialize + DeserializeOwned {
    fn seed(&self) -> u64;
    fn schedules(&self) -> Vec<Schedule>;
    fn averaging_epochs(&self) -> f32;
    /// The examples that one step fits.
    fn batch(&self) -> usize {
        1
    }
    /// Whether a tensor, which is then a stack of matrices, takes Muon's steps and not Adam's.
    fn is_orthogonalised(&self, _name: &str) -> bool {
        false
    }
    /// A tensor's learning rate relative to the stage's, and its weight decay.
    fn rate_and_decay(&self, name: &str) -> (f32, f32);
    /// Whether a run with this recipe would have reached the end of `stage` just as one with `other`.
    fn agrees_through(&self, other: &Self, stage: usize) -> bool;
}

/// A recipe with its prepared data.
pub(crate) trait Task: Sync {
    /// What a saved state says that it holds.
    const KIND: &str;
    type Config: Recipe;
    type Head: Head;

    fn fitted(&self) -> &Fitted<Self>;
    /// The training examples of each family. An epoch draws one of each.
    fn families(&self) -> &[Vec<usize>];
    fn prepared(&self) -> Event<'_>;

    /// The weights that a stage starts from, given those that the last one ended with. Any others are drawn.
    fn carried_over(&self, _stage: usize, earlier: Weights) -> Weights {
        earlier
    }

    /// Values to write over the first rows of a tensor, in the first stage that has it.
    fn inherited(&self) -> Weights {
        Weights::new()
    }

    fn model(&self, stage: usize, vb: VarBuilder) -> candle_core::Result<Self::Head>;
    /// An example's outputs, its mean loss, and the slope of its summed loss by each output. `epoch` counts
    /// from 0, through all stages.
    fn loss(
        &self,
        model: &Self::Head,
        example: usize,
        epoch: usize,
        random: ChaCha8Rng,
    ) -> Result<(Tensor, f64, Vec<f32>), Error>;
    /// Fills in the validation errors.
    fn validate(&self, model: &Self::Head, metrics: &mut EpochMetrics) -> Result<(), Error>;
    /// Describes the model of a stage. `metrics` are those of its weights, if they have been validated.
    fn manifest(&self, stage: usize, steps: usize, metrics: Option<&EpochMetrics>) -> Manifest<Self::Head>;
}
