//! What Python asks for, and the prediction itself.

use std::io::{Cursor, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use nmr_export::FrameArray;
use nmr_predict::{
    Bookmark, Error, FrameRange, Head, Input, InputFiles, Model, Options, Position, Prediction, RowOf, Sample, Source,
    Stream, TensorModel, Trained, Weights,
};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::table::{Table, to_bytes};

/// Start, stop and step.
pub type Slice = (usize, Option<usize>, NonZeroUsize);
/// The index of a file, the frames before it, a frame's number in it, and that frame's offset in bytes.
pub type Start = (usize, usize, usize, u64);

#[derive(FromPyObject)]
pub struct Files {
    structure: PathBuf,
    assembly: Option<String>,
    trajectories: Vec<PathBuf>,
    frames: Slice,
    start: Option<Start>,
}

impl Files {
    pub fn input(&self) -> Input {
        let (start, stop, step) = self.frames;
        let (trajectories, frames) = (self.trajectories.clone(), FrameRange { start, stop, step });
        let position = |(file, earlier_frames, frame, offset)| Position {
            file,
            earlier_frames,
            bookmark: Bookmark { frame, offset },
        };
        let start = self.start.map(position);
        Input {
            assembly: self.assembly.clone(),
            trajectories,
            frames,
            start,
            ..Input::structure(Source::Path(self.structure.clone()))
        }
    }
}

#[derive(FromPyObject)]
pub struct Request {
    tensors: bool,
    model: PathBuf,
    /// Whether `model` is the name of a shipped one, whatever files there are.
    shipped: bool,
    ph: Option<f64>,
    temperature: Option<f64>,
    deuteration: Option<f64>,
    paramagnetic: bool,
    without_ligands: bool,
    atoms: String,
    chains: Vec<String>,
    isolate: bool,
    chosen: Option<Vec<bool>>,
    weights: Option<Vec<f64>>,
    inputs: Vec<PathBuf>,
    per_frame: bool,
    /// 0 stands for one for each core.
    pub threads: usize,
}

impl Request {
    pub fn options(&self) -> PyResult<Options> {
        let (chains, chosen) = (self.chains.clone(), self.chosen.clone());
        let atoms = self.atoms.parse().map_err(PyValueError::new_err)?;
        let sample =
            Sample { paramagnetic: self.paramagnetic, ..Sample::given(self.ph, self.temperature, self.deuteration) };
        Ok(Options { sample, chains, isolate: self.isolate, without_ligands: self.without_ligands, atoms, chosen })
    }

    /// Ends early once `stopped`.
    pub fn predict(&self, mut stream: Stream, options: &Options, stopped: impl Fn() -> bool) -> Result<Table, Error> {
        let weights = self.weights.clone().map(|values| Weights::new(Path::new("weights"), values));
        (stream.weights, stream.extras) = (weights.transpose()?, InputFiles::read(&self.inputs)?);
        match self.tensors {
            true => self.run(&self.model()? as &TensorModel, stream, options, stopped, Table::of_tensors),
            false => self.run(&self.model()? as &Model, stream, options, stopped, Table::of_shifts),
        }
    }

    fn model<H: Head>(&self) -> Result<Trained<H>, Error> {
        let name = self.model.to_str().filter(|_| self.shipped);
        name.and_then(Trained::shipped_as).unwrap_or_else(|| Trained::open(&self.model))
    }

    fn run<H: Head>(
        &self,
        model: &Trained<H>,
        stream: Stream,
        options: &Options,
        stopped: impl Fn() -> bool,
        table: fn(&Prediction<RowOf<H>>) -> Table,
    ) -> Result<Table, Error> {
        let in_memory = |cause| Error::Io { path: "the values of each frame".into(), cause };
        let mut array = FrameArray::new(Cursor::new(Vec::new()), H::FRAME_COLUMNS.len());
        let (mut frame_numbers, mut frame_values) = (Vec::new(), Vec::new());
        let prediction = model.predict_frames(stream, options, |frame| {
            if self.per_frame {
                frame_numbers.push(frame.index);
                array.push(frame.sites, frame.values.iter().copied()).map_err(in_memory)?;
            }
            if stopped() { Err(Error::Interrupted) } else { Ok(()) }
        })?;
        let append = |row: &[f64]| frame_values.write_all(&to_bytes(row.iter().copied()));
        array.replay(&prediction.sites(), append).map_err(in_memory)?;
        Ok(Table { frame_numbers, frame_values, ..table(&prediction) })
    }
}
