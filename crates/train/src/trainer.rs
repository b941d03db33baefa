//! The steps of one stage. Every random choice follows from the seed and the step's number, so a run resumes exactly.

use std::collections::HashMap;

use candle_core::{Device, Tensor, Var};
use nmr_checkpoint::Array;
use nmr_encoder::Parameters;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::Error;
use crate::optimiser::{Slot, Step};
use crate::state::State;
use crate::task::{Recipe, Task};

/// Embeddings are drawn with a spread of 1. This much of it leaves the measurements in charge at the start.
const EMBEDDING_START: f32 = 0.3;

pub(crate) struct Trainer<T: Task> {
    model: T::Head,
    variables: Vec<(String, Var)>,
}

impl<T: Task> Trainer<T> {
    /// Builds the model of the state's stage. At the start of a stage, it also makes the optimiser's slots anew.
    pub(crate) fn new(state: &mut State<T>, task: &T) -> Result<Self, Error> {
        let (stage, mut inherited) = (state.progress.stage, task.inherited());
        let earlier = state.slots.iter().map(|(name, slot)| (name.clone(), slot.weights.clone())).collect();
        let arrays = task.carried_over(stage, earlier);
        inherited.retain(|name, _| state.slots.is_empty() || !arrays.contains_key(name));
        let tensors = arrays.iter().map(|(name, array)| Ok((name.clone(), tensor(array, &Device::Cpu)?)));
        let tensors = tensors.collect::<candle_core::Result<HashMap<_, _>>>()?;
        let parameters = Parameters::with_values(state.progress.config.seed(), tensors)?;
        let model = task.model(stage, parameters.builder())?;
        let variables = parameters.variables();
        if state.progress.step == 0 {
            state.slots.clear();
            for (name, variable) in &variables {
                let mut weights = Array { shape: variable.dims().to_vec(), values: variable.flatten_all()?.to_vec1()? };
                if name.contains(".embeddings.") && !arrays.contains_key(name) {
                    weights.values.iter_mut().for_each(|value| *value *= EMBEDDING_START);
                }
                let parent = inherited.get(name).into_iter().flat_map(|array| &array.values);
                weights.values.iter_mut().zip(parent).for_each(|(value, parent)| *value = *parent);
                variable.set(&tensor(&weights, variable.device())?)?;
                state.slots.insert(name.clone(), Slot::new(weights));
            }
        }
        // A run of format 1 kept message layers through a stage with no encoder.
        state.slots.retain(|name, _| variables.iter().any(|own| own.0 == *name));
        Ok(Self { model, variables })
    }

    /// Fits the next proteins: a batch, or what is left of the epoch.
    pub(crate) fn step(&self, state: &mut State<T>, task: &T) -> Result<(), Error> {
        let State { progress, slots } = state;
        let (config, per_epoch) = (&progress.config, task.families().len());
        let generator = |purpose: u64, number: usize| {
            let mut generator = ChaCha8Rng::seed_from_u64(config.seed());
            generator.set_stream(purpose << 60 | (progress.stage as u64) << 48 | number as u64);
            generator
        };
        let mut order: Vec<_> = task.families().iter().collect();
        order.shuffle(&mut generator(1, progress.step / per_epoch));
        let steps = progress.step..progress.step + config.batch().min(per_epoch - progress.step % per_epoch);
        let of_example = |step: usize| {
            let (family, mut random) = (order[step % per_epoch], generator(2, step));
            let example = family[random.random_range(0..family.len())];
            let (outputs, loss, slopes) = task.loss(&self.model, example, progress.history.len(), random)?;
            if !loss.is_finite() {
                return Err(Error::Diverged(step));
            }
            Ok((
                loss,
                (&outputs * Tensor::from_vec(slopes, outputs.shape(), outputs.device())?)?.sum_all()?.backward()?,
            ))
        };
        let (losses, gradients): (Vec<_>, Vec<_>) =
            steps.clone().into_par_iter().map(of_example).collect::<Result<_, _>>()?;

        let step = Step::new(config, progress.stage, steps.end - 1, per_epoch);
        let updates: Vec<_> = self.variables.iter().zip(slots.values_mut()).collect();
        updates.into_par_iter().try_for_each(|((name, variable), slot)| {
            let mut parts = gradients.iter().filter_map(|own| own.get(variable));
            let Some(first) = parts.next() else { return Ok(()) };
            let gradient = parts.try_fold(first.clone(), |sum, part| sum + part)?.flatten_all()?.to_vec1()?;
            match config.is_orthogonalised(name) {
                true => slot.update_matrices(config.rate_and_decay(name), &gradient, step)?,
                false => slot.update(config.rate_and_decay(name), &gradient, step),
            }
            variable.set(&tensor(&slot.weights, variable.device())?)
        })?;
        progress.loss += losses.iter().sum::<f64>();
        progress.step = steps.end;
        Ok(())
    }
}

fn tensor(array: &Array, device: &Device) -> candle_core::Result<Tensor> {
    Tensor::from_slice(&array.values, &array.shape[..], device)
}
