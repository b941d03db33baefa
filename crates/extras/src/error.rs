//! Why inputs cannot be made or used.

use std::io;
use std::path::PathBuf;

use nmr_graph::Producer;

/// Why other programs' inputs cannot be made or used. Each message names the file or structure at fault.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("{name}: {cause}")]
    File { name: String, cause: String },
    #[error("{name} holds the inputs of {producer}, which the model does not read")]
    Unread { name: String, producer: Producer },
    #[error(transparent)]
    Unfit(#[from] Unfit),
    #[error("{} cannot be started ({cause}): install MOPAC from conda-forge or Debian, or give its path", path.display())]
    NoMopac { path: PathBuf, cause: io::Error },
    #[error("{name} has {atoms} atoms with its hydrogens, but MOPAC is run on at most {most}")]
    TooLarge { name: String, atoms: usize, most: usize },
    #[error("{name}: MOPAC failed: {reason}")]
    Mopac { name: String, reason: String },
}

/// A model's inputs are missing, stale, or made for another structure or by another producer.
#[derive(Debug, thiserror::Error)]
#[error("the model reads the inputs of {producer}, but {cause}")]
pub struct Unfit {
    /// Whose inputs the model needs.
    pub producer: Producer,
    /// What is wrong with those that it was given.
    pub cause: String,
}
