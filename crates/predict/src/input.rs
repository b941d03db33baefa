//! What a prediction is asked for.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use nmr_extras::InputFiles;
use nmr_formats::{Source, Structure, Truncation, read_assembly, read_structure};
use nmr_molecule::Listing;

use crate::frames::{Frames, Position, open_trajectory};
use crate::{Error, FrameRange, IntoStream, Stream, Weights};

/// The files to predict from.
#[derive(Clone, Debug)]
pub struct Input {
    /// A structure or an ensemble, or the topology of `trajectories`.
    pub structure: Source,
    /// The name of the header's assembly to build from each of the structure's models.
    pub assembly: Option<String>,
    /// Read one after another. Where there are any, the structure's own models are not predicted.
    pub trajectories: Vec<PathBuf>,
    /// Whether each trajectory is a run of its own, and not the continuation of the one before.
    pub replicas: bool,
    /// The frames to use, counted through all of the files, or in each replica from its start.
    pub frames: FrameRange,
    /// A place at or before the first of those frames, from [`Input::divide`]. The frames before it are never read.
    pub start: Option<Position>,
    /// The weights of the frames. Without them, all frames count the same.
    pub weights: Option<Weights>,
    /// What other programs computed, for a model that reads it.
    pub extras: InputFiles,
}

impl Input {
    /// Every model of one file.
    pub fn structure(structure: Source) -> Self {
        let (trajectories, frames, extras) = Default::default();
        Self { structure, assembly: None, trajectories, replicas: false, frames, start: None, weights: None, extras }
    }

    /// Reads the structure, and checks that the trajectories fit it.
    /// # Errors
    /// Fails if a file cannot be read or is damaged, or a trajectory has other atoms than the structure.
    pub fn open(&self) -> Result<Stream, Error> {
        let mut stream = self.open_unchecked()?;
        if self.trajectories.is_empty() {
            stream.start_with_selected_model()?;
        } else if self.start.is_none() {
            // Every file is skimmed now, so that a mismatch or damage in the last does not surface hours later.
            let mut total = 0;
            self.frames_of_trajectories(&stream.listing)?.skim(|_, _| total += 1)?;
            stream.frames.total = Some(total);
        }
        Ok(stream)
    }

    /// Divides the selected frames into stretches of at most `size`, in one pass.
    ///
    /// Each comes with the position that it can be read from, unless that lies in a text format. The truncations are those
    /// of all the files. Replicas are divided one at a time, each as an input of its own.
    /// # Errors
    /// Fails as [`Self::open`] does, and if no frame is selected.
    pub fn divide(&self, size: NonZeroUsize) -> Result<(Vec<Stretch>, Vec<Truncation>), Error> {
        let (mut frames, mut stretches, mut count) = (self.open_unchecked()?.frames, Vec::new(), 0);
        frames.skim(|index, start| {
            if count % size == 0 {
                stretches.push(Stretch { frames: FrameRange { start: index, ..self.frames }, start });
            }
            stretches.last_mut().into_iter().for_each(|stretch| stretch.frames.stop = Some(index + 1));
            count += 1;
        })?;
        if stretches.is_empty() { Err(frames.none_selected()) } else { Ok((stretches, frames.truncations)) }
    }

    fn open_unchecked(&self) -> Result<Stream, Error> {
        if self.replicas && self.trajectories.is_empty() {
            return Err(Error::ReplicasOfStructure);
        }
        let Structure { listing, frame, later_models } = match &self.assembly {
            Some(_) if !self.trajectories.is_empty() => return Err(Error::AssemblyOfTrajectory),
            Some(name) => read_assembly(&self.structure, name)?,
            None => read_structure(&self.structure)?,
        };
        let (listing, name) = (Arc::new(listing), self.structure.to_string());
        let (reference, place) = match (frame, self.trajectories.first()) {
            (None, Some(path)) => {
                (open_trajectory(path, (&name, &listing))?.next_frame()?, format!("{name} with {}", path.display()))
            }
            (own, _) => (own, name.clone()),
        };
        let reference = reference.ok_or_else(|| Error::NoCoordinates(name.clone()))?;
        let frames = match self.trajectories.is_empty() {
            true => Frames::of_models(name, reference.clone(), later_models, self.frames),
            false => self.frames_of_trajectories(&listing)?,
        };
        let (weights, extras) = (self.weights.clone(), self.extras.clone());
        Ok(Stream { listing, reference, place, frames, weights, extras })
    }

    fn frames_of_trajectories(&self, listing: &Arc<Listing>) -> Result<Frames, Error> {
        let topology = (self.structure.to_string(), listing.clone());
        let mut frames = Frames::of_trajectories(&self.trajectories, topology, self.frames, self.start)?;
        frames.replicas = self.replicas;
        Ok(frames)
    }
}

impl IntoStream for &Input {
    fn into_stream(self) -> Result<Stream, Error> {
        self.open()
    }
}

/// Some successive selected frames, as the fields of an [`Input`] take them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stretch {
    /// Their numbers.
    pub frames: FrameRange,
    /// Where the first is.
    pub start: Option<Position>,
}
