//! Atoms and their frames, wherever they come from.

use nmr_extras::{Conformer, InputFiles};
use nmr_formats::Cut;
use nmr_molecule::{AsListed, Frame, Listing, Note, Placing};

use crate::frames::{Frames, Selected};
use crate::system::prepare;
use crate::{Error, Options, Weights};

/// An [`Input`](crate::Input) that has been opened, or a simulation in memory. Each frame is read once.
pub struct Stream {
    pub(crate) listing: Listing,
    /// The frame that decides bonds, protonation and rebuilt rotamers, and that tensors are superposed on.
    pub reference: Frame,
    /// What messages call that frame.
    pub(crate) place: String,
    pub(crate) frames: Frames,
    /// The arguments that give `nmr features` the same frames.
    pub(crate) arguments: Vec<String>,
    /// Without them, all frames count the same.
    pub weights: Option<Weights>,
    /// What other programs computed, for a model that reads it.
    pub extras: InputFiles,
}

impl Stream {
    /// Each of `frames` comes with its number, from 0. Messages call them `name`.
    pub fn new(
        name: &str,
        listing: Listing,
        reference: Frame,
        frames: impl Iterator<Item = (usize, Frame)> + Send + 'static,
    ) -> Self {
        let (frames, arguments) = (Frames::of_memory(name.into(), frames), vec!["STRUCTURE".into()]);
        Self { listing, reference, place: name.into(), frames, arguments, weights: None, extras: InputFiles::default() }
    }

    /// The next selected frame, with its number.
    pub fn next_frame(&mut self) -> Result<Option<(usize, Frame)>, Error> {
        Ok(self.frames.next()?.map(|selected| (selected.index, selected.model.frame)))
    }

    /// How many frames are selected, where that is known beforehand: for trajectory files.
    pub fn total(&self) -> Option<usize> {
        self.frames.total
    }

    /// The files whose last frame was found to be incomplete, so far.
    pub fn cuts(&self) -> &[Cut] {
        &self.frames.cuts
    }

    /// The first selected frame as another program needs it, with the hydrogens that tensors are predicted for. Also
    /// gives what preparation decided, and whether more frames are selected.
    pub fn conformer(mut self, options: &Options) -> Result<(Conformer, Vec<Note>, bool), Error> {
        let Selected { place, model, .. } = self.frames.next()?.ok_or_else(|| self.frames.none_selected())?;
        let (listing, first) = model.listing.map_or((self.listing, &self.reference), |own| (own, &model.frame));
        let proteins = prepare(listing.into(), first, options).map_err(Error::molecule(&place))?;
        let [protein] = &proteins[..] else { return Err(Error::SeveralProteins(place)) };
        let listed =
            AsListed::new(protein, first).and_then(|own| own.conformation(protein, &model.frame, Placing::Rotation));
        let positions = listed.map_err(Error::molecule(&place))?.conformation.positions;
        let conformer = Conformer::new(place, protein.topology().clone(), positions);
        Ok((conformer, protein.notes().into(), self.frames.next()?.is_some()))
    }

    /// The arguments that make `nmr features` prepare the same protein.
    pub(crate) fn feature_arguments(&self, options: &Options) -> Vec<String> {
        let ph = (options.ph != Options::default().ph).then(|| format!("--ph={}", options.ph));
        let isolated = options.isolate.then(|| [format!("--chain={}", options.chains.join(",")), "--isolate".into()]);
        self.arguments.iter().cloned().chain(ph).chain(isolated.into_iter().flatten()).collect()
    }
}
