//! One message layer and its weights.

use candle_core::{Result, Tensor};
use candle_nn::{Init, VarBuilder};
use nmr_irreps::Irreps;
use nmr_kernels::{Convolution, ConvolutionShape, ConvolutionWeights, Edges, Form, PairProduct, PairWeights, gate};

use crate::Features;

pub(crate) const STANDARD_NORMAL: Init = Init::Randn { mean: 0.0, stdev: 1.0 };
const ZERO: Init = Init::Const(0.0);

/// A convolution with its self-interaction, any electronic-pair product, then the gate.
#[derive(Clone, Debug)]
pub(crate) struct MessageLayer {
    convolution: Convolution,
    weights: ConvolutionWeights,
    pair: Option<(PairProduct, PairWeights)>,
}

impl MessageLayer {
    pub fn new(shape: ConvolutionShape, pair: Option<&Irreps>, vb: VarBuilder) -> Result<Self> {
        let convolution = Convolution::new(shape)?;
        let (width, mixing_weights) = (shape.radial_width, shape.mixing_weights());
        let (hidden, output) = (linear_init(shape.radial_functions + shape.connectivity), linear_init(width));
        let get = |dims: &[usize], name, init| vb.get_with_hints(dims, name, init);
        let weights = ConvolutionWeights {
            hidden_weight: get(&[width, shape.radial_functions], "radial_hidden.weight", hidden)?,
            // From zero, so that a descriptor which training never sees has no effect.
            connectivity_weight: get(&[width, shape.connectivity], "radial_hidden.connectivity.weight", ZERO)?,
            hidden_bias: get(&[width], "radial_hidden.bias", hidden)?,
            output_weight: get(&[mixing_weights, width], "radial_output.weight", output)?,
            output_bias: get(&[mixing_weights], "radial_output.bias", output)?,
            self_interaction: get(&[shape.self_interaction_weights()], "self_interaction.weight", STANDARD_NORMAL)?,
        };
        let pair = pair.map(|block| {
            let product = PairProduct::new(shape, block)?;
            let weights = PairWeights {
                mixing: get(&[product.mixing_weights()], "pair.weight", STANDARD_NORMAL)?,
                gate_weight: get(&[1, width], "radial_pair_gate.weight", output)?,
                gate_bias: get(&[1], "radial_pair_gate.bias", output)?,
            };
            Ok::<_, candle_core::Error>((product, weights))
        });
        Ok(Self { convolution, weights, pair: pair.transpose()? })
    }

    pub fn fix_inputs(&mut self, first: usize, values: &Tensor) -> Result<()> {
        self.convolution = self.convolution.with_fixed_inputs(&self.weights, first, values)?;
        Ok(())
    }

    pub fn forward(&self, input: &Features, edges: &Edges, receivers: Option<&[u32]>, form: Form) -> Result<Features> {
        input.expect_channels(self.convolution.shape().inputs, "this layer")?;
        let rows = input.rows()?;
        let mut ungated = self.convolution.apply(&self.weights, &rows, edges, receivers, form)?;
        if let Some((product, weights)) = &self.pair {
            ungated = (ungated + product.apply(weights, &self.weights, &rows, edges, receivers, form)?)?;
        }
        let [scalars, vectors, rank2] = gate(&ungated, form)?;
        Ok(Features { scalars, vectors: Some(vectors), rank2: Some(rank2) })
    }
}

/// PyTorch's default for a linear layer's weight and bias.
fn linear_init(fan_in: usize) -> Init {
    let bound = (fan_in as f64).sqrt().recip();
    Init::Uniform { lo: -bound, up: bound }
}
