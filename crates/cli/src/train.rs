//! `nmr train`.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Result, ensure};
use nmr_predict::{Device, TensorModel};
use nmr_train::{Corpus, EpochMetrics, Error, Event, Outcome, ShieldingConfig, TrainingConfig};

use crate::job::Predictor;
use crate::terminal::{self, Progress, tell};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Train a shift model; the same command resumes a run that was stopped
    Shift {
        #[command(flatten)]
        arguments: Arguments,
        /// Start each encoder from a shielding model's; with no file, from the one inside this program
        #[arg(long, value_name = "SHIELDING_CHECKPOINT")]
        init: Option<Option<PathBuf>>,
    },
    /// Train a shielding model on labels, or on ORCA, Gaussian or magres files; the same command resumes
    Shielding {
        #[command(flatten)]
        arguments: Arguments,
        /// The folder that the paths of structures start from [default: the manifest's]
        #[arg(long, value_name = "DIR")]
        structures: Option<PathBuf>,
    },
}

#[derive(clap::Args)]
pub struct Arguments {
    /// A CSV file with the columns entry, split, structure, and shifts or shielding
    #[arg(long, value_name = "MANIFEST")]
    data: PathBuf,
    /// The run's folder, for model.safetensors, metrics.jsonl and the state to resume from
    #[arg(long, value_name = "RUN")]
    out: PathBuf,
    /// A TOML file of settings [default: the recipe of the default model]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Save and stop after this long
    #[arg(long, value_name = "N")]
    max_minutes: Option<f64>,
}

pub fn run(command: &Command, device: &Device) -> Result<ExitCode> {
    match command {
        Command::Shift { arguments, init } => {
            let parent =
                init.as_ref().map(|path| TensorModel::load(path.as_deref(), &Device::default())).transpose()?;
            let config = match (&parent, arguments.config.as_deref()) {
                (Some(parent), path) => TrainingConfig::for_parent(path, parent)?,
                (None, path) => path.map(TrainingConfig::read).transpose()?.unwrap_or_default(),
            };
            supervise(arguments, &Corpus::read(&arguments.data)?, |corpus, folder, observe| {
                nmr_train::train_from(parent.as_ref(), device, corpus, &config, folder, observe)
            })
        }
        Command::Shielding { arguments, structures } => {
            let config = arguments.config.as_deref().map(ShieldingConfig::read).transpose()?.unwrap_or_default();
            supervise(
                arguments,
                &Corpus::read_shielding(&arguments.data, structures.as_deref())?,
                |corpus, folder, observe| nmr_train::train_shielding(device, corpus, &config, folder, observe),
            )
        }
    }
}

/// Reports a run's progress, and stops it at the time limit or on a signal.
fn supervise(
    arguments: &Arguments,
    corpus: &Corpus,
    train: impl FnOnce(&Corpus, &Path, &mut dyn FnMut(Event) -> ControlFlow<()>) -> Result<Outcome, Error>,
) -> Result<ExitCode> {
    let (started, limit) = (Instant::now(), arguments.max_minutes.unwrap_or(f64::INFINITY));
    ensure!(limit >= 0.0, "--max-minutes is {limit}, but must be zero or more");
    let sizes: Vec<_> = corpus.split_sizes().iter().map(|(split, entries)| format!("{entries} {split}")).collect();
    tell(format_args!("entries: {}; training fits \"train\" and is scored on \"validation\"", sizes.join(", ")));
    terminal::catch_interrupts()?;
    let mut progress = Progress::new("steps");
    let outcome = train(corpus, &arguments.out, &mut |event| {
        match event {
            Event::Prepared { shifts, unmatched } => {
                tell(format_args!(
                    "fitting {shifts} shifts; left out {unmatched} whose atom or state is not in the structure"
                ));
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
    Ok(if terminal::interrupted() { terminal::INTERRUPTED.into() } else { ExitCode::SUCCESS })
}

fn describe(EpochMetrics { stage, epoch, loss, mae, tensors, .. }: &EpochMetrics) -> String {
    let errors: String = mae.iter().map(|(role, mae)| format!(", {} {mae:.3}", role.name())).collect();
    let both: String = tensors
        .iter()
        .map(|(role, errors)| format!(", {} {:.2} and {:.1}%", role.name(), errors.mae, 100.0 * errors.traceless))
        .collect();
    format!("stage {stage}, epoch {epoch}: loss {loss:.4}{errors}{both}")
}
