//! Why training or scoring stopped.

use std::io;
use std::path::{Path, PathBuf};

/// Why training or scoring stopped. Each message names the file at fault.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error(transparent)]
    Predict(#[from] nmr_predict::Error),
    #[error(transparent)]
    Table(#[from] nmr_formats::table::Error),
    #[error(transparent)]
    Format(#[from] nmr_formats::Error),
    #[error(transparent)]
    List(#[from] nmr_compare::Error),
    #[error("the network failed: {0}")]
    Network(#[from] candle_core::Error),
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("{}: {cause}", path.display())]
    Checkpoint { path: PathBuf, cause: nmr_checkpoint::Error },
    #[error("{}: {cause}", path.display())]
    Config { path: PathBuf, cause: String },
    #[error("{}: no entry is in the split {split:?}; the splits are {available:?}", path.display())]
    NoSplit { path: PathBuf, split: String, available: Vec<String> },
    #[error("{} was not computed for {}: {cause}", labels.display(), structure.display())]
    OtherStructure { labels: PathBuf, structure: PathBuf, cause: String },
    #[error("{}: none of its tensors belongs to an atom that the model can predict", .0.display())]
    NoTensors(PathBuf),
    #[error("{} holds a run with {what}: resume it as it was started, or choose another folder", path.display())]
    OtherRun { path: PathBuf, what: &'static str },
    #[error("{}: another process is training there", .0.display())]
    Busy(PathBuf),
    #[error("the entry {0} cannot be the name of a file: list its inputs in the manifest, or rename it")]
    EntryName(String),
    #[error("{}: the models of an ensemble must list the same atoms to be trained on", .0.display())]
    UnlikeModels(PathBuf),
    #[error("the entry {0} is unmeasured, so only training with distilled_from can use it")]
    Unmeasured(String),
    #[error("there is no model to join")]
    NothingToJoin,
    #[error("{other} cannot join {first}: they need the same [model] settings, training data and normalisers")]
    Unlike { first: String, other: String },
    #[error("training diverged at step {0}: lower the learning rate")]
    Diverged(usize),
}

impl Error {
    pub(crate) fn io(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Io { path: path.into(), cause }
    }
}
