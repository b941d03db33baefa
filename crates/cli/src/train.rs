//! `nmr train`.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Result, ensure};
use nmr_train::{Corpus, EpochMetrics, Event, TrainingConfig};

use crate::terminal::{self, Progress, tell};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Train a shift model; the same command resumes a run that was stopped
    Shift(Arguments),
}

#[derive(clap::Args)]
pub struct Arguments {
    /// A CSV file with the columns entry, split, structure and shifts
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

pub fn run(Command::Shift(arguments): &Command) -> Result<ExitCode> {
    let (started, limit) = (Instant::now(), arguments.max_minutes.unwrap_or(f64::INFINITY));
    ensure!(limit >= 0.0, "--max-minutes is {limit}, but must be zero or more");
    let config = arguments.config.as_deref().map(TrainingConfig::read).transpose()?.unwrap_or_default();
    let corpus = Corpus::read(&arguments.data)?;
    let sizes: Vec<_> = corpus.split_sizes().iter().map(|(split, entries)| format!("{entries} {split}")).collect();
    tell(format_args!("entries: {}; training fits \"train\" and is scored on \"validation\"", sizes.join(", ")));
    terminal::catch_interrupts()?;
    let mut progress = Progress::new("steps");
    let outcome = nmr_train::train(&corpus, &config, &arguments.out, |event| {
        match event {
            Event::Prepared { shifts, unmatched } => {
                tell(format_args!(
                    "fitting {shifts} shifts; left out {unmatched} whose atom or state is not in the structure"
                ));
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

fn describe(EpochMetrics { stage, epoch, loss, mae, .. }: &EpochMetrics) -> String {
    let errors: String = mae.iter().map(|(role, mae)| format!(", {} {mae:.3}", role.name())).collect();
    format!("stage {stage}, epoch {epoch}: loss {loss:.4}{errors}")
}
