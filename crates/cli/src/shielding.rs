//! `nmr shielding`.

use std::io::{self, Write};
use std::path::Path;

use anyhow::Result;
use nmr_predict::{
    Device, Error, Input, Note, Options, PerFrameFile, Site, TensorFormat, TensorModel, TensorPrediction,
};

use crate::job::{self, Predictor};

pub const EXAMPLES: &str = "Examples:
  nmr shielding 1ubi.pdb -o tensors.csv
  nmr shielding 1ubi.pdb -o tensors.magres
  nmr shielding system.gro --trajectory run.xtc --frames ::10 -o mean.csv";

struct Tensors {
    model: TensorModel,
    format: TensorFormat,
}

pub fn run(arguments: &job::Arguments, device: &Device) -> Result<()> {
    let model = arguments.sources.model.as_deref().map_or_else(TensorModel::shipped, TensorModel::named)?.on(device)?;
    let format = arguments.output.as_deref().map(TensorFormat::of_path).unwrap_or_default();
    job::run(arguments, Tensors { model, format })
}

impl Predictor for Tensors {
    type Prediction = TensorPrediction;

    fn endings() -> Vec<&'static str> {
        TensorFormat::endings().collect()
    }

    fn per_frame_file(path: &Path) -> Result<PerFrameFile, Error> {
        PerFrameFile::create_for_tensors(path)
    }

    fn run(
        &self,
        input: &Input,
        options: &Options,
        mut per_frame: Option<&mut PerFrameFile>,
        mut advance: impl FnMut(Option<usize>) -> Result<(), Error>,
    ) -> Result<TensorPrediction, Error> {
        self.model.predict_frames(input.open()?, options, |frame| {
            per_frame.iter_mut().try_for_each(|file| file.write_tensors(frame))?;
            advance(frame.total)
        })
    }

    fn sites(prediction: &TensorPrediction) -> Vec<&Site> {
        prediction.rows.iter().map(|row| &row.site).collect()
    }

    fn remarks(prediction: &TensorPrediction) -> (Vec<String>, &[Note]) {
        (prediction.warnings(), &prediction.notes)
    }

    fn write(&self, prediction: &TensorPrediction, output: impl Write) -> io::Result<()> {
        self.format.write(prediction, output)
    }
}
