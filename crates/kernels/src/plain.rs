//! The literal and factorised forms of the convolution, in plain Candle operations.

use candle_core::{DType, Device, Result, Tensor};
use nmr_irreps::{HARMONICS, Path};

use crate::gather::gather;
use crate::padded::PaddedGraph;
use crate::{ConvolutionShape, ConvolutionWeights, Edges};

/// The receivers whose edges the factorised form holds at once. At the published widths they take about 2 GB.
const AT_ONCE: usize = 4096;

/// The radial network makes every mixing weight of every edge, and each path applies its own.
pub(crate) fn literal(
    shape: &ConvolutionShape,
    weights: &ConvolutionWeights,
    input: &Tensor,
    edges: &Edges,
    receivers: &[u32],
) -> Result<Tensor> {
    let receivers = Tensor::new(receivers, input.device())?;
    let graph = edges.padded(shape, input.device())?.select(&receivers)?;
    let (hidden, (rows, degree)) = (hidden_values(weights, &graph.descriptors.flatten_to(1)?)?, graph.senders.dims2()?);
    let mut sums = self_interactions(shape, weights, &gather(input, &receivers)?)?;
    for path in shape.product().paths() {
        let (weight, bias) = last_layer(path, weights)?;
        let mixing = hidden.matmul(&weight.t()?)?.broadcast_add(&bias)?;
        let mixing = mixing.reshape(((), path.left.channels, path.output.channels))?;
        let harmonics = graph.harmonics.flatten_to(1)?.narrow(1, path.right.rank.pow(2), path.right.components())?;
        let couplers = harmonics.contiguous()?.matmul(&coupling(path, input.device())?.flatten_from(1)?)?;
        let couplers = couplers.reshape(((), path.left.components(), path.output.components()))?.t()?;
        let features = gather(&rank_features(shape, input, path.left.rank)?, &graph.senders.flatten_all()?)?;
        let messages = couplers.matmul(&features)?.matmul(&mixing)?.reshape((rows, degree, ()))?;
        sums[path.output.rank] = sums[path.output.rank].add(&messages.sum(1)?)?;
    }
    Tensor::cat(&sums, 1)
}

/// Two large products make the layer. The first sums hidden values ⊗ harmonics ⊗ the sender's features over each
/// receiver's edges. The second applies one matrix, which holds the radial network's last layer and every coupling. Most
/// of it is zeros, which cost a GPU less than many small products would.
pub(crate) fn factorised(
    shape: &ConvolutionShape,
    weights: &ConvolutionWeights,
    input: &Tensor,
    edges: &Edges,
    receivers: &[u32],
) -> Result<Tensor> {
    let (all, matrix) = (edges.padded(shape, input.device())?, joint_matrix(shape, weights)?);
    let of_chunk = |receivers: &[u32]| {
        let receivers = Tensor::new(receivers, input.device())?;
        let PaddedGraph { senders, harmonics, descriptors } = all.select(&receivers)?;
        let (rows, degree) = senders.dims2()?;
        // A constant 1 after the hidden values carries the bias.
        let ones = Tensor::ones((rows * degree, 1), DType::F32, input.device())?;
        let hidden = Tensor::cat(&[hidden_values(weights, &descriptors.flatten_to(1)?)?, ones], 1)?;
        let filters = hidden.unsqueeze(2)?.broadcast_mul(&harmonics.reshape(((), 1, HARMONICS))?)?;
        let features = gather(input, &senders.flatten_all()?)?.reshape((rows, degree, ()))?;
        let moments = filters.reshape((rows, degree, ()))?.t()?.matmul(&features)?;
        moments.flatten_from(1)?.matmul(&matrix)?
            + Tensor::cat(&self_interactions(shape, weights, &gather(input, &receivers)?)?, 1)?
    };
    Tensor::cat(&receivers.chunks(AT_ONCE).map(of_chunk).collect::<Result<Vec<_>>>()?, 0)
}

/// `[hidden values and 1 × harmonics × input row, output row]`
fn joint_matrix(shape: &ConvolutionShape, weights: &ConvolutionWeights) -> Result<Tensor> {
    let (product, device) = (shape.product(), weights.output_bias.device());
    let block = |harmonic: usize, input: usize, output: usize| {
        let [inputs, outputs] =
            [(input, shape.inputs), (output, shape.outputs())].map(|(rank, own)| (2 * rank + 1) * own[rank]);
        let size = (shape.radial_width + 1, 2 * harmonic + 1, inputs, outputs);
        let ranks = |path: &&Path| [path.right.rank, path.left.rank, path.output.rank] == [harmonic, input, output];
        let Some(path) = product.paths().iter().find(ranks) else { return Tensor::zeros(size, DType::F32, device) };
        let (weight, bias) = last_layer(path, weights)?;
        let layer = Tensor::cat(&[weight.t()?, bias.unsqueeze(0)?], 0)?;
        let layer = layer.reshape(&[size.0, 1, 1, path.left.channels, 1, path.output.channels][..])?;
        layer
            .broadcast_mul(&coupling(path, device)?.reshape(&[1, size.1, 2 * input + 1, 1, 2 * output + 1, 1][..])?)?
            .reshape(size)
    };
    let joined = |parts: &mut dyn Iterator<Item = Result<Tensor>>, along| {
        Tensor::cat(&parts.collect::<Result<Vec<_>>>()?, along)
    };
    let of_input = |harmonic, input| joined(&mut (0..3).map(|output| block(harmonic, input, output)), 3);
    let of_harmonic =
        |harmonic| joined(&mut (0..3).filter(|&rank| shape.inputs[rank] > 0).map(|input| of_input(harmonic, input)), 2);
    joined(&mut (0..3).map(of_harmonic), 1)?.flatten_to(2)
}

/// A path's scaled coupling coefficients, `[harmonics, input components, output components]`.
fn coupling(path: &Path, device: &Device) -> Result<Tensor> {
    let (harmonics, inputs, outputs) = (path.right.components(), path.left.components(), path.output.components());
    let mut dense = vec![0f32; harmonics * inputs * outputs];
    for &([input, harmonic, output], value) in path.coupling().entries() {
        dense[(harmonic * inputs + input) * outputs + output] = (path.scale * value) as f32;
    }
    Tensor::from_vec(dense, (harmonics, inputs, outputs), device)
}

/// The rows of the radial network's last layer that make one path's mixing weights.
fn last_layer(path: &Path, weights: &ConvolutionWeights) -> Result<(Tensor, Tensor)> {
    let rows = |tensor: &Tensor| tensor.narrow(0, path.weight_offset, path.weight_count());
    Ok((rows(&weights.output_weight)?, rows(&weights.output_bias)?))
}

/// One for each rank, `[rows, components × channels]`.
fn self_interactions(shape: &ConvolutionShape, weights: &ConvolutionWeights, own: &Tensor) -> Result<Vec<Tensor>> {
    (0..3).map(|rank| self_interaction(shape, weights, own, rank)).collect()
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
