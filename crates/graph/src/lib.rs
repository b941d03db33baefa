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

mod connectivity;
mod dihedrals;
mod fields;
mod hydrogen_bonds;
mod labels;
mod measurements;
mod neighbours;

use nmr_molecule::{DVec3, Topology};

use connectivity::Connectivity;
pub use connectivity::{CONNECTIVITY_DESCRIPTORS, kind_descriptors};
pub use dihedrals::{PAIR_DESCRIPTORS, ROTAMER_DESCRIPTORS, SINGLE_DESCRIPTORS};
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
}

/// What a topology contributes to every one of its batches, worked out once.
#[derive(Clone, Debug)]
pub struct Featuriser {
    connectivity: Connectivity,
    instruments: Instruments,
}

impl Featuriser {
    /// Prepares for the conformations of `topology`.
    pub fn new(topology: &Topology) -> Self {
        Self { connectivity: Connectivity::new(topology), instruments: Instruments::new(topology) }
    }

    /// The inputs for one conformation of the topology.
    pub fn batch(&self, positions: &[DVec3], graph: Option<&GraphConfig>) -> ModelBatch {
        let measurements = self.instruments.measure(&self.connectivity, positions);
        ModelBatch { measurements, graph: graph.map(|config| self.graph(positions, config)) }
    }

    /// The graph alone.
    pub fn graph(&self, positions: &[DVec3], config: &GraphConfig) -> NeighbourGraph {
        NeighbourGraph::new(&self.connectivity, positions, config)
    }
}
