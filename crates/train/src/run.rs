//! A run's folder, and the loop that starts or resumes it.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::ops::ControlFlow;
use std::path::Path;
use std::time::{Duration, Instant};

use nmr_checkpoint::Replacement;
use nmr_predict::{Manifest, fixed_weights};

use crate::corpus::Checksum;
use crate::optimiser::Slot;
use crate::state::{Progress, State};
use crate::task::{Fitted, Recipe, Task};
use crate::trainer::Trainer;
use crate::{EpochMetrics, Error, Event, Outcome};

/// The most work that a killed process loses.
const SAVE_EVERY: Duration = Duration::from_secs(60);
const STATE: &str = "state.safetensors";
const MODEL: &str = "model.safetensors";
const METRICS: &str = "metrics.jsonl";

/// Starts or resumes the run in `folder`. `checksum` stands for its data, and `prepare` gets what a resumed run had
/// fitted to that.
pub(crate) fn run<T: Task>(
    folder: &Path,
    config: &T::Config,
    checksum: Checksum,
    prepare: impl FnOnce(Option<Fitted<T>>) -> Result<T, Error>,
    mut observe: impl FnMut(Event) -> ControlFlow<()>,
) -> Result<Outcome, Error> {
    let _lock = lock(folder)?;
    let (mut state, task) = start(folder, config, checksum, prepare)?;
    let mut stop = observe(task.prepared()).is_break();
    let (per_epoch, schedules) = (task.families().len(), config.schedules());
    let steps = |stages: usize| schedules[..stages].iter().map(|stage| stage.epochs * per_epoch).sum::<usize>();
    let total = steps(schedules.len());
    let (mut trainer, mut saved) = (Trainer::new(&mut state, &task)?, Instant::now());
    let finished = loop {
        let done = steps(state.progress.stage) + state.progress.step;
        stop |= observe(Event::Step { done, total }).is_break();
        if stop || done == total {
            break done == total;
        }
        if done == steps(state.progress.stage + 1) {
            start_next_stage(&mut state, folder)?;
            trainer = Trainer::new(&mut state, &task)?;
        }
        let started = Instant::now();
        trainer.step(&mut state, &task)?;
        state.progress.seconds += started.elapsed().as_secs_f64();
        let ends_epoch = state.progress.step % per_epoch == 0;
        if ends_epoch {
            let done = steps(state.progress.stage) + state.progress.step;
            let metrics = end_epoch(&mut state, &task, folder, done)?;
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
        save_model(&state, &task, &model, state.progress.step, None)?;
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

fn start<T: Task>(
    folder: &Path,
    config: &T::Config,
    checksum: Checksum,
    prepare: impl FnOnce(Option<Fitted<T>>) -> Result<T, Error>,
) -> Result<(State<T>, T), Error> {
    let path = folder.join(STATE);
    let other = |what| Err(Error::OtherRun { path: folder.into(), what });
    if path.exists() {
        let mut state = State::<T>::load(&path)?;
        let progress = &mut state.progress;
        let is_same = match progress.conditions {
            Some(conditions) => (progress.data, conditions) == (checksum.data, checksum.conditions),
            // Such a run may have started from a model that was shipped then, and whose weights are gone.
            None => progress.data == checksum.data || checksum.has_parent,
        };
        if !is_same {
            return other("other data, or another model to start from");
        } else if !progress.config.agrees_through(config, progress.stage) || progress.stage >= config.schedules().len()
        {
            return other("another configuration");
        }
        progress.config = config.clone();
        let task = prepare(Some(progress.fitted.clone()))?;
        return Ok((state, task));
    }
    if folder.join(MODEL).exists() {
        return other("a model but no state to resume from");
    }
    let task = prepare(None)?;
    let (config, fitted, history) = (config.clone(), task.fitted().clone(), Vec::new());
    let (data, conditions) = (checksum.data, Some(checksum.conditions));
    let progress = Progress { config, data, conditions, fitted, stage: 0, step: 0, loss: 0.0, seconds: 0.0, history };
    let state = State { progress, slots: BTreeMap::new() };
    state.save(&path)?;
    Ok((state, task))
}

/// Goes back to the best epoch of the stage that has ended. The state is saved at once, since the next stage will
/// replace that epoch's model.
fn start_next_stage<T: Task>(state: &mut State<T>, folder: &Path) -> Result<(), Error> {
    let path = folder.join(MODEL);
    let best = Manifest::<T::Head>::read(&fs::read(&path).map_err(Error::io(&path))?);
    let best = best.map_err(|cause| Error::Checkpoint { path, cause })?.tensors;
    state.slots = best.into_iter().map(|(name, weights)| (name, Slot::new(weights))).collect();
    (state.progress.stage, state.progress.step) = (state.progress.stage + 1, 0);
    state.save(&folder.join(STATE))
}

/// Validates the averaged weights, logs, and saves the model if it is the stage's best. With no validation split,
/// the latest is best.
fn end_epoch<T: Task>(state: &mut State<T>, task: &T, folder: &Path, steps: usize) -> Result<EpochMetrics, Error> {
    let model = task.model(state.progress.stage, fixed_weights(state.averaged_weights())?)?;
    let (progress, per_epoch) = (&mut state.progress, task.families().len());
    let (stage, epoch, seconds) = (progress.stage + 1, progress.step / per_epoch, progress.seconds.round());
    let loss = std::mem::take(&mut progress.loss) / per_epoch as f64;
    let mut metrics = EpochMetrics { stage, epoch, loss, seconds, ..EpochMetrics::default() };
    task.validate(&model, &mut metrics)?;
    let of_tensors = metrics.tensors.values().flat_map(|errors| [errors.mae, errors.traceless]);
    let logarithms: Vec<_> = metrics.mae.values().copied().chain(of_tensors).map(f64::ln).collect();
    metrics.score = (!logarithms.is_empty()).then(|| (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp());
    let best = progress.history.iter().all(|earlier| earlier.stage != metrics.stage || earlier.score >= metrics.score);
    progress.history.push(metrics.clone());
    let path = folder.join(METRICS);
    let lines = progress.history.iter().map(|metrics| serde_json::to_string(metrics).map(|line| line + "\n"));
    let log = lines.collect::<Result<String, _>>().map_err(Into::into);
    log.and_then(|log| Replacement::with_bytes(&path, log.as_bytes())).map_err(Error::io(&path))?;
    if best {
        save_model(state, task, &folder.join(MODEL), steps, Some(&metrics))?;
    }
    Ok(metrics)
}

fn save_model<T: Task>(
    state: &State<T>,
    task: &T,
    path: &Path,
    steps: usize,
    metrics: Option<&EpochMetrics>,
) -> Result<(), Error> {
    let bytes = task.manifest(state.progress.stage, steps, metrics).checkpoint(state.averaged_weights());
    let bytes = bytes.map_err(|cause| Error::Checkpoint { path: path.into(), cause })?;
    Replacement::with_bytes(path, &bytes).map_err(Error::io(path))
}
