//! The models of a PDB, mmCIF or GRO file as frames.

use nmr_molecule::{Frame, ListedAtom};

use super::{Frames, order};
use crate::lines::Lines;
use crate::records::Records;
use crate::{Cause, Error, Format, Models, Place, Truncation, structure};

pub(super) struct TextFrames {
    file: String,
    /// The atoms in whose order frames are given: the topology's, or else the first frame's.
    atoms: Vec<ListedAtom>,
    /// For each of those, its index in the first frame, unless that is its own.
    order: Option<Vec<usize>>,
    first: Option<Frame>,
    later: Models,
    /// That of the latest frame, from 0.
    number: usize,
}

impl TextFrames {
    pub fn open(file: &str, format: Format, lines: Lines) -> Result<Self, Error> {
        let (Records { listing, frame, .. }, later) = structure::read_models(file, format, lines)?;
        Ok(Self { file: file.to_owned(), atoms: listing.atoms, order: None, first: Some(frame), later, number: 0 })
    }

    /// For each of `wanted`, its index among the latest frame's `atoms`.
    fn order(&mut self, wanted: &[ListedAtom], atoms: &[ListedAtom]) -> Result<Vec<usize>, Error> {
        let order = match (atoms.len(), wanted.len()) {
            (found, expected) if found != expected => Err(Cause::AtomCount { found, expected }),
            _ => order::of(wanted, atoms).ok_or_else(|| Cause::damaged("its atoms' names are not the topology's")),
        };
        order.map_err(|cause| {
            (self.first, self.later) = (None, Models::default());
            Error::new(&self.file, Some(Place::Frame(self.number)), cause)
        })
    }
}

fn reordered(frame: Frame, order: Option<&Vec<usize>>) -> Frame {
    let Some(order) = order else { return frame };
    Frame { positions: order.iter().map(|&index| frame.positions[index]).collect(), ..frame }
}

impl Frames for TextFrames {
    fn atoms(&self) -> usize {
        self.atoms.len()
    }

    fn follow(&mut self, topology: &[ListedAtom]) -> Result<(), Error> {
        let own = std::mem::replace(&mut self.atoms, topology.into());
        self.order = Some(self.order(topology, &own)?);
        Ok(())
    }

    fn next_frame(&mut self) -> Result<Option<Frame>, Error> {
        if let Some(first) = self.first.take() {
            return Ok(Some(reordered(first, self.order.as_ref())));
        }
        let Some(model) = self.later.next().transpose()? else { return Ok(None) };
        self.number += 1;
        let own = model.listing.map(|listing| self.order(&self.atoms.clone(), &listing.atoms)).transpose()?;
        Ok(Some(reordered(model.frame, own.as_ref().or(self.order.as_ref()))))
    }

    fn skip_frame(&mut self) -> Result<bool, Error> {
        Ok(self.next_frame()?.is_some())
    }

    fn truncation(&self) -> Option<&Truncation> {
        self.later.truncation()
    }
}
