//! The arguments that say how a table of shifts is written.

use std::path::Path;

use anyhow::{Result, ensure};
use nmr_compare::Report;
use nmr_export::Format;
use nmr_predict::Prediction;

use crate::terminal::tell;

#[derive(clap::Args)]
pub struct Layout {
    /// csv, tsv, json, nmr-star, nef, sparta, talos, shiftx2, or the HSQC peaks as sparky-n or sparky-c
    #[arg(long, value_name = "NAME")]
    format: Option<Format>,
    /// Add each shift less its random-coil value
    #[arg(long)]
    pub secondary: bool,
}

impl Layout {
    /// The format of a table that goes to `output`. It tells the user if that leaves atoms out.
    pub fn format(&self, output: Option<&Path>) -> Result<Format> {
        let format = self.format.or(output.map(Format::of_path)).unwrap_or_default();
        let name = format.name();
        let fits = !self.secondary || format.holds_secondary();
        ensure!(fits, "{name} has no column for --secondary: write csv, json or sparta");
        format.omission().inspect(|words| tell(format_args!("{words}")));
        Ok(format)
    }
}

/// The endings of the formats' files, each once.
pub fn endings() -> Vec<&'static str> {
    let mut endings: Vec<_> = Format::endings().collect();
    endings.sort_unstable();
    endings.dedup();
    endings
}

/// The report of a prediction alone.
pub fn page(structure: &str, prediction: &Prediction) -> String {
    Report { structure, prediction, measured: None, ranking: &[] }.to_html()
}
