//! `nmr train`.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, ensure};
use nmr_predict::{Device, Model, Source};
use nmr_train::{Corpus, EpochMetrics, Event, Guides, Outcome, ShieldingConfig, TrainingConfig};

use crate::data::Data;
use crate::destinations::{Destinations, replace};
use crate::models::any_model;
use crate::terminal::{self, Progress, tell};

pub const EXAMPLES: &str = "Examples:
  nmr train shift --data manifest.csv --init default --out run
  nmr train shielding --data tensors.csv --out run --max-minutes 60
  nmr train join one/model.safetensors two/model.safetensors --data manifest.csv --out both.safetensors";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Train a shift model; the same command resumes a run that was stopped
    Shift {
        #[command(flatten)]
        arguments: Arguments,
        /// Fine-tune a shift model (default, fast, md, or a checkpoint), or start from a shielding model's encoder
        /// (shielding, or a checkpoint)
        #[arg(long, value_name = "NAME|CHECKPOINT", num_args = 0..=1, default_missing_value = "shielding")]
        init: Option<PathBuf>,
    },
    /// Train a shielding model on labels, or on ORCA, Gaussian or magres files; the same command resumes
    Shielding {
        #[command(flatten)]
        arguments: Arguments,
        /// The folder that the paths of structures start from [default: the manifest's]
        #[arg(long, value_name = "DIR")]
        structures: Option<PathBuf>,
    },
    /// Make one shift model that averages several, and calibrate its error bars on the validation split
    Join {
        /// Checkpoints of runs with the same data and [model] settings
        #[arg(required = true, value_name = "CHECKPOINT")]
        models: Vec<PathBuf>,
        #[command(flatten)]
        data: Data,
        /// The new checkpoint
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },
}

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    data: Data,
    /// The run's folder, for model.safetensors, metrics.jsonl and the state to resume from
    #[arg(long, value_name = "RUN")]
    out: PathBuf,
    /// A TOML file of settings
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Save and stop after this long
    #[arg(long, value_name = "N")]
    max_minutes: Option<f64>,
}

pub fn run(command: &Command, device: &Device) -> Result<()> {
    match command {
        Command::Shift { arguments, init } => {
            let parent = init.as_deref().map(any_model).transpose()?;
            let config = match (&parent, arguments.config.as_deref()) {
                (Some(parent), path) => TrainingConfig::for_parent(path, parent)?,
                (None, path) => path.map(TrainingConfig::read).transpose()?.unwrap_or_default(),
            };
            let load = |name: &str| Model::shipped_as(name).unwrap_or_else(|| Model::open(name.as_ref()));
            let teacher = config.is_taught(parent.as_ref()).then(|| load(&config.teacher)).transpose()?;
            let screen = config.screen_lists.then(|| load(&config.screen)).transpose()?;
            let distilled_from = &config.distilled_from.iter().map(|name| load(name)).collect::<Result<Vec<_>, _>>()?;
            let guides =
                Guides { distilled_from, parent: parent.as_ref(), teacher: teacher.as_ref(), screen: screen.as_ref() };
            supervise(arguments, &arguments.data.shifts()?, |corpus, folder, observe| {
                let outcome = nmr_train::train(guides, device, corpus, &config, folder, observe);
                outcome.map_err(|error| arguments.data.advised(error, None))
            })
        }
        Command::Join { models, data, out } => {
            let corpus = data.shifts()?;
            let mut destinations = Destinations::new(corpus.paths().chain(models));
            destinations.claim(out, &[".safetensors"], &Source::Path(data.data.clone()))?;
            let named = models.iter().map(|path| Ok((path.display().to_string(), Model::named(path)?)));
            let bytes = nmr_train::join(&named.collect::<Result<Vec<_>>>()?, &corpus)
                .map_err(|error| data.advised(error, None))?;
            replace(out, |file| file.write_all(&bytes))
        }
        Command::Shielding { arguments, structures } => {
            let config = arguments.config.as_deref().map(ShieldingConfig::read).transpose()?.unwrap_or_default();
            supervise(arguments, &arguments.data.tensors(structures.as_deref())?, |corpus, folder, observe| {
                let outcome = nmr_train::train_shielding(device, corpus, &config, folder, observe);
                outcome.map_err(|error| arguments.data.advised(error, Some(structures.as_deref())))
            })
        }
    }
}

/// Reports a run's progress, and stops it at the time limit or on a signal.
fn supervise(
    arguments: &Arguments,
    corpus: &Corpus,
    train: impl FnOnce(&Corpus, &Path, &mut dyn FnMut(Event) -> ControlFlow<()>) -> Result<Outcome>,
) -> Result<()> {
    let (started, limit) = (Instant::now(), arguments.max_minutes.unwrap_or(f64::INFINITY));
    ensure!(limit >= 0.0, "--max-minutes is {limit}, but must be zero or more");
    let sizes: Vec<_> = corpus.split_sizes().iter().map(|(split, entries)| format!("{entries} {split}")).collect();
    tell(format_args!("entries: {}; training fits \"train\" and is scored on \"validation\"", sizes.join(", ")));
    terminal::catch_interrupts()?;
    let mut progress = Progress::new("steps");
    let outcome = train(corpus, &arguments.out, &mut |event| {
        match event {
            Event::Prepared { shifts, unmatched, omissions } => {
                omissions.iter().for_each(tell);
                let others = (unmatched > 0).then(|| format!("{unmatched} of a histidine in another state, and "));
                tell(format_args!("fitting {shifts} shifts; left out {}any named above", others.unwrap_or_default()));
            }
            Event::PreparedTensors { tensors, unmatched, theories } => {
                tell(format_args!(
                    "fitting {tensors} tensors; left out {unmatched} near a cut or of atoms that are not modelled"
                ));
                let caution = if theories.len() > 1 { "; if the methods differ, so do their shieldings" } else { "" };
                tell(format_args!("theory: {}{caution}", nmr_molecule::brief_list(theories)));
            }
            Event::Step { done, total } => progress.advance(done, Some(total)),
            Event::Epoch(metrics) => progress.tell(describe(metrics)),
        }
        let stop = terminal::interrupted() || started.elapsed().as_secs_f64() >= 60.0 * limit;
        if stop { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    let ending = if outcome.finished { "finished" } else { "stopped, and the same command resumes" };
    progress.tell(format_args!("{ending}; the model is {}", outcome.model.display()));
    Ok(())
}

fn describe(EpochMetrics { stage, epoch, loss, mae, tensors, .. }: &EpochMetrics) -> String {
    let errors: String = mae.iter().map(|(role, mae)| format!(", {} {mae:.3}", role.name())).collect();
    let errors_of = tensors.iter().map(|(role, own)| (role.name(), own.mae, 100.0 * own.traceless));
    let both: String = errors_of.map(|(role, mae, percent)| format!(", {role} {mae:.2} and {percent:.1}%")).collect();
    format!("stage {stage}, epoch {epoch}: loss {loss:.4}{errors}{both}")
}
