//! The `nmr` program.

use std::env;
use std::process::ExitCode;

/// The system's allocator hands each large tensor back to the kernel, and the next one pays for fresh pages.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    // Candle would start a spinning thread pool beside the program's own, and the allocator would round small needs up to
    // huge pages. Only the environment can tell them not to. A running process cannot change that safely, so the program
    // starts again in its place. If that fails, it is slower.
    #[cfg(unix)]
    if let Ok(program) = env::current_exe()
        && let variables = [("RAYON_NUM_THREADS", "1"), ("CANDLE_NUM_THREADS", "1"), ("MIMALLOC_ALLOW_THP", "0")]
        && variables.iter().any(|(name, wanted)| env::var_os(name).is_none_or(|value| value != *wanted))
    {
        let mut again = std::process::Command::new(program);
        again.args(env::args_os().skip(1)).envs(variables);
        drop(std::os::unix::process::CommandExt::exec(&mut again));
    }
    nmr_cli::main(env::args_os()).into()
}
