//! The CUDA build. Making it needs no GPU.

use std::io::{self, Write};
use std::path::PathBuf;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::commands::{command, run, target};

const PACKAGES: [&str; 6] =
    ["cuda-nvcc=13.0", "cuda-cudart-dev", "cuda-driver-dev", "cuda-nvrtc-dev", "libcublas-dev", "libcurand-dev"];
/// In bytes.
const LARGEST_ARCHIVE: u64 = 45_000_000;
/// What the archive runs. Candle's own threads would compete with the program's.
const SCRIPT: &str = "#!/bin/sh
cd \"$(dirname \"$0\")\" || exit
RAYON_NUM_THREADS=1 CANDLE_NUM_THREADS=1 exec ./xtask compare-devices protein.pdb \"${1:-1024}\"
";

/// Compiles and links the command.
pub fn check() -> Result<()> {
    let folder = build(&["--package", "nmr-cli", "--features", "cuda"])?;
    Ok(writeln!(io::stdout(), "linked {}", folder.join("debug/nmr").display())?)
}

/// Makes an archive that compares a GPU with the CPU, where there is no cargo and no network.
pub fn archive() -> Result<()> {
    let folder = build(&["--release", "--package", "xtask", "--features", "cuda"])?;
    let (contents, archive) = (folder.join("gpu-check"), folder.join("gpu-check.tar.gz"));
    fs::create_dir_all(&contents)?;
    fs::copy(folder.join("release/xtask"), contents.join("xtask"))?;
    fs::write(contents.join("protein.pdb"), include_bytes!("../../testdata/1ubi.pdb"))?;
    fs::write(contents.join("run"), SCRIPT)?;
    run(command("tar").arg("-czf").arg(&archive).args(["--mode=a+rx", "-C"]).arg(&folder).arg("gpu-check"))?;
    let size = fs::metadata(&archive)?.len();
    ensure!(size < LARGEST_ARCHIVE, "{} has {size} bytes, past the limit of {LARGEST_ARCHIVE}", archive.display());
    Ok(writeln!(io::stdout(), "{} has {} MB: unpack it, and run gpu-check/run", archive.display(), size / 1_000_000)?)
}

/// Uses the toolkit at `CUDA_HOME`, or else installs conda-forge's. Gives the target folder.
fn build(arguments: &[&str]) -> Result<PathBuf> {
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
        .args(["build", "--locked", "--target-dir"])
        .arg(&folder)
        .args(arguments)
        .env("CARGO_PROFILE_DEV_OPT_LEVEL", "0")
        .env("CARGO_PROFILE_DEV_DEBUG", "false")
        .env("CUDA_HOME", &home)
        .env("CUDA_COMPUTE_CAP", env::var_os("CUDA_COMPUTE_CAP").unwrap_or("80".into()))
        .env("PATH", env::join_paths(env::split_paths(&path).chain([home.join("bin")]))?)
        .env("LIBRARY_PATH", env::join_paths(libraries.as_flattened())?))?;
    Ok(folder)
}
