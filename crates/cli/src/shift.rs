//! `nmr shift`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use nmr_export::Format;
use nmr_predict::{Device, Prediction};
use nmr_shift::ShiftModel;

use crate::advice::advised;
use crate::job::{self, Predictor};
use crate::layout::{Layout, endings, page};
use crate::models::chosen_model;
use crate::sources::trial;

pub const EXAMPLES: &str = "Examples:
  nmr shift 1ubi.pdb -o shifts.csv
  nmr shift model.cif --ph 5.5 --temperature 310 -o shifts.nef --report shifts.html
  nmr shift models/*.cif --out-dir shifts --format sparta
  nmr shift system.gro --trajectory run.xtc --frames ::10 --per-frame frames.npy
  nmr shift system.gro --trajectory long.xtc --model fast --atoms backbone";

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    #[command(flatten)]
    job: job::Arguments,
    #[command(flatten)]
    layout: Layout,
    /// Also write a page with the HSQC, the secondary shifts and the table
    #[arg(long, value_name = "OUT.html", conflicts_with = "out_dir")]
    report: Option<PathBuf>,
}

pub fn run(arguments: &Arguments, device: &Device) -> Result<()> {
    let format = arguments.layout.format(arguments.job.output.as_deref())?;
    let (sources, model) =
        (&arguments.job.sources, chosen_model::<ShiftModel>(arguments.job.sources.model.as_deref(), device)?);
    if !matches!(format, Format::Csv | Format::Tsv)
        && let Some(trial) = sources.inputs()?.first().and_then(trial)
    {
        let options = sources.options();
        format.write(&model.predict(&trial, &options).map_err(advised(&trial, &options))?, false, io::sink())?;
    }
    let secondary = arguments.layout.secondary;
    let write = move |prediction: &Prediction, output: &mut dyn Write| format.write(prediction, secondary, output);
    let report = arguments.report.as_deref().map(|path| (path, page as fn(&str, &Prediction) -> _));
    job::run(&arguments.job, Predictor { model, endings: (endings(), format.ending()), write: &write, report })
}
