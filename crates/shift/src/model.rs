//! The whole model, from a batch to shifts.

use std::sync::{Arc, OnceLock};

use candle_core::{Result, Tensor, bail};
use candle_nn::VarBuilder;
use nmr_encoder::{Device, Edges, Features};
use nmr_graph::{Label, Measurements, ModelBatch, ROTAMER_DESCRIPTORS};
use nmr_units::Shift;
use rayon::prelude::*;

use crate::branch::{Branch, ENCODER, Encoded};
use crate::prepared::Folded;
use crate::readout::RoleReadout;
use crate::rotamer::RotamerResidual;
use crate::{Dropout, Encoders, Fitted, Labels, Nucleus, Role, ShiftConfig};

/// The atoms that are read out at once, which bounds the memory for a large protein.
const BLOCK: usize = 1024;
const SHARED: &str = "shared";

/// A shift model with its weights.
#[derive(Clone, Debug)]
pub struct ShiftModel {
    config: ShiftConfig,
    fitted: Fitted,
    /// One for each nucleus, or one for all.
    pub(crate) branches: Vec<Branch>,
    readouts: Vec<RoleReadout>,
    rotamers: Vec<RotamerResidual>,
    device: Device,
    folded: OnceLock<Arc<Folded>>,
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
        fitted.validate()?;
        let (encoder, pairs) = (fitted.inputs.encoder_config(&config.encoder())?, fitted.inputs.rows(Label::Pair));
        let nuclei = if config.encoders == Encoders::Independent { Nucleus::ALL.map(Some).into() } else { vec![None] };
        let branch = |nucleus: Option<Nucleus>| {
            Branch::new(
                device,
                &encoder,
                config.residue_embedding,
                &fitted,
                nucleus,
                vb.pp(nucleus.map_or(SHARED, Nucleus::name)),
            )
        };
        let readout = |role| RoleReadout::new(&config, encoder.input_scalars(), pairs, vb.pp(readout_name(role)));
        let rotamer = |nucleus: Nucleus| RotamerResidual::new(&config, pairs, vb.pp(nucleus.name()).pp("rotamer"));
        Ok(Self {
            branches: nuclei.into_iter().map(branch).collect::<Result<_>>()?,
            readouts: Role::ALL.into_iter().map(readout).collect::<Result<_>>()?,
            rotamers: Nucleus::ALL.into_iter().map(rotamer).collect::<Result<_>>()?,
            device: device.clone(),
            folded: OnceLock::new(),
            config,
            fitted,
        })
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

    /// The name of the tensor that holds a role's normalised bias for each residue:atom pair.
    pub fn bias_name(role: Role) -> String {
        format!("{}.by_pair.bias", readout_name(role))
    }

    /// The name that the shared encoder has for the tensor that any [`nmr_encoder::Encoder`] calls `name`.
    pub fn shared_name(name: &str) -> String {
        format!("{SHARED}.{ENCODER}.{name}")
    }

    /// The names that a tensor of the shared encoder has in the three branches, or `None` for any other tensor.
    pub fn branch_names(name: &str) -> Option<[String; 3]> {
        name.strip_prefix(SHARED).map(|rest| Nucleus::ALL.map(|nucleus| format!("{}{rest}", nucleus.name())))
    }

    /// The shifts of `atoms`, which are H, C or N, distinct, and in ascending order.
    pub fn predict(&self, labels: &Labels, batch: ModelBatch, atoms: &[usize]) -> Result<Vec<Shift>> {
        let normalised = self.forward(labels, batch, atoms, &mut Dropout::default())?.to_vec1::<f32>()?;
        let restore = |(&atom, value): (&usize, f32)| {
            Some(Shift(self.fitted.targets[labels.roles[atom]? as usize].restore(value).into()))
        };
        Ok(atoms.iter().zip(normalised).filter_map(restore).collect())
    }

    /// As [`Self::predict`], but normalised and differentiable.
    pub fn forward(
        &self,
        labels: &Labels,
        mut batch: ModelBatch,
        atoms: &[usize],
        dropout: &mut Dropout,
    ) -> Result<Tensor> {
        let (roles, (edges, measured)) = (labels.roles_of(atoms)?, self.inputs(labels, &mut batch)?);
        let (mut outputs, mut order) = (Vec::new(), Vec::new());
        for (index, served) in self.served(&roles) {
            let branch = &self.branches[index];
            let receivers: Vec<_> = served.iter().map(|&place| atoms[place] as u32).collect();
            let encoded = branch.encode(labels, &measured, &batch.extras.residues, edges.as_ref(), &receivers)?;
            let mut blocks = Vec::new();
            for role in Role::ALL {
                let rows: Vec<_> =
                    (0..served.len() as u32).filter(|&row| roles[served[row as usize]] == role).collect();
                order.extend(rows.iter().map(|&row| served[row as usize]));
                blocks.extend(rows.chunks(BLOCK).map(|rows| Block {
                    role,
                    rows: rows.to_vec(),
                    dropout: dropout.fork(),
                }));
            }
            let read = |block| self.read_out(labels, &batch.measurements, &encoded, &receivers, block);
            outputs.extend(blocks.into_par_iter().map(read).collect::<Result<Vec<_>>>()?);
        }
        let mut places = vec![0; atoms.len()];
        order.iter().enumerate().for_each(|(output, &place)| places[place] = output as u32);
        Tensor::cat(&outputs, 0)?.index_select(&Tensor::new(places, self.device.candle())?, 0)
    }

    /// Takes the batch's graph as edges, if the model has an encoder, and normalises its measurements.
    pub(crate) fn inputs(&self, labels: &Labels, batch: &mut ModelBatch) -> Result<(Option<Edges>, Features)> {
        if [batch.measurements.scalars.len(), batch.measurements.dihedrals.len()]
            != [labels.roles.len(), labels.untrained.len()]
        {
            bail!("the batch is of another protein than the labels");
        }
        let edges = match (self.config.graph(), batch.graph.take()) {
            (None, _) => None,
            (Some(_), Some(graph)) => Some(nmr_inputs::edges(&self.config.encoder(), graph, &batch.extras.pairs)?),
            (Some(_), None) => bail!("a model with an encoder needs a batch with a graph"),
        };
        Ok((edges, self.fitted.inputs.features(&batch.measurements, &batch.extras)?.to_device(self.device.candle())?))
    }

    /// Each branch that has work, with the places among `roles` that it serves.
    pub(crate) fn served(&self, roles: &[Role]) -> Vec<(usize, Vec<usize>)> {
        let serves = |branch, role: Role| self.branches.len() == 1 || role.nucleus() as usize == branch;
        let places =
            |branch| (branch, (0..roles.len()).filter(|&place| serves(branch, roles[place])).collect::<Vec<_>>());
        (0..self.branches.len()).map(places).filter(|(_, places)| !places.is_empty()).collect()
    }

    /// The readouts as they were when this was first called.
    pub(crate) fn folded(&self) -> Result<&Folded> {
        if let Some(folded) = self.folded.get() {
            return Ok(folded);
        }
        let encoder = self.fitted.inputs.encoder_config(&self.config.encoder())?;
        let first = encoder.measurements.channels(0);
        let embedded = first..first + encoder.embeddings.iter().map(|table| table.columns).sum::<usize>();
        let readouts = self
            .readouts
            .iter()
            .map(|readout| readout.folded(&self.config, embedded.clone()))
            .collect::<Result<_>>()?;
        let rotamers = self.rotamers.iter().map(|rotamers| rotamers.folded(&self.config)).collect::<Result<_>>()?;
        Ok(self.folded.get_or_init(|| Arc::new(Folded { readouts, rotamers })))
    }

    fn read_out(
        &self,
        labels: &Labels,
        measurements: &Measurements,
        encoded: &Encoded,
        receivers: &[u32],
        Block { role, rows, mut dropout }: Block,
    ) -> Result<Tensor> {
        let of_rows =
            |values: &[u32]| rows.iter().map(|&row| values[receivers[row as usize] as usize]).collect::<Vec<_>>();
        let device = self.device.candle();
        let pairs = Tensor::new(of_rows(&labels.pairs), device)?;
        let descriptors = self.fitted.rotamer_descriptors(measurements, &of_rows(&labels.residues));
        let descriptors = Tensor::from_vec(descriptors, (rows.len(), ROTAMER_DESCRIPTORS), device)?;
        let encoded = encoded.select(&Tensor::new(rows, device)?)?;
        let readout = self.readouts[role as usize].forward(&encoded, &pairs, &mut dropout)?;
        readout + self.rotamers[role.nucleus() as usize].forward(&descriptors, &encoded.invariants, &pairs)?
    }
}

/// Atoms of one role, as rows of their branch's output.
struct Block {
    role: Role,
    rows: Vec<u32>,
    dropout: Dropout,
}

fn readout_name(role: Role) -> String {
    format!("{}.readouts.{}", role.nucleus().name(), role.name().replace(' ', "_"))
}
