//! Why there is no prediction.

use std::io;
use std::path::PathBuf;

use crate::FrameRange;

/// Why there is no prediction. Each message names the file at fault.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error(transparent)]
    Format(#[from] nmr_formats::Error),
    #[error(transparent)]
    Extras(#[from] nmr_extras::Error),
    #[error(transparent)]
    Table(#[from] nmr_formats::table::Error),
    #[error("{0}: a file of features holds one protein, so name the chains to isolate")]
    SeveralProteins(String),
    /// `place` is a file, or a frame of one.
    #[error("{place}: {cause}")]
    Molecule { place: String, cause: nmr_molecule::Error },
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("{name}: {cause}")]
    Checkpoint { name: String, cause: nmr_checkpoint::Error },
    #[error("{name}: {cause}")]
    Layout { name: String, cause: candle_core::Error },
    #[error("the network failed: {0}")]
    Network(#[from] candle_core::Error),
    #[error("{0}: the model gave a value that is not a finite number")]
    NotFinite(String),
    #[error("{0}: the model predicts none of these atoms")]
    NothingToPredict(String),
    #[error("{0}: every atom is near a broken bond")]
    AllSpoiled(String),
    #[error("{0} is a topology with no coordinates: give a trajectory for it")]
    NoCoordinates(String),
    #[error("{trajectory} has {found} atoms in a frame, but {topology} has {expected}")]
    AtomCount { trajectory: String, found: usize, topology: String, expected: usize },
    #[error("{0} does not have the residues of the first model: select the models one at a time")]
    DifferentModel(String),
    #[error("{file}: frames {range} select none of its {available} frames, which count from 0")]
    NoFrames { file: String, range: FrameRange, available: usize },
    #[error("{file} has {weights} weights, but {frames} frames are used: give one weight for each")]
    WeightCount { file: String, weights: usize, frames: String },
    #[error("an assembly is built from a structure's header, which says nothing of a trajectory's frames")]
    AssemblyOfTrajectory,
    #[error("replicas are the files of a trajectory, and none was given")]
    ReplicasOfStructure,
    #[error("{table}: {cause}")]
    NotATable { table: String, cause: String },
    #[error("this model reads the input block {0}, which has no derivative: forces need the model fast")]
    NoDerivative(&'static str),
    #[error("stopped before the last frame")]
    Interrupted,
}

impl Error {
    /// Says which file or frame a protein's fault is in.
    pub fn molecule(place: &str) -> impl Fn(nmr_molecule::Error) -> Self {
        move |cause| Self::Molecule { place: place.into(), cause }
    }

    /// Why a file could not be read or written, if that is the error.
    pub fn io_kind(&self) -> Option<io::ErrorKind> {
        match self {
            Self::Io { cause, .. } | Self::Extras(nmr_extras::Error::Io { cause, .. }) => Some(cause.kind()),
            Self::Format(nmr_formats::Error { cause: nmr_formats::Cause::Io(cause), .. }) => Some(cause.kind()),
            _ => None,
        }
    }
}
