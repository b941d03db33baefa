//! A run's folder, and the loop that starts or resumes it.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use nmr_checkpoint::Replacement;
use nmr_graph::INPUTS_VERSION;
use nmr_predict::{Manifest, Provenance};

use crate::dataset::Dataset;
use crate::optimiser::Slot;
use crate::state::{Progress, State};
use crate::trainer::Trainer;
use crate::{Corpus, EpochMetrics, Error, TrainingConfig};

/// The most work that a killed process loses.
const SAVE_EVERY: Duration = Duration::from_secs(60);
const STATE: &str = "state.safetensors";
const MODEL: &str = "model.safetensors";
const METRICS: &str = "metrics.jsonl";

/// What a run tells its observer.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// The data is ready.
    Prepared {
        /// The training shifts that are fitted.
        shifts: usize,
        /// Those that belong to no atom that can be predicted, or to a histidine in another state than the pH's.
        unmatched: usize,
    },
    /// A step is about to start.
    Step {
        /// The steps done in all stages.
        done: usize,
        /// The steps of all stages.
        total: usize,
    },
    /// An epoch has ended.
    Epoch(&'a EpochMetrics),
}

/// How a call to [`train`] ended.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// Whether every stage is done. If not, the same call goes on.
    pub finished: bool,
    /// The checkpoint of the latest stage's best epoch.
    pub model: PathBuf,
}

/// Starts or resumes the run in `folder`. It saves and returns when `observe` breaks.
///
/// The stages after the current one may differ from those that the run was started with.
pub fn train(
    corpus: &Corpus,
    config: &TrainingConfig,
    folder: &Path,
    mut observe: impl FnMut(Event) -> ControlFlow<()>,
) -> Result<Outcome, Error> {
    config.validate().map_err(|cause| Error::Config { path: "the configuration".into(), cause })?;
    let checksum = checksum(corpus)?;
    let _lock = lock(folder)?;
    let (mut state, data) = start(corpus, config, folder, checksum)?;
    let mut stop = observe(Event::Prepared { shifts: data.shifts(true), unmatched: data.shifts(false) }).is_break();
    let per_epoch = data.families.len();
    let steps = |stages: usize| config.stages[..stages].iter().map(|stage| stage.epochs * per_epoch).sum::<usize>();
    let total = steps(config.stages.len());
    let (mut trainer, mut saved) = (Trainer::new(&mut state, &data)?, Instant::now());
    let finished = loop {
        let done = steps(state.progress.stage) + state.progress.step;
        stop |= observe(Event::Step { done, total }).is_break();
        if stop || done == total {
            break done == total;
        }
        if done == steps(state.progress.stage + 1) {
            start_next_stage(&mut state, folder)?;
            trainer = Trainer::new(&mut state, &data)?;
        }
        let started = Instant::now();
        trainer.step(&mut state, &data)?;
        state.progress.seconds += started.elapsed().as_secs_f64();
        let ends_epoch = state.progress.step % per_epoch == 0;
        if ends_epoch {
            let metrics = end_epoch(&trainer, &mut state, &data, folder, done + 1)?;
            stop |= observe(Event::Epoch(&metrics)).is_break();
        }
        if ends_epoch || saved.elapsed() > SAVE_EVERY {
            state.save(&folder.join(STATE))?;
            saved = Instant::now();
        }
    };
    state.save(&folder.join(STATE))?;
    let model = folder.join(MODEL);
    if state.progress.history.is_empty() {
        save_model(&state, &data, &model, state.progress.step, BTreeMap::new())?;
    }
    Ok(Outcome { finished, model })
}

/// The lock lasts as long as the file is open, and so ends with a killed process.
fn lock(folder: &Path) -> Result<File, Error> {
    let file =
        fs::create_dir_all(folder).and_then(|()| File::create(folder.join("lock"))).map_err(Error::io(folder))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(Error::Busy(folder.into())),
        Err(TryLockError::Error(cause)) => Err(Error::io(folder)(cause)),
    }
}

/// Of all that training reads, but not of where it lies.
fn checksum(corpus: &Corpus) -> Result<u32, Error> {
    let mut hasher = crc32fast::Hasher::new();
    for entry in [corpus.required_split("train")?, corpus.split("validation")].concat() {
        let ph = entry.ph.map(|ph| ph.to_string()).unwrap_or_default();
        hasher.update(format!("{},{},{},{ph},{}", entry.name, entry.split, entry.family, entry.misfit).as_bytes());
        for path in [&entry.structure, &entry.shifts] {
            hasher.update(&fs::read(path).map_err(Error::io(path))?);
        }
    }
    Ok(hasher.finalize())
}

fn start(corpus: &Corpus, config: &TrainingConfig, folder: &Path, checksum: u32) -> Result<(State, Dataset), Error> {
    let path = folder.join(STATE);
    let other = |what| Err(Error::OtherRun { path: folder.into(), what });
    if path.exists() {
        let mut state = State::load(&path)?;
        let progress = &mut state.progress;
        if progress.inputs_version != INPUTS_VERSION {
            return other("another version of the measurements");
        } else if progress.data != checksum {
            return other("other data");
        } else if !progress.config.agrees_through(config, progress.stage) || progress.stage >= config.stages.len() {
            return other("another configuration");
        }
        progress.config = config.clone();
        let data = Dataset::new(corpus, Some(progress.fitted.clone()))?;
        return Ok((state, data));
    }
    if folder.join(MODEL).exists() {
        return other("a model but no state to resume from");
    }
    let data = Dataset::new(corpus, None)?;
    let progress = Progress {
        inputs_version: INPUTS_VERSION,
        config: config.clone(),
        data: checksum,
        fitted: data.fitted.clone(),
        stage: 0,
        step: 0,
        loss: 0.0,
        seconds: 0.0,
        history: Vec::new(),
    };
    let state = State { progress, slots: BTreeMap::new() };
    state.save(&path)?;
    Ok((state, data))
}

/// Goes back to the best epoch of the stage that has ended. The state is saved at once, since the next stage will
/// replace that epoch's model.
fn start_next_stage(state: &mut State, folder: &Path) -> Result<(), Error> {
    let path = folder.join(MODEL);
    let best = Manifest::weights(&fs::read(&path).map_err(Error::io(&path))?)
        .map_err(|cause| Error::Checkpoint { path, cause })?;
    state.slots = best.into_iter().map(|(name, weights)| (name, Slot::new(weights))).collect();
    (state.progress.stage, state.progress.step) = (state.progress.stage + 1, 0);
    state.save(&folder.join(STATE))
}

/// Validates, logs, and saves the model if it is the stage's best. With no validation split, the latest is best.
fn end_epoch(
    trainer: &Trainer,
    state: &mut State,
    data: &Dataset,
    folder: &Path,
    steps: usize,
) -> Result<EpochMetrics, Error> {
    let scores = trainer.validate(state, data)?.into_iter();
    let mae: BTreeMap<_, _> = scores.map(|(role, score)| (role, score.mae)).filter(|role| role.1.is_finite()).collect();
    let score = (!mae.is_empty()).then(|| (mae.values().map(|mae| mae.ln()).sum::<f64>() / mae.len() as f64).exp());
    let progress = &mut state.progress;
    let metrics = EpochMetrics {
        stage: progress.stage + 1,
        epoch: progress.step / data.families.len(),
        encoders: progress.config.model_of(progress.stage).encoders,
        loss: std::mem::take(&mut progress.loss) / data.families.len() as f64,
        mae,
        score,
        seconds: progress.seconds.round(),
    };
    let best = progress.history.iter().all(|earlier| earlier.stage != metrics.stage || earlier.score >= score);
    progress.history.push(metrics.clone());
    let path = folder.join(METRICS);
    let lines = progress.history.iter().map(|metrics| serde_json::to_string(metrics).map(|line| line + "\n"));
    let log = lines.collect::<Result<String, _>>().map_err(Into::into);
    log.and_then(|log| Replacement::with_bytes(&path, log.as_bytes())).map_err(Error::io(&path))?;
    if best {
        save_model(state, data, &folder.join(MODEL), steps, metrics.mae.clone())?;
    }
    Ok(metrics)
}

fn save_model(
    state: &State,
    data: &Dataset,
    path: &Path,
    steps: usize,
    validation_mae: BTreeMap<nmr_shift::Role, f64>,
) -> Result<(), Error> {
    let manifest = Manifest {
        inputs_version: INPUTS_VERSION,
        config: state.progress.config.model_of(state.progress.stage),
        fitted: data.fitted.clone(),
        provenance: Provenance { entries: data.names.clone(), shifts: data.shifts(true), steps, validation_mae },
    };
    let bytes = manifest
        .checkpoint(state.averaged_weights())
        .map_err(|cause| Error::Checkpoint { path: path.into(), cause })?;
    Replacement::with_bytes(path, &bytes).map_err(Error::io(path))
}
