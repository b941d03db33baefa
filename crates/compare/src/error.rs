//! Why there is no comparison.

/// Why there is no comparison. Each message names the list, if that is at fault.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error(
        "{list}, line {line}: residue {number} is {name} here, but {earlier} on line {earlier_line}; if these are two chains, give each its name"
    )]
    TwoNames { list: String, line: u64, number: Box<str>, name: Box<str>, earlier: Box<str>, earlier_line: u64 },
    #[error(
        "{list} is the list of another protein: at best {matched} of its {listed} residues match a chain of the structure"
    )]
    OtherProtein { list: String, matched: usize, listed: usize },
    #[error("{list}: none of its shifts can be compared; {cause}")]
    NothingInCommon { list: String, cause: String },
    #[error(
        "{0}: its chains and the structure's are too long to align, past 10,000 by 10,000 residues or ten such pairs; number it as the structure is numbered"
    )]
    TooLong(String),
    #[error("the structures have no measured shift in common, so they cannot be ranked")]
    NothingToRank,
    #[error("{0} names none of its residues, so it needs a sequence or a structure")]
    NoSequence(String),
    #[error(transparent)]
    Prediction(Box<nmr_predict::Error>),
    #[error("{0} is no reference for this protein: none of its chains is related to one of the structure's")]
    Unrelated(String),
    #[error("{0}")]
    Reweighting(String),
    #[error("{0}")]
    Restraint(String),
    #[error("a PDB file cannot hold {0}")]
    NotForPdb(String),
}

impl From<nmr_predict::Error> for Error {
    fn from(cause: nmr_predict::Error) -> Self {
        Self::Prediction(cause.into())
    }
}
