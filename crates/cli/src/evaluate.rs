//! `nmr evaluate`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use nmr_predict::{Device, FrameRange, Source, TensorErrors};
use nmr_train::RoleScore;

use crate::conditions::Conditions;
use crate::data::Data;
use crate::destinations::{Destinations, replace};
use crate::models::chosen_model;
use crate::terminal::tell;

pub const EXAMPLES: &str = "Examples:
  nmr evaluate --data manifest.csv --split test --residuals errors.csv
  nmr evaluate --shielding --data tensors.csv --model run/model.safetensors";

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    data: Data,
    /// The split to score
    #[arg(long, value_name = "NAME", default_value = "validation")]
    split: String,
    /// A checkpoint, or one inside this program: default, or for shifts also fast or md
    #[arg(long, value_name = "NAME|CHECKPOINT")]
    model: Option<PathBuf>,
    #[command(flatten)]
    conditions: Conditions,
    /// Predict each entry at the manifest's pH, temperature and deuteration
    #[arg(long, visible_alias = "manifest-ph", conflicts_with = Conditions::GROUP)]
    manifest_conditions: bool,
    /// The models of each structure to average, as a Python slice [default: all]
    #[arg(long, value_name = "START:STOP:STEP", conflicts_with = "shielding")]
    frames: Option<FrameRange>,
    /// Also write every measured shift beside its prediction
    #[arg(long, value_name = "OUT.csv", conflicts_with = "shielding")]
    residuals: Option<PathBuf>,
    /// Score a shielding model
    #[arg(long, conflicts_with_all = ["manifest_conditions", Conditions::GROUP])]
    shielding: bool,
    /// The folder that the paths of structures start from [default: the manifest's]
    #[arg(long, value_name = "DIR", requires = "shielding")]
    structures: Option<PathBuf>,
    /// Write JSON instead of a table
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments, device: &Device) -> Result<()> {
    if arguments.shielding {
        return shielding(arguments, device);
    }
    let model = chosen_model(arguments.model.as_deref(), device)?;
    let (corpus, frames) = (arguments.data.shifts()?, arguments.frames.unwrap_or_default());
    let mut destinations = Destinations::new(corpus.paths().chain(&arguments.model));
    let manifest = Source::Path(arguments.data.data.clone());
    arguments.residuals.iter().try_for_each(|path| destinations.claim(path, &[".csv"], &manifest))?;
    let sample = (!arguments.manifest_conditions).then(|| arguments.conditions.sample());
    let evaluation = nmr_train::evaluate(&model, &corpus, &arguments.split, sample, frames);
    let evaluation = evaluation.map_err(|error| arguments.data.advised(error, None))?;
    evaluation.omissions.iter().for_each(tell);
    arguments.residuals.iter().try_for_each(|path| replace(path, |file| evaluation.write_csv(file)))?;
    let scores = evaluation.scores();
    let mut out = io::stdout().lock();
    if arguments.json {
        return Ok(writeln!(out, "{}", serde_json::to_string_pretty(&scores)?)?);
    }
    writeln!(out, "role      labels  covered     MAE    RMSE  in 1 σ  in 2 σ  contrast")?;
    for (role, RoleScore { labels, covered, mae, rmse, within_1_sigma, within_2_sigma, contrast }) in scores {
        let [covered, one, two] = [covered, within_1_sigma, within_2_sigma].map(|share| 100.0 * share);
        let role = role.name();
        writeln!(out, "{role:8} {labels:7} {covered:7.1}% {mae:7.3} {rmse:7.3} {one:6.1}% {two:6.1}% {contrast:9.1}")?;
    }
    Ok(())
}

fn shielding(arguments: &Arguments, device: &Device) -> Result<()> {
    let model = chosen_model(arguments.model.as_deref(), device)?;
    let corpus = arguments.data.tensors(arguments.structures.as_deref())?;
    let scores = nmr_train::evaluate_shielding(&model, &corpus, &arguments.split);
    let scores = scores.map_err(|error| arguments.data.advised(error, Some(arguments.structures.as_deref())))?;
    let mut out = io::stdout().lock();
    if arguments.json {
        return Ok(writeln!(out, "{}", serde_json::to_string_pretty(&scores)?)?);
    }
    writeln!(out, "{:8} {:>7} {:>7} {:>7} {:>10}", "role", "labels", "MAE", "RMSE", "traceless")?;
    for (role, TensorErrors { labels, mae, rmse, traceless }) in scores {
        writeln!(out, "{:8} {labels:7} {mae:7.3} {rmse:7.3} {traceless:10.3}", role.name())?;
    }
    Ok(())
}
