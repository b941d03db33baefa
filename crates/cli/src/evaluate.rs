//! `nmr evaluate`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use nmr_predict::{Device, Model, TensorErrors, TensorModel};
use nmr_train::{Corpus, RoleScore};

use crate::job::Predictor;

#[derive(clap::Args)]
pub struct Arguments {
    /// A CSV file with the columns entry, split, structure, and shifts or shielding
    #[arg(long, value_name = "MANIFEST")]
    data: PathBuf,
    /// The split to score
    #[arg(long, value_name = "NAME", default_value = "validation")]
    split: String,
    /// A checkpoint, or one inside this program: default, or for shifts also fast
    #[arg(long, value_name = "NAME|CHECKPOINT")]
    model: Option<PathBuf>,
    /// Predict each entry at the manifest's pH, not at the default of `nmr shift`
    #[arg(long)]
    manifest_ph: bool,
    /// Score a shielding model
    #[arg(long, conflicts_with = "manifest_ph")]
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
    let model = Model::load(arguments.model.as_deref(), device)?;
    let scores = nmr_train::evaluate(&model, &Corpus::read(&arguments.data)?, &arguments.split, arguments.manifest_ph)?;
    let mut out = io::stdout().lock();
    if arguments.json {
        return Ok(writeln!(out, "{}", serde_json::to_string_pretty(&scores)?)?);
    }
    writeln!(out, "{:8} {:>7} {:>8} {:>7} {:>7}", "role", "labels", "covered", "MAE", "RMSE")?;
    for (role, RoleScore { labels, covered, mae, rmse }) in scores {
        writeln!(out, "{:8} {labels:7} {:7.1}% {mae:7.3} {rmse:7.3}", role.name(), 100.0 * covered)?;
    }
    Ok(())
}

fn shielding(arguments: &Arguments, device: &Device) -> Result<()> {
    let model = TensorModel::load(arguments.model.as_deref(), device)?;
    let corpus = Corpus::read_shielding(&arguments.data, arguments.structures.as_deref())?;
    let scores = nmr_train::evaluate_shielding(&model, &corpus, &arguments.split)?;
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
