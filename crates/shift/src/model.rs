//! The whole model, from a batch to shifts and their error bars.

use std::sync::{Arc, OnceLock};

use candle_core::{Result, Tensor, bail};
use candle_nn::VarBuilder;
use nmr_encoder::Device;
use nmr_graph::ModelBatch;
use nmr_units::{Estimate, Shift};
use rayon::prelude::*;

use crate::config::ROTAMERS;
use crate::folded::{Folded, Matrix};
use crate::layers::picked;
use crate::member::{Member, readouts_of};
use crate::names::member_name;
use crate::plan::{Chunk, Group};
use crate::readout::{Input, Inputs};
use crate::{Dropout, Fitted, Labels, Prepared, Role, ShiftConfig};

/// The standard deviation of a normal error, over its mean size.
const NORMAL_RATIO: f64 = 1.2533;
/// The logarithm of an error's size stays within this of zero, in units of its role's spread.
const MOST_LOGARITHM: f32 = 4.0;
/// The atoms that are read out at once as tensors, which bounds the memory for a large protein.
const TENSOR_CHUNK: usize = 1024;
/// The same for the folded readouts: few enough for their hidden values to stay in cache.
const CACHED_CHUNK: usize = 256;
/// Up to this many atoms, the branches run side by side, so that one's serial steps overlap another's parallel ones.
const SIDE_BY_SIDE: usize = 100_000;

/// A shift model with its weights.
#[derive(Clone, Debug)]
pub struct ShiftModel {
    config: ShiftConfig,
    fitted: Fitted,
    members: Vec<Member>,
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

    /// Predicts the shifts of `atoms`, which are H, C or N, distinct, and in ascending order.
    /// # Errors
    /// Fails if there are no such atoms, or the batch does not fit the labels and the model.
    pub fn predict(&self, labels: &Labels, batch: ModelBatch, atoms: &[usize]) -> Result<Vec<Estimate>> {
        let outputs = self.forward(labels, batch, atoms, &mut Dropout::default())?.flatten_all()?.to_vec1()?;
        Ok(self.estimates(&labels.roles_of(atoms)?, outputs.as_chunks().0))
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
        let (plan, device) = (Prepared::new(&self.members, labels, atoms, TENSOR_CHUNK)?, self.device.candle());
        let dropouts: Vec<_> =
            plan.groups.iter().map(|group| Vec::from_iter(group.chunks.iter().map(|_| dropout.fork()))).collect();
        let outputs = self.for_each_group(labels, &plan, batch, |index, inputs| {
            let (group, mut dropouts) = (&plan.groups[index], dropouts[index].clone());
            let member = &self.members[group.member];
            let of_chunk = |(chunk, dropout): (&Chunk, &mut Dropout)| {
                let mut rows = Inputs::default();
                for (input, all) in inputs {
                    rows[*input as usize] = Some(all.index_select(&Tensor::new(chunk.rows_of(*input), device)?, 0)?);
                }
                rows[Input::Embedded as usize] = Some(member.branches[group.branch].embeddings(labels, &chunk.atoms)?);
                let pairs = Tensor::new(&chunk.pairs[..], device)?;
                let [own, rotamers] =
                    readouts_of(chunk.role).map(|k| member.readouts[k].forward(&rows, &pairs, dropout));
                own? + rotamers?
            };
            group.chunks.par_iter().zip(&mut dropouts).map(of_chunk).collect()
        })?;
        let outputs = Tensor::cat(&outputs, 0)?.index_select(&Tensor::new(plan.places, device)?, 0)?;
        outputs.reshape((self.members.len(), (), 2))
    }

    /// Does once, for `atoms` of one topology, all that depends on the labels. The model must be on the CPU, and its
    /// weights must no longer change.
    /// # Errors
    /// Fails if there are no atoms, or one is not H, C or N.
    pub fn prepare(&self, labels: &Labels, atoms: &[usize]) -> Result<Prepared> {
        let (mut plan, folded) = (Prepared::new(&self.members, labels, atoms, CACHED_CHUNK)?, self.folded()?);
        plan.groups.par_iter_mut().try_for_each(|Group { member, branch, constants, chunks, .. }| {
            let branch = &self.members[*member].branches[*branch];
            *constants = branch.constants(labels)?;
            chunks.par_iter_mut().try_for_each(|chunk| -> Result<()> {
                let (values, width) = flat(&branch.embeddings(labels, &chunk.atoms)?)?;
                chunk.of_labels = folded[*member][chunk.role as usize].of_labels(Matrix { values: &values, width });
                Ok(())
            })
        })?;
        Ok(plan)
    }

    /// Gives the values of [`Self::predict`], up to rounding, for the labels and atoms that were prepared.
    /// # Errors
    /// Fails if the batch does not fit the labels and the model.
    pub fn predict_prepared(&self, labels: &Labels, plan: &Prepared, batch: ModelBatch) -> Result<Vec<Estimate>> {
        let folded = self.folded()?;
        let outputs = self.for_each_group(labels, plan, batch, |index, inputs| {
            let group = &plan.groups[index];
            let inputs = inputs.iter().map(|(input, all)| Ok((*input, flat(all)?))).collect::<Result<Vec<_>>>()?;
            let of_chunk = |chunk: &Chunk| {
                // Residues ascend with their atoms, so those of a chunk are one stretch of rows.
                let [first, last] = [0, chunk.residues.len() - 1].map(|place| chunk.residues[place] as usize);
                let of_input = |(input, (all, width)): &(Input, (Vec<f32>, usize))| {
                    (!input.is_of_residues()).then(|| picked(all, *width, chunk.rows_of(*input)))
                };
                let (copies, mut rows): (Vec<_>, _) = (inputs.iter().map(of_input).collect(), Inputs::default());
                for ((input, (all, width)), copy) in inputs.iter().zip(&copies) {
                    let values = copy.as_deref().unwrap_or_else(|| &all[first * width..(last + 1) * width]);
                    rows[*input as usize] = Some(Matrix { values, width: *width });
                }
                let residues: Vec<_> = chunk.residues.iter().map(|&residue| residue as usize - first).collect();
                let mut outputs = vec![[0.0; 2]; residues.len()];
                for (readout, of_labels) in readouts_of(chunk.role).into_iter().zip([chunk.of_labels.as_ref(), None]) {
                    folded[group.member][readout].add_to(&mut outputs, (of_labels, &rows), &chunk.pairs, &residues);
                }
                outputs
            };
            Ok(group.chunks.par_iter().map(of_chunk).collect())
        })?;
        Ok(self.estimates(&plan.roles, &picked(&outputs.concat(), 1, &plan.places)))
    }

    /// Runs each group's encoder, and gives `read_out` the group's index and every row of the readouts' inputs.
    fn for_each_group<T: Send>(
        &self,
        labels: &Labels,
        plan: &Prepared,
        ModelBatch { measurements, graph, extras }: ModelBatch,
        read_out: impl Fn(usize, &[(Input, Tensor)]) -> Result<Vec<T>> + Sync,
    ) -> Result<Vec<T>> {
        if [measurements.atoms, measurements.residues] != [labels.roles.len(), labels.rows.untrained.len()] {
            bail!("the batch is of another protein than the labels");
        }
        let edges_of = |graph| nmr_inputs::edges(&self.config.encoder(), graph, &extras.pairs);
        let edges = match (self.config.graph(), graph) {
            (None, _) => None,
            (Some(config), Some(graph)) => {
                let of_senders = config.heavy_senders.then(|| graph.among(&labels.heavy, &labels.carriers));
                Some((of_senders.map(edges_of).transpose()?, edges_of(graph)?))
            }
            (Some(_), None) => bail!("a model with an encoder needs a batch with a graph"),
        };
        let (fitted, device) = (&self.fitted.inputs, self.device.candle());
        let (measured, of_residues) = (fitted.features(&measurements, &extras)?.to_device(device)?, |wanted| {
            fitted.residue_features(&measurements, wanted)?.to_device(device)
        });
        let mut shared = vec![
            (Input::Measured, measured.scalars.clone()),
            (Input::Rotamers, of_residues(|name| name == ROTAMERS)?),
            (Input::Context, of_residues(|name| name != ROTAMERS)?),
        ];
        shared.retain(|input| input.1.elem_count() > 0);
        if let norms @ [_, ..] = &measured.norms()?[..] {
            shared.push((Input::Norms, Tensor::cat(norms, 1)?));
        }
        let of_group = |(index, group): (usize, &Group)| {
            let (branch, mut inputs) = (&self.members[group.member].branches[group.branch], shared.clone());
            if let Some((of_senders, edges)) = &edges {
                let edges = [of_senders.as_ref().unwrap_or(edges), edges];
                let invariants = branch.invariants(labels, &measured, edges, &group.atoms, &group.constants)?;
                inputs.push((Input::Invariants, invariants));
            }
            if let Some(projection) = &branch.projection {
                inputs.push((Input::Projection, projection.forward(&extras.residues, measurements.residues)?));
            }
            read_out(index, &inputs)
        };
        let together = if measurements.atoms <= SIDE_BY_SIDE { 1 } else { plan.groups.len() };
        let outputs = plan.groups.par_iter().enumerate().with_min_len(together).map(of_group);
        Ok(outputs.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    /// From the outputs of one member after another. Members disagree where the geometry is unlike any that they were
    /// trained on, so their variance adds to that which they expect.
    fn estimates(&self, roles: &[Role], outputs: &[[f32; 2]]) -> Vec<Estimate> {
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

    /// Each member's readouts, folded as they were when this was first called.
    fn folded(&self) -> Result<&[Vec<Folded>]> {
        if let Some(folded) = self.folded.get() {
            return Ok(folded);
        }
        let folded =
            self.members.iter().map(|own| own.readouts.iter().map(Folded::new).collect()).collect::<Result<_>>()?;
        Ok(self.folded.get_or_init(|| folded))
    }
}

/// A matrix's values, and its width.
fn flat(matrix: &Tensor) -> Result<(Vec<f32>, usize)> {
    Ok((matrix.flatten_all()?.to_vec1()?, matrix.dim(1)?))
}
