//! What Python asks for, and the prediction itself.

use std::io::Cursor;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use nmr_predict::{
    Bookmark, Error, FrameArray, FrameRange, Input, InputFiles, Model, Options, Ph, Position, Site, Source, Stream,
    TensorModel, Weights,
};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::table::Table;
use crate::to_bytes;

/// Start, stop and step.
pub type Slice = (usize, Option<usize>, NonZeroUsize);
/// The index of a file, the frames before it, a frame's number in it, and that frame's offset in bytes.
pub type Start = (usize, usize, usize, u64);

#[derive(FromPyObject)]
pub struct Files {
    structure: PathBuf,
    trajectories: Vec<PathBuf>,
    frames: Slice,
    start: Option<Start>,
}

impl Files {
    pub fn input(&self) -> Input {
        let (start, stop, step) = self.frames;
        let (trajectories, frames) = (self.trajectories.clone(), FrameRange { start, stop, step });
        let start = self.start.map(|(file, earlier_frames, frame, offset)| Position {
            file,
            earlier_frames,
            bookmark: Bookmark { frame, offset },
        });
        Input { trajectories, frames, start, ..Input::structure(Source::Path(self.structure.clone())) }
    }
}

#[derive(FromPyObject)]
pub struct Request {
    tensors: bool,
    model: PathBuf,
    /// Whether `model` is the name of a shipped one, whatever files there are.
    shipped: bool,
    ph: Option<f64>,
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
        Ok(Options { ph: self.ph.map(Ph::Given).unwrap_or_default(), chains, isolate: self.isolate, atoms, chosen })
    }

    /// Ends early once `stopped`.
    pub fn predict(&self, mut stream: Stream, options: &Options, stopped: impl Fn() -> bool) -> Result<Table, Error> {
        let weights = self.weights.clone().map(|values| Weights::new(Path::new("weights"), values));
        (stream.weights, stream.extras) = (weights.transpose()?, InputFiles::read(&self.inputs)?);
        let in_memory = |cause| Error::Io { path: "the values of each frame".into(), cause };
        let mut array = FrameArray::new(Cursor::new(Vec::new()), if self.tensors { 6 } else { 1 });
        let mut frame_numbers = Vec::new();
        let mut keep = |index, sites: &[Site], values: &mut dyn Iterator<Item = f64>| {
            if self.per_frame {
                frame_numbers.push(index);
                array.push(sites, values).map_err(in_memory)?;
            }
            if stopped() { Err(Error::Interrupted) } else { Ok(()) }
        };
        let name = self.model.to_str().filter(|_| self.shipped);
        let (table, sites): (_, Vec<_>) = if self.tensors {
            let model = name.and_then(TensorModel::shipped_as).unwrap_or_else(|| TensorModel::open(&self.model))?;
            let prediction = model.predict_frames(stream, options, |own| {
                keep(own.index, own.sites, &mut own.tensors.iter().flat_map(|tensor| tensor.0))
            })?;
            (Table::of_tensors(&prediction), prediction.rows.into_iter().map(|row| row.site).collect())
        } else {
            let model = name.and_then(Model::shipped_as).unwrap_or_else(|| Model::open(&self.model))?;
            let prediction = model.predict_frames(stream, options, |own| {
                keep(own.index, own.sites, &mut own.shifts.iter().map(|shift| shift.0))
            })?;
            (Table::of_shifts(&prediction), prediction.rows.into_iter().map(|row| row.site).collect())
        };
        let mut frame_values = Vec::new();
        let append = |row: &[f64]| {
            frame_values.extend(to_bytes(row.iter().copied()));
            Ok(())
        };
        array.replay(&sites.iter().collect::<Vec<_>>(), append).map_err(in_memory)?;
        Ok(Table { frame_numbers, frame_values, ..table })
    }
}
