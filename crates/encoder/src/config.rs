//! The widths of an encoder.

use nmr_irreps::Irreps;
use nmr_kernels::ConvolutionShape;
use serde::{Deserialize, Serialize};

/// The table that turns one kind of label into learned scalars.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EmbeddingShape {
    /// Its tensor is `embeddings.<name>`.
    pub name: String,
    /// The number of categories.
    pub rows: usize,
    /// The scalars for each category.
    pub columns: usize,
}

/// All that fixes the shapes of an [`Encoder`](crate::Encoder)'s tensors.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EncoderConfig {
    /// What is measured at each atom, in ranks 0 to 2.
    pub measurements: Irreps,
    /// One table for each label.
    pub embeddings: Vec<EmbeddingShape>,
    /// The channels of each rank after every layer.
    pub channels: usize,
    /// The hidden values of each radial network. The cost of a layer is nearly proportional to it.
    pub radial_width: usize,
    /// The functions of distance that a radial network reads.
    pub radial_functions: usize,
    /// The connectivity descriptors that a radial network reads.
    pub connectivity: usize,
    /// The distance at which every radial function is zero, in Å.
    pub cutoff: f32,
    /// The features of an electronic pair, if the layers read any.
    #[serde(default)]
    pub pair: Option<Irreps>,
}

impl EncoderConfig {
    /// The scalars that [`Encoder::embed`](crate::Encoder::embed) gives each atom.
    pub fn input_scalars(&self) -> usize {
        let embedded: usize = self.embeddings.iter().map(|table| table.columns).sum();
        self.measured_channels().iter().sum::<usize>() + embedded
    }

    pub(crate) fn measured_channels(&self) -> [usize; 3] {
        [0, 1, 2].map(|rank| self.measurements.channels(rank))
    }

    pub(crate) fn layer_shape(&self, index: usize) -> ConvolutionShape {
        let Self { channels, radial_width, radial_functions, connectivity, cutoff, .. } = *self;
        let [_, vectors, rank2] = self.measured_channels();
        let inputs = if index == 0 { [self.input_scalars(), vectors, rank2] } else { [channels; 3] };
        ConvolutionShape { inputs, channels, radial_width, radial_functions, connectivity, cutoff }
    }
}
