//! The models of a PDB, mmCIF or GRO file as frames.

use nmr_molecule::Frame;

use super::Frames;
use crate::lines::Lines;
use crate::{Cause, Cut, Error, Format, Models, Place, structure};

pub(super) struct TextFrames {
    file: String,
    atoms: usize,
    first: Option<Frame>,
    later: Models,
    number: usize,
}

impl TextFrames {
    pub fn open(file: &str, format: Format, lines: Lines) -> Result<Self, Error> {
        let structure = structure::read_text(file, format, lines)?;
        let atoms = structure.listing.atoms.len();
        Ok(Self { file: file.to_owned(), atoms, first: structure.frame, later: structure.later_models, number: 1 })
    }
}

impl Frames for TextFrames {
    fn atoms(&self) -> usize {
        self.atoms
    }

    fn next_frame(&mut self) -> Result<Option<Frame>, Error> {
        if self.first.is_some() {
            return Ok(self.first.take());
        }
        let Some(model) = self.later.next().transpose()? else { return Ok(None) };
        self.number += 1;
        let cause = match model.listing.map(|listing| listing.atoms.len()) {
            None => return Ok(Some(model.frame)),
            Some(found) if found != self.atoms => Cause::AtomCount { found, expected: self.atoms },
            Some(_) => Cause::damaged("the atoms differ from the first frame's in name or order"),
        };
        self.later = Models::default();
        Err(Error::new(&self.file, Some(Place::Frame(self.number)), cause))
    }

    fn skip_frame(&mut self) -> Result<bool, Error> {
        Ok(self.next_frame()?.is_some())
    }

    fn cut(&self) -> Option<&Cut> {
        self.later.cut()
    }
}
