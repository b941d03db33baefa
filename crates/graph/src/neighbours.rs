//! The neighbour graph: each atom's nearest neighbours within a cutoff, and its bonds.

use nmr_molecule::{DVec3, Grid};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::ElectronicPair;
use crate::connectivity::Connectivity;

/// In Å: inside a protein, this holds more than 64 atoms.
const FIRST_SEARCH: f64 = 6.0;
/// The receivers whose edges are found before they are appended, which bounds the memory held twice.
const BLOCK: usize = 8192;

/// How much each edge counts in a layer's mean.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EdgeWeights {
    /// All the same, so that the output jumps when a neighbour is replaced.
    Equal,
    /// Falling to zero at the cutoff or at the first neighbour left out, whichever is nearer. Bonds keep weight 1.
    Faded,
    /// As `Faded`, but where an atom has too few neighbours for the weights to reach their usual sum, the mean counts
    /// the rest as silent. Otherwise each message would be amplified in a small peptide or a loose tail.
    Padded,
}

impl GraphConfig {
    fn sends(&self, connectivity: &Connectivity, atom: usize) -> bool {
        !self.heavy_senders || connectivity.is_heavy[atom]
    }

    /// The least sum of weights that a layer's mean divides by. At an even density, faded weights have a mean of 8/15.
    pub fn least_weight(&self) -> f32 {
        if self.weights == EdgeWeights::Padded { self.neighbours as f32 / 2.0 } else { 0.0 }
    }
}

/// Which edges a graph has.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GraphConfig {
    /// The most neighbours of an atom, apart from its bonds.
    pub neighbours: usize,
    /// The longest edge, in Å.
    pub cutoff: f64,
    /// How the edges are weighted.
    pub weights: EdgeWeights,
    /// Whether only heavy atoms send. A shift model then computes hydrogens in its last layer alone.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub heavy_senders: bool,
}

impl Default for GraphConfig {
    fn default() -> Self {
        Self { neighbours: 64, cutoff: 8.0, weights: EdgeWeights::Faded, heavy_senders: false }
    }
}

/// Directed edges, ordered by receiver and then by sender.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NeighbourGraph {
    /// Where each receiver's edges start, and then their total.
    pub offsets: Vec<u32>,
    /// The sender of each edge.
    pub senders: Vec<u32>,
    /// The receiver's position less the sender's, in Å.
    pub vectors: Vec<[f32; 3]>,
    /// The weight of each edge, from 0 to 1.
    pub weights: Vec<f32>,
    /// Rows of [`kind_descriptors`](crate::kind_descriptors).
    pub kinds: Vec<u16>,
}

struct Edge {
    sender: u32,
    vector: [f32; 3],
    weight: f32,
    kind: u16,
}

impl NeighbourGraph {
    pub(crate) fn new(
        connectivity: &Connectivity,
        positions: &[DVec3],
        config: &GraphConfig,
        pairs: &[ElectronicPair],
    ) -> Self {
        let senders = positions.iter().copied().enumerate().filter(|own| config.sends(connectivity, own.0));
        let grid = Grid::new(senders, FIRST_SEARCH / 2.0);
        let mut graph = Self { offsets: vec![0], ..Self::default() };
        for first in (0..positions.len()).step_by(BLOCK) {
            let receivers = (first..positions.len().min(first + BLOCK)).into_par_iter();
            let incoming =
                |near: &mut Vec<_>, receiver| incoming(connectivity, positions, config, &grid, pairs, receiver, near);
            for edges in receivers.map_init(Vec::new, incoming).collect::<Vec<_>>() {
                graph.senders.extend(edges.iter().map(|edge| edge.sender));
                graph.vectors.extend(edges.iter().map(|edge| edge.vector));
                graph.weights.extend(edges.iter().map(|edge| edge.weight));
                graph.kinds.extend(edges.iter().map(|edge| edge.kind));
                graph.offsets.push(graph.senders.len() as u32);
            }
        }
        graph
    }

    /// The edges into `atoms`, which must hold every sender. `places` gives each of them its place among them.
    pub fn among(&self, atoms: &[u32], places: &[u32]) -> Self {
        let mut graph = Self { offsets: vec![0], ..Self::default() };
        for &atom in atoms {
            let edges = self.offsets[atom as usize] as usize..self.offsets[atom as usize + 1] as usize;
            graph.senders.extend(self.senders[edges.clone()].iter().map(|&sender| places[sender as usize]));
            graph.vectors.extend(&self.vectors[edges.clone()]);
            graph.weights.extend(&self.weights[edges.clone()]);
            graph.kinds.extend(&self.kinds[edges]);
            graph.offsets.push(graph.senders.len() as u32);
        }
        graph
    }

    /// The place of the edge from `sender` to `receiver`, if there is one.
    pub fn edge(&self, receiver: usize, sender: usize) -> Option<usize> {
        let (start, end) = (*self.offsets.get(receiver)? as usize, *self.offsets.get(receiver + 1)? as usize);
        Some(start + self.senders.get(start..end)?.binary_search(&sender.try_into().ok()?).ok()?)
    }
}

/// `near` is scratch space, for squared distances and senders.
fn incoming(
    connectivity: &Connectivity,
    positions: &[DVec3],
    config: &GraphConfig,
    grid: &Grid,
    pairs: &[ElectronicPair],
    receiver: usize,
    near: &mut Vec<(f64, usize)>,
) -> Vec<Edge> {
    let mut horizon = config.cutoff * config.cutoff;
    for radius in [FIRST_SEARCH.min(config.cutoff), config.cutoff] {
        near.clear();
        grid.for_each_near(positions[receiver], radius, |sender, offset| {
            near.extend((sender != receiver).then(|| (offset.length_squared(), sender)));
        });
        if near.len() > config.neighbours {
            horizon = near.select_nth_unstable_by_key(config.neighbours, |edge| (edge.0.to_bits(), edge.1)).1.0;
            near.truncate(config.neighbours);
            break;
        }
    }
    // Listed at no distance, a bond or a pair gets weight 1 and takes the place of the same neighbour.
    let own = pairs[pairs.partition_point(|pair| pair.receiver < receiver)..].iter();
    let paired = own.take_while(|pair| pair.receiver == receiver).map(|pair| pair.sender);
    let paired = paired.filter(|&sender| sender < positions.len());
    let bonded = connectivity.bonded_to(receiver).filter(|&sender| config.sends(connectivity, sender));
    near.extend(bonded.chain(paired).map(|sender| (0.0, sender)));
    near.sort_unstable_by_key(|edge| (edge.1, edge.0.to_bits()));
    near.dedup_by_key(|edge| edge.1);
    let edge = |&(squared, sender): &(f64, usize)| Edge {
        sender: sender as u32,
        vector: (positions[receiver] - positions[sender]).as_vec3().to_array(),
        weight: match config.weights {
            EdgeWeights::Equal => 1.0,
            EdgeWeights::Faded | EdgeWeights::Padded => (1.0 - (squared / horizon).powi(3)).powi(2) as f32,
        },
        kind: connectivity.kind(receiver, sender),
    };
    near.iter().map(edge).collect()
}
