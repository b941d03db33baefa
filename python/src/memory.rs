//! Atoms and frames that another Python library holds.

use std::path::PathBuf;

use nmr_formats::{Structure, read_structure};
use nmr_predict::{Cell, DVec3, Error, Frame, ListedAtom, Listing, ResidueId, Source, Stream};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyIterator;

use crate::bytes::from_bytes;
use crate::worker::{Feed, Numbered};

#[derive(FromPyObject)]
struct Atom {
    name: String,
    residue_name: String,
    chain: String,
    segment: String,
    number: i32,
    insertion: String,
    element: String,
    conformer: String,
    occupancy: Option<f32>,
    b_factor: Option<f32>,
    starts_chain: bool,
}

/// Its number, and in Å its positions and any box vectors.
#[derive(FromPyObject)]
pub struct Coordinates(usize, PyBackedBytes, Option<PyBackedBytes>);

#[derive(FromPyObject)]
pub struct Memory<'py> {
    name: String,
    atoms: Vec<Atom>,
    reference: Coordinates,
    frames: Bound<'py, PyIterator>,
    header: Option<Bound<'py, Header>>,
    /// Whether the atoms were cut out to stand alone, so that their chains do not go on as the header's do.
    isolated: bool,
}

/// What a structure's file says beyond its atoms. Other libraries do not pass it on.
#[pyclass(frozen)]
pub struct Header {
    /// With no atoms.
    listing: Listing,
    /// Whether its cell is a crystal's, or none: not a simulation's box.
    #[pyo3(get)]
    lacks_box: bool,
    /// Whether its models are the parts of one structure.
    #[pyo3(get)]
    has_parts: bool,
}

impl Header {
    /// `None` for a file that only the other library reads.
    pub fn read(path: PathBuf) -> Option<Self> {
        let Structure { listing, frame, .. } = read_structure(&Source::Path(path)).ok()?;
        let Listing { origin, sequences, added_parts, .. } = listing;
        let listing = Listing { origin, sequences, ..Listing::default() };
        Some(Self { listing, lacks_box: frame?.cell.is_none(), has_parts: added_parts > 0 })
    }
}

impl Memory<'_> {
    /// What opens it on another thread, and what reads its next frame on this one.
    pub fn split(
        self,
    ) -> (impl FnOnce(Feed) -> Result<Stream, Error> + Send + 'static, impl FnMut() -> PyResult<Option<Numbered>>) {
        let mut frames = self.frames.clone();
        let next = move || frames.next().map(|own| Ok(own?.extract::<Coordinates>()?.numbered())).transpose();
        let (name, listing, reference) = self.structure();
        (move |feed| Ok(Stream::new(&name, listing, reference, feed)), next)
    }

    /// Its first selected frame alone.
    pub fn first_frame(mut self) -> PyResult<Stream> {
        let first =
            self.frames.next().map(|own| PyResult::Ok(own?.extract::<Coordinates>()?.numbered())).transpose()?;
        let (name, listing, reference) = self.structure();
        Ok(Stream::new(&name, listing, reference, first.into_iter()))
    }

    fn structure(self) -> (String, Listing, Frame) {
        let Self { name, atoms, reference, header, isolated, .. } = self;
        let mut stated = header.map(|header| header.get().listing.clone()).unwrap_or_default();
        stated.sequences.retain(|_, _| !isolated);
        let listing = Listing { atoms: atoms.into_iter().map(Into::into).collect(), ..stated };
        (name, listing, reference.numbered().1)
    }
}

impl Coordinates {
    pub fn numbered(self) -> Numbered {
        let points =
            |bytes: &[u8]| Vec::from_iter(from_bytes(bytes).as_chunks().0.iter().copied().map(DVec3::from_array));
        let cell = self.2.and_then(|vectors| Cell::from_vectors(points(&vectors).try_into().ok()?));
        (self.0, Frame { positions: points(&self.1), cell })
    }
}

impl From<Atom> for ListedAtom {
    fn from(atom: Atom) -> Self {
        let [insertion, conformer] = [&atom.insertion, &atom.conformer].map(|text| text.trim().chars().next());
        let [chain, segment] = [&atom.chain, &atom.segment].map(|text| text.trim().into());
        Self {
            name: atom.name.trim().into(),
            residue_name: atom.residue_name.trim().into(),
            residue: ResidueId { chain, segment, number: atom.number, insertion },
            element: atom.element.trim().to_uppercase().into(),
            conformer,
            occupancy: atom.occupancy,
            b_factor: atom.b_factor,
            follows_ter: atom.starts_chain,
            line: None,
        }
    }
}
