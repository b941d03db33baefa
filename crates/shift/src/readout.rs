//! One role's local bypass, readout and label-weighted readout.

use candle_core::{Module, Result, Tensor};
use candle_nn::{Linear, VarBuilder};

use crate::branch::Encoded;
use crate::layers::{LayerNorm, linear, table};
use crate::{Dropout, ShiftConfig};

#[derive(Clone, Debug)]
pub(crate) struct RoleReadout {
    bypass_norm: LayerNorm,
    bypass: [Linear; 2],
    hidden: [Linear; 2],
    output: Linear,
    /// For each residue:atom pair, a weight for each hidden value, and a bias.
    pair_weights: Tensor,
    pair_bias: Tensor,
}

impl RoleReadout {
    /// `local` is the number of an atom's own invariant inputs.
    pub(crate) fn new(config: &ShiftConfig, local: usize, pairs: usize, vb: VarBuilder) -> Result<Self> {
        let (bypass, width) = (config.bypass_width, config.readout_width);
        let projected = config.residue_embedding.map_or(0, |embedding| embedding.projected);
        Ok(Self {
            bypass_norm: LayerNorm::new(local, vb.pp("bypass.norm"))?,
            bypass: [linear(local, bypass, vb.pp("bypass.0"))?, linear(bypass, bypass, vb.pp("bypass.1"))?],
            hidden: [
                linear(config.invariants() + bypass + projected, width, vb.pp("hidden.0"))?,
                linear(width, width, vb.pp("hidden.1"))?,
            ],
            output: linear(width, 1, vb.pp("output"))?,
            pair_weights: table((pairs, width), "by_pair.weight", &vb)?,
            pair_bias: table(pairs, "by_pair.bias", &vb)?,
        })
    }

    /// One normalised shift for each row.
    pub(crate) fn forward(
        &self,
        Encoded { local, invariants, residue }: &Encoded,
        pairs: &Tensor,
        dropout: &mut Dropout,
    ) -> Result<Tensor> {
        let bypass = dropout.apply(self.bypass_norm.forward_into(local, &self.bypass[0])?.silu()?)?;
        let bypass = self.bypass[1].forward(&bypass)?;
        let joined = Tensor::cat(&[invariants, &bypass].into_iter().chain(residue).collect::<Vec<_>>(), 1)?;
        let hidden = dropout.apply(self.hidden[0].forward(&joined)?.silu()?)?;
        let hidden = self.hidden[1].forward(&hidden)?.silu()?;
        let by_pair = (&hidden * self.pair_weights.index_select(pairs, 0)?)?.sum(1)?;
        self.output.forward(&hidden)?.squeeze(1)? + by_pair + self.pair_bias.index_select(pairs, 0)?
    }
}
