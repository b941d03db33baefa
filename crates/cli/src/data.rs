//! The arguments that name a manifest.

use std::path::{Path, PathBuf};

use anyhow::anyhow;
use nmr_train::{Corpus, Error};

use crate::advice::explain;

#[derive(clap::Args)]
pub struct Data {
    /// A CSV file with the columns entry, split, structure, and shifts or shielding
    #[arg(long, value_name = "MANIFEST")]
    pub data: PathBuf,
    /// A folder with ENTRY.safetensors from MOPAC, AIMNet2 or a language model; once for each folder
    #[arg(long, value_name = "DIR")]
    inputs: Vec<PathBuf>,
}

impl Data {
    /// Adds to an error of unfit inputs the command that makes them for every entry. For a manifest of tensors,
    /// `structures` is the folder of its structures, if one was given.
    pub fn advised(&self, error: Error, structures: Option<Option<&Path>>) -> anyhow::Error {
        let Error::Predict(error) = error else { return error.into() };
        let mut words = vec!["--data".into(), self.data.display().to_string()];
        words.extend(structures.map(|_| "--shielding".into()));
        words.extend(structures.flatten().map(|folder| format!("--structures={}", folder.display())));
        anyhow!(explain(&error, &words, ("--out-dir", "")))
    }

    pub fn shifts(&self) -> Result<Corpus, Error> {
        Corpus::read(&self.data)?.with_inputs(&self.inputs)
    }

    pub fn tensors(&self, structures: Option<&Path>) -> Result<Corpus, Error> {
        Corpus::read_shielding(&self.data, structures)?.with_inputs(&self.inputs)
    }
}
