//! Compiles and links the CUDA build. It needs no GPU.

use std::env;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::commands::{command, run, target};

const PACKAGES: [&str; 6] =
    ["cuda-nvcc=12.8", "cuda-cudart-dev", "cuda-driver-dev", "cuda-nvrtc-dev", "libcublas-dev", "libcurand-dev"];

/// Uses the toolkit at `CUDA_HOME`, or else installs conda-forge's.
pub fn check() -> Result<()> {
    let folder = target()?.join("cuda");
    let home = env::var_os("CUDA_HOME").map_or_else(|| folder.join("toolkit"), PathBuf::from);
    if env::var_os("CUDA_HOME").is_none() && !home.exists() {
        let create = ["create", "--yes", "--channel", "conda-forge", "--prefix"];
        run(command("micromamba").args(create).arg(&home).args(PACKAGES))
            .context("set CUDA_HOME to a CUDA toolkit, or install micromamba to get one")?;
    }
    let path = env::var_os("PATH").unwrap_or_default();
    // conda-forge keeps the headers, and the stand-in for the driver's library, under `targets`.
    let platform = home.join(format!("targets/{}-linux", env::consts::ARCH));
    let libraries = ["lib", "lib/stubs", "lib64", "lib64/stubs"].map(|part| [home.join(part), platform.join(part)]);
    run(command(env!("CARGO"))
        .args(["build", "--locked", "--package", "nmr-cli", "--features", "cuda", "--target-dir"])
        .arg(&folder)
        .env("CARGO_PROFILE_DEV_OPT_LEVEL", "0")
        .env("CARGO_PROFILE_DEV_DEBUG", "false")
        .env("CUDA_HOME", &home)
        .env("CUDA_COMPUTE_CAP", env::var_os("CUDA_COMPUTE_CAP").unwrap_or("80".into()))
        .env("PATH", env::join_paths(env::split_paths(&path).chain([home.join("bin")]))?)
        .env("LIBRARY_PATH", env::join_paths(libraries.as_flattened())?))?;
    Ok(writeln!(io::stdout(), "linked {}", folder.join("debug/nmr").display())?)
}
