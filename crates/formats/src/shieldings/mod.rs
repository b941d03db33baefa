//! Computed shielding tensors: the output of ORCA and Gaussian, magres files, and this project's own labels.

mod gaussian;
mod labels;
mod magres;
mod orca;

use std::io::Read;
use std::path::Path;

use nmr_molecule::{Cell, DVec3, SmolStr};
use nmr_units::Shielding;

pub use labels::{LabelRow, Labels};

use crate::source::unpack;
use crate::{Cause, Error, Place, Source, limits, table};

/// The tensors of one file.
#[derive(Clone, Debug, PartialEq)]
pub struct Shieldings {
    /// The level of theory, in the file's own words.
    pub theory: String,
    /// The atoms.
    pub atoms: ShieldedAtoms,
}

/// The two ways that files say which atom a tensor belongs to.
#[derive(Clone, Debug, PartialEq)]
pub enum ShieldedAtoms {
    /// By its name in a structure.
    Named(Labels),
    /// By its element and position.
    Placed(Calculation),
}

/// The atoms of a quantum-chemical calculation.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Calculation {
    /// In the file's order.
    pub atoms: Vec<CalculatedAtom>,
    /// The periodic cell, if there is one.
    pub cell: Option<Cell>,
}

/// One atom of a [`Calculation`].
#[derive(Clone, Debug, PartialEq)]
pub struct CalculatedAtom {
    /// The symbol in capitals. It is empty for a dummy or ghost atom.
    pub element: SmolStr,
    /// In Å.
    pub position: DVec3,
    /// In the frame of the positions, if it was computed for this atom.
    pub tensor: Option<Shielding>,
}

/// Reads a file of any of the four kinds, plain or gzipped. Where a job has several steps, the last with tensors
/// counts.
pub fn read_shieldings(path: &Path) -> Result<Shieldings, Error> {
    let name = path.display().to_string();
    read_shieldings_from(&name, Source::Path(path.into()).open().map_err(|cause| Error::new(&name, None, cause))?)
}

/// As [`read_shieldings`], from any stream. Messages call it `name`.
pub fn read_shieldings_from(name: &str, stream: impl Read + Send + 'static) -> Result<Shieldings, Error> {
    let read = || {
        let (mut lines, mut text) = (unpack(Box::new(stream))?.1, Vec::new());
        while lines.advance()? {
            text.push(String::from_utf8_lossy(lines.text()).into_owned());
        }
        Ok(text)
    };
    let lines = read().map_err(|cause: Cause| Error::new(name, None, cause))?;
    let text = Text { name, lines: &lines };
    let shieldings = match () {
        () if lines.first().is_some_and(|line| line.starts_with("#$magres")) => magres::read(text),
        () if text.last(labels::HASH).is_some() => labels::read(text),
        () if text.last("* O   R   C   A *").is_some() => orca::read(text),
        () if text.last("Gaussian, Inc.").is_some() => gaussian::read(text),
        () => Err(text
            .error(None, Cause::Unsupported("not ORCA or Gaussian output, a magres file, or labels with their hash"))),
    }?;
    match &shieldings.atoms {
        ShieldedAtoms::Placed(calculation) if calculation.atoms.iter().all(|atom| atom.tensor.is_none()) => {
            Err(text.error(None, NO_TENSORS))
        }
        _ => Ok(shieldings),
    }
}

const NO_TENSORS: Cause = Cause::Unsupported("the file holds no shielding tensors");

/// A file's lines. They are counted from 0 here, and from 1 in messages.
#[derive(Clone, Copy)]
struct Text<'a> {
    name: &'a str,
    lines: &'a [String],
}

impl<'a> Text<'a> {
    fn error(self, line: Option<usize>, cause: Cause) -> Error {
        Error::new(self.name, line.map(|line| Place::Line(line as u64 + 1)), cause)
    }

    /// The last line that holds `marker`.
    fn last(self, marker: &str) -> Option<usize> {
        self.lines.iter().rposition(|line| line.contains(marker))
    }

    fn before(self, line: usize) -> Self {
        Self { lines: &self.lines[..line], ..self }
    }

    /// Refuses a file that lacks a sign of its proper end after line `after`.
    fn require_end(self, marker: &str, after: usize) -> Result<(), Error> {
        let ended = self.last(marker).is_some_and(|line| line > after);
        ended.then_some(()).ok_or_else(|| {
            self.error(None, Cause::damaged(format!("the job failed, or the file is cut short: {marker:?} is missing")))
        })
    }

    /// The words of a line. There are none past the end.
    fn words(self, line: usize) -> Vec<&'a str> {
        self.lines.get(line).map_or_else(Vec::new, |line| line.split_whitespace().collect())
    }

    /// `N` numbers from the front of `words`, which come from this line.
    fn numbers<const N: usize>(self, line: usize, words: impl IntoIterator<Item = &'a str>) -> Result<[f64; N], Error> {
        let (mut words, mut numbers) = (words.into_iter(), [0.0; N]);
        for number in &mut numbers {
            let word = words.next().unwrap_or_default();
            let fault =
                || self.error(Some(line), Cause::Number { what: "a coordinate or shielding", text: word.into() });
            *number = table::number(word).filter(|value| value.abs() <= limits::COORDINATE).ok_or_else(fault)?;
        }
        Ok(numbers)
    }

    fn unknown_atom(self, line: usize) -> Error {
        self.error(Some(line), Cause::damaged("this tensor belongs to no atom of the coordinates"))
    }
}
