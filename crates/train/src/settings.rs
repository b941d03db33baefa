//! Reads and checks the settings of a run.

use std::ops::RangeInclusive;
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use toml::{Table, Value};

use crate::Error;

/// Gives a file's text to `parse`, and names the file in what it refuses.
pub(crate) fn read<C>(path: &Path, parse: impl FnOnce(&str) -> Result<C, String>) -> Result<C, Error> {
    parse(&std::fs::read_to_string(path).map_err(Error::io(path))?)
        .map_err(|cause| Error::Config { path: path.into(), cause })
}

/// The settings of `base`, but for the keys that `text` gives.
pub(crate) fn over<C: Serialize + DeserializeOwned>(base: &C, text: &str) -> Result<C, String> {
    // Parsed alone first, since only then does an error name its line.
    let stated = toml::from_str::<C>(text).and_then(|_| text.parse()).map_err(|error| error.to_string())?;
    let mut table = Table::try_from(base).map_err(|error| error.to_string())?;
    merge(&mut table, stated);
    table.try_into().map_err(|error| error.to_string())
}

fn merge(base: &mut Table, stated: Table) {
    for (key, value) in stated {
        match (base.get_mut(&key), value) {
            (Some(Value::Table(base)), Value::Table(stated)) => merge(base, stated),
            (_, value) => drop(base.insert(key, value)),
        }
    }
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
