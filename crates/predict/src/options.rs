//! The choices of a prediction that the files leave open.

use crate::{AtomSelection, Sample};

/// The choices that the files leave open.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The sample's conditions.
    pub sample: Sample,
    /// The chains that get rows. All do if it is empty.
    pub chains: Vec<String>,
    /// Whether to drop every chain but `chains`. If that is empty, each chain is predicted alone.
    pub isolate: bool,
    /// Whether to take the file as if it had no ligands, metals or nucleic acids.
    pub without_ligands: bool,
    /// The atoms that get rows. Work that only the others need is skipped.
    pub atoms: AtomSelection,
    /// For each atom of the file, whether it is chosen. Only residues with a chosen heavy atom get rows.
    pub chosen: Option<Vec<bool>>,
}

impl Options {
    /// Whether a chain gets rows.
    pub(crate) fn prints(&self, chain: &str) -> bool {
        self.chains.is_empty() || self.chains.iter().any(|wanted| wanted == chain)
    }
}
