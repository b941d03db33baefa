//! One role's local bypass, readout and label-weighted readout.

use std::ops::Range;

use candle_core::{Module, Result, Tensor};
use candle_nn::{Linear, VarBuilder};

use crate::branch::Encoded;
use crate::folded::{Layer, NormedLayer, Share, bias_of, dot};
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
    /// For the logarithm of the error's size: a weight for each hidden value, a bias for each pair, and a weight for
    /// each value of the residue's context, since the hidden values keep little of how mobile it is.
    error: Option<([Tensor; 2], Option<Tensor>)>,
}

impl RoleReadout {
    /// `local` is the number of an atom's own invariant inputs.
    pub(crate) fn new(config: &ShiftConfig, local: usize, pairs: usize, vb: VarBuilder) -> Result<Self> {
        let (bypass, width) = (config.bypass_width, config.readout_width);
        let projected = config.residue_embedding.map_or(0, |embedding| embedding.projected);
        let local = local + config.residue_inputs();
        let by_context = || table((config.residue_inputs(), 1), "error.context", &vb);
        let error = || -> Result<_> {
            let own = [table((width, 1), "error.weight", &vb)?, table(pairs, "error.bias", &vb)?];
            Ok((own, config.residue_context.then(by_context).transpose()?))
        };
        Ok(Self {
            error: config.error_bars.then(error).transpose()?,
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

    /// For each row, its normalised shift, and the logarithm of the size of its error in the same unit.
    pub(crate) fn forward(
        &self,
        Encoded { local, invariants, residue }: &Encoded,
        pairs: &Tensor,
        dropout: &mut Dropout,
    ) -> Result<[Tensor; 2]> {
        let bypass = dropout.apply(self.bypass_norm.forward_into(local, &self.bypass[0])?.silu()?)?;
        let bypass = self.bypass[1].forward(&bypass)?;
        let joined = Tensor::cat(&[invariants, &bypass].into_iter().chain(residue).collect::<Vec<_>>(), 1)?;
        let hidden = dropout.apply(self.hidden[0].forward(&joined)?.silu()?)?;
        let hidden = self.hidden[1].forward(&hidden)?.silu()?;
        let by_pair = (&hidden * self.pair_weights.index_select(pairs, 0)?)?.sum(1)?;
        let shift = (self.output.forward(&hidden)?.squeeze(1)? + by_pair + self.pair_bias.index_select(pairs, 0)?)?;
        let Some(([weight, bias], by_context)) = &self.error else { return Ok([shift.clone(), shift.zeros_like()?]) };
        let mut error = (hidden.matmul(weight)?.squeeze(1)? + bias.index_select(pairs, 0)?)?;
        if let Some(weight) = by_context {
            let context = local.narrow(1, local.dim(1)? - weight.dim(0)?, weight.dim(0)?)?.contiguous()?;
            error = (error + context.matmul(weight)?.squeeze(1)?)?;
        }
        Ok([shift, error])
    }

    /// `embedded` are the columns of an atom's own inputs that its labels give.
    pub(crate) fn folded(&self, config: &ShiftConfig, embedded: Range<usize>) -> Result<FoldedReadout> {
        let (joined, invariants, bypass) = (self.hidden[0].weight(), config.invariants(), config.bypass_width);
        let columns = |range: Range<usize>| {
            Ok::<_, candle_core::Error>(
                joined.to_vec2::<f32>()?.iter().map(|row| row[range.clone()].to_vec()).collect(),
            )
        };
        let of_bypass = joined.narrow(1, invariants, bypass)?.contiguous()?;
        let bias =
            of_bypass.matmul(&bias_of(&self.bypass[1])?.unsqueeze(1)?)?.squeeze(1)?.add(&bias_of(&self.hidden[0])?)?;
        let parts = [
            of_bypass.matmul(self.bypass[1].weight())?.to_vec2()?,
            columns(0..invariants)?,
            columns(invariants + bypass..joined.dim(1)?)?,
        ];
        let values = |tensor: &Tensor| tensor.flatten_all()?.to_vec1();
        let flat = |([weight, bias], by_context): &([Tensor; 2], Option<Tensor>)| -> Result<_> {
            Ok([values(weight)?, values(bias)?, by_context.as_ref().map_or(Ok(Vec::new()), values)?])
        };
        Ok(FoldedReadout {
            error: self.error.as_ref().map(flat).transpose()?,
            bypass: self.bypass_norm.folded(&self.bypass[0], embedded)?,
            joined: Layer::new(parts, &bias)?,
            hidden: Layer::of(&self.hidden[1])?,
            pair_weights: self.pair_weights.broadcast_add(self.output.weight())?.to_vec2()?,
            pair_bias: self.pair_bias.broadcast_add(&bias_of(&self.output)?)?.to_vec1()?,
        })
    }
}

/// A [`RoleReadout`] for prediction on the CPU.
#[derive(Clone, Debug)]
pub(crate) struct FoldedReadout {
    pub bypass: NormedLayer,
    /// On the bypass's hidden values, the encoder's invariants, and the residue's projection.
    joined: Layer<3>,
    hidden: Layer<1>,
    /// With those that all pairs share.
    pair_weights: Vec<Vec<f32>>,
    pair_bias: Vec<f32>,
    error: Option<[Vec<f32>; 3]>,
}

impl FoldedReadout {
    /// `labels` is the bypass's share of the same atoms, and `own` their other invariant inputs.
    pub(crate) fn apply(
        &self,
        labels: &Share,
        own: &[f32],
        [invariants, projected]: [&[f32]; 2],
        pairs: &[usize],
    ) -> Vec<[f32; 2]> {
        let (rows, bypass) = (pairs.len(), self.bypass.apply(labels, 0..pairs.len(), own));
        let hidden = self.hidden.apply(rows, [&self.joined.apply(rows, [&bypass, invariants, projected])]);
        let read = |((hidden, &pair), own): ((&[f32], &usize), &[f32])| {
            let error = self.error.as_ref().map_or(0.0, |[weight, bias, by_context]| {
                dot(hidden, weight) + bias[pair] + dot(&own[own.len() - by_context.len()..], by_context)
            });
            [dot(hidden, &self.pair_weights[pair]) + self.pair_bias[pair], error]
        };
        hidden.chunks(self.hidden.width()).zip(pairs).zip(own.chunks(own.len() / rows)).map(read).collect()
    }
}
