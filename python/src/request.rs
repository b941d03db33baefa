//! What Python asks for, and the prediction itself.

use std::io::{Cursor, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::Result;
use nmr_compare::{Models, Reference, References};
use nmr_export::FrameArray;
use nmr_predict::{
    Bookmark, Error, FrameRange, FrameValues, Head, Input, InputFiles, Model, Options, Ph, Position, Prediction, RowOf,
    Sample, Source, Stream, TensorModel, Trained, Weights,
};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::bytes::to_bytes;
use crate::measured::List;
use crate::predicted::Predicted;
use crate::table::Table;

/// Start, stop and step.
pub type Slice = (usize, Option<usize>, NonZeroUsize);
/// The index of a file, the frames before it, a frame's number in it, and that frame's offset in bytes.
pub type Start = (usize, usize, usize, u64);

#[derive(FromPyObject)]
pub struct Files {
    structure: PathBuf,
    assembly: Option<String>,
    trajectories: Vec<PathBuf>,
    replicas: bool,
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
            replicas: self.replicas,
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
    /// That of a compared list, which decides less than the caller's.
    listed_ph: Option<f64>,
    temperature: Option<f64>,
    deuteration: Option<f64>,
    paramagnetic: bool,
    without_ligands: bool,
    atoms: String,
    residues: Option<String>,
    chains: Vec<String>,
    isolate: bool,
    chosen: Option<Vec<bool>>,
    weights: Option<Vec<f64>>,
    inputs: Vec<PathBuf>,
    references: Vec<(List, Option<PathBuf>)>,
    per_frame: bool,
    secondary: bool,
    /// Whether the prediction is to be compared, and whether each frame is then ranked too.
    compared: bool,
    ranks_models: bool,
    /// 0 stands for one for each core.
    pub threads: usize,
}

impl Request {
    pub fn options(&self) -> PyResult<Options> {
        let (chains, chosen) = (self.chains.clone(), self.chosen.clone());
        let atoms = self.atoms.parse().map_err(PyValueError::new_err)?;
        let residues =
            self.residues.as_deref().map(str::parse).transpose().map_err(PyValueError::new_err)?.unwrap_or_default();
        let given = Sample::given(self.ph, self.temperature, self.deuteration);
        let sample =
            Sample { paramagnetic: self.paramagnetic, ph: self.listed_ph.map_or(given.ph, Ph::Assumed), ..given };
        Ok(Options {
            sample,
            chains,
            isolate: self.isolate,
            without_ligands: self.without_ligands,
            atoms,
            residues,
            chosen,
        })
    }

    /// Ends early once `stopped`.
    pub fn predict(&self, mut stream: Stream, options: &Options, stopped: impl Fn() -> bool) -> Result<Table> {
        let weights = self.weights.clone().map(|values| Weights::new(Path::new("weights"), values));
        (stream.weights, stream.extras) = (weights.transpose()?, InputFiles::read(&self.inputs).map_err(Error::from)?);
        if self.tensors {
            let model = TensorModel::with_shifts(self.model()?, Model::shipped()?);
            let (prediction, frames) = self.run(&model, stream, options, |_| stopped())?;
            return Ok(Table { frame_numbers: frames.0, frame_values: frames.1, ..Table::of_tensors(&prediction) });
        }
        let (model, mut models): (Model, _) = (self.model()?, Models::default());
        let reference = |(List(list), structure): &(List, Option<PathBuf>)| {
            let structure = structure.clone().map(|path| Input::structure(Source::Path(path)));
            Reference::new(list.clone(), structure.as_ref(), &model, options)
        };
        let references = References(self.references.iter().map(reference).collect::<Result<_, _>>()?);
        let (mut prediction, frames) = self.run(&model, stream, &references.widened(options), |frame| {
            self.ranks_models.then(|| models.push(frame));
            stopped()
        })?;
        references.lend(&mut prediction, options)?;
        Ok(Table { frame_numbers: frames.0, frame_values: frames.1, ..self.table(prediction, models) })
    }

    pub fn table(&self, prediction: Prediction, models: Models) -> Table {
        let table = Table::of_shifts(&prediction, self.secondary);
        Table { predicted: self.compared.then_some(Predicted { prediction, models, order: Vec::new() }), ..table }
    }

    pub fn model<H: Head>(&self) -> Result<Trained<H>, Error> {
        let name = self.model.to_str().filter(|_| self.shipped);
        name.and_then(Trained::shipped_as).unwrap_or_else(|| Trained::open(&self.model))
    }

    /// `stops` sees each frame, and says whether to end there.
    fn run<H: Head>(
        &self,
        model: &Trained<H>,
        stream: Stream,
        options: &Options,
        mut stops: impl FnMut(FrameValues) -> bool,
    ) -> Result<(Prediction<RowOf<H>>, EveryFrame), Error> {
        let in_memory = |cause| Error::Io { path: "the values of each frame".into(), cause };
        let mut array = FrameArray::new(Cursor::new(Vec::new()), H::FRAME_COLUMNS.len());
        let (mut frame_numbers, mut frame_values) = (Vec::new(), Vec::new());
        let prediction = model.predict_frames(stream, options, |frame| {
            if self.per_frame {
                frame_numbers.push(frame.index);
                array.push(frame.sites, frame.values.iter().copied()).map_err(in_memory)?;
            }
            if stops(frame) { Err(Error::Interrupted) } else { Ok(()) }
        })?;
        let append = |row: &[f64]| frame_values.write_all(&to_bytes(row.iter().copied()));
        array.replay(&prediction.sites(), append).map_err(in_memory)?;
        Ok((prediction, (frame_numbers, frame_values)))
    }
}

/// The frames' numbers and their values.
type EveryFrame = (Vec<usize>, Vec<u8>);
