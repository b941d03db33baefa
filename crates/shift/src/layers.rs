//! Small dense building blocks.

use candle_core::{D, Module, Result, Tensor};
use candle_nn::{Init, Linear, VarBuilder};

pub(crate) const NORM_EPSILON: f64 = 1e-5;

/// Candle's own `LayerNorm` gives no gradient when it has a bias.
#[derive(Clone, Debug)]
pub(crate) struct LayerNorm {
    weight: Tensor,
    bias: Tensor,
}

impl LayerNorm {
    pub(crate) fn new(width: usize, vb: VarBuilder) -> Result<Self> {
        Ok(Self { weight: vb.get_with_hints(width, "weight", Init::Const(1.0))?, bias: table(width, "bias", &vb)? })
    }

    /// Normalises and then applies `next`. The scale and bias are folded into that layer, which is smaller than a
    /// batch.
    pub(crate) fn forward_into(&self, values: &Tensor, next: &Linear) -> Result<Tensor> {
        let mean = values.mean_keepdim(D::Minus1)?;
        let variance = (values.sqr()?.mean_keepdim(D::Minus1)? - mean.sqr()?)?;
        let folded = self.fold_into(next)?;
        let projected =
            values.matmul(&folded.weight().t()?)?.broadcast_mul(&(variance + NORM_EPSILON)?.sqrt()?.recip()?)?;
        folded.bias().map_or(Ok(projected.clone()), |bias| projected.broadcast_add(bias))
    }

    /// The weight that acts on the raw values, before the division by their spread, and the bias that follows it.
    pub(crate) fn fold_into(&self, next: &Linear) -> Result<Linear> {
        let weight = next.weight().broadcast_mul(&self.weight)?;
        Ok(Linear::new(weight.broadcast_sub(&weight.mean_keepdim(1)?)?, Some(next.forward(&self.bias.unsqueeze(0)?)?)))
    }
}

/// A linear layer that starts as PyTorch's does.
pub(crate) fn linear(inputs: usize, outputs: usize, vb: VarBuilder) -> Result<Linear> {
    let bound = (inputs as f64).sqrt().recip();
    let init = Init::Uniform { lo: -bound, up: bound };
    let weight = vb.get_with_hints((outputs, inputs), "weight", init)?;
    Ok(Linear::new(weight, Some(vb.get_with_hints(outputs, "bias", init)?)))
}

/// Weights that start at zero, so that a row which training never reaches adds nothing.
pub(crate) fn table(shape: impl Into<candle_core::Shape>, name: &str, vb: &VarBuilder) -> Result<Tensor> {
    vb.get_with_hints(shape, name, Init::Const(0.0))
}

/// Copies some rows of a matrix.
pub(crate) fn picked<T: Copy>(matrix: &[T], width: usize, rows: &[u32]) -> Vec<T> {
    let mut picked = Vec::with_capacity(rows.len() * width);
    rows.iter().for_each(|&row| picked.extend_from_slice(&matrix[row as usize * width..][..width]));
    picked
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folded_layer_norm_matches_candles() -> Result<()> {
        let vb = nmr_encoder::Parameters::seeded(3).builder();
        let random = |shape: &[usize], name| vb.get_with_hints(shape, name, Init::Randn { mean: 0.5, stdev: 1.0 });
        let (values, weight, bias) = (random(&[5, 7], "x")?, random(&[7], "w")?, random(&[7], "b")?);
        let next = linear(7, 3, vb.pp("next"))?;
        let expected =
            next.forward(&candle_nn::LayerNorm::new(weight.clone(), bias.clone(), 1e-5).forward(&values)?)?;
        let found = LayerNorm { weight, bias }.forward_into(&values, &next)?;
        assert!((found - expected)?.abs()?.max_all()?.to_scalar::<f32>()? < 1e-5);
        Ok(())
    }
}
