//! The members of a model of the published kind: encoders, with readouts for each role.

use std::sync::{Arc, OnceLock};

use candle_core::{Result, Tensor, bail};
use nmr_encoder::Device;
use nmr_graph::ModelBatch;
use rayon::prelude::*;

use crate::config::ROTAMERS;
use crate::folded::{Folded, Matrix};
use crate::layers::picked;
use crate::member::{Member, readouts_of};
use crate::plan::{Chunk, Group, Plan};
use crate::readout::{Input, Inputs};
use crate::{Dropout, Fitted, Labels, ShiftConfig};

/// The atoms that are read out at once as tensors, which bounds the memory for a large protein.
const TENSOR_CHUNK: usize = 1024;
/// The same for the folded readouts: few enough for their hidden values to stay in cache.
const CACHED_CHUNK: usize = 256;
/// Up to this many atoms, the branches run side by side, so that one's serial steps overlap another's parallel ones.
const SIDE_BY_SIDE: usize = 100_000;

/// Some members with all that they need to run.
#[derive(Clone, Copy)]
pub(crate) struct Encoded<'a> {
    pub config: &'a ShiftConfig,
    pub fitted: &'a Fitted,
    pub members: &'a [Member],
    pub device: &'a Device,
    pub folded: &'a OnceLock<Arc<[Vec<Folded>]>>,
}

impl Encoded<'_> {
    /// Gives `[members, atoms, 2]`.
    pub fn forward(
        &self,
        labels: &Labels,
        batch: ModelBatch,
        atoms: &[usize],
        dropout: &mut Dropout,
    ) -> Result<Tensor> {
        let (plan, device) = (Plan::new(self.members, labels, atoms, TENSOR_CHUNK)?, self.device.candle());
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

    /// Does all that depends on the labels.
    pub fn prepare(&self, labels: &Labels, atoms: &[usize]) -> Result<Plan> {
        let (mut plan, folded) = (Plan::new(self.members, labels, atoms, CACHED_CHUNK)?, self.folded()?);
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

    /// Gives the values of [`Self::forward`], up to rounding.
    pub fn folded_outputs(&self, labels: &Labels, plan: &Plan, batch: ModelBatch) -> Result<Vec<[f32; 2]>> {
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
        Ok(picked(&outputs.concat(), 1, &plan.places))
    }

    /// Runs each group's encoder, and gives `read_out` the group's index and every row of the readouts' inputs.
    fn for_each_group<T: Send>(
        &self,
        labels: &Labels,
        plan: &Plan,
        ModelBatch { measurements, graph, extras, .. }: ModelBatch,
        read_out: impl Fn(usize, &[(Input, Tensor)]) -> Result<Vec<T>> + Sync,
    ) -> Result<Vec<T>> {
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
