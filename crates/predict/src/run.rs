//! Predicts every selected frame, across threads, and averages the shifts.

use std::path::PathBuf;

use nmr_formats::{Cut, Source, Structure, Trajectory, read_structure};
use nmr_molecule::{Flags, Note};
use nmr_units::Shift;
use rayon::prelude::*;

use crate::average::Average;
use crate::frames::{Frames, Selected};
use crate::system::System;
use crate::{Error, FrameRange, Model, Site, Weights};

/// Frames are predicted side by side only while they hold fewer sites than this in all, which bounds the memory. A
/// larger frame keeps every thread busy by itself.
const SITES_AT_ONCE: usize = 60_000;

/// The files to predict from.
#[derive(Clone, Debug)]
pub struct Input {
    /// A structure or an ensemble, or the topology of `trajectories`.
    pub structure: Source,
    /// Read one after another. Where there are any, the structure's own models are not predicted.
    pub trajectories: Vec<PathBuf>,
    /// The frames to use, counted through all of the files.
    pub frames: FrameRange,
    /// Without them, all frames count the same.
    pub weights: Option<Weights>,
}

impl Input {
    /// Every model of one file.
    pub fn structure(structure: Source) -> Self {
        Self { structure, trajectories: Vec::new(), frames: FrameRange::default(), weights: None }
    }
}

/// The choices that the files leave open.
#[derive(Clone, Debug)]
pub struct Options {
    /// Decides the protonation that neither the file's hydrogens nor its residue names give.
    pub ph: f64,
    /// The chains that get rows. All do if it is empty.
    pub chains: Vec<String>,
    /// Whether to drop every chain but `chains`. If that is empty, each chain is predicted alone.
    pub isolate: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { ph: nmr_molecule::Preparation::default().ph, chains: Vec::new(), isolate: false }
    }
}

/// One atom's result.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// The atom.
    pub site: Site,
    /// The mean over frames.
    pub shift: Shift,
    /// The standard deviation over frames, in ppm. It is not an error bar.
    pub spread: f64,
    /// How many frames counted.
    pub frames: usize,
    /// The reasons for caution in any of those frames.
    pub flags: Flags,
}

/// A table of shifts, and what the user should know about it.
#[derive(Clone, Debug)]
pub struct Prediction {
    /// In the order of the file's residues.
    pub rows: Vec<Row>,
    /// How many frames were predicted.
    pub frames: usize,
    /// What preparation left out or decided.
    pub notes: Vec<Note>,
    /// The files whose last frame was incomplete.
    pub cuts: Vec<Cut>,
}

/// The shifts of one frame.
#[derive(Clone, Copy, Debug)]
pub struct FrameShifts<'a> {
    /// The frame's number, from 0.
    pub index: usize,
    /// How many frames will be predicted, where that is known.
    pub total: Option<usize>,
    /// Its file and number there, for messages.
    pub place: &'a str,
    /// The atoms.
    pub sites: &'a [Site],
    /// One for each site.
    pub shifts: &'a [Shift],
}

impl Model {
    /// Predicts each frame and averages the shifts.
    pub fn predict(&self, input: &Input, options: &Options) -> Result<Prediction, Error> {
        self.predict_frames(input, options, |_| Ok(()))
    }

    /// As [`Self::predict`], and shows each frame's shifts to `observe`, in order. An error from it ends the run.
    pub fn predict_frames(
        &self,
        input: &Input,
        options: &Options,
        mut observe: impl FnMut(FrameShifts) -> Result<(), Error>,
    ) -> Result<Prediction, Error> {
        let (system, mut frames) = self.open_input(input, options)?;
        let at_once = (SITES_AT_ONCE / system.sites.len()).clamp(1, 4 * rayon::current_num_threads());
        let (mut average, mut used) = (Average::new(&system), 0);
        frames.total.filter(|&total| total > 0).map_or(Ok(()), |total| check_weights(input, total))?;
        loop {
            let group =
                std::iter::from_fn(|| frames.next().transpose()).take(at_once).collect::<Result<Vec<_>, _>>()?;
            if group.is_empty() {
                break;
            }
            let results: Vec<_> =
                group.into_par_iter().map(|frame| self.predict_frame(&system, frame, options)).collect();
            for result in results {
                let Predicted { index, place, system: own, shifts, flags } = result?;
                let weight = match &input.weights {
                    Some(weights) => *weights.values().get(used).ok_or_else(|| miscount(weights, "more".into()))?,
                    None => 1.0,
                };
                average.add(own.as_ref(), &shifts, &flags, weight);
                observe(FrameShifts {
                    total: frames.total,
                    index,
                    place: &place,
                    sites: &own.as_ref().unwrap_or(&system).sites,
                    shifts: &shifts,
                })?;
                used += 1;
            }
        }
        if used == 0 {
            let file =
                input.trajectories.first().map_or(input.structure.to_string(), |path| path.display().to_string());
            return Err(Error::NoFrames { file, range: input.frames, available: frames.passed });
        }
        check_weights(input, used)?;
        Ok(Prediction { rows: average.into_rows(), frames: used, notes: system.notes, cuts: frames.cuts })
    }

    fn open_input(&self, input: &Input, options: &Options) -> Result<(System, Frames), Error> {
        let name = input.structure.to_string();
        let Structure { listing, frame, later_models } = read_structure(&input.structure)?;
        let Some(first_file) = input.trajectories.first() else {
            let frame = frame.ok_or_else(|| Error::NoCoordinates(name.clone()))?;
            let system = System::new(&self.network, listing, &frame, options, &name)?;
            return Ok((system, Frames::of_models(name, frame, later_models, input.frames)));
        };
        let frames = Frames::of_trajectories(&input.trajectories, &name, listing.atoms.len(), input.frames)?;
        let (frame, place) = match frame {
            Some(frame) => (frame, name),
            None => {
                let frame =
                    Trajectory::open(first_file)?.next_frame()?.ok_or_else(|| Error::NoCoordinates(name.clone()))?;
                (frame, format!("{name} with {}", first_file.display()))
            }
        };
        Ok((System::new(&self.network, listing, &frame, options, &place)?, frames))
    }

    fn predict_frame(
        &self,
        first: &System,
        Selected { index, place, model }: Selected,
        options: &Options,
    ) -> Result<Predicted, Error> {
        let system = model
            .listing
            .map(|listing| System::new(&self.network, listing, &model.frame, options, &place))
            .transpose()?;
        if system.as_ref().is_some_and(|system| !system.has_same_atoms(first)) {
            return Err(Error::DifferentModel(place));
        }
        let (shifts, flags) = system.as_ref().unwrap_or(first).predict(&self.network, &model.frame, &place)?;
        Ok(Predicted { index, place, system, shifts, flags })
    }
}

fn check_weights(input: &Input, frames: usize) -> Result<(), Error> {
    let wrong = input.weights.as_ref().filter(|weights| weights.values().len() != frames);
    wrong.map_or(Ok(()), |weights| Err(miscount(weights, frames.to_string())))
}

fn miscount(weights: &Weights, frames: String) -> Error {
    Error::WeightCount { file: weights.name().into(), weights: weights.values().len(), frames }
}

struct Predicted {
    index: usize,
    place: String,
    /// Its own system, for a model whose waters, ligands or hydrogens differ from the first's.
    system: Option<System>,
    shifts: Vec<Shift>,
    flags: Vec<Flags>,
}
