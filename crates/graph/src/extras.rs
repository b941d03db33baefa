//! Inputs that other programs compute, and the conditions that read them.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The descriptors that an electronic pair adds to its edge.
pub const PAIR_EDGE_DESCRIPTORS: usize = 11;
/// The irreps of an electronic pair: the block of a density matrix between the s and p orbitals of two atoms.
pub const PAIR_BLOCK: &str = "2x0e+3x1e+1x2e";

/// A kind of input that a model may read. The channels of atoms follow in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slot {
    /// MOPAC's channels and electronic pairs.
    Mopac,
    /// AIMNet's embedding of each atom.
    Aimnet,
    /// An embedding of each residue.
    Residues,
}

impl Slot {
    /// The channels of ranks 0, 1 and 2 that it adds to each atom.
    pub fn channels(self) -> [usize; 3] {
        match self {
            Self::Mopac => [65, 21, 18],
            Self::Aimnet => [256, 0, 0],
            Self::Residues => [0; 3],
        }
    }

    /// The shape of the tensor that holds one rank of its channels in a file.
    pub fn shape(self, atoms: usize, rank: usize) -> Vec<usize> {
        [atoms].into_iter().chain((rank > 0).then_some(2 * rank + 1)).chain([self.channels()[rank]]).collect()
    }
}

/// A program that writes inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Program {
    /// MOPAC.
    Mopac,
    /// The helper for AIMNet2.
    Aimnet,
    /// The helper for ESM-2.
    Esm,
    /// The helper that converts any other residue embedding.
    Embedding,
}

impl Program {
    /// What it writes.
    pub fn slot(self) -> Slot {
        match self {
            Self::Mopac => Slot::Mopac,
            Self::Aimnet => Slot::Aimnet,
            Self::Esm | Self::Embedding => Slot::Residues,
        }
    }

    /// The name that files use.
    pub fn name(self) -> &'static str {
        ["mopac", "aimnet", "esm", "embedding"][self as usize]
    }
}

/// What made some inputs. A model works only with those of the producers that it was trained on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Producer {
    /// The program.
    pub program: Program,
    /// The name of its method or weights.
    pub model: String,
    /// All else that decides the values, such as a checksum of the weights.
    pub version: String,
}

impl Producer {
    /// Whether both give the same values. Weights are known by their checksum, whatever their file is called.
    pub fn is_same(&self, other: &Self) -> bool {
        let named_alike = self.model == other.model || matches!(self.program, Program::Aimnet | Program::Esm);
        (self.program, &self.version) == (other.program, &other.version) && named_alike
    }
}

impl fmt::Display for Producer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let version = if self.version.is_empty() { String::new() } else { format!(", {}", self.version) };
        write!(f, "{} ({}{version})", self.program.name(), self.model)
    }
}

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

    /// What it reads, in order.
    pub fn slots(self) -> &'static [Slot] {
        match self {
            Self::Structure => &[],
            Self::Aimnet => &[Slot::Aimnet],
            Self::Mopac => &[Slot::Mopac],
            Self::MopacAimnet => &[Slot::Mopac, Slot::Aimnet],
        }
    }

    /// The channels of ranks 0, 1 and 2 that it adds.
    pub fn channels(self) -> [usize; 3] {
        [0, 1, 2].map(|rank| self.slots().iter().map(|slot| slot.channels()[rank]).sum())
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
