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
use crate::measured::Lenders;
use crate::models::chosen_model;
use crate::sources::trial;

pub const EXAMPLES: &str = "Examples:
  nmr shift 1ubi.pdb -o shifts.csv
  nmr shift model.cif --ph 5.5 --temperature 310 -o shifts.nef --report shifts.html
  nmr shift mutant.pdb --reference wild_type.str --reference-structure wild_type.pdb --atoms methyl
  nmr shift models/*.cif --out-dir shifts --format sparta
  nmr shift system.gro --trajectory run.xtc --frames ::10 --per-frame frames.npy
  nmr shift system.gro --trajectory long.xtc --model fast --atoms backbone";

#[derive(clap::Args)]
#[group(skip)]
#[command(mut_arg("reference", |reference| reference.conflicts_with("per_frame")))]
pub struct Arguments {
    #[command(flatten)]
    job: job::Arguments,
    #[command(flatten)]
    layout: Layout,
    #[command(flatten)]
    lenders: Lenders,
    /// Also write a page with the HSQC, the secondary shifts and the table
    #[arg(long, value_name = "OUT.html", conflicts_with = "out_dir")]
    report: Option<PathBuf>,
}

pub fn run(arguments: &Arguments, device: &Device) -> Result<()> {
    let format = arguments.layout.format(arguments.job.output.as_deref())?;
    let (sources, model) =
        (&arguments.job.sources, chosen_model::<ShiftModel>(arguments.job.sources.model.as_deref(), device)?);
    let selected = sources.options();
    let references = arguments.lenders.read(&model, &selected)?;
    let options = references.widened(&selected);
    let has_trial = !matches!(format, Format::Csv | Format::Tsv) || !references.0.is_empty();
    let finish = move |prediction: &mut Prediction| Ok(references.lend(prediction, &selected)?);
    if has_trial && let Some(trial) = sources.inputs()?.first().and_then(trial) {
        let mut prediction = model.predict(&trial, &options).map_err(advised(&trial, &options))?;
        finish(&mut prediction)?;
        format.write(&prediction, false, io::sink())?;
    }
    let secondary = arguments.layout.secondary;
    let write = move |prediction: &Prediction, output: &mut dyn Write| format.write(prediction, secondary, output);
    let report = arguments.report.as_deref().map(|path| (path, page as fn(&str, &Prediction) -> _));
    let (endings, also_reads) = ((endings(), format.ending()), arguments.lenders.paths().cloned().collect());
    job::run(&arguments.job, Predictor { model, endings, write: &write, options, finish: &finish, also_reads, report })
}
