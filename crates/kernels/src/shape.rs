//! The sizes and the weights of a convolution.

use candle_core::Tensor;
use nmr_irreps::{Irreps, Path, TensorProduct};

/// The sizes of a [`Convolution`](crate::Convolution).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ConvolutionShape {
    /// The input's channels of ranks 0, 1 and 2.
    pub inputs: [usize; 3],
    /// c: the output is 3c scalars, c vectors and c channels of rank 2, which is what the gate reads.
    pub channels: usize,
    /// The hidden values of the radial network.
    pub radial_width: usize,
    /// The functions of distance that the radial network reads.
    pub radial_functions: usize,
    /// The connectivity descriptors that the radial network reads.
    pub connectivity: usize,
    /// The distance at which every radial function is zero, in Å.
    pub cutoff: f32,
}

impl ConvolutionShape {
    /// The output's channels of ranks 0, 1 and 2.
    pub fn outputs(&self) -> [usize; 3] {
        [3 * self.channels, self.channels, self.channels]
    }

    /// The width of an input row.
    pub fn input_dim(&self) -> usize {
        self.input_offset(3)
    }

    /// The width of an output row.
    pub(crate) fn output_dim(&self) -> usize {
        self.output_offset(3)
    }

    /// The number of mixing weights on an edge: the width of the radial network's output.
    pub fn mixing_weights(&self) -> usize {
        self.product().weight_count()
    }

    /// The number of weights in the self-interaction.
    pub fn self_interaction_weights(&self) -> usize {
        self.self_interaction_offset(3)
    }

    pub(crate) fn input_offset(&self, rank: usize) -> usize {
        (0..rank).map(|lower| (2 * lower + 1) * self.inputs[lower]).sum()
    }

    pub(crate) fn output_offset(&self, rank: usize) -> usize {
        (0..rank).map(|lower| (2 * lower + 1) * self.outputs()[lower]).sum()
    }

    pub(crate) fn self_interaction_offset(&self, rank: usize) -> usize {
        (0..rank).map(|lower| self.inputs[lower] * self.outputs()[lower]).sum()
    }

    /// Gives the self-interaction's output a variance of 1, as in e3nn's `Linear`.
    pub(crate) fn self_interaction_scale(&self, rank: usize) -> f64 {
        (self.inputs[rank] as f64).sqrt().recip()
    }

    pub(crate) fn product(&self) -> TensorProduct {
        let (inputs, outputs) = (Irreps::by_rank(&self.inputs), Irreps::by_rank(&self.outputs()));
        TensorProduct::fully_connected(&inputs, &Irreps::harmonics(2), &outputs)
    }

    /// Whether a path meets the radial network's last layer on the sender, where an edge then costs work for each
    /// output channel, or on the receiver, where it costs work for each input channel. Many scalars favour the sender.
    pub(crate) fn on_sender(&self, path: &Path) -> bool {
        path.left.rank == 0 && self.inputs[0] > 2 * self.channels
    }
}

/// The learned tensors of a [`Convolution`](crate::Convolution), all `f32`.
#[derive(Clone, Debug)]
pub struct ConvolutionWeights {
    /// `[radial_width, radial_functions]`: the radial network's first layer, on the functions of distance.
    pub hidden_weight: Tensor,
    /// `[radial_width, connectivity]`: the same layer, on the connectivity descriptors.
    pub connectivity_weight: Tensor,
    /// `[radial_width]`
    pub hidden_bias: Tensor,
    /// `[mixing_weights, radial_width]`: the radial network's last layer.
    pub output_weight: Tensor,
    /// `[mixing_weights]`
    pub output_bias: Tensor,
    /// `[self_interaction_weights]`: for each rank, a row-major matrix from input to output channels.
    pub self_interaction: Tensor,
}

impl ConvolutionWeights {
    /// Joins the weights that the fused form packs.
    pub(crate) fn flat(&self) -> candle_core::Result<Tensor> {
        Tensor::cat(&[&self.output_weight.flatten_all()?, &self.output_bias, &self.self_interaction], 0)
    }
}
