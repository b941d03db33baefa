//! Prepares blocks once for a topology, and measures each of its conformations.

use std::borrow::Cow;
use std::sync::Arc;

use nmr_molecule::{Conformation, DVec3, Topology};

use crate::block::Measure;
use crate::connectivity::Connectivity;
use crate::contacts::Backbones;
use crate::shared::{FrameMeasurements, SharedPreparation};
use crate::{
    Block, ElectronicPair, Extras, GraphConfig, Measurements, ModelBatch, NeighbourGraph, PUBLISHED_BLOCKS, block,
};

/// Measures the conformations of one topology. Its hetero groups follow the protein's atoms and residues.
pub struct Featuriser {
    /// The topology with its hetero groups, if it has any.
    pub(crate) complex: Option<Arc<Topology>>,
    pub(crate) connectivity: Connectivity,
    pub(crate) blocks: Vec<(&'static Block, Option<Measure>)>,
    /// Present if contacts are wanted.
    backbones: Option<Backbones>,
}

impl Featuriser {
    /// Prepares the [`PUBLISHED_BLOCKS`].
    pub fn new(topology: &Topology) -> Self {
        Self::with_blocks(topology, PUBLISHED_BLOCKS.into_iter().filter_map(block))
    }

    /// Prepares these blocks, and does no work for any other.
    pub fn with_blocks(topology: &Topology, blocks: impl IntoIterator<Item = &'static Block>) -> Self {
        let (complex, topology) = (topology.complex().cloned(), topology.with_hetero());
        let connectivity = Connectivity::new(topology);
        let shared = SharedPreparation::new(topology, &connectivity);
        let blocks =
            Vec::from_iter(blocks.into_iter().map(|block| (block, block.prepare.map(|prepare| prepare(&shared)))));
        let backbones = blocks.iter().any(|own| own.0.name == "residue_contacts").then(|| Backbones::new(topology));
        Self { complex, connectivity, blocks, backbones }
    }

    /// Measures one conformation of the topology, and finds its graph if there are settings for one.
    pub fn batch(&self, conformation: &Conformation, graph: Option<&GraphConfig>) -> ModelBatch {
        self.batch_with(conformation, graph, Extras::default())
    }

    /// Does the same as [`Self::batch`], and adds what other programs computed for the conformation.
    pub fn batch_with(&self, conformation: &Conformation, graph: Option<&GraphConfig>, extras: Extras) -> ModelBatch {
        let (hetero_positions, connectivity) = (&conformation.hetero_positions, &self.connectivity);
        let positions = &*self.positions(conformation);
        let frame = FrameMeasurements { positions, hetero_positions, connectivity, parts: Default::default() };
        let values = |measure: &Option<Measure>| measure.as_ref().map(|measure| measure(&frame)).unwrap_or_default();
        let blocks = self.blocks.iter().map(|(block, measure)| (*block, values(measure))).collect();
        let measurements = Measurements { atoms: positions.len(), residues: connectivity.neighbours().len(), blocks };
        let contacts = self.backbones.as_ref().map(|own| own.contacts(connectivity, positions)).unwrap_or_default();
        ModelBatch {
            measurements,
            graph: graph.map(|config| self.graph(positions, config, &extras.pairs)),
            contacts,
            extras,
        }
    }

    /// The positions of the graph's atoms: the protein's, and then those of the hetero groups.
    pub fn positions<'a>(&self, conformation: &'a Conformation) -> Cow<'a, [DVec3]> {
        let of_complex = self.complex.as_ref().map(|complex| complex.complex_positions(conformation));
        of_complex.map_or(Cow::Borrowed(&conformation.positions), Cow::Owned)
    }

    /// Finds the graph alone for those [positions](Self::positions), with an edge of weight 1 for each of `pairs`,
    /// which are in the order of their receivers.
    pub fn graph(&self, positions: &[DVec3], config: &GraphConfig, pairs: &[ElectronicPair]) -> NeighbourGraph {
        NeighbourGraph::new(&self.connectivity, positions, config, pairs)
    }
}
