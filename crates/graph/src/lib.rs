#![doc = include_str!("../README.md")]

mod bond_frames;
mod connectivity;
mod context;
mod dihedrals;
mod extras;
mod fields;
mod hydrogen_bonds;
mod join;
mod labels;
mod lanes;
mod measurements;
mod neighbours;
mod surroundings;

use nmr_molecule::{DVec3, Topology};

use bond_frames::FrameProbe;
pub use bond_frames::{BOND_FRAME_CHANNELS, BondFrames};
use connectivity::Connectivity;
pub use connectivity::{CONNECTIVITY_DESCRIPTORS, kind_descriptors};
pub use context::CONTEXT;
use context::ContextProbes;
pub use dihedrals::{PAIR_DESCRIPTORS, ROTAMER_DESCRIPTORS, SINGLE_DESCRIPTORS};
pub use extras::{Condition, ElectronicPair, Extras, PAIR_BLOCK, PAIR_EDGE_DESCRIPTORS, Producer, Program, Slot};
pub use labels::{Chemistry, Label};
use measurements::Instruments;
pub use measurements::{APPLICABILITY, Measurements, SCALAR_INPUTS, SCALARS};
pub use neighbours::{EdgeWeights, GraphConfig, NeighbourGraph};

/// The version of the labels, measurements and graph. A model works only with the version that it was trained on.
pub const INPUTS_VERSION: u32 = 1;

/// The inputs for one conformation. Row i of each array of atoms is atom i of the topology.
#[derive(Clone, Debug)]
pub struct ModelBatch {
    /// What was measured.
    pub measurements: Measurements,
    /// The graph, for a model with an encoder.
    pub graph: Option<NeighbourGraph>,
    /// What other programs computed. It is empty for a model that reads the structure alone.
    pub extras: Extras,
}

/// What a topology contributes to every one of its batches, worked out once.
#[derive(Clone, Debug)]
pub struct Featuriser {
    connectivity: Connectivity,
    instruments: Instruments,
    /// Empty unless bond frames are wanted.
    frames: Vec<FrameProbe>,
}

impl Featuriser {
    /// Prepares for the conformations of `topology`.
    pub fn new(topology: &Topology) -> Self {
        let connectivity = Connectivity::new(topology);
        Self { instruments: Instruments::new(topology, &connectivity), connectivity, frames: Vec::new() }
    }

    /// As [`Self::new`], for a model that also reads [`BondFrames`].
    pub fn with_bond_frames(topology: &Topology) -> Self {
        Self {
            frames: (0..topology.atoms().len()).map(|atom| FrameProbe::new(topology, atom)).collect(),
            ..Self::new(topology)
        }
    }

    /// The same, for a model that also reads each residue's [`Measurements::context`].
    pub fn and_context(mut self, topology: &Topology) -> Self {
        self.instruments.context = Some(ContextProbes::new(topology));
        self
    }

    /// The inputs for one conformation of the topology.
    pub fn batch(&self, positions: &[DVec3], graph: Option<&GraphConfig>) -> ModelBatch {
        self.batch_with(positions, graph, Extras::default())
    }

    /// The same, with what other programs computed for it.
    pub fn batch_with(&self, positions: &[DVec3], graph: Option<&GraphConfig>, extras: Extras) -> ModelBatch {
        let bond_frames = BondFrames::measure(&self.frames, positions);
        let measurements = Measurements { bond_frames, ..self.instruments.measure(&self.connectivity, positions) };
        ModelBatch { measurements, graph: graph.map(|config| self.graph(positions, config, &extras.pairs)), extras }
    }

    /// The graph alone, with an edge of weight 1 for each of `pairs`, which are in the order of their receivers.
    pub fn graph(&self, positions: &[DVec3], config: &GraphConfig, pairs: &[ElectronicPair]) -> NeighbourGraph {
        NeighbourGraph::new(&self.connectivity, positions, config, pairs)
    }
}
