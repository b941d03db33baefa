//! The whole model, from a batch to shifts and their error bars.

use std::sync::{Arc, OnceLock};

use candle_core::{Result, Tensor, bail};
use candle_nn::VarBuilder;
use nmr_encoder::{Device, Edges, Features};
use nmr_graph::ModelBatch;
use nmr_units::Shift;
use rayon::prelude::*;

use crate::member::{Member, Question};
use crate::names::member_name;
use crate::prepared::Folded;
use crate::{Dropout, Fitted, Labels, Role, ShiftConfig};

/// The standard deviation of a normal error, over its mean size.
const NORMAL_RATIO: f64 = 1.2533;
/// The logarithm of an error's size stays within this of zero, in units of its role's spread.
const MOST_LOGARITHM: f32 = 4.0;

/// A shift model with its weights.
#[derive(Clone, Debug)]
pub struct ShiftModel {
    config: ShiftConfig,
    fitted: Fitted,
    pub(crate) members: Vec<Member>,
    device: Device,
    folded: OnceLock<Arc<[Folded]>>,
}

/// What a model gives for one atom.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// The mean of its members.
    pub shift: Shift,
    /// In ppm: the error that two in three measured shifts stay within.
    pub sigma: f64,
}

impl ShiftModel {
    /// Builds the model from the tensors that `vb` holds or makes, on the CPU.
    pub fn new(config: ShiftConfig, fitted: Fitted, vb: VarBuilder) -> Result<Self> {
        Self::on(&Device::default(), config, fitted, vb)
    }

    /// As [`Self::new`], on any device.
    pub fn on(device: &Device, config: ShiftConfig, fitted: Fitted, vb: VarBuilder) -> Result<Self> {
        let vb = vb.set_device(device.candle().clone());
        config.validate()?;
        fitted.validate(&config)?;
        let member = |k| Member::new(device, &config, &fitted, member_name(k).map_or(vb.clone(), |name| vb.pp(name)));
        let members = (0..config.members).map(member).collect::<Result<_>>()?;
        Ok(Self { members, device: device.clone(), folded: OnceLock::new(), config, fitted })
    }

    /// Where it runs.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Its widths.
    pub fn config(&self) -> &ShiftConfig {
        &self.config
    }

    /// Its vocabularies and normalisers.
    pub fn fitted(&self) -> &Fitted {
        &self.fitted
    }

    /// The shifts of `atoms`, which are H, C or N, distinct, and in ascending order.
    pub fn predict(&self, labels: &Labels, batch: ModelBatch, atoms: &[usize]) -> Result<Vec<Estimate>> {
        let outputs = self.forward(labels, batch, atoms, &mut Dropout::default())?.flatten_all()?.to_vec1()?;
        Ok(self.estimates(&labels.roles_of(atoms)?, outputs.as_chunks().0))
    }

    /// As [`Self::predict`], but differentiable, as `[members, atoms, 2]`: each member's normalised shift, and the
    /// logarithm of the mean size of its error in the same unit.
    pub fn forward(
        &self,
        labels: &Labels,
        mut batch: ModelBatch,
        atoms: &[usize],
        dropout: &mut Dropout,
    ) -> Result<Tensor> {
        let (edges, measured) = self.inputs(labels, &mut batch)?;
        let question =
            Question { fitted: &self.fitted, labels, batch: &batch, edges: edges.as_ref(), measured: &measured, atoms };
        let members: Vec<_> = self.members.iter().map(|member| (member, dropout.fork())).collect();
        let outputs = members.into_par_iter().map(|(member, dropout)| member.forward(&question, dropout));
        Tensor::stack(&outputs.collect::<Result<Vec<_>>>()?, 0)
    }

    /// From the outputs of one member after another. Members disagree where the geometry is unlike any that they were
    /// trained on, so their variance adds to that which they expect.
    pub(crate) fn estimates(&self, roles: &[Role], outputs: &[[f32; 2]]) -> Vec<Estimate> {
        let calibration = Role::ALL.map(|role| self.fitted.calibration.get(&role).copied().unwrap_or(1.0));
        let count = self.members.len() as f64;
        let estimate = |(place, &role): (usize, &Role)| {
            let (target, own) = (self.fitted.targets[role as usize], || outputs[place..].iter().step_by(roles.len()));
            let mean = own().map(|output| f64::from(output[0])).sum::<f64>() / count;
            let variance = |&[shift, error]: &[f32; 2]| {
                let expected = NORMAL_RATIO * f64::from(error.clamp(-MOST_LOGARITHM, MOST_LOGARITHM).exp());
                expected.powi(2) / count + (f64::from(shift) - mean).powi(2) / (count - 1.0).max(1.0)
            };
            let sigma = own().map(variance).sum::<f64>().sqrt() * f64::from(target.scale) * calibration[role as usize];
            Estimate { shift: Shift(target.restore(mean as f32).into()), sigma }
        };
        roles.iter().enumerate().map(estimate).collect()
    }

    /// Takes the batch's graph as edges, if the model has an encoder, and normalises its measurements.
    pub(crate) fn inputs(&self, labels: &Labels, batch: &mut ModelBatch) -> Result<(Option<Edges>, Features)> {
        if [batch.measurements.scalars.len(), batch.measurements.dihedrals.len()]
            != [labels.roles.len(), labels.untrained.len()]
        {
            bail!("the batch is of another protein than the labels");
        }
        if self.config.residue_context && batch.measurements.context.len() != labels.untrained.len() {
            bail!("the model reads each residue's context, which the batch lacks");
        }
        let edges = match (self.config.graph(), batch.graph.take()) {
            (None, _) => None,
            (Some(_), Some(graph)) => Some(nmr_inputs::edges(&self.config.encoder(), graph, &batch.extras.pairs)?),
            (Some(_), None) => bail!("a model with an encoder needs a batch with a graph"),
        };
        Ok((edges, self.fitted.inputs.features(&batch.measurements, &batch.extras)?.to_device(self.device.candle())?))
    }

    /// Each member's readouts as they were when this was first called.
    pub(crate) fn folded(&self) -> Result<&[Folded]> {
        if let Some(folded) = self.folded.get() {
            return Ok(folded);
        }
        let encoder = self.fitted.inputs.encoder_config(&self.config.encoder())?;
        let first = encoder.measurements.channels(0);
        let embedded = first..first + encoder.embeddings.iter().map(|table| table.columns).sum::<usize>();
        let folded = self.members.iter().map(|member| member.folded(&self.config, embedded.clone()));
        let folded = folded.collect::<Result<_>>()?;
        Ok(self.folded.get_or_init(|| folded))
    }
}
