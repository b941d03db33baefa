//! The `nmr` program.

use std::env;
use std::process::ExitCode;

/// The system's allocator hands each large tensor back to the kernel, and the next one pays for fresh pages.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    // Candle would start a spinning thread pool beside the program's own, and only the environment can tell it not to.
    // A running process cannot change that safely, so the program starts again in its place. If that fails, it is slower.
    #[cfg(unix)]
    if let (variables, Ok(program)) = (["RAYON_NUM_THREADS", "CANDLE_NUM_THREADS"], env::current_exe())
        && variables.iter().any(|name| env::var_os(name).is_none_or(|value| value != "1"))
    {
        let mut again = std::process::Command::new(program);
        again.args(env::args_os().skip(1)).envs(variables.map(|name| (name, "1")));
        drop(std::os::unix::process::CommandExt::exec(&mut again));
    }
    nmr_cli::main(env::args_os()).into()
}
