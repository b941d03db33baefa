//! An encoder with the chemistry gates of one nucleus.

use candle_core::{Result, Tensor};
use candle_nn::VarBuilder;
use nmr_encoder::{Device, Edges, Encoder, EncoderConfig, Features};
use nmr_graph::Label;

use crate::layers::{picked, table};
use crate::names::ENCODER;
use crate::projection::ResidueProjection;
use crate::{Encoders, Fitted, Labels, Nucleus, ShiftConfig};

/// Past this many atoms, a branch keeps no [`Constants`]: they take 3 kB an atom, to save a twentieth of the time.
const MOST_CONSTANT_ATOMS: usize = 10_000;

/// A factor from 0 to 2 for each channel, chosen by an atom's residue:atom pair and Amber residue.
#[derive(Clone, Debug)]
struct ChemistryGate {
    by_pair: Tensor,
    by_residue: Tensor,
}

impl ChemistryGate {
    fn new(fitted: &Fitted, width: usize, vb: VarBuilder) -> Result<Self> {
        Ok(Self {
            by_pair: table((fitted.inputs.rows(Label::Pair), width), "by_pair.weight", &vb)?,
            by_residue: table((fitted.inputs.rows(Label::AmberResidue), width), "by_residue.weight", &vb)?,
        })
    }

    /// The factors less one, for the atoms that have these rows of each label's table.
    fn departures(&self, tables: &[Tensor]) -> Result<Tensor> {
        let rows =
            |table: &Tensor, label: Label| table.index_select(&tables[label as usize].to_device(table.device())?, 0);
        (rows(&self.by_pair, Label::Pair)? + rows(&self.by_residue, Label::AmberResidue)?)?.tanh()
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Branch {
    device: Device,
    encoder: Encoder,
    all_layers: bool,
    heavy_senders: bool,
    /// The nucleus, and its gates after the second and third layers. A shared branch has none.
    gates: Option<(Nucleus, [ChemistryGate; 2])>,
    pub projection: Option<ResidueProjection>,
}

/// What a branch has worked out from the labels of one topology. The default is nothing.
#[derive(Clone, Debug, Default)]
pub(crate) struct Constants {
    encoder: Option<Encoder>,
    factors: Option<Tensor>,
}

impl Branch {
    pub(crate) fn new(
        device: &Device,
        encoder: &EncoderConfig,
        config: &ShiftConfig,
        fitted: &Fitted,
        nucleus: Option<Nucleus>,
        vb: VarBuilder,
    ) -> Result<Self> {
        let gate = |layer: usize| ChemistryGate::new(fitted, 3 * config.channels, vb.pp("gates").pp(layer));
        let gates = nucleus.map(|nucleus| Ok::<_, candle_core::Error>((nucleus, [gate(1)?, gate(2)?]))).transpose()?;
        let projection =
            config.residue_embedding.map(|shape| ResidueProjection::new(shape, vb.pp("projection"))).transpose()?;
        let build = if config.encoders == Encoders::Off { Encoder::embeddings_only } else { Encoder::new };
        let encoder = build(encoder, vb.pp(ENCODER))?;
        let (all_layers, heavy_senders) = (config.all_layers, config.graph.heavy_senders);
        Ok(Self { device: device.clone(), encoder, all_layers, heavy_senders, gates, projection })
    }

    /// The embeddings of some atoms' labels.
    pub(crate) fn embeddings(&self, labels: &Labels, atoms: &[u32]) -> Result<Tensor> {
        Tensor::cat(&self.encoder.embedded(&labels.tables_of(atoms)?)?, 1)
    }

    pub(crate) fn constants(&self, labels: &Labels) -> Result<Constants> {
        if labels.roles.len() > MOST_CONSTANT_ATOMS {
            return Ok(Constants::default());
        }
        let encoder = Some(self.encoder.for_labels(&self.senders_tables(labels)?)?);
        Ok(Constants { encoder, factors: self.middle_factors(labels)? })
    }

    fn senders_tables(&self, labels: &Labels) -> Result<Vec<Tensor>> {
        if self.heavy_senders { labels.tables_of(&labels.heavy) } else { Ok(labels.rows.tables.clone()) }
    }

    /// The chemistry gate after the second layer, which acts only on the branch's own element.
    fn middle_factors(&self, labels: &Labels) -> Result<Option<Tensor>> {
        let Some((nucleus, [gate, _])) = &self.gates else { return Ok(None) };
        let own = labels.roles.iter().map(|role| f32::from(role.is_some_and(|role| role.nucleus() == *nucleus)));
        let own = Tensor::from_iter(own, self.device.candle())?.unsqueeze(1)?;
        (gate.departures(&labels.rows.tables)?.broadcast_mul(&own)? + 1.0).map(Some)
    }

    /// The encoder's invariant features. The last layer is computed only at `atoms`, and the others only at the atoms
    /// that send. Until then, an atom that does not send has its carrier's features.
    pub(crate) fn invariants(
        &self,
        labels: &Labels,
        measured: &Features,
        [of_senders, edges]: [&Edges; 2],
        atoms: &[u32],
        constants: &Constants,
    ) -> Result<Tensor> {
        let indices = |own: &[u32]| Tensor::new(own, self.device.candle());
        let select = |features: &Features, rows: &[u32]| {
            if self.heavy_senders { features.select(&indices(rows)?) } else { Ok(features.clone()) }
        };
        let mut features = self.encoder.embed(&self.senders_tables(labels)?, &select(measured, &labels.heavy)?)?;
        let (encoder, form) = (constants.encoder.as_ref().unwrap_or(&self.encoder), self.device.form());
        let rows = if self.heavy_senders { indices(&picked(&labels.carriers, 1, atoms))? } else { indices(atoms)? };
        let mut earlier = Vec::new();
        for layer in 0..2 {
            features = encoder.layer(layer, &features, of_senders, None, form)?;
            earlier.extend(self.all_layers.then(|| features.select(&rows)).transpose()?);
        }
        features = select(&features, &labels.carriers)?;
        if let Some(factors) =
            constants.factors.clone().map_or_else(|| self.middle_factors(labels), |known| Ok(Some(known)))?
        {
            features = features.scaled(&factors)?;
        }
        let last = encoder.layer(2, &features, edges, Some(atoms), form)?;
        // The factors are positive, so scaling a norm is the same as scaling its vector.
        let mut invariants = vec![match &self.gates {
            Some((_, [_, gate])) => (last.invariants()? * (gate.departures(&labels.tables_of(atoms)?)? + 1.0)?)?,
            None => last.invariants()?,
        }];
        for features in earlier {
            invariants.extend([features.invariants()?].into_iter().chain(features.overlaps(&last)?));
        }
        Tensor::cat(&invariants, 1)
    }
}
