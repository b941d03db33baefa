//! One of the networks that a model averages: its branches, readouts and rotamer corrections.

use std::ops::Range;

use candle_core::{Result, Tensor};
use candle_nn::VarBuilder;
use nmr_encoder::{Device, Edges, Features};
use nmr_graph::{Label, ModelBatch, ROTAMER_DESCRIPTORS};
use rayon::prelude::*;

use crate::branch::{Branch, Encoded};
use crate::names::{SHARED, readout_name};
use crate::prepared::Folded;
use crate::readout::RoleReadout;
use crate::rotamer::RotamerResidual;
use crate::{Dropout, Encoders, Fitted, Labels, Nucleus, Role, ShiftConfig};

/// The atoms that are read out at once, which bounds the memory for a large protein.
const BLOCK: usize = 1024;

#[derive(Clone, Debug)]
pub(crate) struct Member {
    /// One for each nucleus, or one for all.
    pub branches: Vec<Branch>,
    readouts: Vec<RoleReadout>,
    rotamers: Vec<RotamerResidual>,
}

/// What the members of a model all read.
pub(crate) struct Question<'a> {
    pub fitted: &'a Fitted,
    pub labels: &'a Labels,
    pub batch: &'a ModelBatch,
    pub edges: Option<&'a Edges>,
    pub measured: &'a Features,
    pub atoms: &'a [usize],
}

/// Atoms of one role, as rows of their branch's output.
struct Block {
    role: Role,
    rows: Vec<u32>,
    dropout: Dropout,
}

impl Member {
    pub(crate) fn new(device: &Device, config: &ShiftConfig, fitted: &Fitted, vb: VarBuilder) -> Result<Self> {
        let (encoder, pairs) = (fitted.inputs.encoder_config(&config.encoder())?, fitted.inputs.rows(Label::Pair));
        let nuclei = if config.encoders == Encoders::Independent { Nucleus::ALL.map(Some).into() } else { vec![None] };
        let branch = |nucleus: Option<Nucleus>| {
            Branch::new(device, &encoder, config, fitted, nucleus, vb.pp(nucleus.map_or(SHARED, Nucleus::name)))
        };
        let readout = |role| RoleReadout::new(config, encoder.input_scalars(), pairs, vb.pp(readout_name(role)));
        let rotamer = |nucleus: Nucleus| RotamerResidual::new(config, pairs, vb.pp(nucleus.name()).pp("rotamer"));
        Ok(Self {
            branches: nuclei.into_iter().map(branch).collect::<Result<_>>()?,
            readouts: Role::ALL.into_iter().map(readout).collect::<Result<_>>()?,
            rotamers: Nucleus::ALL.into_iter().map(rotamer).collect::<Result<_>>()?,
        })
    }

    /// As [`RoleReadout::forward`], as `[atoms, 2]` and with the rotamer corrections.
    pub(crate) fn forward(&self, question: &Question, mut dropout: Dropout) -> Result<Tensor> {
        let &Question { labels, batch, edges, measured, atoms, .. } = question;
        let roles = labels.roles_of(atoms)?;
        let (mut outputs, mut order) = (Vec::new(), Vec::new());
        for (index, served) in self.served(&roles) {
            let branch = &self.branches[index];
            let receivers: Vec<_> = served.iter().map(|&place| atoms[place] as u32).collect();
            let encoded = branch.encode(labels, measured, &batch.extras.residues, edges, &receivers)?;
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
            let read = |block| self.read_out(question, &encoded, &receivers, block);
            outputs.extend(blocks.into_par_iter().map(read).collect::<Result<Vec<_>>>()?);
        }
        let mut places = vec![0; atoms.len()];
        order.iter().enumerate().for_each(|(output, &place)| places[place] = output as u32);
        Tensor::cat(&outputs, 0)?.index_select(&Tensor::new(places, measured.scalars.device())?, 0)
    }

    /// Each branch that has work, with the places among `roles` that it serves.
    pub(crate) fn served(&self, roles: &[Role]) -> Vec<(usize, Vec<usize>)> {
        let serves = |branch, role: Role| self.branches.len() == 1 || role.nucleus() as usize == branch;
        let places =
            |branch| (branch, (0..roles.len()).filter(|&place| serves(branch, roles[place])).collect::<Vec<_>>());
        (0..self.branches.len()).map(places).filter(|(_, places)| !places.is_empty()).collect()
    }

    /// `embedded` are the columns of an atom's own inputs that its labels give.
    pub(crate) fn folded(&self, config: &ShiftConfig, embedded: Range<usize>) -> Result<Folded> {
        let readouts = self.readouts.iter().map(|readout| readout.folded(config, embedded.clone()));
        let rotamers = self.rotamers.iter().map(|rotamers| rotamers.folded(config));
        Ok(Folded { readouts: readouts.collect::<Result<_>>()?, rotamers: rotamers.collect::<Result<_>>()? })
    }

    fn read_out(
        &self,
        Question { fitted, labels, batch, .. }: &Question,
        encoded: &Encoded,
        receivers: &[u32],
        Block { role, rows, mut dropout }: Block,
    ) -> Result<Tensor> {
        let of_rows =
            |values: &[u32]| rows.iter().map(|&row| values[receivers[row as usize] as usize]).collect::<Vec<_>>();
        let (device, residues) = (encoded.local.device(), of_rows(&labels.residues));
        let pairs = Tensor::new(of_rows(&labels.pairs), device)?;
        let descriptors = fitted.rotamer_descriptors(&batch.measurements, &residues);
        let descriptors = Tensor::from_vec(descriptors, (rows.len(), ROTAMER_DESCRIPTORS), device)?;
        let mut encoded = encoded.select(&Tensor::new(&rows[..], device)?)?;
        if !fitted.context.is_empty() {
            let context = fitted.contexts(&batch.measurements, &residues);
            let context = Tensor::from_vec(context, (rows.len(), fitted.context.len()), device)?;
            encoded.local = Tensor::cat(&[encoded.local, context], 1)?;
        }
        let [shift, error] = self.readouts[role as usize].forward(&encoded, &pairs, &mut dropout)?;
        let correction = self.rotamers[role.nucleus() as usize].forward(&descriptors, &encoded.invariants, &pairs)?;
        Tensor::stack(&[(shift + correction)?, error], 1)
    }
}
