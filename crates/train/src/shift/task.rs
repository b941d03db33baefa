//! Shift training, as the loop sees it.

use std::ops::ControlFlow;
use std::path::Path;

use candle_core::Tensor;
use candle_nn::VarBuilder;
use nmr_checkpoint::Array;
use nmr_graph::{Extras, INPUTS_VERSION, Label, ModelBatch};
use nmr_molecule::DVec3;
use nmr_predict::{Device, Manifest, Provenance, TensorModel};
use nmr_shift::{Dropout, Encoders, Fitted, Role, ShiftModel};
use rand::Rng;
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;
use rayon::prelude::*;

use super::dataset::{Dataset, Example};
use super::score::{residuals, scores};
use super::{TrainingConfig, loss, transfer};
use crate::run::run;
use crate::task::{Task, Weights};
use crate::{Corpus, EpochMetrics, Error, Event, Outcome, settings};

/// Starts or resumes the run in `folder`. It saves and returns when `observe` breaks.
///
/// The stages after the current one may differ from those that the run was started with.
pub fn train(
    corpus: &Corpus,
    config: &TrainingConfig,
    folder: &Path,
    observe: impl FnMut(Event) -> ControlFlow<()>,
) -> Result<Outcome, Error> {
    train_from(None, &Device::default(), corpus, config, folder, observe)
}

/// As [`train`], on any device, where each encoder may start as a copy of a shielding model's. `config` must have its widths.
pub fn train_from(
    parent: Option<&TensorModel>,
    device: &Device,
    corpus: &Corpus,
    config: &TrainingConfig,
    folder: &Path,
    observe: impl FnMut(Event) -> ControlFlow<()>,
) -> Result<Outcome, Error> {
    config
        .validate()
        .and_then(|()| parent.map_or(Ok(()), |parent| config.check_parent(parent)))
        .map_err(settings::refused)?;
    let mut checksum = corpus.checksum()?;
    parent.inspect(|parent| transfer::add_to_checksum(parent, &mut checksum));
    let inputs = parent.map(|parent| &parent.network().fitted().inputs);
    let prepare = |fitted| {
        Ok(Shifts { config, parent, device, data: Dataset::new(corpus, &config.model.encoder(), fitted, inputs)? })
    };
    run(folder, config, checksum.finalize(), prepare, observe)
}

struct Shifts<'a> {
    config: &'a TrainingConfig,
    parent: Option<&'a TensorModel>,
    device: &'a Device,
    data: Dataset,
}

impl Task for Shifts<'_> {
    const KIND: &'static str = "shift training run";
    type Config = TrainingConfig;
    type Fitted = Fitted;
    type Model = ShiftModel;

    fn fitted(&self) -> &Fitted {
        &self.data.fitted
    }

    fn families(&self) -> &[Vec<usize>] {
        &self.data.families
    }

    fn prepared(&self) -> Event<'_> {
        Event::Prepared { shifts: self.data.shifts(true), unmatched: self.data.shifts(false) }
    }

    fn carried_over(&self, stage: usize, earlier: Weights) -> Weights {
        let mut arrays = if earlier.is_empty() { starting_biases(&self.data) } else { earlier };
        if self.config.model_of(stage).encoders == Encoders::Independent {
            let copies = arrays
                .iter()
                .filter_map(|(name, array)| Some(ShiftModel::branch_names(name)?.map(|new| (new, array.clone()))));
            arrays.extend(copies.flatten().collect::<Vec<_>>());
        }
        arrays
    }

    fn inherited(&self) -> Weights {
        self.parent.map(transfer::encoder_weights).unwrap_or_default()
    }

    fn model(&self, stage: usize, vb: VarBuilder) -> candle_core::Result<ShiftModel> {
        ShiftModel::on(self.device, self.config.model_of(stage), self.data.fitted.clone(), vb)
    }

    fn loss(
        &self,
        model: &ShiftModel,
        example: usize,
        mut random: ChaCha8Rng,
    ) -> Result<(Tensor, f64, Vec<f32>), Error> {
        let (config, example) = (self.config, &self.data.training[example]);
        let mut shake = |position: &DVec3| {
            position + config.coordinate_noise * DVec3::from([(); 3].map(|()| random.sample(StandardNormal)))
        };
        let batch = batch(model, example, &example.positions.iter().map(&mut shake).collect::<Vec<_>>());
        let outputs =
            model.forward(&example.labels, batch, &example.atoms, &mut Dropout::new(config.dropout, random))?;
        let (loss, slopes) = loss::loss(config, &self.data, example, &outputs.to_vec1()?);
        Ok((outputs, loss, slopes))
    }

    fn validate(&self, model: &ShiftModel, metrics: &mut EpochMetrics) -> Result<(), Error> {
        let of_example = |example: &Example| -> Result<_, Error> {
            let shifts = model.predict(&example.labels, batch(model, example, &example.positions), &example.atoms)?;
            Ok(residuals(&example.observations, &shifts.iter().map(|shift| shift.0).collect::<Vec<_>>()))
        };
        let scores = scores(&self.data.validation.par_iter().map(of_example).collect::<Result<Vec<_>, _>>()?);
        metrics.mae =
            scores.into_iter().map(|(role, score)| (role, score.mae)).filter(|role| role.1.is_finite()).collect();
        metrics.encoders = model.config().encoders;
        Ok(())
    }

    fn checkpoint(
        &self,
        stage: usize,
        steps: usize,
        metrics: Option<&EpochMetrics>,
        weights: Weights,
    ) -> Result<Vec<u8>, nmr_checkpoint::Error> {
        let validation_mae = metrics.map(|metrics| metrics.mae.clone()).unwrap_or_default();
        let provenance =
            Provenance { entries: self.data.names.clone(), shifts: self.data.shifts(true), steps, validation_mae };
        let (config, fitted) = (self.config.model_of(stage), self.data.fitted.clone());
        Manifest { inputs_version: INPUTS_VERSION, config, fitted, provenance }.checkpoint(weights)
    }

    fn weights(checkpoint: &[u8]) -> Result<Weights, nmr_checkpoint::Error> {
        Manifest::weights(checkpoint)
    }
}

fn batch(model: &ShiftModel, example: &Example, positions: &[DVec3]) -> ModelBatch {
    let graph = model.config().graph().map(|config| example.featuriser.graph(positions, config));
    ModelBatch { measurements: example.measurements.clone(), graph, extras: Extras::default() }
}

/// Each pair's bias starts at its median shift.
fn starting_biases(data: &Dataset) -> Weights {
    let pairs = data.fitted.inputs.rows(Label::Pair);
    let biases = Role::ALL.map(|role| {
        let bias = |pair| data.statistics.get(&pair).filter(|known| known.role == role).map(|known| known.median);
        let values = (0..pairs)
            .map(|pair| bias(pair).map_or(0.0, |median| data.fitted.targets[role as usize].normalise(median)));
        (ShiftModel::bias_name(role), Array { shape: vec![pairs], values: values.collect() })
    });
    biases.into()
}
