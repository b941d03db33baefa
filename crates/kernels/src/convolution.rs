//! The message convolution: the choice among three ways to compute it.

use candle_core::{DType, Result, Tensor, bail};

use crate::fused::{FixedShare, Fused};
use crate::{ConvolutionShape, ConvolutionWeights, Edges, Simd, plain};

/// A way to compute a layer. All three give the same function, up to rounding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    /// Makes every mixing weight of every edge. Slow and large: the oracle of the tests.
    Literal,
    /// Applies the radial network's last layer once for each atom, in two large products. A GPU runs this.
    Factorised,
    /// The factorised sums in one CPU operation with its own backward pass.
    #[default]
    Fused,
}

/// The weighted mean of an atom's incoming messages, plus a linear map of its own features.
///
/// A row of the input or output holds rank 0, then 1, then 2. Within a rank it holds each component's channels in
/// turn: all the x, then all the y, then all the z.
#[derive(Clone, Debug)]
pub struct Convolution {
    shape: ConvolutionShape,
    fused: Fused,
    fixed: Option<FixedShare>,
}

impl Convolution {
    /// Plans a convolution for the widest instruction set of this CPU.
    /// # Errors
    /// Fails if a width is zero, or the cutoff is not positive.
    pub fn new(shape: ConvolutionShape) -> Result<Self> {
        Self::with_simd(shape, Simd::widest())
    }

    /// Plans a convolution whose fused form uses the given instruction set.
    /// # Errors
    /// Fails as [`Self::new`] does.
    pub fn with_simd(shape: ConvolutionShape, simd: Simd) -> Result<Self> {
        let sizes = [shape.input_dim(), shape.channels, shape.radial_width, shape.radial_functions, shape.connectivity];
        if sizes.contains(&0) || !(shape.cutoff.is_finite() && shape.cutoff > 0.0) {
            bail!("a convolution needs an input, and widths and a cutoff above zero: {shape:?}");
        }
        Ok(Self { shape, fused: Fused::new(shape, simd), fixed: None })
    }

    /// A copy for these `weights` alone, and for inputs whose scalars from column `first` on are always `values`,
    /// `[atoms, columns]`. Its fused form does their share of the work now, once.
    /// # Errors
    /// Fails if the weights are of another convolution.
    pub fn with_fixed_inputs(&self, weights: &ConvolutionWeights, first: usize, values: &Tensor) -> Result<Self> {
        Ok(Self { fixed: FixedShare::new(&self.fused.plan, weights, first, values)?, ..self.clone() })
    }

    /// Its sizes.
    pub fn shape(&self) -> &ConvolutionShape {
        &self.shape
    }

    /// Maps `[atoms, input_dim]` to `[atoms, output_dim]`, or to just the rows of `receivers`, which must be distinct
    /// and ascending.
    /// # Errors
    /// Fails if the weights, the input or the receivers do not fit the shape and the edges.
    pub fn apply(
        &self,
        weights: &ConvolutionWeights,
        input: &Tensor,
        edges: &Edges,
        receivers: Option<&[u32]>,
        form: Form,
    ) -> Result<Tensor> {
        let receivers = receivers.map_or_else(|| (0..edges.atoms() as u32).collect(), <[u32]>::to_vec);
        self.check_tensors(weights, input, edges)?;
        self.check_graph(edges, &receivers)?;
        if receivers.is_empty() {
            return Tensor::zeros((0, self.shape.output_dim()), DType::F32, input.device());
        }
        match form {
            Form::Literal => plain::literal(&self.shape, weights, input, edges, &receivers),
            Form::Factorised => plain::factorised(&self.shape, weights, input, edges, &receivers),
            Form::Fused => self.fused.apply(weights, input, edges, receivers, self.fixed.as_ref()),
        }
    }

    fn check_tensors(&self, weights: &ConvolutionWeights, input: &Tensor, edges: &Edges) -> Result<()> {
        let (shape, mixing_weights) = (&self.shape, self.shape.mixing_weights());
        let expected: [(&str, &Tensor, &[usize]); 7] = [
            ("input", input, &[edges.atoms(), shape.input_dim()]),
            ("hidden weight", &weights.hidden_weight, &[shape.radial_width, shape.radial_functions]),
            ("connectivity weight", &weights.connectivity_weight, &[shape.radial_width, shape.connectivity]),
            ("hidden bias", &weights.hidden_bias, &[shape.radial_width]),
            ("output weight", &weights.output_weight, &[mixing_weights, shape.radial_width]),
            ("output bias", &weights.output_bias, &[mixing_weights]),
            ("self-interaction", &weights.self_interaction, &[shape.self_interaction_weights()]),
        ];
        for (name, tensor, dims) in expected {
            if tensor.dims() != dims || tensor.dtype() != DType::F32 {
                bail!("the convolution's {name} must be F32 {dims:?}, but is {:?} {:?}", tensor.dtype(), tensor.dims());
            }
        }
        Ok(())
    }

    fn check_graph(&self, edges: &Edges, receivers: &[u32]) -> Result<()> {
        if let Some(row) = edges.list().kind_descriptors.first().filter(|row| row.len() != self.shape.connectivity) {
            bail!("the convolution reads {} connectivity descriptors, not {}", self.shape.connectivity, row.len());
        }
        if !receivers.is_sorted_by(|a, b| a < b) || receivers.last().is_some_and(|&last| last as usize >= edges.atoms())
        {
            bail!("the receivers must be distinct, ascending and below {}", edges.atoms());
        }
        Ok(())
    }
}
