//! One branch's projection of a residue embedding, such as OpenFold's.

use candle_core::{Result, Tensor, bail};
use candle_nn::{Linear, VarBuilder};

use crate::ResidueEmbedding;
use crate::layers::{LayerNorm, linear};

#[derive(Clone, Debug)]
pub(crate) struct ResidueProjection {
    width: usize,
    norm: LayerNorm,
    linear: Linear,
}

impl ResidueProjection {
    pub(crate) fn new(ResidueEmbedding { width, projected }: ResidueEmbedding, vb: VarBuilder) -> Result<Self> {
        let norm = LayerNorm::new(width, vb.pp("norm"))?;
        Ok(Self { width, norm, linear: linear(width, projected, vb.pp("linear"))? })
    }

    /// One row for each of `residues`, from the embedding of all of them.
    pub(crate) fn forward(&self, embedding: &[f32], residues: usize) -> Result<Tensor> {
        if embedding.len() != residues * self.width {
            bail!("the model reads {} values for each of {residues} residues, but got {}", self.width, embedding.len());
        }
        let embedding = Tensor::from_slice(embedding, (residues, self.width), self.linear.weight().device())?;
        self.norm.forward_into(&embedding, &self.linear)
    }
}
