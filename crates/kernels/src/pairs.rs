//! The electronic-pair product: a second message on those edges that have a block of features.

use candle_core::{DType, Result, Tensor, bail};
use nmr_irreps::{Irreps, Path, TensorProduct};

use crate::edges::Pair;
use crate::plain::{hidden_values, rank_features};
use crate::radial::radial_functions;
use crate::{ConvolutionShape, ConvolutionWeights, Edges, Form, Picks, select_rows};

/// The learned tensors of a [`PairProduct`], all `f32`.
#[derive(Clone, Debug)]
pub struct PairWeights {
    /// `[mixing_weights]`: the product's own, the same on every edge.
    pub mixing: Tensor,
    /// `[1, radial_width]`: the row of the radial network's last layer that scales each pair's message.
    pub gate_weight: Tensor,
    /// `[1]`
    pub gate_bias: Tensor,
}

/// A fully connected product of the sender's features with an edge's block, times a gate from the radial network.
///
/// Its result is added to that of the [`Convolution`](crate::Convolution) of the same shape, and each message has its
/// edge's share of that mean. Few edges are pairs, so the fused form is the factorised one.
#[derive(Clone, Debug)]
pub struct PairProduct {
    shape: ConvolutionShape,
    /// The block's channels of ranks 0, 1 and 2.
    block: [usize; 3],
    product: TensorProduct,
}

impl PairProduct {
    /// Plans the product for blocks of these irreps.
    /// # Errors
    /// Fails if the shape is invalid, or the block has a rank above 2.
    pub fn new(shape: ConvolutionShape, block: &Irreps) -> Result<Self> {
        let channels = [0, 1, 2].map(|rank| block.channels(rank));
        if block.highest_rank().is_none_or(|rank| rank > 2) {
            bail!("a pair block must have features, and no rank above 2, but is `{block}`");
        }
        let [inputs, right, outputs] = [shape.inputs, channels, shape.outputs()].map(|ranks| Irreps::by_rank(&ranks));
        Ok(Self { shape, block: channels, product: TensorProduct::fully_connected(&inputs, &right, &outputs) })
    }

    /// The number of the product's own weights.
    pub fn mixing_weights(&self) -> usize {
        self.product.weight_count()
    }

    /// Takes and gives rows as [`Convolution::apply`](crate::Convolution::apply) does, whose weights are `radial`.
    /// # Errors
    /// Fails if the weights, the input or the receivers do not fit the shape and the edges.
    pub fn apply(
        &self,
        weights: &PairWeights,
        radial: &ConvolutionWeights,
        input: &Tensor,
        edges: &Edges,
        receivers: Option<&[u32]>,
        form: Form,
    ) -> Result<Tensor> {
        let (rows, device) = (receivers.map_or(edges.atoms(), <[u32]>::len), input.device());
        let row = |atom: u32| receivers.map_or(Some(atom), |all| Some(all.binary_search(&atom).ok()? as u32));
        let (pairs, destinations): (Vec<_>, Vec<_>) =
            edges.pairs().iter().filter_map(|pair| Some((pair, row(pair.receiver)?))).unzip();
        if let Some(pair) = pairs.iter().find(|pair| pair.block.len() != self.block_offset(3)) {
            bail!("a pair block has {} values, not {}", pair.block.len(), self.block_offset(3));
        }
        let zeros =
            |rank: usize| Tensor::zeros((rows, (2 * rank + 1) * self.shape.outputs()[rank]), DType::F32, device);
        let mut sums = (0..3).map(zeros).collect::<Result<Vec<_>>>()?;
        if pairs.is_empty() {
            return Tensor::cat(&sums, 1);
        }
        let gates = self.gates(weights, radial, edges, &pairs)?;
        let senders = Tensor::from_iter(pairs.iter().map(|pair| pair.sender), device)?;
        let mut received = vec![Vec::new(); rows];
        (0..).zip(destinations).for_each(|(pair, row)| received[row as usize].push(pair));
        let received = Picks::new(received);
        for path in self.product.paths() {
            let mixing = weights.mixing.narrow(0, path.weight_offset, path.weight_count())?;
            let features = rank_features(&self.shape, input, path.left.rank)?;
            let route = if form == Form::Literal { on_edges } else { on_senders };
            let messages = route(path, &self.couplers(path, &pairs, input)?, &features, &senders, &mixing)?;
            let gated = messages.reshape((pairs.len(), ()))?.broadcast_mul(&gates)?;
            sums[path.output.rank] = sums[path.output.rank].add(&received.sum(&gated, form)?)?;
        }
        Tensor::cat(&sums, 1)
    }

    fn block_offset(&self, rank: usize) -> usize {
        (0..rank).map(|lower| (2 * lower + 1) * self.block[lower]).sum()
    }

    /// Each pair's gate times its share, `[pairs, 1]`.
    fn gates(
        &self,
        weights: &PairWeights,
        radial: &ConvolutionWeights,
        edges: &Edges,
        pairs: &[&Pair],
    ) -> Result<Tensor> {
        let device = weights.mixing.device();
        let descriptors = pairs.iter().flat_map(|pair| {
            let functions = radial_functions(pair.vector.map(f64::from), self.shape.cutoff.into());
            let kind = edges.list().kind_descriptors[usize::from(pair.kind)].iter().copied();
            functions.take(self.shape.radial_functions).map(|value| value as f32).chain(kind)
        });
        let hidden = hidden_values(radial, &Tensor::from_iter(descriptors, device)?.reshape((pairs.len(), ()))?)?;
        let shares = Tensor::from_iter(pairs.iter().map(|pair| pair.share), device)?.unsqueeze(1)?;
        hidden.matmul(&weights.gate_weight.t()?)?.broadcast_add(&weights.gate_bias)? * shares
    }

    /// Each pair's block, coupled for one path: `[pairs, output components, input components, block channels]`.
    fn couplers(&self, path: &Path, pairs: &[&Pair], like: &Tensor) -> Result<Tensor> {
        let (outputs, inputs, channels) = (path.output.components(), path.left.components(), path.right.channels);
        let (coupling, mut dense) = (path.coupling(), vec![0f32; pairs.len() * outputs * inputs * channels]);
        for (pair, dense) in pairs.iter().zip(dense.chunks_mut(outputs * inputs * channels)) {
            let block = pair.block[self.block_offset(path.right.rank)..].chunks(path.right.components());
            for (channel, components) in block.take(channels).enumerate() {
                for &([input, own, output], value) in coupling.entries() {
                    dense[(output * inputs + input) * channels + channel] +=
                        (path.scale * value) as f32 * components[own];
                }
            }
        }
        Tensor::from_vec(dense, (pairs.len(), outputs, inputs, channels), like.device())
    }
}

/// As defined: couples every input channel with every block channel on each edge, and then mixes them.
fn on_edges(path: &Path, couplers: &Tensor, features: &Tensor, senders: &Tensor, mixing: &Tensor) -> Result<Tensor> {
    let couplers = couplers.transpose(2, 3)?.contiguous()?.flatten(1, 2)?;
    let coupled = couplers.matmul(&features.index_select(senders, 0)?)?;
    let coupled = coupled.reshape(((), path.right.channels, path.left.channels))?.transpose(1, 2)?.flatten_from(1)?;
    coupled.matmul(&mixing.reshape(((), path.output.channels))?)
}

/// The weights are the same on every edge, so they can mix each atom's channels once.
fn on_senders(path: &Path, couplers: &Tensor, features: &Tensor, senders: &Tensor, mixing: &Tensor) -> Result<Tensor> {
    let mixed = features.flatten_to(1)?.matmul(&mixing.reshape((path.left.channels, ()))?)?;
    let mixed = mixed.reshape((features.dim(0)?, (), path.output.channels))?;
    couplers.flatten_from(2)?.matmul(&select_rows(&mixed, senders)?)
}
