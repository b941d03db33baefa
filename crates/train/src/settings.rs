//! Reads and checks the settings of a run.

use std::ops::RangeInclusive;
use std::path::Path;

use crate::Error;

/// Gives a file's text to `parse`, and names the file in what it refuses.
pub(crate) fn read<C>(path: &Path, parse: impl FnOnce(&str) -> Result<C, String>) -> Result<C, Error> {
    parse(&std::fs::read_to_string(path).map_err(Error::io(path))?)
        .map_err(|cause| Error::Config { path: path.into(), cause })
}

/// Refuses, by its name, the first value that is outside its range.
pub(crate) fn check(values: impl IntoIterator<Item = (&'static str, f32, RangeInclusive<f32>)>) -> Result<(), String> {
    match values.into_iter().find(|(_, value, range)| !range.contains(value)) {
        Some((name, value, range)) => {
            Err(format!("{name} is {value}, but must be from {} to {}", range.start(), range.end()))
        }
        None => Ok(()),
    }
}

/// A fault of settings that came from no file.
pub(crate) fn refused(cause: String) -> Error {
    Error::Config { path: "the configuration".into(), cause }
}
