//! One of the networks that a model averages: its branches, and the definitions of its readouts.

use candle_core::{Result, Tensor};
use candle_nn::VarBuilder;
use nmr_encoder::{Device, EncoderConfig};
use nmr_graph::{Label, PAIR_DESCRIPTORS, ROTAMER_DESCRIPTORS, Rows, SINGLE_DESCRIPTORS};

use crate::branch::Branch;
use crate::layers::{LayerNorm, linear, table};
use crate::names::{SHARED, readout_name};
use crate::readout::Input::{self, *};
use crate::readout::{Activation, Layer, Output, Readout, Term};
use crate::{Encoders, Fitted, Nucleus, Role, ShiftConfig};

#[derive(Clone, Debug)]
pub(crate) struct Member {
    /// One for each nucleus, or one for all.
    pub branches: Vec<Branch>,
    /// One for each role, and then the rotamer corrections of each nucleus.
    pub readouts: Vec<Readout>,
}

/// The places of the two readouts whose sum is a role's output.
pub(crate) fn readouts_of(role: Role) -> [usize; 2] {
    [role as usize, Role::ALL.len() + role.nucleus() as usize]
}

impl Member {
    pub(crate) fn new(device: &Device, config: &ShiftConfig, fitted: &Fitted, vb: VarBuilder) -> Result<Self> {
        let (encoder, pairs) = (fitted.inputs.encoder_config(&config.encoder())?, fitted.inputs.rows(Label::Pair));
        let context = fitted.inputs.normalisers(Rows::Residues, 0).count() - ROTAMER_DESCRIPTORS;
        let nuclei = if config.encoders == Encoders::Independent { Nucleus::ALL.map(Some).into() } else { vec![None] };
        let branch = |nucleus: Option<Nucleus>| {
            Branch::new(device, &encoder, config, fitted, nucleus, vb.pp(nucleus.map_or(SHARED, Nucleus::name)))
        };
        let roles = Role::ALL.map(|role| role_readout(config, &encoder, context, pairs, vb.pp(readout_name(role))));
        let rotamers = Nucleus::ALL.map(|nucleus| rotamer_residual(config, pairs, vb.pp(nucleus.name()).pp("rotamer")));
        let branches = nuclei.into_iter().map(branch).collect::<Result<_>>()?;
        Ok(Self { branches, readouts: roles.into_iter().chain(rotamers).collect::<Result<_>>()? })
    }
}

/// A role's local bypass, its readout, its label-weighted readout, and any error bar.
fn role_readout(
    config: &ShiftConfig,
    encoder: &EncoderConfig,
    context: usize,
    pairs: usize,
    vb: VarBuilder,
) -> Result<Readout> {
    let (bypass, width, measured) = (config.bypass_width, config.readout_width, encoder.measurements.channels(0));
    let embedded = encoder.embeddings.iter().map(|table| table.columns).sum();
    let norms = encoder.input_scalars() - measured - embedded;
    let local = [(Measured, measured), (Embedded, embedded), (Norms, norms), (Context, context)];
    let projected = config.residue_embedding.map_or(0, |embedding| embedding.projected);
    let joined = [(Invariants, config.invariants()), (Hidden, bypass), (Projection, projected)];
    let layers = vec![
        normalised(layer(&local, bypass, Activation::SiluAndDropout, vb.pp("bypass.0"))?, vb.pp("bypass.norm"))?,
        layer(&[(Hidden, bypass)], bypass, Activation::None, vb.pp("bypass.1"))?,
        layer(&joined, width, Activation::SiluAndDropout, vb.pp("hidden.0"))?,
        layer(&[(Hidden, width)], width, Activation::Silu, vb.pp("hidden.1"))?,
    ];
    let mut terms = last_layer(width, vb.pp("output"))?;
    terms.push(term(Output::Shift, Some(Hidden), table((pairs, width), "by_pair.weight", &vb)?));
    terms.push(term(Output::Shift, None, table(pairs, "by_pair.bias", &vb)?.unsqueeze(1)?));
    if config.error_bars {
        terms.push(term(Output::Error, None, table(pairs, "error.bias", &vb)?.unsqueeze(1)?));
        // The hidden values keep little of how mobile a residue is, so the error bar reads its context too.
        for (input, width, name) in
            [(Hidden, width, "error.weight"), (Context, context, "error.context")].into_iter().filter(|own| own.1 > 0)
        {
            terms.push(term(Output::Error, Some(input), table((width, 1), name, &vb)?.reshape((1, width))?));
        }
    }
    Ok(Readout { layers, terms, needs: None })
}

/// A nucleus's three corrections from rotamer descriptors: of single angles, of pairs of angles, and of both in the
/// context of the encoder's features. A residue with no described angle gets none.
fn rotamer_residual(config: &ShiftConfig, pairs: usize, vb: VarBuilder) -> Result<Readout> {
    let (inputs, width) = ([(Invariants, config.invariants()), (Rotamers, ROTAMER_DESCRIPTORS)], config.context_width);
    let layers = vec![
        normalised(layer(&inputs, width, Activation::Silu, vb.pp("context.0"))?, vb.pp("context.norm"))?,
        layer(&[(Hidden, width)], width, Activation::Silu, vb.pp("context.1"))?,
    ];
    let mut terms = last_layer(width, vb.pp("context.2"))?;
    for (first, width, name) in
        [(0, SINGLE_DESCRIPTORS, "single_angles"), (SINGLE_DESCRIPTORS, PAIR_DESCRIPTORS, "angle_pairs")]
    {
        let weights = table((pairs, width), "by_pair.weight", &vb.pp(name))?;
        terms.push(Term { output: Output::Shift, input: Some((Rotamers, first)), weights });
    }
    Ok(Readout { layers, terms, needs: Some(Rotamers) })
}

fn layer(inputs: &[(Input, usize)], outputs: usize, activation: Activation, vb: VarBuilder) -> Result<Layer> {
    let linear = linear(inputs.iter().map(|input| input.1).sum(), outputs, vb)?;
    Ok(Layer { inputs: inputs.iter().copied().filter(|input| input.1 > 0).collect(), norm: None, linear, activation })
}

fn normalised(layer: Layer, vb: VarBuilder) -> Result<Layer> {
    Ok(Layer { norm: Some(LayerNorm::new(layer.linear.weight().dim(1)?, vb)?), ..layer })
}

fn term(output: Output, input: Option<Input>, weights: Tensor) -> Term {
    Term { output, input: input.map(|input| (input, 0)), weights }
}

/// A linear layer from the last hidden values to the shift.
fn last_layer(width: usize, vb: VarBuilder) -> Result<Vec<Term>> {
    let linear = linear(width, 1, vb)?;
    let bias = linear.bias().map(|bias| bias.unsqueeze(1)).transpose()?.map(|bias| term(Output::Shift, None, bias));
    Ok([term(Output::Shift, Some(Hidden), linear.weight().clone())].into_iter().chain(bias).collect())
}
