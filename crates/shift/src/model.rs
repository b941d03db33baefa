//! The whole model, from a batch to shifts and their error bars.

use std::sync::{Arc, OnceLock};

use candle_core::{Result, Tensor, Var, bail};
use candle_nn::VarBuilder;
use nmr_encoder::Device;
use nmr_graph::ModelBatch;
use nmr_units::{Estimate, Shift};

use crate::encoded::Encoded;
use crate::folded::Folded;
use crate::frames::{FrameInputs, FrameNetwork, Layout};
use crate::member::Member;
use crate::names::{FRAMES, member_name};
use crate::plan::Plan;
use crate::{Dropout, Fitted, Labels, Role, ShiftConfig};

/// The standard deviation of a normal error, over its mean size.
const NORMAL_RATIO: f64 = 1.2533;
/// The logarithm of an error's size stays within this of zero, in units of its role's spread.
const MOST_LOGARITHM: f64 = 4.0;

/// What a model has worked out for some atoms of one topology.
#[derive(Clone, Debug)]
pub struct Prepared {
    roles: Vec<Role>,
    wiring: Wiring,
}

#[derive(Clone, Debug)]
enum Wiring {
    Encoded(Plan),
    Frames { layout: Box<Layout>, biases: Vec<f64> },
}

/// A forward pass that can be followed back to its inputs.
#[derive(Debug)]
pub struct Linearised {
    inputs: [Tensor; 3],
    outputs: Tensor,
}

/// A shift model with its weights.
#[derive(Clone, Debug)]
pub struct ShiftModel {
    config: ShiftConfig,
    fitted: Fitted,
    /// All members are of one of these two kinds.
    members: Vec<Member>,
    frames: Vec<FrameNetwork>,
    device: Device,
    folded: OnceLock<Arc<[Vec<Folded>]>>,
}

impl ShiftModel {
    /// Builds the model from the tensors that `vb` holds or makes, on the CPU.
    /// # Errors
    /// Fails if the settings are invalid, or a block or a tensor does not fit them.
    pub fn new(config: ShiftConfig, fitted: Fitted, vb: VarBuilder) -> Result<Self> {
        Self::on(&Device::default(), config, fitted, vb)
    }

    /// Builds the model on any device.
    /// # Errors
    /// Fails as [`Self::new`] does.
    pub fn on(device: &Device, config: ShiftConfig, fitted: Fitted, vb: VarBuilder) -> Result<Self> {
        let vb = vb.set_device(device.candle().clone());
        config.validate().and_then(|()| fitted.inputs.check_blocks(&config.all_blocks()))?;
        if let Some(version) = fitted.corrections.filter(|&version| version != nmr_sample::VERSION) {
            bail!("it needs version {version} of the corrections, but this nmr has version {}", nmr_sample::VERSION);
        }
        let (mut members, mut frames) = (Vec::new(), Vec::new());
        for vb in (0..config.members).map(|k| member_name(k).map_or(vb.clone(), |name| vb.pp(name))) {
            match &config.frames {
                Some(own) => frames.push(FrameNetwork::new(
                    own,
                    config.readout_width,
                    &fitted.inputs,
                    device.form(),
                    vb.pp(FRAMES),
                )?),
                None => members.push(Member::new(device, &config, &fitted, vb)?),
            }
        }
        Ok(Self { members, frames, device: device.clone(), folded: OnceLock::new(), config, fitted })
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

    /// Predicts the shifts of `atoms`, which are H, C or N, distinct, and in ascending order.
    /// # Errors
    /// Fails if there are no such atoms, or the batch does not fit the labels and the model.
    pub fn predict(&self, labels: &Labels, batch: ModelBatch, atoms: &[usize]) -> Result<Vec<Estimate>> {
        let outputs = self.forward(labels, batch, atoms, &mut Dropout::default())?;
        Ok(self.estimates(&labels.roles_of(atoms)?, &doubles(&outputs)?))
    }

    /// Does the same as [`Self::predict`], but differentiably. It gives `[members, atoms, 2]`: each member's normalised
    /// shift, and the logarithm of the mean size of its error in the same unit.
    /// # Errors
    /// Fails as [`Self::predict`] does.
    pub fn forward(
        &self,
        labels: &Labels,
        batch: ModelBatch,
        atoms: &[usize],
        dropout: &mut Dropout,
    ) -> Result<Tensor> {
        check(labels, &batch)?;
        if self.frames.is_empty() {
            return self.encoded().forward(labels, batch, atoms, dropout);
        }
        labels.roles_of(atoms)?;
        let layout = Layout::new(&self.fitted.inputs, labels, atoms)?;
        self.framed(&layout, &self.frame_inputs(batch)?, dropout)? + self.biases(&layout)?
    }

    /// Does once, for `atoms` of one topology, all that depends on the labels. The model must be on the CPU, and its
    /// weights must no longer change.
    /// # Errors
    /// Fails if there are no atoms, or one is not H, C or N.
    pub fn prepare(&self, labels: &Labels, atoms: &[usize]) -> Result<Prepared> {
        let roles = labels.roles_of(atoms)?;
        let wiring = match self.frames.is_empty() {
            true => Wiring::Encoded(self.encoded().prepare(labels, atoms)?),
            false => {
                let layout = Layout::new(&self.fitted.inputs, labels, atoms)?;
                Wiring::Frames { biases: doubles(&self.biases(&layout)?)?, layout: layout.into() }
            }
        };
        Ok(Prepared { roles, wiring })
    }

    /// Gives the values of [`Self::predict`], up to rounding, for the labels and atoms that were prepared.
    /// # Errors
    /// Fails if the batch does not fit the labels and the model.
    pub fn predict_prepared(&self, labels: &Labels, plan: &Prepared, batch: ModelBatch) -> Result<Vec<Estimate>> {
        check(labels, &batch)?;
        let outputs = match &plan.wiring {
            Wiring::Encoded(plan) => {
                self.encoded().folded_outputs(labels, plan, batch)?.into_iter().flatten().map(f64::from).collect()
            }
            Wiring::Frames { layout, biases } => {
                with_biases(&self.framed(layout, &self.frame_inputs(batch)?, &mut Dropout::default())?, biases)?
            }
        };
        Ok(self.estimates(&plan.roles, &outputs))
    }

    /// Does the same as [`Self::predict_prepared`] for a frame network, and keeps what [`Self::slopes`] needs.
    /// # Errors
    /// Fails as [`Self::predict_prepared`] does, and for any other network.
    pub fn linearise(
        &self,
        labels: &Labels,
        plan: &Prepared,
        batch: ModelBatch,
    ) -> Result<(Vec<Estimate>, Linearised)> {
        check(labels, &batch)?;
        let Wiring::Frames { layout, biases } = &plan.wiring else {
            bail!("only a frame network has slopes by its inputs")
        };
        let mut inputs = self.frame_inputs(batch)?;
        for input in [&mut inputs.measured, &mut inputs.residues, &mut inputs.moments] {
            *input = Var::from_tensor(input)?.into_inner();
        }
        let outputs = self.framed(layout, &inputs, &mut Dropout::default())?;
        let estimates = self.estimates(&plan.roles, &with_biases(&outputs, biases)?);
        Ok((estimates, Linearised { inputs: [inputs.measured, inputs.residues, inputs.moments], outputs }))
    }

    /// Takes the slopes of some quantity by each shift, per ppm, back to each block's scalars.
    /// # Errors
    /// Fails if there is not one for each atom.
    pub fn slopes(
        &self,
        plan: &Prepared,
        Linearised { inputs, outputs }: &Linearised,
        upstream: &[f64],
    ) -> Result<Vec<Vec<f32>>> {
        let scale = |role: Role| self.fitted.targets[role as usize].scale / self.config.members as f32;
        let slopes = upstream.iter().zip(&plan.roles).flat_map(|(&slope, &role)| [slope as f32 * scale(role), 0.0]);
        let slopes =
            Tensor::from_vec(Vec::from_iter(slopes).repeat(self.config.members), outputs.shape(), outputs.device())?;
        let gradients = (outputs * slopes)?.sum_all()?.backward()?;
        let [atoms, residues, sites] =
            inputs.each_ref().map(|own| gradients.get(own).map_or(Ok(Vec::new()), |own| own.flatten_all()?.to_vec1()));
        Ok(self.fitted.inputs.block_slopes([atoms?, residues?, sites?]))
    }

    fn encoded(&self) -> Encoded<'_> {
        let Self { config, fitted, members, device, folded, .. } = self;
        Encoded { config, fitted, members, device, folded }
    }

    fn frame_inputs(&self, batch: ModelBatch) -> Result<FrameInputs> {
        FrameInputs::new(&self.fitted.inputs, batch, self.device.candle())
    }

    fn biases(&self, layout: &Layout) -> Result<Tensor> {
        Tensor::stack(&self.frames.iter().map(|member| member.biases(layout)).collect::<Result<Vec<_>>>()?, 0)
    }

    fn framed(&self, layout: &Layout, inputs: &FrameInputs, dropout: &mut Dropout) -> Result<Tensor> {
        let outputs = self.frames.iter().map(|member| member.forward(inputs, layout, dropout));
        Tensor::stack(&outputs.collect::<Result<Vec<_>>>()?, 0)
    }

    /// From the outputs of one member after another. Members disagree where the geometry is unlike any that they were
    /// trained on, so their variance adds to that which they expect.
    fn estimates(&self, roles: &[Role], outputs: &[f64]) -> Vec<Estimate> {
        let outputs = outputs.as_chunks::<2>().0;
        let calibration = Role::ALL.map(|role| self.fitted.calibration.get(&role).copied().unwrap_or(1.0));
        let count = self.config.members as f64;
        let estimate = |(place, &role): (usize, &Role)| {
            let (target, own) = (self.fitted.targets[role as usize], || outputs[place..].iter().step_by(roles.len()));
            let mean = own().map(|output| output[0]).sum::<f64>() / count;
            let variance = |&[shift, error]: &[f64; 2]| {
                let expected = NORMAL_RATIO * error.clamp(-MOST_LOGARITHM, MOST_LOGARITHM).exp();
                expected.powi(2) / count + (shift - mean).powi(2) / (count - 1.0).max(1.0)
            };
            let sigma = own().map(variance).sum::<f64>().sqrt() * f64::from(target.scale) * calibration[role as usize];
            Estimate { shift: Shift(f64::from(target.centre) + mean * f64::from(target.scale)), sigma }
        };
        roles.iter().enumerate().map(estimate).collect()
    }
}

fn doubles(tensor: &Tensor) -> Result<Vec<f64>> {
    Ok(tensor.flatten_all()?.to_vec1::<f32>()?.into_iter().map(f64::from).collect())
}

fn with_biases(departures: &Tensor, biases: &[f64]) -> Result<Vec<f64>> {
    Ok(doubles(departures)?.iter().zip(biases).map(|(departure, bias)| departure + bias).collect())
}

fn check(labels: &Labels, ModelBatch { measurements, .. }: &ModelBatch) -> Result<()> {
    if [measurements.atoms, measurements.residues] != [labels.roles.len(), labels.rows.untrained.len()] {
        bail!("the batch is of another protein than the labels");
    }
    Ok(())
}
