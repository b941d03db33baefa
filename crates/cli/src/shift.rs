//! `nmr shift`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use nmr_compare::Report;
use nmr_export::Format;
use nmr_predict::{Device, Prediction};
use nmr_shift::ShiftModel;

use crate::advice::advised;
use crate::job::{self, Predictor};
use crate::models::chosen_model;
use crate::sources::trial;
use crate::terminal::tell;

pub const EXAMPLES: &str = "Examples:
  nmr shift 1ubi.pdb -o shifts.csv
  nmr shift model.cif -o shifts.nef --report shifts.html
  nmr shift models/*.cif --out-dir shifts --format sparta
  nmr shift system.gro --trajectory run.xtc --frames ::10 --per-frame frames.npy
  nmr shift system.gro --trajectory long.xtc --model fast --atoms backbone";

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    #[command(flatten)]
    job: job::Arguments,
    /// csv, tsv, json, nmr-star, nef, sparta, talos, shiftx2, or the HSQC peaks as sparky-n or sparky-c
    #[arg(long, value_name = "NAME")]
    format: Option<Format>,
    /// Add each shift less its random-coil value
    #[arg(long)]
    secondary: bool,
    /// Also write a page with the HSQC, the secondary shifts and the table
    #[arg(long, value_name = "OUT.html", conflicts_with = "out_dir")]
    report: Option<PathBuf>,
}

pub fn run(arguments: &Arguments, device: &Device) -> Result<()> {
    let format = arguments.format.or(arguments.job.output.as_deref().map(Format::of_path)).unwrap_or_default();
    let name = format.name();
    let fits = !arguments.secondary || format.holds_secondary();
    ensure!(fits, "{name} has no column for --secondary: write csv, json or sparta");
    if let Some(atoms) = format.keeps() {
        tell(format_args!("{name} holds only {atoms}"));
    }
    let (sources, model) =
        (&arguments.job.sources, chosen_model::<ShiftModel>(arguments.job.sources.model.as_deref(), device)?);
    if !matches!(format, Format::Csv | Format::Tsv)
        && let Some(trial) = sources.inputs()?.first().and_then(trial)
    {
        let options = sources.options();
        format.write(&model.predict(&trial, &options).map_err(advised(&trial, &options))?, false, io::sink())?;
    }
    let mut endings: Vec<_> = Format::endings().collect();
    endings.sort_unstable();
    endings.dedup();
    let secondary = arguments.secondary;
    let write = move |prediction: &Prediction, output: &mut dyn Write| format.write(prediction, secondary, output);
    let page: fn(&str, &Prediction) -> _ =
        |structure, prediction| Report { structure, prediction, measured: None, ranking: &[] }.to_html();
    let report = arguments.report.as_deref().map(|path| (path, page));
    job::run(&arguments.job, Predictor { model, endings: (endings, format.ending()), write: &write, report })
}
