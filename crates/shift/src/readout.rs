//! A readout: a chain of dense layers, and the terms that sum to its two outputs.
//!
//! This is the one definition. [`Readout::forward`] runs it on tensors, and `folded` derives the form for the CPU.

use candle_core::{DType, Module, Result, Tensor};
use candle_nn::Linear;

use crate::Dropout;
use crate::layers::LayerNorm;

/// What a layer or a term can read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Input {
    /// The atom's measured scalars.
    Measured,
    /// The embeddings of the atom's labels, which are the same in every frame.
    Embedded,
    /// The norms of the atom's measured vectors and tensors.
    Norms,
    /// The encoder's invariant features at the atom.
    Invariants,
    /// The blocks of the atom's residue, apart from the rotamers.
    Context,
    /// The rotamer descriptors of the atom's residue.
    Rotamers,
    /// The projection of the residue's embedding.
    Projection,
    /// The output of the layer before or, for a term, of the last layer.
    Hidden,
}

/// A value for each [`Input`] but the last. `None` stands for zeros.
pub(crate) type Inputs<T> = [Option<T>; Input::Hidden as usize];

impl Input {
    pub fn is_of_residues(self) -> bool {
        matches!(self, Self::Context | Self::Rotamers | Self::Projection)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Activation {
    None,
    Silu,
    SiluAndDropout,
}

#[derive(Clone, Debug)]
pub(crate) struct Layer {
    /// What it reads side by side, each with its width.
    pub inputs: Vec<(Input, usize)>,
    pub norm: Option<LayerNorm>,
    pub linear: Linear,
    pub activation: Activation,
}

/// The normalised shift, and the logarithm of the mean size of its error.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Output {
    Shift,
    Error,
}

/// A dot product that is added to an output.
#[derive(Clone, Debug)]
pub(crate) struct Term {
    pub output: Output,
    /// The input and its first column. A bias has none.
    pub input: Option<(Input, usize)>,
    /// One row for all atoms, or one for each residue:atom pair.
    pub weights: Tensor,
}

#[derive(Clone, Debug)]
pub(crate) struct Readout {
    pub layers: Vec<Layer>,
    pub terms: Vec<Term>,
    /// Where this input is all zeros, so are the outputs.
    pub needs: Option<Input>,
}

impl Readout {
    /// Gives both outputs as `[atoms, 2]`. `inputs` have a row for each atom, and `pairs` each atom's residue:atom pair.
    pub fn forward(&self, inputs: &Inputs<Tensor>, pairs: &Tensor, dropout: &mut Dropout) -> Result<Tensor> {
        let zeros = |width: usize| Tensor::zeros((pairs.dim(0)?, width), DType::F32, pairs.device());
        let read = |hidden: &Tensor, input: Input, width: usize| match inputs.get(input as usize) {
            Some(values) => values.clone().map_or_else(|| zeros(width), Ok),
            None => Ok(hidden.clone()),
        };
        let mut hidden = zeros(1)?;
        for Layer { inputs, norm, linear, activation } in &self.layers {
            let parts = inputs.iter().map(|&(input, width)| read(&hidden, input, width));
            let joined = Tensor::cat(&parts.collect::<Result<Vec<_>>>()?, 1)?;
            let values =
                norm.as_ref().map_or_else(|| linear.forward(&joined), |own| own.forward_into(&joined, linear))?;
            hidden = match activation {
                Activation::None => values,
                Activation::Silu => values.silu()?,
                Activation::SiluAndDropout => dropout.apply(values.silu()?)?,
            };
        }
        let mut outputs = [zeros(1)?, zeros(1)?];
        for Term { output, input, weights } in &self.terms {
            let (rows, width) = weights.dims2()?;
            let values = input.map(|(input, first)| read(&hidden, input, first + width)?.narrow(1, first, width));
            let term = match (values.transpose()?, rows) {
                (Some(values), 1) => values.contiguous()?.matmul(&weights.t()?)?,
                (Some(values), _) => (values * weights.index_select(pairs, 0)?)?.sum_keepdim(1)?,
                (None, 1) => weights.clone(),
                (None, _) => weights.index_select(pairs, 0)?,
            };
            outputs[*output as usize] = outputs[*output as usize].broadcast_add(&term)?;
        }
        let outputs = Tensor::cat(&outputs, 1)?;
        let Some(needed) = self.needs else { return Ok(outputs) };
        outputs.broadcast_mul(&read(&hidden, needed, 1)?.sqr()?.sum_keepdim(1)?.gt(0.0)?.to_dtype(DType::F32)?)
    }
}
