//! `nmr shift`.

use std::io::{self, Write};
use std::path::Path;

use nmr_predict::{Device, Error, Input, Model, Note, Options, PerFrameFile, Prediction, write_csv};

use crate::job::{Predictor, shipped_name};

pub const EXAMPLES: &str = "Examples:
  nmr shift 1ubi.pdb -o shifts.csv
  nmr shift models/*.cif --out-dir shifts
  nmr shift system.gro --trajectory run.xtc --frames ::10 --per-frame frames.npy
  nmr shift system.gro --trajectory long.xtc --model fast --atoms backbone";

impl Predictor for Model {
    type Prediction = Prediction;

    fn load(path: Option<&Path>, device: &Device) -> Result<Self, Error> {
        let model = match (shipped_name(path).as_deref(), path) {
            (Some("default"), _) | (_, None) => Self::shipped(),
            (Some("fast"), _) => Self::fast(),
            (_, Some(path)) => Self::open(path),
        };
        model?.on(device)
    }

    fn per_frame_file(path: &Path) -> Result<PerFrameFile, Error> {
        PerFrameFile::create(path)
    }

    fn run(
        &self,
        input: &Input,
        options: &Options,
        mut per_frame: Option<&mut PerFrameFile>,
        mut advance: impl FnMut(Option<usize>) -> Result<(), Error>,
    ) -> Result<Prediction, Error> {
        self.predict_frames(input, options, |frame| {
            per_frame.iter_mut().try_for_each(|file| file.write(frame))?;
            advance(frame.total)
        })
    }

    fn remarks(prediction: &Prediction) -> (Vec<String>, &[Note]) {
        (prediction.warnings(), &prediction.notes)
    }

    fn write(prediction: &Prediction, _: Option<&Path>, output: impl Write) -> io::Result<()> {
        write_csv(prediction, output)
    }
}
