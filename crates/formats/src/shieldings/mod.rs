//! Computed shielding tensors: the output of ORCA and Gaussian, magres files, and this project's own labels.

mod contents;
mod gaussian;
mod labels;
mod magres;
mod orca;
mod text;

use std::io::Read;
use std::path::Path;

pub use contents::{CalculatedAtom, Calculation, LabelRow, Labels, ShieldedAtoms, Shieldings};
use text::{NO_TENSORS, Text};

use crate::source::unpack;
use crate::{Cause, Error, Source};

/// Reads a file of any of the four kinds, plain or gzipped. Where a job has several steps, the last with tensors
/// counts.
/// # Errors
/// Fails if the file cannot be read, is damaged, or holds no tensors.
pub fn read_shieldings(path: &Path) -> Result<Shieldings, Error> {
    let name = path.display().to_string();
    read_shieldings_from(&name, Source::Path(path.into()).open().map_err(|cause| Error::new(&name, None, cause))?)
}

/// Does the same as [`read_shieldings`] for any stream. Messages call it `name`.
/// # Errors
/// Fails as [`read_shieldings`] does.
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
