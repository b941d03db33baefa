//! The whole model, from a batch to tensors.

use candle_core::{Result, Tensor, bail};
use candle_nn::{Init, VarBuilder};
use nmr_encoder::{Device, Dropout, Encoder, Features, select_rows};
use nmr_graph::{Label, ModelBatch};
use nmr_inputs::EncoderSettings;
use nmr_units::Shielding;

use crate::{Fitted, Labels};

/// A shielding model with its weights.
#[derive(Clone, Debug)]
pub struct ShieldingModel {
    settings: EncoderSettings,
    fitted: Fitted,
    device: Device,
    encoder: Encoder,
    /// `[2 × channels]`: the weights of the scalar channels, then of the rank-2 channels.
    shared_readout: Tensor,
    /// The same again for each residue:atom pair.
    residue_atom_correction: Tensor,
    /// For each atom name, the factor of MOPAC's peptide term.
    peptide_factors: Option<Tensor>,
}

impl ShieldingModel {
    /// The first part of the names of the encoder's tensors.
    pub const ENCODER: &str = "encoder";

    /// Builds the model from the tensors that `vb` holds or makes, on the CPU.
    /// # Errors
    /// Fails if the settings are invalid, or a block or a tensor does not fit them.
    pub fn new(settings: EncoderSettings, fitted: Fitted, vb: VarBuilder) -> Result<Self> {
        Self::on(&Device::default(), settings, fitted, vb)
    }

    /// Builds the model on any device.
    /// # Errors
    /// Fails as [`Self::new`] does.
    pub fn on(device: &Device, settings: EncoderSettings, fitted: Fitted, vb: VarBuilder) -> Result<Self> {
        let vb = vb.set_device(device.candle().clone());
        settings.validate().and_then(|()| fitted.inputs.check_blocks(&settings.all_blocks()))?;
        let (inputs, width, zero) = (&fitted.inputs, 2 * settings.channels, Init::Const(0.0));
        let peptide = || vb.get_with_hints(inputs.rows(Label::AtomName), "peptide.weight", zero);
        Ok(Self {
            encoder: Encoder::new(&inputs.encoder_config(&settings)?, vb.pp(Self::ENCODER))?,
            shared_readout: vb.get_with_hints(width, "readout.weight", Init::Randn { mean: 0.0, stdev: 1.0 })?,
            residue_atom_correction: vb.get_with_hints((inputs.rows(Label::Pair), width), "by_pair.weight", zero)?,
            peptide_factors: settings.condition.has_mopac().then(peptide).transpose()?,
            device: device.clone(),
            settings,
            fitted,
        })
    }

    /// Where it runs.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Its widths.
    pub fn settings(&self) -> &EncoderSettings {
        &self.settings
    }

    /// Its vocabularies and normalisers.
    pub fn fitted(&self) -> &Fitted {
        &self.fitted
    }

    /// Predicts the tensors of `atoms`, which are some of [`Labels::predicted_atoms`], in the frame of the batch.
    /// # Errors
    /// Fails if there are no such atoms, or the batch does not fit the model.
    pub fn predict(&self, labels: &Labels, batch: ModelBatch, atoms: &[usize]) -> Result<Vec<Shielding>> {
        let normalised =
            self.forward(labels, batch, atoms, &mut Dropout::default())?.flatten_all()?.to_vec1::<f32>()?;
        let restore = |(&atom, &values): (&usize, _)| match labels.targets[atom] {
            Some(target) => Ok(target.restore(values)),
            None => bail!("a tensor was asked for an atom whose class had no labels"),
        };
        atoms.iter().zip(normalised.as_chunks().0).map(restore).collect()
    }

    /// Predicts as [`Self::predict`] does, but normalised and differentiably: `[atoms, 6]`, the isotropic part first.
    /// `dropout` acts on the first layer's scalars.
    /// # Errors
    /// Fails as [`Self::predict`] does.
    pub fn forward(
        &self,
        labels: &Labels,
        batch: ModelBatch,
        atoms: &[usize],
        dropout: &mut Dropout,
    ) -> Result<Tensor> {
        let ModelBatch { measurements, graph, extras, .. } = batch;
        let Some(graph) = graph.filter(|_| !atoms.is_empty()) else {
            bail!("tensors were asked for no atom, or with a batch that has no graph")
        };
        let edges = nmr_inputs::edges(&self.settings, graph, &extras.pairs)?;
        let device = self.device.candle();
        let mut measured = self.fitted.inputs.features(&measurements, &extras)?.to_device(device)?;
        drop((measurements, extras));
        let peptide = self.peptide_factors.as_ref().map(|_| take_peptide_term(&mut measured)).transpose()?;

        let receivers: Vec<_> = atoms.iter().map(|&atom| atom as u32).collect();
        let mut features = self.encoder.embed(&labels.rows.tables, &measured)?;
        // The first layer needs the most memory, so nothing that it does not read is kept.
        drop(measured);
        features.scalars = dropout.apply(features.scalars)?;
        for layer in 0..Encoder::LAYERS {
            let only = (layer + 1 == Encoder::LAYERS).then_some(&receivers[..]);
            features = self.encoder.layer(layer, &features, &edges, only, self.device.form())?;
        }
        let Features { scalars, rank2: Some(rank2), .. } = features else { bail!("the encoder gave no rank 2") };

        let receivers = Tensor::new(receivers, device)?;
        let rows = |table: &Tensor, label: Label| {
            select_rows(table, &labels.rows.tables[label as usize].to_device(device)?.index_select(&receivers, 0)?)
        };
        // Both readouts are linear, so their weights can be summed first. The scale is that of e3nn's `Linear`.
        let channels = self.settings.channels;
        let weights = rows(&self.residue_atom_correction, Label::Pair)?.broadcast_add(&self.shared_readout)?;
        let weights = (weights / (channels as f64).sqrt())?;
        let isotropic = (scalars * weights.narrow(1, 0, channels)?)?.sum_keepdim(1)?;
        let mut traceless = rank2.broadcast_mul(&weights.narrow(1, channels, channels)?.unsqueeze(1)?)?.sum(2)?;
        if let (Some(factors), Some(term)) = (&self.peptide_factors, peptide) {
            let factors = rows(factors, Label::AtomName)?.unsqueeze(1)?;
            traceless = (traceless + term.index_select(&receivers, 0)?.broadcast_mul(&factors)?)?;
        }
        Tensor::cat(&[isotropic, traceless], 1)
    }
}

/// Gives the last rank-2 channel as `[atoms, 5]`, and leaves zeros in its place for the encoder.
fn take_peptide_term(measured: &mut Features) -> Result<Tensor> {
    let Some(rank2) = measured.rank2.take() else { bail!("the batch has no peptide term") };
    let others = rank2.dim(2)? - 1;
    measured.rank2 = Some(rank2.narrow(2, 0, others)?.pad_with_zeros(2, 0, 1)?.contiguous()?);
    rank2.narrow(2, others, 1)?.squeeze(2)?.contiguous()
}
