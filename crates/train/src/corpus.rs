//! A manifest of structures and their shift lists.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use nmr_formats::table::{Cells, Table};

use crate::Error;

/// A structure and its measured shifts.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub name: String,
    pub split: String,
    /// Near relatives share one. An entry with none is its own.
    pub family: String,
    pub structure: PathBuf,
    pub shifts: PathBuf,
    pub ph: Option<f64>,
    /// About 1, and higher where shifts and structure agree less.
    pub misfit: f64,
}

/// The entries of a manifest.
#[derive(Clone, Debug)]
pub struct Corpus {
    path: PathBuf,
    entries: Vec<Entry>,
}

impl Corpus {
    /// Reads a manifest. The paths in it are relative to its folder.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let table = Table::read(path, &["entry", "split", "structure", "shifts"])?;
        let mut names = HashSet::new();
        let entry = |row: Cells| {
            let name = row.required("entry")?.to_owned();
            let file = |column| row.required(column).map(|file| path.with_file_name("").join(file));
            let misfit = row.optional_number("misfit")?.unwrap_or(1.0);
            if !names.insert(name.clone()) {
                return Err(row.error(format!("the entry {name} is listed twice")));
            } else if misfit <= 0.0 {
                return Err(row.error("misfit is not above zero"));
            }
            Ok(Entry {
                split: row.required("split")?.to_lowercase(),
                family: row.required("family").map_or_else(|_| format!("entry {name}"), str::to_owned),
                structure: file("structure")?,
                shifts: file("shifts")?,
                ph: row.optional_number("ph")?,
                misfit,
                name,
            })
        };
        Ok(Self { path: path.into(), entries: table.rows().map(entry).collect::<Result<_, _>>()? })
    }

    /// The entries of a split, which may be none.
    pub(crate) fn split(&self, name: &str) -> Vec<&Entry> {
        self.entries.iter().filter(|entry| entry.split.eq_ignore_ascii_case(name)).collect()
    }

    /// The entries of a split that must have some.
    pub(crate) fn required_split(&self, name: &str) -> Result<Vec<&Entry>, Error> {
        Some(self.split(name)).filter(|entries| !entries.is_empty()).ok_or_else(|| {
            let available = self.split_sizes().into_keys().map(str::to_owned).collect();
            Error::NoSplit { path: self.path.clone(), split: name.into(), available }
        })
    }

    /// The number of entries in each split.
    pub fn split_sizes(&self) -> BTreeMap<&str, usize> {
        let names: BTreeSet<_> = self.entries.iter().map(|entry| entry.split.as_str()).collect();
        names.into_iter().map(|name| (name, self.split(name).len())).collect()
    }
}
