//! Streaming the models of a text file.

use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};

use nmr_molecule::{Frame, Listing};

use crate::lines::Lines;
use crate::parts::{Whole, assembled};
use crate::records::Records;
use crate::{Cause, Error, Truncation};

/// A text format with one model after another.
pub(crate) trait ModelReader: Send {
    /// The next model, or [`Cause::Truncated`] if the file ends inside it.
    fn next_model(&mut self, lines: &mut Lines) -> Result<Option<Records>, Cause>;

    /// After a cut, the atoms that came before it.
    fn unfinished(&mut self) -> Records {
        Records::default()
    }
}

/// A model after the first.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    /// Its atoms, only where their identities or order differ from the first model's.
    pub listing: Option<Listing>,
    /// Its coordinates.
    pub frame: Frame,
}

/// The second and later models of a file, read one at a time. Nothing follows an error.
#[derive(Default)]
pub struct Models {
    file: String,
    rest: Option<(Box<dyn ModelReader>, Lines)>,
    /// A model that was read to see whether it is a part of the first.
    ahead: Option<Result<Records, Cause>>,
    /// The assembly that each model is made into.
    assembly: Option<String>,
    first: Fingerprint,
    whole: usize,
    cut: Option<Truncation>,
}

impl Models {
    /// Reads the first model, and leaves the others to stream.
    pub(crate) fn start(
        file: &str,
        mut reader: Box<dyn ModelReader>,
        mut lines: Lines,
    ) -> Result<(Records, Self), Error> {
        let records = reader.next_model(&mut lines).map_err(|cause| Error::new(file, lines.place(), cause))?;
        let records = records.ok_or_else(|| Error::new(file, None, Cause::NoAtoms))?;
        let first = Fingerprint::of(&records.listing);
        Ok((records, Self { file: file.to_owned(), rest: Some((reader, lines)), first, whole: 1, ..Self::default() }))
    }

    /// Adds to the first model the later ones that are parts of the same structure.
    pub(crate) fn join_parts(&mut self, first: Records) -> Result<Records, Error> {
        let mut whole = Whole::new(first);
        while whole.may_grow()
            && let Some(next) = self.read()
        {
            self.ahead = match next {
                Ok(part) if whole.takes(&part) => {
                    whole.add(part).map_err(|cause| self.error(cause))?;
                    continue;
                }
                // A truncated last frame is left out, but a truncated molecule is damage.
                Err(cause) if self.rest.as_mut().is_some_and(|rest| whole.takes(&rest.0.unfinished())) => {
                    return Err(self.error(cause));
                }
                next => Some(next),
            };
            break;
        }
        let whole = whole.into_records();
        if whole.listing.added_parts > 0 {
            self.first = Fingerprint::of(&whole.listing);
        }
        Ok(whole)
    }

    /// Makes the first model into one of the header's assemblies, as each later one then is.
    pub(crate) fn assemble(&mut self, first: Records, name: &str) -> Result<Records, Cause> {
        let whole = assembled(first, name)?;
        (self.first, self.assembly) = (Fingerprint::of(&whole.listing), Some(name.into()));
        Ok(whole)
    }

    fn read(&mut self) -> Option<Result<Records, Cause>> {
        let (reader, lines) = self.rest.as_mut()?;
        lines.start_model();
        reader.next_model(lines).transpose()
    }

    fn error(&self, cause: Cause) -> Error {
        Error::new(&self.file, self.rest.as_ref().and_then(|rest| rest.1.place()), cause)
    }

    /// After the end: whether the last model was incomplete and left out.
    pub fn truncation(&self) -> Option<&Truncation> {
        self.cut.as_ref()
    }
}

impl Iterator for Models {
    type Item = Result<Model, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let next = self.ahead.take().or_else(|| self.read());
        let last = match next.map(|model| self.assembly.iter().try_fold(model?, |model, name| assembled(model, name))) {
            Some(Ok(Records { listing, frame, unclosed, .. }))
                if !unclosed || listing.atoms.len() >= self.first.atoms =>
            {
                self.whole += 1;
                let listing = (Fingerprint::of(&listing) != self.first).then_some(listing);
                return Some(Ok(Model { listing, frame }));
            }
            Some(Ok(_) | Err(Cause::Truncated(_))) => {
                self.cut = Some(Truncation { file: self.file.clone(), whole_frames: self.whole });
                None
            }
            Some(Err(cause)) => Some(Err(self.error(cause))),
            None => None,
        };
        self.rest = None;
        last
    }
}

impl fmt::Debug for Models {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Models").field("file", &self.file).field("whole", &self.whole).finish_non_exhaustive()
    }
}

/// Stands for a model's atoms and their order, to save keeping a second copy of the first listing.
#[derive(Default, PartialEq)]
struct Fingerprint {
    atoms: usize,
    hash: u64,
}

impl Fingerprint {
    fn of(listing: &Listing) -> Self {
        let mut hasher = DefaultHasher::new();
        for atom in &listing.atoms {
            (&atom.name, &atom.residue_name, &atom.residue, atom.conformer).hash(&mut hasher);
        }
        Self { atoms: listing.atoms.len(), hash: hasher.finish() }
    }
}
