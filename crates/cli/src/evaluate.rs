//! `nmr evaluate`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use nmr_train::{Corpus, RoleScore};

#[derive(clap::Args)]
pub struct Arguments {
    /// A CSV file with the columns entry, split, structure and shifts
    #[arg(long, value_name = "MANIFEST")]
    data: PathBuf,
    /// The split to score
    #[arg(long, value_name = "NAME", default_value = "validation")]
    split: String,
    /// The model to score [default: the one inside this program]
    #[arg(long, value_name = "CHECKPOINT")]
    model: Option<PathBuf>,
    /// Predict each entry at the manifest's pH, not at the default of `nmr shift`
    #[arg(long)]
    manifest_ph: bool,
    /// Write JSON instead of a table
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let model = crate::load_model(arguments.model.as_deref())?;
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
