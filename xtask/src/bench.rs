//! Installs the peers in a virtual environment, and times them beside `nmr`.

use anyhow::Result;

use crate::commands::{command, run, target};

pub fn run_all(options: &[String]) -> Result<()> {
    let (target, xtask) = (target()?, std::env::current_exe()?);
    let (venv, nmr) = (target.join("bench-venv"), target.join("release/nmr"));
    let python = venv.join("bin/python");
    if !python.exists() {
        run(command("python3").args(["-m", "venv"]).arg(&venv))?;
    }
    run(command(&python).args(["-m", "pip", "install", "--quiet", "--requirement", "benches/requirements.txt"]))?;
    run(command(env!("CARGO")).args(["build", "--quiet", "--release", "--bin", "nmr"]))?;
    run(command(&python).arg("benches/speed.py").args([nmr, xtask]).args(options))
}
