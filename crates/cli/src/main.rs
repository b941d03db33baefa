//! The `nmr` command: arguments, progress and reports. It computes nothing itself.

mod compare;
mod destinations;
mod evaluate;
mod info;
mod job;
mod models;
mod shielding;
mod shift;
mod sources;
mod terminal;
mod train;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};
use nmr_predict::Device;

/// The system's allocator hands each large tensor back to the kernel, and the next one pays for fresh pages.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Predicts the NMR chemical shifts and shielding tensors of a protein from its structure or trajectory.
#[derive(Parser)]
#[command(name = "nmr", version)]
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
    /// Hold predicted shifts against a measured list, and rank structures by their agreement
    #[command(after_help = compare::EXAMPLES)]
    Compare(compare::Arguments),
    /// Predict every atom's shielding tensor, in ppm in the file's frame, as CSV or as OUT.magres
    #[command(after_help = shielding::EXAMPLES)]
    Shielding(job::Arguments),
    /// Describe a checkpoint, or a default model
    Info(info::Arguments),
    /// Train a model
    #[command(subcommand)]
    Train(train::Command),
    /// Score a model against measured shifts or computed tensors
    Evaluate(evaluate::Arguments),
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(code) => code,
        Err(error) if terminal::is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::tell(format_args!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: Arguments) -> Result<ExitCode> {
    let cores = || std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
    nmr_kernels::start_threads(arguments.threads.map_or_else(cores, usize::from))?;
    // After the threads are set, since a GPU's driver starts its own.
    let device: &Device = &arguments.device.parse().with_context(|| format!("--device {}", arguments.device))?;
    // On one of the pool's own threads, so that parallel work starts with no hand-over.
    rayon::scope(|_| match arguments.command {
        Command::Shift(arguments) => shift::run(&arguments, device).map(|()| ExitCode::SUCCESS),
        Command::Compare(arguments) => compare::run(&arguments, device).map(|()| ExitCode::SUCCESS),
        Command::Shielding(arguments) => shielding::run(&arguments, device).map(|()| ExitCode::SUCCESS),
        Command::Info(arguments) => info::run(&arguments).map(|()| ExitCode::SUCCESS),
        Command::Train(command) => train::run(&command, device),
        Command::Evaluate(arguments) => evaluate::run(&arguments, device).map(|()| ExitCode::SUCCESS),
    })
}
