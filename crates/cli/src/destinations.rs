//! Keeps outputs from overwriting inputs, or each other.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use nmr_checkpoint::Replacement;
use nmr_predict::Source;

const STRUCTURE_EXTENSIONS: [&str; 6] = ["pdb", "ent", "cif", "mmcif", "pdbx", "gro"];

/// The name of a structure's table in a batch: its own, less `.gz` and its format's extension, with `ending`.
pub fn batch_name(file: &Path, ending: &str) -> OsString {
    let mut name = PathBuf::from(file.file_name().unwrap_or_default());
    for extensions in [&["gz"][..], &STRUCTURE_EXTENSIONS] {
        if name.extension().is_some_and(|own| extensions.iter().any(|known| own.eq_ignore_ascii_case(known))) {
            name.set_extension("");
        }
    }
    let mut name = name.into_os_string();
    name.push(ending);
    name
}

/// Replaces a file, whole or not at all.
pub fn replace(path: &Path, write: impl FnOnce(&mut Replacement) -> io::Result<()>) -> Result<()> {
    let written = Replacement::new(path).and_then(|mut file| write(&mut file).and_then(|()| file.commit()));
    written.with_context(|| path.display().to_string())
}

/// The files that one call reads and writes.
pub struct Destinations {
    inputs: HashSet<PathBuf>,
    /// Each output, and the input that it is for.
    claimed: HashMap<PathBuf, Source>,
}

impl Destinations {
    pub fn new<'a>(inputs: impl Iterator<Item = &'a PathBuf>) -> Self {
        Self { inputs: inputs.map(|path| identity(path)).collect(), claimed: HashMap::new() }
    }

    /// Reserves `output` for the results of `input`.
    pub fn claim(&mut self, output: &Path, input: &Source) -> Result<()> {
        let (key, shown) = (identity(output), output.display());
        ensure!(!self.inputs.contains(&key), "{shown} is an input, and will not be overwritten");
        if let Some(earlier) = self.claimed.get(&key) {
            bail!("{input}: {shown} is already an output of {earlier}; give one of them another name");
        }
        // A folder that cannot be written to is better found before hours of work than after.
        if !output.exists() || output.is_file() || output.is_dir() {
            Replacement::new(output).with_context(|| shown.to_string())?;
        }
        self.claimed.insert(key, input.clone());
        Ok(())
    }
}

/// The same for every path to one file, whether or not the file exists yet.
fn identity(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let in_real_folder = || Some(absolute.parent()?.canonicalize().ok()?.join(absolute.file_name()?));
    absolute.canonicalize().ok().or_else(in_real_folder).unwrap_or(absolute)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_batch_name_loses_only_known_extensions() {
        let names = ["in/a.pdb.gz", "B.CIF", "model.v2.pdb", "run.1", "x.pdb1.gz"]
            .map(|name| batch_name(Path::new(name), ".csv"));
        assert_eq!(names, ["a.csv", "B.csv", "model.v2.csv", "run.1.csv", "x.pdb1.csv"]);
    }
}
