//! Embedding tables, then three message layers.

use std::collections::HashSet;

use candle_core::{Result, Tensor, bail};
use candle_nn::VarBuilder;
use nmr_kernels::{Edges, Form, select_rows};

use crate::layer::{MessageLayer, STANDARD_NORMAL};
use crate::{EncoderConfig, Features};

/// Learns a representation of each atom's surroundings that is equivariant under rotation, but not reflection.
#[derive(Clone, Debug)]
pub struct Encoder {
    measured_channels: [usize; 3],
    embeddings: Vec<Tensor>,
    layers: Vec<MessageLayer>,
}

impl Encoder {
    /// The number of message layers.
    pub const LAYERS: usize = 3;

    /// Takes the tensors `embeddings.<name>` and `layers.<index>.*` from `vb`.
    /// # Errors
    /// Fails if the configuration is invalid, or a tensor is missing or has another shape.
    pub fn new(config: &EncoderConfig, vb: VarBuilder) -> Result<Self> {
        let layer =
            |index| MessageLayer::new(config.layer_shape(index), config.pair.as_ref(), vb.pp("layers").pp(index));
        let embeddings = Self::embeddings_only(config, vb.clone())?;
        Ok(Self { layers: (0..Self::LAYERS).map(layer).collect::<Result<_>>()?, ..embeddings })
    }

    /// Takes only the embedding tables, for a model that passes no messages.
    /// # Errors
    /// Fails as [`Self::new`] does.
    pub fn embeddings_only(config: &EncoderConfig, vb: VarBuilder) -> Result<Self> {
        if config.measurements.channels(0) == 0 || config.measurements.highest_rank() > Some(2) {
            bail!("the measurements must have a scalar and no rank above 2, but are `{}`", config.measurements);
        }
        let mut names = HashSet::new();
        let mut embeddings = Vec::new();
        for table in &config.embeddings {
            if !names.insert(&table.name) || table.rows == 0 || table.columns == 0 {
                bail!("the embedding `{}` is empty or is listed twice", table.name);
            }
            let shape = (table.rows, table.columns);
            embeddings.push(vb.pp("embeddings").get_with_hints(shape, &table.name, STANDARD_NORMAL)?);
        }
        Ok(Self { measured_channels: config.measured_channels(), embeddings, layers: Vec::new() })
    }

    /// Builds the first layer's input. Its scalars are the measured ones, then the embeddings, then the norms of the
    /// directional measurements. `labels` holds one `u32` tensor `[atoms]` for each table.
    /// # Errors
    /// Fails if the labels or the measurements do not fit the configuration.
    pub fn embed(&self, labels: &[Tensor], measurements: &Features) -> Result<Features> {
        measurements.expect_channels(self.measured_channels, "the encoder")?;
        let mut scalars = [vec![measurements.scalars.clone()], self.embedded(labels)?].concat();
        scalars.extend(measurements.norms()?);
        Ok(Features { scalars: Tensor::cat(&scalars, 1)?, ..measurements.clone() })
    }

    /// Looks up these labels in each table.
    /// # Errors
    /// Fails if they do not fit the tables.
    pub fn embedded(&self, labels: &[Tensor]) -> Result<Vec<Tensor>> {
        if labels.len() != self.embeddings.len() {
            bail!("the encoder reads {} labels, not {}", self.embeddings.len(), labels.len());
        }
        self.embeddings.iter().zip(labels).map(|(table, labels)| select_rows(table, labels)).collect()
    }

    /// A copy for atoms that always have these labels, on the CPU and with weights that no longer change. It has done
    /// the labels' share of the first layer, which takes 20 × channels × (radial width + 1) bytes an atom.
    /// # Errors
    /// Fails as [`Self::embedded`] does.
    pub fn for_labels(&self, labels: &[Tensor]) -> Result<Self> {
        let mut copy = self.clone();
        if let Some(first) = copy.layers.first_mut() {
            first.fix_inputs(self.measured_channels[0], &Tensor::cat(&self.embedded(labels)?, 1)?)?;
        }
        Ok(copy)
    }

    /// Runs layer 0, 1 or 2. With `receivers`, which must be distinct and ascending, it computes and returns only
    /// those atoms' rows.
    /// # Errors
    /// Fails if there is no such layer, or the input or the receivers do not fit it.
    pub fn layer(
        &self,
        index: usize,
        input: &Features,
        edges: &Edges,
        receivers: Option<&[u32]>,
        form: Form,
    ) -> Result<Features> {
        let Some(layer) = self.layers.get(index) else { bail!("the encoder has no layer {index}") };
        layer.forward(input, edges, receivers, form)
    }

    /// Runs every layer on the result of [`Self::embed`].
    /// # Errors
    /// Fails if the input does not fit the first layer.
    pub fn forward(&self, input: &Features, edges: &Edges, form: Form) -> Result<Features> {
        self.layers.iter().try_fold(input.clone(), |features, layer| layer.forward(&features, edges, None, form))
    }
}
