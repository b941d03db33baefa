//! `nmr shielding`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use nmr_compare::tensor_page;
use nmr_export::TensorFormat;
use nmr_predict::{Device, TensorModel, TensorPrediction};

use crate::job::{self, Predictor};
use crate::models::chosen_model;
use crate::terminal::tell;

pub const EXAMPLES: &str = "Examples:
  nmr shielding 1ubi.pdb -o tensors.csv --report tensors.html
  nmr shielding 1ubi.pdb -o tensors.magres
  nmr shielding 1ubi.pdb --residues 23 --atoms N -o amide.spinsys
  nmr shielding system.gro --trajectory run.xtc --frames ::10 -o mean.csv";

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    #[command(flatten)]
    job: job::Arguments,
    /// Also write a page with the principal values along the sequence and each atom's powder pattern
    #[arg(long, value_name = "OUT.html", conflicts_with = "out_dir")]
    report: Option<PathBuf>,
}

pub fn run(Arguments { job: arguments, report }: &Arguments, device: &Device) -> Result<()> {
    let model: TensorModel = chosen_model(arguments.sources.model.as_deref(), device)?;
    let model = model.with_shifts(chosen_model(None, device)?);
    let format = arguments.output.as_deref().map(TensorFormat::of_path).unwrap_or_default();
    format.omission().inspect(|words| tell(format_args!("{words}")));
    let write = move |prediction: &TensorPrediction, output: &mut dyn Write| format.write(prediction, output);
    let endings = (TensorFormat::endings().collect(), ".csv");
    let (options, also_reads) = (arguments.sources.options(), Vec::new());
    let report = report.as_deref().map(|path| (path, tensor_page as fn(&str, &TensorPrediction) -> _));
    job::run(arguments, Predictor { model, endings, write: &write, options, finish: &|_| Ok(()), also_reads, report })
}
