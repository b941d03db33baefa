//! Shift training, as the loop sees it.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::Path;

use candle_core::Tensor;
use candle_nn::VarBuilder;
use nmr_checkpoint::Array;
use nmr_graph::{Label, ModelBatch};
use nmr_predict::{Device, Manifest, Provenance};
use nmr_shift::{Dropout, Encoders, Fitted, Role, ShiftConfig, ShiftModel, names};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::calibration::calibration;
use super::dataset::Dataset;
use super::example::Example;
use super::score::scores;
use super::{Guides, Parent, TrainingConfig, loss};
use crate::run::run;
use crate::task::{Task, Weights};
use crate::{Corpus, EpochMetrics, Error, Event, Outcome, settings};

/// The mean error of a trained model, as a share of a pair's spread.
const TYPICAL: f32 = 0.6;

/// Starts or resumes the run in `folder`. It saves and returns when `observe` breaks.
///
/// The stages after the current one may differ from those that the run was started with. With a
/// parent, `config` must have its widths.
/// # Errors
/// Fails if the settings or an entry are invalid, the folder holds another run, or training diverges.
pub fn train(
    guides @ Guides { parent, .. }: Guides,
    device: &Device,
    corpus: &Corpus,
    config: &TrainingConfig,
    folder: &Path,
    observe: impl FnMut(Event) -> ControlFlow<()>,
) -> Result<Outcome, Error> {
    config.validate().map_err(settings::refused)?;
    parent.iter().try_for_each(|parent| config.check_parent(parent)).map_err(settings::refused)?;
    let inherited = parent.map(|parent| parent.weights(config.model.members)).transpose()?.unwrap_or_default();
    let checksum = corpus.checksum(&inherited)?;
    let (screen, teacher) =
        (guides.screen.filter(|_| config.screen_lists), guides.teacher.filter(|_| config.is_taught(parent)));
    check_teachers(config, guides).map_err(settings::refused)?;
    let guides = Guides { screen, teacher, ..guides };
    let prepare =
        |fitted| Ok(Shifts { config, guides, inherited, device, data: Dataset::new(corpus, config, fitted, guides)? });
    run(folder, config, checksum, prepare, observe)
}

fn check_teachers(config: &TrainingConfig, Guides { distilled_from, parent, .. }: Guides) -> Result<(), String> {
    let fits = |own: &Manifest<ShiftModel>| {
        own.fitted.corrections == config.corrections(parent) && own.config.slots().next().is_none()
    };
    match distilled_from.len() == config.distilled_from.len() && distilled_from.iter().all(|own| fits(own.manifest())) {
        true => Ok(()),
        false => {
            Err("distilled_from needs models that read the structure alone, and have this run's corrections".into())
        }
    }
}

struct Shifts<'a> {
    config: &'a TrainingConfig,
    guides: Guides<'a>,
    inherited: Weights,
    device: &'a Device,
    data: Dataset,
}

impl Task for Shifts<'_> {
    const KIND: &'static str = "shift training run";
    type Config = TrainingConfig;
    type Head = ShiftModel;

    fn fitted(&self) -> &Fitted {
        &self.data.fitted
    }

    fn families(&self) -> &[Vec<usize>] {
        &self.data.families
    }

    fn prepared(&self) -> Event<'_> {
        let Dataset { other_states, omissions, .. } = &self.data;
        Event::Prepared { shifts: self.data.shifts(), unmatched: *other_states, omissions }
    }

    fn carried_over(&self, stage: usize, earlier: Weights) -> Weights {
        let mut arrays = if earlier.is_empty() { starting_biases(&self.data, &self.config.model) } else { earlier };
        if self.config.model_of(stage).encoders == Encoders::Independent {
            let copies = arrays
                .iter()
                .filter_map(|(name, array)| Some(names::in_branches(name)?.map(|new| (new, array.clone()))));
            arrays.extend(copies.flatten().collect::<Vec<_>>());
        }
        arrays
    }

    fn inherited(&self) -> Weights {
        self.inherited.clone()
    }

    fn model(&self, stage: usize, vb: VarBuilder) -> candle_core::Result<ShiftModel> {
        ShiftModel::on(self.device, self.config.model_of(stage), self.data.fitted.clone(), vb)
    }

    fn loss(
        &self,
        model: &ShiftModel,
        example: usize,
        epoch: usize,
        mut random: ChaCha8Rng,
    ) -> Result<(Tensor, f64, Vec<f32>), Error> {
        let (config, example) = (self.config, &self.data.training[example]);
        let drawn = example.structure.drawn(config, &mut random);
        let batches =
            drawn.iter().map(|own| (example.structure.batch(own, model.config().graph()), &example.atoms[..]));
        let (batch, atoms) = ModelBatch::join(batches);
        let has_pairs = example.observations.iter().any(|observation| observation.peaks.len() > 1);
        let teachers = match self.guides {
            Guides { distilled_from: [], teacher, .. } => {
                teacher.filter(|_| epoch < config.taught_epochs).map_or(&[][..], std::slice::from_ref)
            }
            Guides { distilled_from, .. } => distilled_from,
        };
        // What the teachers say of one conformer is not what an ensemble's mean should be.
        let is_distilled = !self.guides.distilled_from.is_empty() && example.structure.conformations.len() == 1;
        let taught =
            (is_distilled || (has_pairs && !teachers.is_empty())).then(|| example.taught(teachers)).transpose()?;
        let labels = example.labels.repeated(drawn.len())?;
        let outputs = model.forward(&labels, batch, &atoms, &mut Dropout::new(config.dropout, random))?;
        let outputs = outputs.reshape((config.model.members, drawn.len(), (), 2))?.mean(1)?;
        let (mut mean, mut slopes) = (0.0, Vec::new());
        for member in outputs.flatten_all()?.to_vec1()?.as_chunks().0.chunks(example.atoms.len()) {
            let terms = loss::terms(config, &self.data, example, (member, drawn.len()), taught);
            let loss::Loss { reported: loss, gradient: mut own, .. } = loss::loss(&terms, member);
            if let Some(taught) = taught.filter(|_| is_distilled) {
                loss::add_lesson(config, &self.data, example, (member, taught), &mut own);
            }
            mean += loss / config.model.members as f64;
            slopes.extend(own.as_flattened());
        }
        Ok((outputs, mean, slopes))
    }

    fn validate(&self, model: &ShiftModel, metrics: &mut EpochMetrics) -> Result<(), Error> {
        let of_example = |example: &Example| -> Result<_, Error> {
            let estimates = example.predicted(model)?;
            Ok(example.observations.iter().flat_map(|own| own.residuals(&estimates)).collect::<Vec<_>>())
        };
        let residuals = self.data.validation.par_iter().map(of_example).collect::<Result<Vec<_>, _>>()?;
        let scores = scores(residuals.iter().flatten(), &[]);
        metrics.calibration = calibration(residuals.iter().map(Vec::as_slice), &self.data.fitted.calibration);
        metrics.mae =
            scores.into_iter().map(|(role, score)| (role, score.mae)).filter(|role| role.1.is_finite()).collect();
        metrics.encoders = model.config().encoders;
        Ok(())
    }

    fn manifest(&self, stage: usize, steps: usize, metrics: Option<&EpochMetrics>) -> Manifest<ShiftModel> {
        let validation_mae = metrics.map(|metrics| metrics.mae.clone()).unwrap_or_default();
        let mut provenance =
            Provenance { entries: self.data.names.clone(), shifts: self.data.shifts(), steps, validation_mae };
        if let Some(Parent::Shift(parent)) = self.guides.parent {
            let earlier = &parent.manifest().provenance;
            let known: HashSet<_> = earlier.entries.iter().collect();
            let new = self.data.names.iter().zip(&self.data.training).filter(|entry| !known.contains(entry.0));
            provenance.shifts = earlier.shifts + new.clone().map(|entry| entry.1.peaks()).sum::<usize>();
            provenance.entries = earlier.entries.iter().chain(new.map(|entry| entry.0)).cloned().collect();
            provenance.steps += earlier.steps;
        }
        let (config, mut fitted) = (self.config.model_of(stage), self.data.fitted.clone());
        fitted.calibration.extend(metrics.iter().flat_map(|metrics| metrics.calibration.clone()));
        Manifest { config, fitted, provenance }
    }
}

/// Each pair's shift starts at its median, and its error bar at the typical share of its spread.
fn starting_biases(data: &Dataset, config: &ShiftConfig) -> Weights {
    let (pairs, mut weights) = (data.fitted.inputs.rows(Label::Pair), Weights::new());
    let tables = match config.frames {
        Some(_) => vec![(None, names::frame_biases())],
        None => Role::ALL.map(|role| (Some(role), names::biases(role))).into(),
    };
    for (role, tables) in tables {
        let biases = |pair| match data.statistics.get(&pair).filter(|known| role.is_none_or(|role| known.role == role))
        {
            Some(known) => {
                let target = data.fitted.targets[known.role as usize];
                [target.normalise(known.median), (TYPICAL * known.spread / target.scale).ln()]
            }
            None => [0.0; 2],
        };
        for (k, name) in tables.iter().enumerate() {
            let array = Array { shape: vec![pairs], values: (0..pairs).map(|pair| biases(pair)[k]).collect() };
            weights.extend(names::in_members(name, config.members).map(|name| (name, array.clone())));
        }
    }
    weights
}
