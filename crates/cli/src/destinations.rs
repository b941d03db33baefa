//! Keeps outputs from overwriting inputs, structures or each other, and from belying their names.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use flate2::Compression;
use flate2::write::GzEncoder;
use nmr_checkpoint::Replacement;
use nmr_export::{Format, TensorFormat, plain_name};
use nmr_formats::{Cause, read_structure};
use nmr_predict::Source;

const STRUCTURE_EXTENSIONS: [&str; 8] = ["pdb", "ent", "cif", "mmcif", "pdbx", "gro", "pqr", "pdbqt"];
/// The other extensions that name a format, and are no table's.
const OTHER_EXTENSIONS: &str = "bcif mmtf mol mol2 sdf xyz crd psf prmtop parm top itp tpr xtc trr dcd nc ncdf netcdf mdcrd \
    rst inpcrd fasta prot xpk xls xlsx xlsm ods doc docx pdf png svg htm html xml yaml yml toml npy npz h5 hdf pkl pickle \
    parquet feather mat sqlite db safetensors bz xz zst zip tar tgz";

/// The name of a structure's table in a batch: its own, less `.gz` or `.bz2` and its format's extension, with `ending`.
pub fn batch_name(file: &Path, ending: &str) -> OsString {
    let mut name = PathBuf::from(file.file_name().unwrap_or_default());
    for extensions in [&["gz", "bz2"][..], &STRUCTURE_EXTENSIONS] {
        if name.extension().is_some_and(|own| extensions.iter().any(|known| own.eq_ignore_ascii_case(known))) {
            name.set_extension("");
        }
    }
    let mut name = name.into_os_string();
    name.push(ending);
    name
}

/// Replaces a file, whole or not at all. A name that ends in `.gz` gets gzip.
pub fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let written = Replacement::new(path).and_then(|mut file| {
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz")) {
            let mut packed = GzEncoder::new(&mut file, Compression::default());
            write(&mut packed)?;
            packed.finish()?;
        } else {
            write(&mut file)?;
        }
        file.commit()
    });
    written.with_context(|| path.display().to_string())
}

/// Writes one output as the command does: whole or not at all, and never over a structure.
/// # Errors
/// Fails if the name promises another format than those of `endings`, or the file cannot be written.
pub fn save(path: &Path, endings: &[&str], write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    Destinations::new(None::<&Path>).claim(path, endings, &Source::Stdin)?;
    replace(path, write)
}

/// Refuses a name that promises another format than those of `endings`. A name that promises none is free.
fn check_ending(path: &Path, endings: &[&str]) -> Result<()> {
    let name = plain_name(path);
    let Some(ending) = name.rfind('.').map(|dot| &name[dot..]) else { return Ok(()) };
    // Digits tell versions and copies apart, as in pdb1, rst7 and bz2.
    let is_extension = |known: &str| known == &ending[1..] || known == ending[1..].trim_end_matches(char::is_numeric);
    let is_known = STRUCTURE_EXTENSIONS.into_iter().chain(OTHER_EXTENSIONS.split_whitespace()).any(is_extension)
        || Format::endings().chain(TensorFormat::endings()).any(|known| known == ending);
    let usual: Vec<_> = endings.iter().copied().filter(|own| own.rfind('.') == Some(0)).collect();
    ensure!(
        !is_known || endings.contains(&ending),
        "{}: this output is not written as {ending}; end its name in {}",
        path.display(),
        usual.join(", ")
    );
    Ok(())
}

/// Whether a file holds a structure, a topology or a trajectory, whatever its name.
fn holds_coordinates(path: &Path) -> bool {
    let read = || read_structure(&Source::Path(path.into()));
    path.is_file() && read().map_or_else(|error| matches!(error.cause, Cause::NotAStructure(_)), |_| true)
}

/// The files that one call reads and writes.
pub struct Destinations {
    inputs: HashSet<PathBuf>,
    /// Each output, and the input that it is for.
    claimed: HashMap<PathBuf, Source>,
}

impl Destinations {
    pub fn new(inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        Self { inputs: inputs.into_iter().map(|path| identity(path.as_ref())).collect(), claimed: HashMap::new() }
    }

    /// Reserves `output` for the results of `input`, which are written in a format of one of `endings`.
    pub fn claim(&mut self, output: &Path, endings: &[&str], input: &Source) -> Result<()> {
        let (key, shown) = (identity(output), output.display());
        ensure!(!self.inputs.contains(&key), "{shown} is an input, and will not be overwritten");
        check_ending(output, endings)?;
        let is_harmless = endings.contains(&".pdb") || !holds_coordinates(output);
        ensure!(is_harmless, "{shown} holds a structure or a trajectory, and will not be overwritten");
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
