//! Inputs that other programs compute, and the conditions that read them.

use serde::{Deserialize, Serialize};

/// The descriptors that an electronic pair adds to its edge.
pub const PAIR_EDGE_DESCRIPTORS: usize = 11;
/// The irreps of an electronic pair: the block of a density matrix between the s and p orbitals of two atoms.
pub const PAIR_BLOCK: &str = "2x0e+3x1e+1x2e";
const AIMNET_EMBEDDING: usize = 256;
const MOPAC_CHANNELS: [usize; 3] = [65, 21, 18];

/// What a model reads at each atom, beside the structure's own labels and measurements.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Condition {
    /// Nothing more.
    #[default]
    Structure,
    /// AIMNet's embedding.
    Aimnet,
    /// MOPAC's scalars, vectors, rank-2 channels and electronic pairs. The last rank-2 channel is the peptide term.
    Mopac,
    /// MOPAC's, and then AIMNet's.
    MopacAimnet,
}

impl Condition {
    /// Whether it is the default, which checkpoints leave unsaid.
    pub fn is_structure(&self) -> bool {
        *self == Self::Structure
    }

    /// Whether it reads MOPAC's inputs.
    pub fn has_mopac(self) -> bool {
        matches!(self, Self::Mopac | Self::MopacAimnet)
    }

    /// The channels of ranks 0, 1 and 2 that it adds.
    pub fn channels(self) -> [usize; 3] {
        let [scalars, vectors, rank2] = if self.has_mopac() { MOPAC_CHANNELS } else { [0; 3] };
        let embedding = if matches!(self, Self::Aimnet | Self::MopacAimnet) { AIMNET_EMBEDDING } else { 0 };
        [scalars + embedding, vectors, rank2]
    }
}

/// What passes from one atom to another, through their electrons.
#[derive(Clone, Debug, PartialEq)]
pub struct ElectronicPair {
    /// The atom that hears.
    pub receiver: usize,
    /// The atom that is heard.
    pub sender: usize,
    /// Values that no rotation changes. They are zero on every other edge.
    pub descriptors: [f32; PAIR_EDGE_DESCRIPTORS],
    /// In the order of [`PAIR_BLOCK`], with each channel's components together.
    pub block: [f32; 16],
}

/// The inputs of one conformation that come from other programs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Extras {
    /// For ranks 0, 1 and 2, the channels of a [`Condition`] as `[atoms, components, channels]`.
    pub atoms: [Vec<f32>; 3],
    /// In the order of their receivers.
    pub pairs: Vec<ElectronicPair>,
    /// An embedding such as OpenFold's, as `[residues, width]`.
    pub residues: Vec<f32>,
}
