//! `nmr shielding`.

use std::io::{self, Write};
use std::path::Path;

use nmr_predict::{
    Device, Error, Input, Note, Options, PerFrameFile, TensorModel, TensorPrediction, write_magres, write_tensor_csv,
};

use crate::job::{Predictor, shipped_name};

pub const EXAMPLES: &str = "Examples:
  nmr shielding 1ubi.pdb -o tensors.csv
  nmr shielding 1ubi.pdb -o tensors.magres
  nmr shielding system.gro --trajectory run.xtc --frames ::10 -o mean.csv";

impl Predictor for TensorModel {
    type Prediction = TensorPrediction;

    fn load(path: Option<&Path>, device: &Device) -> Result<Self, Error> {
        let model = match (shipped_name(path).as_deref(), path) {
            (Some("default"), _) | (_, None) => Self::shipped(),
            (_, Some(path)) => Self::open(path),
        };
        model?.on(device)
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
        self.predict_frames(input, options, |frame| {
            per_frame.iter_mut().try_for_each(|file| file.write_tensors(frame))?;
            advance(frame.total)
        })
    }

    fn remarks(prediction: &TensorPrediction) -> (Vec<String>, &[Note]) {
        (prediction.warnings(), &prediction.notes)
    }

    fn write(prediction: &TensorPrediction, path: Option<&Path>, output: impl Write) -> io::Result<()> {
        let magres = path.and_then(Path::extension).is_some_and(|extension| extension.eq_ignore_ascii_case("magres"));
        if magres { write_magres(prediction, output) } else { write_tensor_csv(prediction, output) }
    }
}
