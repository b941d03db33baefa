//! What the binary formats share: counting frames, checking them, and telling a cut end from damage.

use nmr_molecule::{Cell, DVec3, Frame};

use super::input::{Input, Real, Seekable};
use super::{Bookmark, Frames};
use crate::units::ANGSTROMS_PER_NM;
use crate::{Cause, Error, Place, Truncation, limits};

/// One binary format. Its methods fail with [`Cause::Truncated`] where the file ends inside a frame.
pub(super) trait Decoder: Send + Sized {
    /// Reads the header, and leaves the input ready for the first frame.
    fn open(input: &mut Input) -> Result<Self, Cause>;
    fn atoms(&self) -> usize;
    fn read(&mut self, input: &mut Input) -> Result<Option<Frame>, Cause>;
    fn skip(&mut self, input: &mut Input) -> Result<Option<()>, Cause>;

    /// Learns that the input has been moved to the start of this frame.
    fn moved_to(&mut self, _frame: usize) {}
}

pub(super) struct BinaryFrames<D> {
    file: String,
    input: Input,
    decoder: D,
    whole: usize,
    ended: bool,
    cut: Option<Truncation>,
}

impl<D: Decoder> BinaryFrames<D> {
    pub fn open(file: &str, stream: Box<dyn Seekable>) -> Result<Self, Cause> {
        let mut input = Input::new(stream)?;
        let decoder = D::open(&mut input)?;
        if decoder.atoms() == 0 {
            return Err(Cause::NoAtoms);
        }
        Ok(Self { file: file.to_owned(), input, decoder, whole: 0, ended: false, cut: None })
    }

    fn step<T>(&mut self, take: impl Fn(&mut D, &mut Input) -> Result<Option<T>, Cause>) -> Result<Option<T>, Error> {
        if self.ended {
            return Ok(None);
        }
        let taken = take(&mut self.decoder, &mut self.input);
        self.ended = !matches!(taken, Ok(Some(_)));
        match taken {
            Ok(None) if self.whole == 0 => Err(Error::new(&self.file, None, Cause::NoFrames)),
            Ok(frame) => Ok(frame.inspect(|_| self.whole += 1)),
            Err(Cause::Truncated(_)) if self.whole > 0 => {
                self.cut = Some(Truncation { file: self.file.clone(), whole_frames: self.whole });
                Ok(None)
            }
            Err(cause) => Err(Error::new(&self.file, Some(Place::Frame(self.whole)), cause)),
        }
    }
}

impl<D: Decoder> Frames for BinaryFrames<D> {
    fn atoms(&self) -> usize {
        self.decoder.atoms()
    }

    fn next_frame(&mut self) -> Result<Option<Frame>, Error> {
        self.step(|decoder, input| decoder.read(input)?.map(checked).transpose())
    }

    fn skip_frame(&mut self) -> Result<bool, Error> {
        Ok(self.step(D::skip)?.is_some())
    }

    fn truncation(&self) -> Option<&Truncation> {
        self.cut.as_ref()
    }

    fn bookmark(&self) -> Option<Bookmark> {
        Some(Bookmark { frame: self.whole, offset: self.input.position() })
    }

    fn resume(&mut self, Bookmark { frame, offset }: Bookmark) -> Result<(), Error> {
        // Only the first frame of a DCD file has the fixed atoms.
        if frame > 0 && self.skip_frame()? {
            self.input.seek(offset).map_err(|cause| Error::new(&self.file, Some(Place::Frame(frame)), cause))?;
            self.decoder.moved_to(frame);
            self.whole = frame;
        }
        Ok(())
    }
}

fn checked(frame: Frame) -> Result<Frame, Cause> {
    for (index, &position) in frame.positions.iter().enumerate() {
        limits::position(index, position)?;
    }
    Ok(frame)
}

/// Passes three of a box's numbers. A box that was quietly left out would leave molecules split.
pub(super) fn box_numbers(numbers: DVec3) -> Result<DVec3, Cause> {
    limits::position(0, numbers).map_err(|_| Cause::damaged("the box holds an impossible number"))
}

/// The box of XTC and TRR: three vectors in nm.
pub(super) fn gromacs_box(input: &mut Input, real: Real) -> Result<Option<Cell>, Cause> {
    let mut edge = || box_numbers(input.vector(real, ANGSTROMS_PER_NM)?);
    Ok(Cell::from_vectors([edge()?, edge()?, edge()?]))
}

/// Checks the atom count that a frame states for itself.
pub(super) fn same_atoms(found: u32, expected: usize) -> Result<(), Cause> {
    let found = found as usize;
    if found == expected { Ok(()) } else { Err(Cause::AtomCount { found, expected }) }
}
