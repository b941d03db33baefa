//! The arguments that name a manifest.

use std::path::{Path, PathBuf};

use nmr_train::{Corpus, Error};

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
    pub fn shifts(&self) -> Result<Corpus, Error> {
        Corpus::read(&self.data)?.with_inputs(&self.inputs)
    }

    pub fn tensors(&self, structures: Option<&Path>) -> Result<Corpus, Error> {
        Corpus::read_shielding(&self.data, structures)?.with_inputs(&self.inputs)
    }
}
