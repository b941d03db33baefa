//! An encoder with the chemistry gates of one nucleus.

use candle_core::{DType, Device, Result, Tensor};
use candle_nn::VarBuilder;
use nmr_encoder::{Edges, Encoder, EncoderConfig, Features, Form};
use nmr_graph::Label;

use crate::layers::table;
use crate::projection::ResidueProjection;
use crate::{Fitted, Labels, Nucleus, ResidueEmbedding};

pub(crate) const ENCODER: &str = "encoder";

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

    /// The factors less one, for the given atoms or else for all.
    fn departures(&self, labels: &Labels, atoms: Option<&Tensor>) -> Result<Tensor> {
        let rows = |table: &Tensor, label: Label| {
            let rows = &labels.tables[label as usize];
            table.index_select(&atoms.map_or_else(|| Ok(rows.clone()), |atoms| rows.index_select(atoms, 0))?, 0)
        };
        (rows(&self.by_pair, Label::Pair)? + rows(&self.by_residue, Label::AmberResidue)?)?.tanh()
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Branch {
    encoder: Encoder,
    invariants: usize,
    /// The nucleus, and its gates after the second and third layers. A shared branch has none.
    gates: Option<(Nucleus, [ChemistryGate; 2])>,
    projection: Option<ResidueProjection>,
}

/// For each atom that was asked for, its own invariant inputs, the encoder's invariant features, and any projection
/// of its residue's embedding.
pub(crate) struct Encoded {
    pub local: Tensor,
    pub invariants: Tensor,
    pub residue: Option<Tensor>,
}

impl Encoded {
    pub(crate) fn select(&self, rows: &Tensor) -> Result<Self> {
        let select = |values: &Tensor| values.index_select(rows, 0);
        let residue = self.residue.as_ref().map(select).transpose()?;
        Ok(Self { local: select(&self.local)?, invariants: select(&self.invariants)?, residue })
    }
}

impl Branch {
    pub(crate) fn new(
        config: &EncoderConfig,
        embedding: Option<ResidueEmbedding>,
        fitted: &Fitted,
        nucleus: Option<Nucleus>,
        vb: VarBuilder,
    ) -> Result<Self> {
        let invariants = 3 * config.channels;
        let gate = |layer: usize| ChemistryGate::new(fitted, invariants, vb.pp("gates").pp(layer));
        let gates = nucleus.map(|nucleus| Ok::<_, candle_core::Error>((nucleus, [gate(1)?, gate(2)?]))).transpose()?;
        let projection = embedding.map(|shape| ResidueProjection::new(shape, vb.pp("projection"))).transpose()?;
        Ok(Self { encoder: Encoder::new(config, vb.pp(ENCODER))?, invariants, gates, projection })
    }

    /// The last layer is computed only at `atoms`. With no edges, the encoder is off and its features are zero.
    pub(crate) fn encode(
        &self,
        labels: &Labels,
        measured: &Features,
        embedding: &[f32],
        edges: Option<&Edges>,
        atoms: &[u32],
    ) -> Result<Encoded> {
        let rows = Tensor::new(atoms, &Device::Cpu)?;
        let project = |projection: &ResidueProjection| {
            let residues = Tensor::from_iter(atoms.iter().map(|&atom| labels.residues[atom as usize]), &Device::Cpu)?;
            projection.forward(embedding, labels.untrained.len())?.index_select(&residues, 0)
        };
        let residue = self.projection.as_ref().map(project).transpose()?;
        let Some(edges) = edges else {
            let tables: Vec<_> =
                labels.tables.iter().map(|table| table.index_select(&rows, 0)).collect::<Result<_>>()?;
            let local = self.encoder.embed(&tables, &measured.select(&rows)?)?.scalars;
            return Ok(Encoded {
                local,
                residue,
                invariants: Tensor::zeros((atoms.len(), self.invariants), DType::F32, &Device::Cpu)?,
            });
        };
        let mut features = self.encoder.embed(&labels.tables, measured)?;
        let local = features.scalars.index_select(&rows, 0)?;
        for layer in 0..2 {
            features = self.encoder.layer(layer, &features, edges, None, Form::Fused)?;
        }
        if let Some((nucleus, [gate, _])) = &self.gates {
            let own = labels.roles.iter().map(|role| f32::from(role.is_some_and(|role| role.nucleus() == *nucleus)));
            let own = Tensor::from_iter(own, &Device::Cpu)?.unsqueeze(1)?;
            features = features.scaled(&(gate.departures(labels, None)?.broadcast_mul(&own)? + 1.0)?)?;
        }
        let mut invariants = self.encoder.layer(2, &features, edges, Some(atoms), Form::Fused)?.invariants()?;
        // The factors are positive, so scaling a norm is the same as scaling its vector.
        if let Some((_, [_, gate])) = &self.gates {
            invariants = (invariants * (gate.departures(labels, Some(&rows))? + 1.0)?)?;
        }
        Ok(Encoded { local, invariants, residue })
    }
}
