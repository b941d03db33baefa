//! Checks that each crate depends only on those below it, and not on what it must know nothing of.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

const CANDLE: &str = "candle-core";
const FILES: &str = "nmr-formats";
const TERMINALS: &[&str] = &["clap", "indicatif", "ctrlc", "anyhow"];

/// From the bottom up, each crate with what it must not use.
const LAYERS: &[(&str, &[&str])] = &[
    ("nmr-irreps", &[CANDLE]),
    ("nmr-units", &[CANDLE]),
    ("nmr-checkpoint", &[CANDLE]),
    ("nmr-molecule", &[CANDLE, "nmr-checkpoint"]),
    ("nmr-formats", &[CANDLE]),
    ("nmr-graph", &[CANDLE, FILES]),
    ("nmr-sample", &[CANDLE, FILES]),
    ("nmr-extras", &[CANDLE, FILES]),
    ("nmr-kernels", &[FILES, "nmr-molecule", "nmr-graph"]),
    ("nmr-encoder", &[FILES]),
    ("nmr-inputs", &[FILES, "nmr-checkpoint"]),
    ("nmr-shielding", &[FILES, "nmr-checkpoint"]),
    ("nmr-shift", &[FILES, "nmr-checkpoint", "nmr-shielding"]),
    ("nmr-models", &[CANDLE]),
    ("nmr-predict", TERMINALS),
    ("nmr-export", TERMINALS),
    ("nmr-compare", TERMINALS),
    ("nmr-train", TERMINALS),
    ("nmr-cli", &[CANDLE]),
];

pub fn check() -> Result<()> {
    let output = Command::new(env!("CARGO")).args(["metadata", "--no-deps", "--format-version", "1"]).output()?;
    ensure!(output.status.success(), "cargo metadata failed: {}", String::from_utf8_lossy(&output.stderr));
    let metadata: Value = serde_json::from_slice(&output.stdout)?;
    let packages = metadata["packages"].as_array().context("cargo metadata lists no packages")?;
    // Tools that are never published stand outside the layers.
    for package in packages.iter().filter(|package| package["publish"].is_null()) {
        // Tests may use any crate, to read a real structure for example.
        let used = package["dependencies"].as_array().into_iter().flatten().filter(|used| used["kind"] != "dev");
        check_crate(package["name"].as_str().unwrap_or_default(), used.filter_map(|used| used["name"].as_str()))?;
        crate::imports::check(&Path::new(package["manifest_path"].as_str().unwrap_or_default()).with_file_name("src"))?;
    }
    Ok(())
}

fn check_crate<'a>(name: &str, dependencies: impl IntoIterator<Item = &'a str>) -> Result<()> {
    let height = |name: &str| LAYERS.iter().position(|layer| layer.0 == name);
    let own = height(name).with_context(|| format!("{name} has no place among the layers"))?;
    for dependency in dependencies {
        ensure!(height(dependency) < Some(own), "{name} depends on {dependency}, which is above it");
        ensure!(!LAYERS[own].1.contains(&dependency), "{name} must know nothing of {dependency}");
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lower_and_allowed_crates_pass() {
        assert!(check_crate("nmr-graph", ["nmr-molecule", "rayon"]).is_ok());
        assert!(check_crate("nmr-graph", ["nmr-shift"]).is_err());
        assert!(check_crate("nmr-graph", ["candle-core"]).is_err());
        assert!(check_crate("nmr-new", []).is_err());
    }
}
