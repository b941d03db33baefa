//! The steps of one stage. Every random choice follows from the seed and the step's number, so a run resumes exactly.

use std::collections::{BTreeMap, HashMap};

use candle_core::{Device, Tensor, Var};
use nmr_checkpoint::Array;
use nmr_encoder::Parameters;
use nmr_graph::{Label, ModelBatch};
use nmr_molecule::DVec3;
use nmr_predict::Model;
use nmr_shift::{Dropout, Encoders, Role, ShiftModel};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;
use rayon::prelude::*;

use crate::dataset::{Dataset, Example};
use crate::optimiser::{Slot, Step};
use crate::score::{residuals, scores};
use crate::state::State;
use crate::{Error, Scores, loss};

/// Embeddings are drawn with a spread of 1. This much of it leaves the measurements in charge at the start.
const EMBEDDING_START: f32 = 0.3;

pub(crate) struct Trainer {
    model: ShiftModel,
    variables: Vec<(String, Var)>,
}

impl Trainer {
    /// Builds the model of the state's stage. At the start of a stage, it also makes the optimiser's slots anew.
    pub(crate) fn new(state: &mut State, data: &Dataset) -> Result<Self, Error> {
        let (config, starting) = (&state.progress.config, state.progress.step == 0);
        let model_config = config.model_of(state.progress.stage);
        let mut arrays = if state.slots.is_empty() {
            starting_biases(data)
        } else {
            state.slots.iter().map(|(name, slot)| (name.clone(), slot.weights.clone())).collect()
        };
        if model_config.encoders == Encoders::Independent {
            let copies = arrays
                .iter()
                .filter_map(|(name, array)| Some(ShiftModel::branch_names(name)?.map(|new| (new, array.clone()))));
            arrays.extend(copies.flatten().collect::<Vec<_>>());
        }
        let tensors = arrays.iter().map(|(name, array)| Ok((name.clone(), tensor(array)?)));
        let parameters =
            Parameters::with_values(config.seed, tensors.collect::<candle_core::Result<HashMap<_, _>>>()?)?;
        let model = ShiftModel::new(model_config, data.fitted.clone(), parameters.builder())?;
        let variables = parameters.variables();
        if starting {
            state.slots.clear();
            for (name, variable) in &variables {
                if name.contains(".embeddings.") && !arrays.contains_key(name) {
                    variable.set(&(variable.as_tensor() * f64::from(EMBEDDING_START))?)?;
                }
                let weights = Array { shape: variable.dims().to_vec(), values: variable.flatten_all()?.to_vec1()? };
                state.slots.insert(name.clone(), Slot::new(weights));
            }
        }
        Ok(Self { model, variables })
    }

    /// Fits one protein.
    pub(crate) fn step(&self, state: &mut State, data: &Dataset) -> Result<(), Error> {
        let State { progress, slots } = state;
        let (config, per_epoch) = (&progress.config, data.families.len());
        let generator = |purpose: u64, number: usize| {
            let mut generator = ChaCha8Rng::seed_from_u64(config.seed);
            generator.set_stream(purpose << 60 | (progress.stage as u64) << 48 | number as u64);
            generator
        };
        let mut order: Vec<_> = data.families.iter().collect();
        order.shuffle(&mut generator(1, progress.step / per_epoch));
        let (family, mut random) = (order[progress.step % per_epoch], generator(2, progress.step));
        let example = &data.training[family[random.random_range(0..family.len())]];

        let mut shake = |position: &DVec3| {
            position + config.coordinate_noise * DVec3::from([(); 3].map(|()| random.sample(StandardNormal)))
        };
        let positions: Vec<_> = example.positions.iter().map(&mut shake).collect();
        let batch = batch(&self.model, example, &positions);
        let outputs =
            self.model.forward(&example.labels, batch, &example.atoms, &mut Dropout::new(config.dropout, random))?;
        let (loss, slopes) = loss::loss(config, data, example, &outputs.to_vec1()?);
        if !loss.is_finite() {
            return Err(Error::Diverged(progress.step));
        }
        let gradients = (outputs * Tensor::new(slopes, &Device::Cpu)?)?.sum_all()?.backward()?;

        let step = Step::new(config, progress.stage, progress.step, per_epoch);
        let updates: Vec<_> = self.variables.iter().zip(slots.values_mut()).collect();
        updates.into_par_iter().try_for_each(|((name, variable), slot)| {
            let Some(gradient) = gradients.get(variable) else { return Ok(()) };
            slot.update(config, name, &gradient.flatten_all()?.to_vec1()?, step);
            variable.set(&tensor(&slot.weights)?)
        })?;
        progress.loss += loss;
        progress.step += 1;
        Ok(())
    }

    /// Scores the averaged weights on the validation proteins.
    pub(crate) fn validate(&self, state: &State, data: &Dataset) -> Result<Scores, Error> {
        let model = Model::network(self.model.config().clone(), data.fitted.clone(), state.averaged_weights())?;
        let of_example = |example: &Example| -> Result<_, Error> {
            let shifts = model.predict(&example.labels, batch(&model, example, &example.positions), &example.atoms)?;
            Ok(residuals(&example.observations, &shifts.iter().map(|shift| shift.0).collect::<Vec<_>>()))
        };
        Ok(scores(&data.validation.par_iter().map(of_example).collect::<Result<Vec<_>, _>>()?))
    }
}

fn tensor(array: &Array) -> candle_core::Result<Tensor> {
    Tensor::from_slice(&array.values, &array.shape[..], &Device::Cpu)
}

fn batch(model: &ShiftModel, example: &Example, positions: &[DVec3]) -> ModelBatch {
    let graph = model.config().graph().map(|config| example.featuriser.graph(positions, config));
    ModelBatch { measurements: example.measurements.clone(), graph }
}

/// Each pair's bias starts at its median shift.
fn starting_biases(data: &Dataset) -> BTreeMap<String, Array> {
    let pairs = data.fitted.rows(Label::Pair);
    let biases = Role::ALL.map(|role| {
        let bias = |pair| data.statistics.get(&pair).filter(|known| known.role == role).map(|known| known.median);
        let values = (0..pairs)
            .map(|pair| bias(pair).map_or(0.0, |median| data.fitted.targets[role as usize].normalise(median)));
        (ShiftModel::bias_name(role), Array { shape: vec![pairs], values: values.collect() })
    });
    biases.into()
}
