//! Why inputs cannot be made or used.

use std::io;
use std::path::PathBuf;

use nmr_graph::{Producer, Program};

/// Each message names the file or structure at fault.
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
    #[error("{name} has {atoms} atoms with its hydrogens, but MOPAC is run on at most {}", crate::Mopac::MOST_ATOMS)]
    TooLarge { name: String, atoms: usize },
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

impl Unfit {
    /// What to do, with the shell command that makes the right inputs. `features` tell `nmr features` what to prepare:
    /// a structure, or after `--data` a manifest.
    pub fn remedy(&self, features: &[String]) -> String {
        let of_manifest = features.first().is_some_and(|word| word == "--data");
        let (option, ending) = if of_manifest { ("--out-dir", "") } else { ("-o", ".safetensors") };
        let quote = |word: &String| shlex::try_quote(word).unwrap_or_default().into_owned();
        let (name, model) = (self.producer.program.name(), quote(&self.producer.model));
        let helper =
            |own| format!("{option} features{ending} && python -m nmr_predict.{name} features{ending} {own} -o");
        let making = match self.producer.program {
            Program::Mopac => format!("--mopac {option}"),
            Program::Aimnet | Program::Esm => helper(format!("--model {model}")),
            Program::Embedding => helper(format!("--producer {model} --embedding FILE --sequence FASTA")),
        };
        let features = features.iter().map(quote).collect::<Vec<_>>().join(" ");
        format!("Give --inputs {name}{ending}, after: nmr features {features} {making} {name}{ending}")
    }
}
