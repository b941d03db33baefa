//! The `nmr` program.

use std::process::ExitCode;

/// The system's allocator hands each large tensor back to the kernel, and the next one pays for fresh pages.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    nmr_cli::main(std::env::args_os()).into()
}
