//! The choices that a file leaves open.

use std::sync::Arc;

use crate::{Consensus, Sample};

/// The choices that a file leaves open.
#[derive(Clone, Debug, Default)]
pub struct Preparation {
    /// The sample's conditions.
    pub sample: Sample,
    /// The only chains to keep, as if the others were not in the file.
    pub chains: Option<Vec<String>>,
    /// Whether to take the file as if it had no ligands, metals or nucleic acids. Modified residues stay.
    pub without_ligands: bool,
    /// What the topology holds.
    pub view: View,
    /// What other frames of the protein show. Without it, one frame decides alone.
    pub consensus: Option<Arc<Consensus>>,
}

/// What a topology shows to a model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum View {
    /// Each residue in its majority state, and the hetero groups around it.
    #[default]
    Complex,
    /// The same with each residue in its standard state, for a model that corrects for the pH afterwards.
    Standard,
    /// Each residue in its majority state, and no hetero group. A hydrogen takes the place of each bond to one.
    Protein,
}
