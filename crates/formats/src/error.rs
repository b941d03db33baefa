//! What went wrong, and where.

use std::{fmt, io};

/// Why a file was refused. Its text names the file, the place and the cause.
#[derive(Debug, thiserror::Error)]
#[error("{file}{}: {cause}", place.map(|place| format!(", {place}")).unwrap_or_default())]
pub struct Error {
    /// The file's name, as it was given.
    pub file: String,
    /// Where in the file, unless the cause concerns all of it.
    pub place: Option<Place>,
    /// What was wrong.
    pub cause: Cause,
}

impl Error {
    pub(crate) fn new(file: &str, place: Option<Place>, cause: impl Into<Cause>) -> Self {
        Self { file: file.to_owned(), place, cause: cause.into() }
    }
}

/// A place in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// A line of a text file, counted from 1.
    Line(u64),
    /// A frame of a trajectory, counted from 0.
    Frame(usize),
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(number) => write!(f, "line {number}"),
            Self::Frame(number) => write!(f, "frame {number}"),
        }
    }
}

/// What was wrong with a file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The system could not read it, or its compressed data is damaged.
    #[error("cannot be read: {0}")]
    Io(#[from] io::Error),
    /// It holds nothing.
    #[error("the file is empty")]
    Empty,
    /// It is in no known format.
    #[error(
        "unknown format: not PDB, PQR, PDBQT, mmCIF, GRO, PSF, Amber prmtop, XTC, TRR, DCD or Amber NetCDF; the Python \
         package also takes whatever MDAnalysis or MDTraj opens"
    )]
    UnknownFormat,
    /// It is in a known format or variant that is not read. The text says what to do.
    #[error("{0}")]
    Unsupported(&'static str),
    /// The header defines no assembly of the first name, but those of the second.
    #[error("the header defines no assembly {0} that can be built; it has {1}")]
    NoAssembly(String, String),
    /// A trajectory was given as a structure.
    #[error("this is a trajectory ({0}), which names no atoms; it needs a structure or topology to go with it")]
    NotAStructure(&'static str),
    /// A topology was given as a trajectory.
    #[error("this is a topology ({0}), not a trajectory: it holds no coordinates")]
    NotATrajectory(&'static str),
    /// It lists no atoms.
    #[error("the file holds no atoms")]
    NoAtoms,
    /// It is a trajectory with a header alone.
    #[error("the file holds no frame with coordinates")]
    NoFrames,
    /// It ends inside the part that is named.
    #[error("the file is cut short inside {0}")]
    Truncated(&'static str),
    /// Its compressed data ends early, so nothing in it can be checked.
    #[error("the bzip2 or gzip data is cut short")]
    CutPacking,
    /// It breaks its format's rules.
    #[error("{0}")]
    Damaged(String),
    /// A field that must hold a number does not.
    #[error("{what} is not a valid number: {text:?}")]
    Number {
        /// The field.
        what: &'static str,
        /// What it holds.
        text: String,
    },
    /// A coordinate is NaN, infinite or past [`crate::limits::COORDINATE`].
    #[error("atom {atom} has an impossible coordinate: {value:e}")]
    Coordinate {
        /// The atom, counted from 1.
        atom: usize,
        /// The coordinate in Å.
        value: f64,
    },
    /// A frame has another number of atoms than the first.
    #[error("{found} atoms, where the first frame has {expected}")]
    AtomCount {
        /// The count in this frame.
        found: usize,
        /// The count in the first.
        expected: usize,
    },
    /// It is past one of the [`crate::limits`].
    #[error("past the limit of {limit} {what}")]
    Limit {
        /// What is counted.
        what: &'static str,
        /// The most allowed.
        limit: usize,
    },
}

impl Cause {
    pub(crate) fn damaged(text: impl Into<String>) -> Self {
        Self::Damaged(text.into())
    }
}

/// The report that a file's last frame or model was incomplete and left out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Truncation {
    /// The file's name, as it was given.
    pub file: String,
    /// How many whole frames came before it.
    pub whole_frames: usize,
}

impl fmt::Display for Truncation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: frame {} is cut short; ", self.file, self.whole_frames)?;
        match self.whole_frames {
            1 => write!(f, "the one whole frame was read"),
            whole => write!(f, "the {whole} whole frames were read"),
        }
    }
}
