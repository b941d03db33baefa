//! Prediction on the CPU for many conformations of one topology, with all that depends on the labels done once.

use candle_core::{Result, Tensor};
use nmr_graph::{ModelBatch, ROTAMER_DESCRIPTORS};
use rayon::prelude::*;

use crate::branch::Constants;
use crate::folded::Share;
use crate::member::Member;
use crate::readout::FoldedReadout;
use crate::rotamer::FoldedRotamers;
use crate::{Estimate, Labels, Role, ShiftModel};

/// The atoms that are read out at once: few enough for their hidden values to stay in cache.
const BLOCK: usize = 256;
/// Up to this many atoms, the branches run side by side, so that one's serial steps overlap another's parallel ones.
/// It takes more memory.
const SIDE_BY_SIDE: usize = 100_000;

/// A member's readouts, folded.
#[derive(Clone, Debug)]
pub(crate) struct Folded {
    pub readouts: Vec<FoldedReadout>,
    pub rotamers: Vec<FoldedRotamers>,
}

/// What one model has worked out for some atoms of one topology.
#[derive(Clone, Debug)]
pub struct Prepared {
    roles: Vec<Role>,
    groups: Vec<Group>,
}

/// The atoms that one branch serves.
#[derive(Clone, Debug)]
struct Group {
    member: usize,
    branch: usize,
    /// Their places among all of the atoms, and the atoms themselves.
    places: Vec<usize>,
    receivers: Vec<u32>,
    constants: Constants,
    blocks: Vec<Block>,
}

/// Atoms of one role, as rows of their group.
#[derive(Clone, Debug)]
struct Block {
    role: Role,
    rows: Vec<usize>,
    /// The labels' share of the bypass.
    share: Share,
}

impl ShiftModel {
    /// Gets ready to predict `atoms`, which are as for [`Self::predict`]. The model must be on the CPU, and its
    /// weights must no longer change.
    pub fn prepare(&self, labels: &Labels, atoms: &[usize]) -> Result<Prepared> {
        let (roles, folded) = (labels.roles_of(atoms)?, self.folded()?);
        let group = |(member, (index, places)): (usize, (usize, Vec<usize>))| {
            let (branch, receivers) = (
                &self.members[member].branches[index],
                places.iter().map(|&place| atoms[place] as u32).collect::<Vec<_>>(),
            );
            let mut blocks = Vec::new();
            for role in Role::ALL {
                let rows: Vec<_> = (0..places.len()).filter(|&row| roles[places[row]] == role).collect();
                blocks.extend(rows.chunks(BLOCK).map(|rows| (role, rows.to_vec())));
            }
            let block = |(role, rows): (Role, Vec<usize>)| {
                let embedded =
                    branch.embeddings(labels, &rows.iter().map(|&row| receivers[row]).collect::<Vec<_>>())?;
                Ok(Block { role, rows, share: folded[member].readouts[role as usize].bypass.share(&flat(&embedded)?) })
            };
            let blocks = blocks.into_par_iter().map(block).collect::<Result<_>>()?;
            let constants =
                if self.config().graph().is_some() { branch.constants(labels)? } else { Constants::default() };
            Ok(Group { member, branch: index, places, receivers, constants, blocks })
        };
        let served = |(k, member): (usize, &Member)| member.served(&roles).into_iter().map(move |group| (k, group));
        let served: Vec<_> = self.members.iter().enumerate().flat_map(served).collect();
        Ok(Prepared { groups: served.into_par_iter().map(group).collect::<Result<_>>()?, roles })
    }

    /// As [`Self::predict`], up to rounding, for the labels and atoms that were prepared.
    pub fn predict_prepared(
        &self,
        labels: &Labels,
        prepared: &Prepared,
        mut batch: ModelBatch,
    ) -> Result<Vec<Estimate>> {
        let (folded, (edges, measured)) = (self.folded()?, self.inputs(labels, &mut batch)?);
        let own = flat(&measured.invariants()?)?;
        let own_width = own.len() / labels.pairs.len();
        let residues: Vec<_> = (0..labels.untrained.len() as u32).collect();
        let descriptors = self.fitted().rotamer_descriptors(&batch.measurements, &residues);
        let of_member = |folded: &Folded| folded.rotamers.iter().map(|own| own.context.share(&descriptors)).collect();
        let shares: Vec<Vec<_>> = folded.iter().map(of_member).collect();
        let contexts = self.fitted().contexts(&batch.measurements, &residues);
        let context_width = self.config().residue_inputs();

        let of_group = |group: &Group| -> Result<Vec<Vec<[f32; 2]>>> {
            let (branch, folded) = (&self.members[group.member].branches[group.branch], &folded[group.member]);
            let encode = |edges| branch.invariants(labels, &measured, edges, &group.receivers, &group.constants);
            let invariants = edges.as_ref().map(encode).transpose()?;
            let projected = branch.project(labels, &batch.extras.residues, &group.receivers)?;
            let [invariants, projected] =
                [invariants, projected].map(|values| values.as_ref().map_or(Ok(Vec::new()), flat));
            let (invariants, projected) = (invariants?, projected?);
            let of_block = |Block { role, rows, share }: &Block| {
                let atoms: Vec<_> = rows.iter().map(|&row| group.receivers[row] as usize).collect();
                let [invariants, projected] =
                    [&invariants, &projected].map(|all| picked(all, all.len() / group.receivers.len(), rows));
                let (pairs, residues): (Vec<_>, Vec<_>) =
                    atoms.iter().map(|&atom| (labels.pairs[atom] as usize, labels.residues[atom] as usize)).unzip();
                let readout = &folded.readouts[*role as usize];
                let mut inputs = Vec::with_capacity(atoms.len() * (own_width + context_width));
                for (&atom, &residue) in atoms.iter().zip(&residues) {
                    inputs.extend_from_slice(&own[atom * own_width..][..own_width]);
                    inputs.extend_from_slice(&contexts[residue * context_width..][..context_width]);
                }
                let mut values = readout.apply(share, &inputs, [&invariants, &projected], &pairs);
                let nucleus = role.nucleus() as usize;
                let of_residues = (descriptors.as_chunks::<ROTAMER_DESCRIPTORS>().0, &shares[group.member][nucleus]);
                folded.rotamers[nucleus].add_to(&mut values, of_residues, &invariants, &pairs, &residues);
                values
            };
            Ok(group.blocks.par_iter().map(of_block).collect())
        };
        let together = if labels.pairs.len() <= SIDE_BY_SIDE { 1 } else { prepared.groups.len() };
        let outputs = prepared.groups.par_iter().with_min_len(together).map(of_group).collect::<Result<Vec<_>>>()?;
        let count = prepared.roles.len();
        let mut all = vec![[0.0; 2]; self.members.len() * count];
        for (group, outputs) in prepared.groups.iter().zip(outputs) {
            let rows = group.blocks.iter().flat_map(|block| &block.rows);
            rows.zip(outputs.concat()).for_each(|(&row, value)| all[group.member * count + group.places[row]] = value);
        }
        Ok(self.estimates(&prepared.roles, &all))
    }
}

fn flat(tensor: &Tensor) -> Result<Vec<f32>> {
    tensor.flatten_all()?.to_vec1()
}

fn picked(matrix: &[f32], width: usize, rows: &[usize]) -> Vec<f32> {
    let mut picked = Vec::with_capacity(rows.len() * width);
    rows.iter().for_each(|&row| picked.extend_from_slice(&matrix[row * width..][..width]));
    picked
}
