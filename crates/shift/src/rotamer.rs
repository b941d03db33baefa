//! One nucleus's three corrections from dihedral descriptors.

use candle_core::{Module, Result, Tensor};
use candle_nn::{Linear, VarBuilder};
use nmr_graph::{PAIR_DESCRIPTORS, ROTAMER_DESCRIPTORS, SINGLE_DESCRIPTORS};

use crate::ShiftConfig;
use crate::folded::{Layer, NormedLayer, Share, bias_of, dot};
use crate::layers::{LayerNorm, linear, table};

#[derive(Clone, Debug)]
pub(crate) struct RotamerResidual {
    /// For each residue:atom pair, weights for the descriptors of single angles, and of pairs of angles.
    single_angles: Tensor,
    angle_pairs: Tensor,
    context_norm: LayerNorm,
    context: [Linear; 3],
}

impl RotamerResidual {
    pub(crate) fn new(config: &ShiftConfig, pairs: usize, vb: VarBuilder) -> Result<Self> {
        let (inputs, width) = (config.invariants() + ROTAMER_DESCRIPTORS, config.context_width);
        Ok(Self {
            single_angles: table((pairs, SINGLE_DESCRIPTORS), "single_angles.by_pair.weight", &vb)?,
            angle_pairs: table((pairs, PAIR_DESCRIPTORS), "angle_pairs.by_pair.weight", &vb)?,
            context_norm: LayerNorm::new(inputs, vb.pp("context.norm"))?,
            context: [
                linear(inputs, width, vb.pp("context.0"))?,
                linear(width, width, vb.pp("context.1"))?,
                linear(width, 1, vb.pp("context.2"))?,
            ],
        })
    }

    /// The sum of the corrections for each row. An angle that a residue lacks has descriptors of zero and adds
    /// nothing, and a residue with no described angle gets no correction from its context either.
    pub(crate) fn forward(&self, descriptors: &Tensor, encoded: &Tensor, pairs: &Tensor) -> Result<Tensor> {
        let weights = Tensor::cat(&[&self.single_angles, &self.angle_pairs], 1)?.index_select(pairs, 0)?;
        let by_pair = (weights * descriptors)?.sum(1)?;
        let hidden = self.context_norm.forward_into(&Tensor::cat(&[encoded, descriptors], 1)?, &self.context[0])?;
        let in_context = self.context[2].forward(&self.context[1].forward(&hidden.silu()?)?.silu()?)?.squeeze(1)?;
        let supported = descriptors.sqr()?.sum(1)?.gt(0.0)?.to_dtype(descriptors.dtype())?;
        by_pair + (in_context * supported)?
    }

    pub(crate) fn folded(&self, config: &ShiftConfig) -> Result<FoldedRotamers> {
        let descriptors = config.invariants()..config.invariants() + ROTAMER_DESCRIPTORS;
        Ok(FoldedRotamers {
            by_pair: Tensor::cat(&[&self.single_angles, &self.angle_pairs], 1)?.to_vec2()?,
            context: self.context_norm.folded(&self.context[0], descriptors)?,
            hidden: Layer::of(&self.context[1])?,
            output: (
                self.context[2].weight().squeeze(0)?.to_vec1()?,
                bias_of(&self.context[2])?.squeeze(0)?.to_scalar()?,
            ),
        })
    }
}

/// A [`RotamerResidual`] for prediction on the CPU.
#[derive(Clone, Debug)]
pub(crate) struct FoldedRotamers {
    by_pair: Vec<Vec<f32>>,
    pub context: NormedLayer,
    hidden: Layer<1>,
    output: (Vec<f32>, f32),
}

impl FoldedRotamers {
    /// Corrects each atom's shift, given every residue's descriptors and their share of the context.
    pub(crate) fn add_to(
        &self,
        values: &mut [[f32; 2]],
        (descriptors, share): (&[[f32; ROTAMER_DESCRIPTORS]], &Share),
        invariants: &[f32],
        pairs: &[usize],
        residues: &[usize],
    ) {
        let hidden =
            self.hidden.apply(values.len(), [&self.context.apply(share, residues.iter().copied(), invariants)]);
        for (([value, _], hidden), (&pair, &residue)) in
            values.iter_mut().zip(hidden.chunks(self.hidden.width())).zip(pairs.iter().zip(residues))
        {
            if share.is_nonzero(residue) {
                *value += dot(&self.by_pair[pair], &descriptors[residue]) + dot(hidden, &self.output.0) + self.output.1;
            }
        }
    }
}
