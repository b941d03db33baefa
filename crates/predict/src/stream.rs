//! Atoms and their frames, wherever they come from.

use std::sync::Arc;

use nmr_extras::{Conformer, InputFiles};
use nmr_molecule::{
    AsListed, Conformation, Consensus, DVec3, Frame, ListedAtom, Listing, Note, Placing, Protein, View,
};

use crate::frames::{Frames, Selected};
use crate::system::prepare;
use crate::{Error, Options, Weights};

/// The most frames, and the most atoms in them, that are read ahead to tell a gap from a fault in the first frame.
const CONSULTED_FRAMES: usize = 100;
const CONSULTED_ATOMS: usize = 1_000_000;

/// An [`Input`](crate::Input) that has been opened, or a simulation in memory. Each frame is read once.
pub struct Stream {
    pub(crate) listing: Arc<Listing>,
    /// The frame that decides protonation, and that tensors are superposed on.
    pub reference: Frame,
    /// What messages call that frame.
    pub(crate) place: String,
    pub(crate) frames: Frames,
    /// The weights of the frames. Without them, all frames count the same.
    pub weights: Option<Weights>,
    /// What other programs computed, for a model that reads it.
    pub extras: InputFiles,
}

/// What a model can predict from: a [`Stream`], or a reference to an [`Input`](crate::Input).
pub trait IntoStream {
    /// Opens the stream.
    /// # Errors
    /// Fails as [`Input::open`](crate::Input::open) does.
    fn into_stream(self) -> Result<Stream, Error>;
}

impl IntoStream for Stream {
    fn into_stream(self) -> Result<Stream, Error> {
        Ok(self)
    }
}

impl Stream {
    /// Makes a stream of frames that are in memory. Each comes with its number, from 0. Messages call them `name`.
    pub fn new(
        name: &str,
        listing: Listing,
        reference: Frame,
        frames: impl Iterator<Item = (usize, Frame)> + Send + 'static,
    ) -> Self {
        let (listing, place, frames) = (listing.into(), name.into(), Frames::of_memory(name.into(), frames));
        Self { listing, reference, place, frames, weights: None, extras: InputFiles::default() }
    }

    /// Makes one structure of atoms that are in memory, each with its position in Å.
    pub fn of_atoms(atoms: impl IntoIterator<Item = (ListedAtom, DVec3)>) -> Self {
        let (atoms, positions) = atoms.into_iter().unzip();
        let (listing, frame) = (Listing { atoms, ..Listing::default() }, Frame { positions, cell: None });
        Self::new("the structure", listing, frame.clone(), [(0, frame)].into_iter())
    }

    /// Reads the next selected frame, with its number.
    /// # Errors
    /// Fails if the frame is damaged.
    pub fn next_frame(&mut self) -> Result<Option<(usize, Frame)>, Error> {
        Ok(self.frames.next()?.map(|selected| (selected.index, selected.frame)))
    }

    /// What the reference and the first selected frames show together. They are read only while it is in doubt.
    pub(crate) fn consensus(&mut self) -> Result<Arc<Consensus>, Error> {
        let mut consensus = Consensus::new(&self.listing, &self.reference).map_err(Error::molecule(&self.place))?;
        for later in 0..(CONSULTED_ATOMS / self.listing.atoms.len().max(1)).clamp(2, CONSULTED_FRAMES) {
            if consensus.is_settled() {
                break;
            }
            let Some(Selected { listing, frame, .. }) = self.frames.peek(later)? else { break };
            if *frame != self.reference {
                consensus.add(listing.as_ref().unwrap_or(&self.listing), frame);
            }
        }
        Ok(consensus.into())
    }

    /// Makes the first selected model the reference, if the file's first has other residues or is unusable.
    pub(crate) fn start_with_selected_model(&mut self) -> Result<(), Error> {
        fn residues(listing: &Listing) -> impl Iterator<Item = impl PartialEq> {
            listing.atoms.iter().filter(|atom| atom.name == "CA").map(|atom| (&atom.residue, &atom.residue_name))
        }
        let Some(first) = self.frames.peek(0)? else { return Ok(()) };
        let is_unusable = first.index > 0 && Consensus::new(&self.listing, &self.reference).is_err();
        let own = first.listing.take_if(|own| is_unusable || !residues(own).eq(residues(&self.listing)));
        if is_unusable || own.is_some() {
            (self.reference, self.place) = (first.frame.clone(), first.place.clone());
        }
        if let Some(own) = own {
            self.frames.relist(std::mem::replace(&mut self.listing, own));
        }
        Ok(())
    }

    /// The proteins that a prediction sees, in the order of its sequence, and their conformations in the reference.
    /// # Errors
    /// Fails if the frames cannot be read, or the reference holds no usable protein.
    pub fn prepared(mut self, options: &Options) -> Result<Vec<(Protein, Conformation)>, Error> {
        let consensus = self.consensus()?;
        let proteins = prepare(self.listing, &self.reference, options, View::Complex, consensus);
        let complete =
            |protein: Protein| protein.conformation(&self.reference).map(|conformation| (protein, conformation));
        proteins.and_then(|proteins| proteins.into_iter().map(complete).collect()).map_err(Error::molecule(&self.place))
    }

    /// The first selected frame as another program needs it, with the hydrogens that tensors are predicted for. Also
    /// gives what preparation decided, and whether more frames are selected.
    /// # Errors
    /// Fails as [`Self::prepared`] does, and if no frame is selected or the chains are predicted apart.
    pub fn conformer(mut self, options: &Options) -> Result<(Conformer, Vec<Note>, bool), Error> {
        let consensus = self.consensus()?;
        let Selected { place, listing, frame, .. } = self.frames.next()?.ok_or_else(|| self.frames.none_selected())?;
        let place = if frame == self.reference { self.place } else { place };
        let prepare = |listing, frame| {
            prepare(listing, frame, options, View::Protein, consensus.clone()).map_err(Error::molecule(&place))
        };
        let (mut proteins, mut first) = (prepare(self.listing.clone(), &self.reference)?, &self.reference);
        if listing.is_some() || !proteins.iter().all(|protein| protein.fits(&frame)) {
            (proteins, first) = (prepare(listing.unwrap_or(self.listing), &frame)?, &frame);
        }
        let [protein] = &proteins[..] else { return Err(Error::SeveralProteins(place)) };
        let listed = AsListed::new(protein, first).and_then(|own| own.conformation(protein, &frame, Placing::Rotation));
        let positions = listed.map_err(Error::molecule(&place))?.conformation.positions;
        let conformer = Conformer::new(place, protein.topology().clone(), positions);
        Ok((conformer, protein.notes().cloned().collect(), self.frames.next()?.is_some()))
    }
}
