//! The literal and factorised forms of the convolution, in plain Candle operations.

use candle_core::{DType, Device, Result, Tensor};
use nmr_irreps::{HARMONICS, Path, harmonics};

use crate::gather::gather;
use crate::radial::radial_functions;
use crate::{ConvolutionShape, ConvolutionWeights, Edges};

/// The radial network makes every mixing weight of every edge, and each path applies its own.
pub(crate) fn literal(
    shape: &ConvolutionShape,
    weights: &ConvolutionWeights,
    input: &Tensor,
    edges: &Edges,
    receivers: &[u32],
) -> Result<Tensor> {
    let graph = DenseGraph::new(shape, edges, receivers, input.device())?;
    let hidden = hidden_values(weights, &graph.descriptors)?;
    sum_paths(shape, weights, input, &graph, |path, features| {
        let (weight, bias) = last_layer(path, weights)?;
        let mixing = hidden.matmul(&weight.t()?)?.broadcast_add(&bias)?;
        let mixing = mixing.reshape(((), path.left.channels, path.output.channels))?;
        graph.sum_edges(&graph.couple(path, features)?.matmul(&mixing)?)
    })
}

/// The radial network's last layer is linear, so it can act once on each atom and the mixing weights never exist.
pub(crate) fn factorised(
    shape: &ConvolutionShape,
    weights: &ConvolutionWeights,
    input: &Tensor,
    edges: &Edges,
    receivers: &[u32],
) -> Result<Tensor> {
    let graph = DenseGraph::new(shape, edges, receivers, input.device())?;
    // A constant 1 after the hidden values carries the bias.
    let ones = Tensor::ones((graph.rows * graph.degree, 1), DType::F32, input.device())?;
    let hidden = Tensor::cat(&[hidden_values(weights, &graph.descriptors)?, ones], 1)?;
    sum_paths(shape, weights, input, &graph, |path, features| {
        let (weight, bias) = last_layer(path, weights)?;
        let layer = Tensor::cat(&[weight, bias.unsqueeze(1)?], 1)?;
        let layer = layer.reshape((path.left.channels, path.output.channels, ()))?.transpose(1, 2)?.contiguous()?;
        let route = if shape.on_sender(path) { on_sender } else { on_receiver };
        route(path, &graph, &hidden, &layer, features)
    })
}

/// Multiplies each atom's scalars into the layer `[inputs, hidden, outputs]`, then contracts on each edge.
fn on_sender(path: &Path, graph: &DenseGraph, hidden: &Tensor, layer: &Tensor, scalars: &Tensor) -> Result<Tensor> {
    let table = scalars.squeeze(1)?.matmul(&layer.flatten_from(1)?)?;
    let table = gather(&table, &graph.senders)?.reshape(((), hidden.dim(1)?, path.output.channels))?;
    let amplitudes = hidden.unsqueeze(1)?.matmul(&table)?;
    graph.sum_edges(&graph.couplers(path)?.broadcast_mul(&amplitudes)?)
}

/// Sums hidden ⊗ coupled values over each receiver's edges, then applies the layer `[inputs, hidden, outputs]`.
fn on_receiver(path: &Path, graph: &DenseGraph, hidden: &Tensor, layer: &Tensor, features: &Tensor) -> Result<Tensor> {
    let coupled = graph.couple(path, features)?.reshape((graph.rows, graph.degree, ()))?;
    let moments = coupled.t()?.matmul(&hidden.reshape((graph.rows, graph.degree, ()))?)?;
    let moments = moments.reshape((graph.rows * path.output.components(), ()))?;
    moments.matmul(&layer.flatten_to(1)?)?.reshape((graph.rows, ()))
}

/// The rows of the radial network's last layer that make one path's mixing weights.
fn last_layer(path: &Path, weights: &ConvolutionWeights) -> Result<(Tensor, Tensor)> {
    let rows = |tensor: &Tensor| tensor.narrow(0, path.weight_offset, path.weight_count());
    Ok((rows(&weights.output_weight)?, rows(&weights.output_bias)?))
}

/// Adds to the self-interaction each path's mean message, `[rows, components × channels]`.
fn sum_paths(
    shape: &ConvolutionShape,
    weights: &ConvolutionWeights,
    input: &Tensor,
    graph: &DenseGraph,
    mean_message: impl Fn(&Path, &Tensor) -> Result<Tensor>,
) -> Result<Tensor> {
    let own = gather(input, &graph.receivers)?;
    let mut sums = (0..3).map(|rank| self_interaction(shape, weights, &own, rank)).collect::<Result<Vec<_>>>()?;
    for path in shape.product().paths() {
        let message = mean_message(path, &rank_features(shape, input, path.left.rank)?)?;
        sums[path.output.rank] = sums[path.output.rank].add(&message)?;
    }
    Tensor::cat(&sums, 1)
}

fn self_interaction(
    shape: &ConvolutionShape,
    weights: &ConvolutionWeights,
    own: &Tensor,
    rank: usize,
) -> Result<Tensor> {
    let (rows, inputs, outputs) = (own.dim(0)?, shape.inputs[rank], shape.outputs()[rank]);
    if inputs == 0 {
        return Tensor::zeros((rows, (2 * rank + 1) * outputs), DType::F32, own.device());
    }
    let matrix = weights.self_interaction.narrow(0, shape.self_interaction_offset(rank), inputs * outputs)?;
    let matrix = (matrix.reshape((inputs, outputs))? * shape.self_interaction_scale(rank))?;
    rank_features(shape, own, rank)?.flatten_to(1)?.matmul(&matrix)?.reshape((rows, ()))
}

/// One rank of the input as `[atoms, components, channels]`.
pub(crate) fn rank_features(shape: &ConvolutionShape, input: &Tensor, rank: usize) -> Result<Tensor> {
    let (components, channels) = (2 * rank + 1, shape.inputs[rank]);
    input.narrow(1, shape.input_offset(rank), components * channels)?.contiguous()?.reshape(((), components, channels))
}

/// The radial network's hidden values `[edges, radial_width]`, from `[edges, radial_functions + connectivity]`.
pub(crate) fn hidden_values(weights: &ConvolutionWeights, descriptors: &Tensor) -> Result<Tensor> {
    let weight = Tensor::cat(&[&weights.hidden_weight, &weights.connectivity_weight], 1)?;
    descriptors.matmul(&weight.t()?)?.broadcast_add(&weights.hidden_bias)?.silu()
}

/// The receivers' edges as tensors. Edges with no share bring every receiver up to the same number, `degree`.
struct DenseGraph {
    rows: usize,
    degree: usize,
    receivers: Tensor,
    senders: Tensor,
    /// `[edges, 9]`, times each edge's share.
    harmonics: Tensor,
    /// `[edges, radial_functions + connectivity]`
    descriptors: Tensor,
}

impl DenseGraph {
    fn new(shape: &ConvolutionShape, edges: &Edges, receivers: &[u32], device: &Device) -> Result<Self> {
        let list = edges.list();
        let degree = receivers.iter().map(|&atom| edges.incoming(atom as usize).len()).fold(1, usize::max);
        let width = shape.radial_functions + shape.connectivity;
        let (mut senders, mut angular, mut descriptors) = (Vec::new(), Vec::new(), Vec::new());
        for (row, &atom) in receivers.iter().enumerate() {
            for edge in edges.incoming(atom as usize) {
                let vector = list.vectors[edge].map(f64::from);
                let radial = radial_functions(vector, shape.cutoff.into()).take(shape.radial_functions);
                senders.push(list.senders[edge]);
                angular.extend(harmonics(vector).map(|value| value as f32 * list.weights[edge]));
                descriptors.extend(radial.map(|value| value as f32));
                descriptors.extend(&list.kind_descriptors[usize::from(list.kinds[edge])]);
            }
            senders.resize((row + 1) * degree, atom);
            angular.resize(senders.len() * HARMONICS, 0.0);
            descriptors.resize(senders.len() * width, 0.0);
        }
        Ok(Self {
            rows: receivers.len(),
            degree,
            receivers: Tensor::new(receivers, device)?,
            harmonics: Tensor::from_vec(angular, (senders.len(), HARMONICS), device)?,
            descriptors: Tensor::from_vec(descriptors, (senders.len(), width), device)?,
            senders: Tensor::new(senders, device)?,
        })
    }

    /// Each edge's map from a path's input components to its output components, `[edges, outputs, inputs]`.
    fn couplers(&self, path: &Path) -> Result<Tensor> {
        let (inputs, outputs) = (path.left.components(), path.output.components());
        let mut dense = vec![0f32; HARMONICS * outputs * inputs];
        for &([input, harmonic, output], value) in path.coupling().entries() {
            dense[((path.right.rank.pow(2) + harmonic) * outputs + output) * inputs + input] =
                (path.scale * value) as f32;
        }
        let dense = Tensor::from_vec(dense, (HARMONICS, outputs * inputs), self.harmonics.device())?;
        self.harmonics.matmul(&dense)?.reshape(((), outputs, inputs))
    }

    /// The senders' features coupled with the harmonics, `[edges, output components, input channels]`.
    fn couple(&self, path: &Path, features: &Tensor) -> Result<Tensor> {
        self.couplers(path)?.matmul(&gather(features, &self.senders)?)
    }

    fn sum_edges(&self, messages: &Tensor) -> Result<Tensor> {
        messages.reshape((self.rows, self.degree, ()))?.sum(1)
    }
}
