#![doc = include_str!("../README.md")]

mod advice;
mod coil;
mod compare;
mod conditions;
mod data;
mod destinations;
mod evaluate;
mod features;
mod info;
mod job;
mod layout;
mod measured;
mod models;
mod reweight;
mod shielding;
mod shift;
mod sources;
mod terminal;
mod train;

use std::ffi::OsString;
use std::io::{self, Write};
use std::num::NonZeroUsize;

use anyhow::{Result, anyhow};
use clap::{CommandFactory, Parser, Subcommand};
use nmr_predict::{Device, DeviceError};

pub use advice::with_advice;
pub use destinations::save;

const EXAMPLES: &str = "Examples:
  nmr shift model.cif -o shifts.csv
  nmr compare 1ubi.pdb --shifts bmr6457.str --report ubiquitin.html
  nmr coil --sequence MDVFMKGLSKAKEGVVAAAEK --ph 6.5 --temperature 283
  nmr shielding 1ubi.pdb -o tensors.csv
  nmr help shift";
const CUDA_BUILD: &str = ". With the CUDA toolkit installed, `cargo install --locked --path crates/cli --features cuda` in its \
    source folder builds one for CUDA";
const COMPLETION_EXAMPLES: &str = "Examples:
  nmr completions bash > ~/.local/share/bash-completion/completions/nmr
  nmr completions fish > ~/.config/fish/completions/nmr.fish";

/// Predicts the NMR chemical shifts and shielding tensors of a protein from its structure or trajectory.
#[derive(Parser)]
#[command(name = "nmr", bin_name = "nmr", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// How many threads to use; the results are the same for any number [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Where the network runs
    #[arg(long, global = true, value_name = "cpu|cuda[:N]", default_value = "cpu")]
    device: String,
}

#[derive(Subcommand)]
enum Command {
    /// Predict every H, C and N shift, in ppm on the IUPAC (DSS) scale
    #[command(after_help = shift::EXAMPLES)]
    Shift(shift::Arguments),
    /// Predict the shifts of a disordered chain from its sequence
    #[command(after_help = coil::EXAMPLES)]
    Coil(coil::Arguments),
    /// Compare predicted shifts with a measured list, and rank structures by their agreement
    #[command(after_help = compare::EXAMPLES)]
    Compare(compare::Arguments),
    /// Reweight an ensemble's frames to fit a measured list, by Bayesian maximum entropy
    #[command(after_help = reweight::EXAMPLES)]
    Reweight(reweight::Arguments),
    /// Predict every atom's shielding and shift tensors, as CSV, TSV, JSON, magres, SIMPSON or mrsimulator input
    #[command(after_help = shielding::EXAMPLES)]
    Shielding(shielding::Arguments),
    /// Write a protein's prepared atoms, labels, measurements and graph, or MOPAC's inputs for it
    #[command(after_help = features::EXAMPLES)]
    Features(features::Arguments),
    /// Describe a checkpoint, or a default model
    #[command(after_help = info::EXAMPLES)]
    Info(info::Arguments),
    /// Train a model
    #[command(subcommand, after_help = train::EXAMPLES)]
    Train(train::Command),
    /// Score a model against measured shifts or computed tensors
    #[command(after_help = evaluate::EXAMPLES)]
    Evaluate(evaluate::Arguments),
    /// Write a shell's completions for this command
    #[command(after_help = COMPLETION_EXAMPLES)]
    Completions { shell: clap_complete::Shell },
}

/// Runs the command, and gives its exit code. `words` start with its name. It sets up the process's threads and
/// signals, so call it once, before any other thread starts.
pub fn main(words: impl IntoIterator<Item = OsString>) -> u8 {
    match run(Arguments::parse_from(words)) {
        Ok(()) if terminal::interrupted() => terminal::INTERRUPTED,
        Ok(()) => 0,
        Err(error) if terminal::is_closed_pipe(&error) => 0,
        Err(error) => {
            terminal::tell(format_args!("error: {error:#}"));
            1
        }
    }
}

fn run(arguments: Arguments) -> Result<()> {
    let cores = || std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
    rayon::ThreadPoolBuilder::new().num_threads(arguments.threads.map_or_else(cores, usize::from)).build_global()?;
    let device: &Device = &arguments.device.parse().map_err(|error| {
        let advice = if matches!(error, DeviceError::NotBuilt) { CUDA_BUILD } else { "" };
        anyhow!("--device {}: {error}{advice}", arguments.device)
    })?;
    // On one of the pool's own threads, so that parallel work starts with no hand-over.
    rayon::scope(|_| match arguments.command {
        Command::Shift(arguments) => shift::run(&arguments, device),
        Command::Coil(arguments) => coil::run(&arguments),
        Command::Compare(arguments) => compare::run(&arguments, device),
        Command::Reweight(arguments) => reweight::run(&arguments, device),
        Command::Shielding(arguments) => shielding::run(&arguments, device),
        Command::Features(arguments) => features::run(&arguments),
        Command::Info(arguments) => info::run(&arguments),
        Command::Train(command) => train::run(&command, device),
        Command::Evaluate(arguments) => evaluate::run(&arguments, device),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "nmr", &mut script);
            Ok(io::stdout().write_all(&script)?)
        }
    })
}
