//! What Python asks for, and the prediction itself.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use nmr_predict::{Error, FrameRange, Input, InputFiles, Model, Options, Site, Source, Stream, TensorModel, Weights};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::table::Table;
use crate::to_bytes;

#[derive(FromPyObject)]
pub struct Files {
    structure: PathBuf,
    trajectories: Vec<PathBuf>,
    /// Start, stop and step.
    pub frames: (usize, Option<usize>, NonZeroUsize),
}

impl Files {
    pub fn input(&self) -> Input {
        let (start, stop, step) = self.frames;
        let (trajectories, frames) = (self.trajectories.clone(), FrameRange { start, stop, step });
        Input { trajectories, frames, ..Input::structure(Source::Path(self.structure.clone())) }
    }
}

#[derive(FromPyObject)]
pub struct Request {
    tensors: bool,
    model: PathBuf,
    ph: f64,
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
        Ok(Options { ph: self.ph, chains, isolate: self.isolate, atoms, chosen })
    }

    /// Ends early once `stopped`.
    pub fn predict(&self, mut stream: Stream, options: &Options, stopped: impl Fn() -> bool) -> Result<Table, Error> {
        let weights = self.weights.clone().map(|values| Weights::new(Path::new("weights"), values));
        (stream.weights, stream.extras) = (weights.transpose()?, InputFiles::read(&self.inputs)?);
        let (mut numbers, mut values, mut first_sites) = (Vec::new(), Vec::new(), None);
        let mut keep = |index, place: &str, sites: &[Site], own: &mut dyn Iterator<Item = f64>| {
            if self.per_frame {
                if first_sites.get_or_insert_with(|| sites.to_vec()) != sites {
                    return Err(Error::DifferentSites(place.into()));
                }
                numbers.push(index);
                values.extend(to_bytes(own));
            }
            if stopped() { Err(Error::Interrupted) } else { Ok(()) }
        };
        let table = if self.tensors {
            Table::of_tensors(&TensorModel::named(&self.model)?.predict_frames(stream, options, |own| {
                keep(own.index, own.place, own.sites, &mut own.tensors.iter().flat_map(|tensor| tensor.0))
            })?)
        } else {
            Table::of_shifts(&Model::named(&self.model)?.predict_frames(stream, options, |own| {
                keep(own.index, own.place, own.sites, &mut own.shifts.iter().map(|shift| shift.0))
            })?)
        };
        Ok(Table { frame_numbers: numbers, frame_values: values, ..table })
    }
}
