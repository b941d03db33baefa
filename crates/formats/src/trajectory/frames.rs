//! What text and binary trajectories have in common.

use nmr_molecule::{Frame, ListedAtom};

use crate::{Error, Truncation};

pub(super) trait Frames: Send {
    fn atoms(&self) -> usize;
    fn next_frame(&mut self) -> Result<Option<Frame>, Error>;
    fn skip_frame(&mut self) -> Result<bool, Error>;
    fn truncation(&self) -> Option<&Truncation>;

    fn follow(&mut self, _topology: &[ListedAtom]) -> Result<(), Error> {
        Ok(())
    }

    fn bookmark(&self) -> Option<Bookmark> {
        None
    }

    fn resume(&mut self, bookmark: Bookmark) -> Result<(), Error> {
        (0..bookmark.frame).try_for_each(|_| self.skip_frame().map(drop))
    }
}

/// Where a frame of a binary trajectory starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bookmark {
    /// The frame's number in its file, from 0.
    pub frame: usize,
    /// In bytes.
    pub offset: u64,
}
