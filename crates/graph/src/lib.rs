//! A network's view of a protein: labels, measurements, dihedral descriptors and the neighbour graph.
//!
//! Labels depend on the topology alone. Everything else is smooth in the coordinates, and blind to the names that
//! files give to equivalent atoms. This crate knows nothing of Candle or files.
//!
//! ```
//! use nmr_graph::{Featuriser, GraphConfig, SCALARS};
//! use nmr_molecule::{Preparation, Protein};
//!
//! let structure = nmr_formats::read_structure(&nmr_formats::Source::Path("../../testdata/1ubi.pdb".into()))?;
//! let frame = structure.frame.unwrap();
//! let protein = Protein::prepare(structure.listing.into(), &frame, &Preparation::default())?;
//! let positions = protein.conformation(&frame)?.positions;
//!
//! let batch = Featuriser::new(protein.topology()).batch(&positions, Some(&GraphConfig::default()));
//! assert_eq!(batch.measurements.scalars.len(), 1231);
//! assert_eq!(SCALARS.len(), 35);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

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
pub use extras::{Condition, ElectronicPair, Extras, PAIR_BLOCK, PAIR_EDGE_DESCRIPTORS};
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
        let bond_frames = BondFrames::measure(&self.frames, positions);
        let measurements = Measurements { bond_frames, ..self.instruments.measure(&self.connectivity, positions) };
        ModelBatch { measurements, graph: graph.map(|config| self.graph(positions, config)), extras: Extras::default() }
    }

    /// The graph alone.
    pub fn graph(&self, positions: &[DVec3], config: &GraphConfig) -> NeighbourGraph {
        NeighbourGraph::new(&self.connectivity, positions, config, &[])
    }

    /// The graph with an edge of weight 1 for each of `pairs`, which are in the order of their receivers.
    pub fn graph_with_pairs(
        &self,
        positions: &[DVec3],
        config: &GraphConfig,
        pairs: &[ElectronicPair],
    ) -> NeighbourGraph {
        NeighbourGraph::new(&self.connectivity, positions, config, pairs)
    }
}
