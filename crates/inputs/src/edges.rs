//! A batch's graph as the convolution reads it.

use candle_core::{Error, Result, bail};
use nmr_encoder::{EdgeList, Edges, PairBlock};
use nmr_graph::{
    CONNECTIVITY_DESCRIPTORS, Condition, ElectronicPair, NeighbourGraph, PAIR_EDGE_DESCRIPTORS, kind_descriptors,
};

use crate::EncoderSettings;

/// The descriptors of an edge that a radial network reads, beside the functions of its length.
pub(crate) fn descriptor_count(condition: Condition) -> usize {
    CONNECTIVITY_DESCRIPTORS + if condition.has_mopac() { PAIR_EDGE_DESCRIPTORS } else { 0 }
}

/// Converts a graph that was made with these `pairs`. Each pair's edge becomes a kind of its own.
/// # Errors
/// Fails if the graph lacks a pair, or the settings read none.
pub fn edges(settings: &EncoderSettings, mut graph: NeighbourGraph, pairs: &[ElectronicPair]) -> Result<Edges> {
    let condition = settings.condition;
    if !pairs.is_empty() && !condition.has_mopac() {
        bail!("the batch has electronic pairs, which the model does not read");
    }
    let mut kind_descriptors = kind_descriptors();
    kind_descriptors.iter_mut().for_each(|row| row.resize(descriptor_count(condition), 0.0));
    let mut blocks = Vec::new();
    for pair in pairs {
        let Some(edge) = graph.edge(pair.receiver, pair.sender) else { bail!("the graph lacks an electronic pair") };
        let Ok(kind) = kind_descriptors.len().try_into() else {
            bail!("there are {} electronic pairs, but at most {} can be read", pairs.len(), blocks.len())
        };
        let connectivity = &kind_descriptors[usize::from(graph.kinds[edge])][..CONNECTIVITY_DESCRIPTORS];
        kind_descriptors.push([connectivity, &pair.descriptors].concat());
        graph.kinds[edge] = kind;
        blocks.push(PairBlock { edge, values: pair.block.into() });
    }
    let NeighbourGraph { offsets, senders, vectors, weights, kinds } = graph;
    let list = EdgeList { offsets, senders, vectors, weights, kinds, kind_descriptors };
    Edges::with_pairs(list, blocks, settings.graph.least_weight()).map_err(Error::wrap)
}
