//! Checks and benchmarks of the project itself: `cargo xtask TASK`.

mod bench;
mod commands;
mod cuda;
mod devices;
mod imports;
mod layers;
mod presets;
mod timings;
mod verify_params;

use anyhow::{Result, bail};

/// That of `nmr`, so that timings match.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["layers"] => layers::check(),
        ["verify-params"] => verify_params::check(),
        ["check-cuda"] => cuda::check(),
        ["gpu-check"] => cuda::archive(),
        ["compare-devices", structure] => devices::compare(structure, None),
        // The archive of `gpu-check` calls this.
        ["compare-devices", structure, frames] => devices::compare(structure, Some(frames.parse()?)),
        ["bench", ..] => bench::run_all(&arguments[1..]),
        // The benchmark calls these two.
        ["time-encoder", structure] => timings::encoder(structure),
        ["time-stages", structure, model] => timings::stages(structure, model),
        _ => bail!(
            "usage: cargo xtask layers | verify-params | check-cuda | gpu-check | compare-devices PDB | bench [--all]"
        ),
    }
}
