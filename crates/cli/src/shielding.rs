//! `nmr shielding`.

use std::io::Write;

use anyhow::Result;
use nmr_export::TensorFormat;
use nmr_predict::{Device, TensorModel, TensorPrediction};

use crate::job::{self, Predictor};
use crate::models::chosen_model;

pub const EXAMPLES: &str = "Examples:
  nmr shielding 1ubi.pdb -o tensors.csv
  nmr shielding 1ubi.pdb -o tensors.magres
  nmr shielding system.gro --trajectory run.xtc --frames ::10 -o mean.csv";

pub fn run(arguments: &job::Arguments, device: &Device) -> Result<()> {
    let model: TensorModel = chosen_model(arguments.sources.model.as_deref(), device)?;
    let format = arguments.output.as_deref().map(TensorFormat::of_path).unwrap_or_default();
    let write = move |prediction: &TensorPrediction, output: &mut dyn Write| format.write(prediction, output);
    let endings = (TensorFormat::endings().collect(), ".csv");
    let (options, also_reads) = (arguments.sources.options(), Vec::new());
    job::run(
        arguments,
        Predictor { model, endings, write: &write, options, finish: &|_| Ok(()), also_reads, report: None },
    )
}
