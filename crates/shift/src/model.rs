//! The whole model, from a batch to shifts.

use candle_core::{Device, Result, Tensor, bail};
use candle_nn::VarBuilder;
use nmr_graph::{Label, Measurements, ModelBatch};
use nmr_units::Shift;
use rayon::prelude::*;

use crate::branch::{Branch, ENCODER, Encoded};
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
    branches: Vec<Branch>,
    readouts: Vec<RoleReadout>,
    rotamers: Vec<RotamerResidual>,
}

impl ShiftModel {
    /// Builds the model from the tensors that `vb` holds or makes.
    pub fn new(config: ShiftConfig, fitted: Fitted, vb: VarBuilder) -> Result<Self> {
        config.validate()?;
        fitted.validate()?;
        let (encoder, pairs) = (fitted.inputs.encoder_config(&config.encoder())?, fitted.inputs.rows(Label::Pair));
        let nuclei = if config.encoders == Encoders::Independent { Nucleus::ALL.map(Some).into() } else { vec![None] };
        let branch = |nucleus: Option<Nucleus>| {
            Branch::new(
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
            config,
            fitted,
        })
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
        batch: ModelBatch,
        atoms: &[usize],
        dropout: &mut Dropout,
    ) -> Result<Tensor> {
        let roles: Vec<_> = atoms.iter().map_while(|&atom| *labels.roles.get(atom)?).collect();
        if atoms.is_empty() || roles.len() < atoms.len() || batch.measurements.scalars.len() != labels.roles.len() {
            bail!("shifts were asked for no atom, for one that is not H, C or N, or with another protein's batch");
        }
        let edges = match (self.config.graph(), batch.graph) {
            (None, _) => None,
            (Some(_), Some(graph)) => Some(nmr_inputs::edges(self.config.condition, graph, &batch.extras.pairs)?),
            (Some(_), None) => bail!("a model with an encoder needs a batch with a graph"),
        };
        let measured = self.fitted.inputs.features(&batch.measurements, &batch.extras)?;
        let (mut outputs, mut order) = (Vec::new(), Vec::new());
        for (index, branch) in self.branches.iter().enumerate() {
            let serves = |role: Role| self.branches.len() == 1 || role.nucleus() as usize == index;
            let served: Vec<_> = (0..atoms.len()).filter(|&place| serves(roles[place])).collect();
            if served.is_empty() {
                continue;
            }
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
        Tensor::cat(&outputs, 0)?.index_select(&Tensor::new(places, &Device::Cpu)?, 0)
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
        let pairs = Tensor::new(of_rows(&labels.pairs), &Device::Cpu)?;
        let descriptors = self.fitted.rotamer_descriptors(measurements, &of_rows(&labels.residues))?;
        let encoded = encoded.select(&Tensor::new(rows, &Device::Cpu)?)?;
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
