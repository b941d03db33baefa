//! What a prediction is asked for.

use std::path::PathBuf;

use nmr_extras::InputFiles;
use nmr_formats::{Source, Structure, Trajectory, read_structure};
use nmr_molecule::{Conformation, Frame, Protein};

use crate::frames::Frames;
use crate::system::prepare;
use crate::{AtomSelection, Error, FrameRange, Stream, Weights};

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
    /// What other programs computed, for a model that reads it.
    pub extras: InputFiles,
}

impl Input {
    /// Every model of one file.
    pub fn structure(structure: Source) -> Self {
        Self {
            structure,
            trajectories: Vec::new(),
            frames: FrameRange::default(),
            weights: None,
            extras: InputFiles::default(),
        }
    }

    /// The proteins that a prediction sees, in the order of its sequence, and their first conformations.
    pub fn prepared(&self, options: &Options) -> Result<Vec<(Protein, Conformation)>, Error> {
        let Structure { listing, frame, .. } = read_structure(&self.structure)?;
        let (frame, place) = self.first_frame(frame)?;
        let complete = |protein: Protein| protein.conformation(&frame).map(|conformation| (protein, conformation));
        let proteins = prepare(listing.into(), &frame, options);
        proteins.and_then(|proteins| proteins.into_iter().map(complete).collect()).map_err(Error::molecule(&place))
    }

    /// Reads the structure, and checks that the trajectories fit it.
    pub fn open(&self) -> Result<Stream, Error> {
        let (Structure { listing, frame, later_models }, name) =
            (read_structure(&self.structure)?, self.structure.to_string());
        let mut arguments = vec![name.clone()];
        arguments.extend((self.frames != FrameRange::default()).then(|| format!("--frames={}", self.frames)));
        arguments.extend(self.trajectories.iter().map(|path| format!("--trajectory={}", path.display())));
        let skim = || Frames::of_trajectories(&self.trajectories, &name, listing.atoms.len(), self.frames);
        let simulated = (!self.trajectories.is_empty()).then(skim).transpose()?;
        let (reference, place) = self.first_frame(frame)?;
        let frames = simulated.unwrap_or_else(|| Frames::of_models(name, reference.clone(), later_models, self.frames));
        let (weights, extras) = (self.weights.clone(), self.extras.clone());
        Ok(Stream { listing, reference, place, frames, arguments, weights, extras })
    }

    /// The structure's own frame, or else the trajectory's first, and what messages call it.
    fn first_frame(&self, own: Option<Frame>) -> Result<(Frame, String), Error> {
        let name = self.structure.to_string();
        let (frame, place) = match (own, self.trajectories.first()) {
            (None, Some(file)) => (Trajectory::open(file)?.next_frame()?, format!("{name} with {}", file.display())),
            (own, _) => (own, name.clone()),
        };
        Ok((frame.ok_or(Error::NoCoordinates(name))?, place))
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
    /// The atoms that get rows. Work that only the others need is skipped.
    pub atoms: AtomSelection,
    /// For each atom of the file, whether it is chosen. Only residues with a chosen heavy atom get rows.
    pub chosen: Option<Vec<bool>>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            ph: nmr_molecule::Preparation::default().ph,
            chains: Vec::new(),
            isolate: false,
            atoms: AtomSelection::default(),
            chosen: None,
        }
    }
}
