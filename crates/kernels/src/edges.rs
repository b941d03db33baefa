//! The neighbour graph as the convolution reads it.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use candle_core::Device;

use crate::ConvolutionShape;
use crate::padded::PaddedGraph;

/// Directed edges, grouped by receiver. An atom may have none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct EdgeList {
    /// Atom `i` receives the edges `offsets[i]..offsets[i + 1]`.
    pub offsets: Vec<u32>,
    /// The atom that each edge comes from.
    pub senders: Vec<u32>,
    /// The receiver's position minus the sender's, in Å.
    pub vectors: Vec<[f32; 3]>,
    /// Not negative and not normalised. A layer takes the weighted mean, which is zero if the weights sum to zero.
    pub weights: Vec<f32>,
    /// Each edge's row of `kind_descriptors`.
    pub kinds: Vec<u16>,
    /// The connectivity descriptors of each kind of edge.
    pub kind_descriptors: Vec<Vec<f32>>,
}

/// The features that one edge has beside its direction.
#[derive(Clone, Debug, PartialEq)]
pub struct PairBlock {
    /// The edge's place in its [`EdgeList`].
    pub edge: usize,
    /// Rank 0, then 1, then 2. Within a rank, each channel's components in turn, as in e3nn.
    pub values: Vec<f32>,
}

/// An edge that has a [`PairBlock`].
#[derive(Debug)]
pub(crate) struct Pair {
    pub receiver: u32,
    pub sender: u32,
    pub vector: [f32; 3],
    pub share: f32,
    pub kind: u16,
    pub block: Vec<f32>,
}

/// Why an [`EdgeList`] is not a graph.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EdgeError {
    /// The offsets do not divide the edges among the atoms.
    #[error("the offsets must rise from 0 to the number of edges, {0}")]
    Offsets(usize),
    /// The lists of senders, vectors, weights and kinds have these lengths, which differ.
    #[error("there must be as many senders as vectors, weights and kinds, but there are {0:?}")]
    Lengths([usize; 4]),
    /// A row of descriptors is unusable.
    #[error("the descriptors of kind {0} are not finite, or not as many as those of kind 0")]
    Descriptors(usize),
    /// One edge is unusable.
    #[error("edge {edge} has {fault}")]
    Edge {
        /// Its index.
        edge: usize,
        /// What is wrong with it.
        fault: &'static str,
    },
}

/// A checked [`EdgeList`]. Clones share it.
#[derive(Clone, Debug)]
pub struct Edges(Arc<Graph>);

#[derive(Debug)]
struct Graph {
    /// Its weights are shares: each receiver's sum to at most 1.
    list: EdgeList,
    pairs: Vec<Pair>,
    by_sender: OnceLock<BySender>,
    /// With the number of radial functions and the cutoff that it was laid out for.
    padded: OnceLock<((usize, f32), PaddedGraph)>,
}

/// An edge with a smaller share than this changes no `f32` sum, but could breed slow subnormal numbers.
const SMALLEST_SHARE: f32 = 1e-10;

impl Edges {
    /// Checks the list, turns its weights into shares of each receiver's mean, and drops the edges with no share.
    /// # Errors
    /// Fails if the lists contradict each other, or hold a value that is not finite.
    pub fn new(list: EdgeList) -> Result<Self, EdgeError> {
        Self::with_pairs(list, Vec::new(), 0.0)
    }

    /// Does the same as [`Self::new`], but some edges are electronic pairs, and no mean divides by under `least_weight`.
    /// # Errors
    /// Fails as [`Self::new`] does, and if a block names no edge.
    pub fn with_pairs(mut list: EdgeList, blocks: Vec<PairBlock>, least_weight: f32) -> Result<Self, EdgeError> {
        list.check_layout()?;
        if let Some(error) = (0..list.senders.len()).find_map(|edge| list.edge_error(edge)) {
            return Err(error);
        }
        let pairs = blocks.into_iter().map(|block| list.pair(block, least_weight)).collect::<Result<_, _>>()?;
        list.normalise(least_weight);
        Ok(Self(Arc::new(Graph { list, pairs, by_sender: OnceLock::new(), padded: OnceLock::new() })))
    }

    /// The number of atoms.
    pub fn atoms(&self) -> usize {
        self.0.list.offsets.len() - 1
    }

    pub(crate) fn list(&self) -> &EdgeList {
        &self.0.list
    }

    pub(crate) fn pairs(&self) -> &[Pair] {
        &self.0.pairs
    }

    pub(crate) fn incoming(&self, atom: usize) -> Range<usize> {
        span(&self.0.list.offsets, atom)
    }

    /// The edges as tensors. Those for the first layer that asks stay on its device, for the others.
    pub(crate) fn padded(&self, shape: &ConvolutionShape, device: &Device) -> candle_core::Result<PaddedGraph> {
        let (key, EdgeList { senders, vectors, weights, kinds, kind_descriptors, .. }) =
            ((shape.radial_functions, shape.cutoff), self.list());
        if let Some((_, known)) =
            self.0.padded.get().filter(|own| own.0 == key && own.1.senders.device().same_device(device))
        {
            return Ok(known.clone());
        }
        let edge = |k: usize| (senders[k], vectors[k], weights[k], &kind_descriptors[usize::from(kinds[k])][..]);
        let padded = PaddedGraph::new(shape, self.atoms(), |atom| self.incoming(atom).map(edge), device)?;
        self.0.padded.get_or_init(|| (key, padded.clone()));
        Ok(padded)
    }

    /// The edges that an atom sends.
    pub(crate) fn outgoing(&self, atom: usize) -> &[Outgoing] {
        let by_sender = self.0.by_sender.get_or_init(|| BySender::new(self));
        &by_sender.edges[span(&by_sender.offsets, atom)]
    }
}

fn span(offsets: &[u32], atom: usize) -> Range<usize> {
    offsets[atom] as usize..offsets[atom + 1] as usize
}

impl EdgeList {
    fn check_layout(&self) -> Result<(), EdgeError> {
        let edges = self.senders.len();
        let lengths = [edges, self.vectors.len(), self.weights.len(), self.kinds.len()];
        if lengths != [edges; 4] {
            return Err(EdgeError::Lengths(lengths));
        }
        let ends = [self.offsets.first(), self.offsets.last()].map(|offset| offset.map(|&offset| offset as usize));
        if ends != [Some(0), Some(edges)] || !self.offsets.is_sorted() {
            return Err(EdgeError::Offsets(edges));
        }
        let unusable = |row: &Vec<f32>| row.len() != self.kind_descriptors[0].len() || !all_finite(row);
        self.kind_descriptors.iter().position(unusable).map_or(Ok(()), |kind| Err(EdgeError::Descriptors(kind)))
    }

    fn edge_error(&self, edge: usize) -> Option<EdgeError> {
        let fault = if self.senders[edge] as usize >= self.offsets.len() - 1 {
            "a sender that is not an atom"
        } else if usize::from(self.kinds[edge]) >= self.kind_descriptors.len() {
            "a kind with no descriptors"
        } else if !all_finite(&self.vectors[edge]) {
            "a vector that is not finite"
        } else if !(0.0..f32::INFINITY).contains(&self.weights[edge]) {
            "a weight that is negative or not finite"
        } else {
            return None;
        };
        Some(EdgeError::Edge { edge, fault })
    }

    fn pair(&self, PairBlock { edge, values }: PairBlock, least_weight: f32) -> Result<Pair, EdgeError> {
        if edge >= self.senders.len() || !all_finite(&values) {
            return Err(EdgeError::Edge { edge, fault: "a pair block, but does not exist or is not finite" });
        }
        let receiver = self.offsets.partition_point(|&offset| offset as usize <= edge) - 1;
        let total: f32 = self.weights[span(&self.offsets, receiver)].iter().sum();
        let share = self.weights[edge] / total.max(least_weight).max(f32::MIN_POSITIVE);
        let (sender, vector, kind) = (self.senders[edge], self.vectors[edge], self.kinds[edge]);
        Ok(Pair { receiver: receiver as u32, sender, vector, share, kind, block: values })
    }

    fn normalise(&mut self, least_weight: f32) {
        let (mut start, mut kept) = (0, 0);
        for offset in &mut self.offsets[1..] {
            let incoming = start..*offset as usize;
            start = incoming.end;
            let total: f64 = self.weights[incoming.clone()].iter().copied().map(f64::from).sum();
            let scale = if total > 0.0 { total.max(least_weight.into()).recip() } else { 0.0 };
            for edge in incoming {
                let share = (f64::from(self.weights[edge]) * scale) as f32;
                if share >= SMALLEST_SHARE {
                    self.senders[kept] = self.senders[edge];
                    self.vectors[kept] = self.vectors[edge];
                    self.kinds[kept] = self.kinds[edge];
                    self.weights[kept] = share;
                    kept += 1;
                }
            }
            *offset = kept as u32;
        }
        self.senders.truncate(kept);
        self.vectors.truncate(kept);
        self.kinds.truncate(kept);
        self.weights.truncate(kept);
    }
}

fn all_finite(values: &[f32]) -> bool {
    values.iter().all(|value| value.is_finite())
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Outgoing {
    pub edge: u32,
    pub receiver: u32,
}

#[derive(Debug)]
struct BySender {
    offsets: Vec<u32>,
    edges: Vec<Outgoing>,
}

impl BySender {
    /// A counting sort, which keeps each sender's receivers in ascending order.
    fn new(graph: &Edges) -> Self {
        let senders = &graph.list().senders;
        let mut offsets = vec![0; graph.atoms() + 1];
        for &sender in senders {
            offsets[sender as usize + 1] += 1;
        }
        for atom in 0..graph.atoms() {
            offsets[atom + 1] += offsets[atom];
        }
        let mut next = offsets.clone();
        let mut edges = vec![Outgoing::default(); senders.len()];
        for receiver in 0..graph.atoms() {
            for edge in graph.incoming(receiver) {
                let place = &mut next[senders[edge] as usize];
                edges[*place as usize] = Outgoing { edge: edge as u32, receiver: receiver as u32 };
                *place += 1;
            }
        }
        Self { offsets, edges }
    }
}
