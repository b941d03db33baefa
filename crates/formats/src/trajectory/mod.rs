//! Streaming the frames of a trajectory of any format.

mod binary;
mod dcd;
mod frames;
mod input;
mod netcdf;
mod order;
mod text;
mod trr;
mod xtc;

use std::fs::File;
use std::io::{Cursor, Read, Seek};
use std::path::Path;

use nmr_molecule::{Frame, ListedAtom};

use crate::{Cause, Error, Format, Truncation, source};
use binary::{BinaryFrames, Decoder};
pub use frames::Bookmark;
use frames::Frames;
use text::TextFrames;
pub use trr::write_trr_frame;

/// The frames of an XTC, TRR, DCD or Amber NetCDF file, or the models of a PDB, mmCIF or GRO file.
///
/// Nothing follows an error.
pub struct Trajectory(Box<dyn Frames>);

impl Trajectory {
    /// Opens a file and reads its header.
    /// # Errors
    /// Fails if the file cannot be read, is in no format of a trajectory, or has a damaged header.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let file = path.display().to_string();
        // A pipe can be read only once, and opening one waits for its writer.
        if path.exists() && !path.is_file() && !path.is_dir() {
            return Err(Error::new(&file, None, Cause::Unsupported("a trajectory must be a file, not a pipe")));
        }
        Self::from_reader(&file, File::open(path).map_err(|cause| Error::new(&file, None, cause))?)
    }

    /// Does the same as [`Trajectory::open`] for a stream at its start. Messages call it `file`.
    /// # Errors
    /// Fails as [`Self::open`] does.
    pub fn from_reader(file: &str, mut stream: impl Read + Seek + Send + 'static) -> Result<Self, Error> {
        let refuse = |cause| Error::new(file, None, cause);
        let head = source::head(&mut stream).map_err(refuse)?;
        match Format::of_binary(&head).map_err(refuse)? {
            Some(Format::Xtc) => return Self::binary::<xtc::Xtc>(file, stream),
            Some(Format::Trr) => return Self::binary::<trr::Trr>(file, stream),
            Some(Format::Dcd) => return Self::binary::<dcd::Dcd>(file, stream),
            Some(Format::Netcdf) => return Self::binary::<netcdf::Netcdf>(file, stream),
            _ => {}
        }
        match source::open_text(Box::new(Cursor::new(head).chain(stream))).map_err(refuse)? {
            (Format::Xtc | Format::Trr | Format::Dcd | Format::Netcdf, _) => Err(refuse(Cause::Unsupported(
                "a binary trajectory is not read through gzip or bzip2; unpack it first",
            ))),
            (format, lines) => Ok(Self(Box::new(TextFrames::open(file, format, lines)?))),
        }
    }

    fn binary<D: Decoder + 'static>(file: &str, stream: impl Read + Seek + Send + 'static) -> Result<Self, Error> {
        let frames = BinaryFrames::<D>::open(file, Box::new(stream)).map_err(|cause| Error::new(file, None, cause))?;
        Ok(Self(Box::new(frames)))
    }

    /// The number of atoms in every frame.
    pub fn atoms(&self) -> usize {
        self.0.atoms()
    }

    /// Makes a format that names its atoms give them in the topology's order. Call it once, before any frame is read.
    /// # Errors
    /// Fails if the file names other atoms.
    pub fn follow(&mut self, topology: &[ListedAtom]) -> Result<(), Error> {
        self.0.follow(topology)
    }

    /// Where the next frame starts. A text format has no such places.
    pub fn bookmark(&self) -> Option<Bookmark> {
        self.0.bookmark()
    }

    /// Moves a file that was just opened to a bookmark from an earlier reading of it.
    /// # Errors
    /// Fails if the file is damaged, or now ends before the bookmark.
    pub fn resume(&mut self, bookmark: Bookmark) -> Result<(), Error> {
        self.0.resume(bookmark)
    }

    /// The next frame, in Å, or `None` at the end. A frame with another atom count is an error.
    /// # Errors
    /// Fails if the frame is damaged. A truncated last frame only ends the file.
    pub fn next_frame(&mut self) -> Result<Option<Frame>, Error> {
        self.0.next_frame()
    }

    /// Passes over the next frame, in a binary format without decoding it; false at the end.
    /// # Errors
    /// Fails as [`Self::next_frame`] does.
    pub fn skip_frame(&mut self) -> Result<bool, Error> {
        self.0.skip_frame()
    }

    /// After the end: whether the last frame was incomplete and left out.
    pub fn truncation(&self) -> Option<&Truncation> {
        self.0.truncation()
    }
}
