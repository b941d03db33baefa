//! A trained model, with a head for shifts or for tensors, and its checkpoint.

use std::collections::HashMap;
use std::fmt::Debug;
use std::path::Path;

use candle_core::{DType, Tensor};
use candle_nn::VarBuilder;
use nmr_checkpoint::{Array, Arrays, Checkpoint, Precision};
use nmr_shift::ShiftModel;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::network::Network;
use crate::run::run;
use crate::{Device, Error, FrameValues, IntoStream, Options, Prediction, migrate};

/// A network that gives shifts or tensors, with the types that its checkpoint holds.
pub trait Head: Network + Clone + Debug {
    /// What its checkpoints say that they hold.
    const KIND: &str;
    /// The names of the numbers that [`FrameValues`] has for each atom.
    const FRAME_COLUMNS: &[&str];
    /// Its widths and input blocks.
    type Config: Clone + Debug + Send + Sync + Serialize + DeserializeOwned;
    /// Its vocabularies and normalisers.
    type Fitted: Clone + Debug + Send + Sync + Serialize + DeserializeOwned;
    /// How it was trained.
    type Provenance: Clone + Debug + Send + Sync + Serialize + DeserializeOwned;

    /// Builds the network from the tensors that `weights` holds or makes.
    const BUILD: fn(&Device, Self::Config, Self::Fitted, VarBuilder) -> candle_core::Result<Self>;
}

/// The type of the rows that a head predicts.
pub type RowOf<H> = <H as Network>::Row;

/// Everything in a checkpoint but its tensors.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, bound = "")]
pub struct Manifest<H: Head> {
    /// The widths and input blocks.
    pub config: H::Config,
    /// The vocabularies and normalisers.
    pub fitted: H::Fitted,
    /// How it was trained.
    pub provenance: H::Provenance,
}

impl<H: Head> Manifest<H> {
    /// Gives the bytes of a checkpoint with these weights, in half precision.
    /// # Errors
    /// Fails if a tensor's values do not fill its shape.
    pub fn checkpoint(self, tensors: Arrays) -> Result<Vec<u8>, nmr_checkpoint::Error> {
        Checkpoint { manifest: self, tensors }.to_bytes(H::KIND, Precision::Half)
    }

    /// Reads a checkpoint of any format so far.
    /// # Errors
    /// Fails if the bytes are damaged, of another kind of model, or from a newer program.
    pub fn read(bytes: &[u8]) -> Result<Checkpoint<Self>, nmr_checkpoint::Error> {
        Checkpoint::migrated(bytes, H::KIND, migrate)
    }
}

/// A trained model. [`Model`](crate::Model) has the head for shifts, and [`TensorModel`](crate::TensorModel) the one
/// for tensors.
#[derive(Clone, Debug)]
pub struct Trained<H: Head> {
    network: H,
    manifest: Manifest<H>,
    /// Shared with the network, while that is on the CPU.
    weights: HashMap<String, Tensor>,
    /// A shift model that sees the same frames.
    alongside: Option<Box<Trained<ShiftModel>>>,
}

impl<H: Head> Trained<H> {
    /// Loads a checkpoint from a file.
    /// # Errors
    /// Fails if the file cannot be read, or as [`Self::from_bytes`] does.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let bytes = std::fs::read(path).map_err(|cause| Error::Io { path: path.into(), cause })?;
        Self::from_bytes(&path.display().to_string(), &bytes)
    }

    /// Loads a checkpoint's contents. Messages call it `name`.
    /// # Errors
    /// Fails as [`Manifest::read`] does, and if the model reads an input block that this program lacks.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self, Error> {
        let Checkpoint { manifest, tensors } =
            Manifest::<H>::read(bytes).map_err(|cause| Error::Checkpoint { name: name.into(), cause })?;
        let model = to_tensors(tensors).and_then(|weights| Self::build(&Device::default(), manifest, weights));
        model.map_err(|cause| Error::Layout { name: name.into(), cause })
    }

    fn build(device: &Device, manifest: Manifest<H>, weights: HashMap<String, Tensor>) -> candle_core::Result<Self> {
        let network = H::BUILD(device, manifest.config.clone(), manifest.fitted.clone(), builder(weights.clone()))?;
        Ok(Self { network, manifest, weights, alongside: None })
    }

    pub(crate) fn alongside(self, shifts: Trained<ShiftModel>) -> Self {
        Self { alongside: Some(shifts.into()), ..self }
    }

    /// Moves the model to a device.
    /// # Errors
    /// Fails if the device does.
    pub fn on(mut self, device: &Device) -> Result<Self, Error> {
        let alongside = self.alongside.take().map(|own| own.on(device).map(Box::new)).transpose()?;
        let moved =
            if device == self.network.device() { self } else { Self::build(device, self.manifest, self.weights)? };
        Ok(Self { alongside, ..moved })
    }

    /// The network.
    pub fn network(&self) -> &H {
        &self.network
    }

    /// The settings, vocabularies, normalisers and provenance.
    pub fn manifest(&self) -> &Manifest<H> {
        &self.manifest
    }

    /// Copies the weights.
    /// # Errors
    /// Fails if the device does.
    pub fn weights(&self) -> Result<Arrays, Error> {
        let array = |(name, tensor): (&String, &Tensor)| {
            Ok((name.clone(), Array { shape: tensor.dims().into(), values: tensor.flatten_all()?.to_vec1()? }))
        };
        self.weights.iter().map(array).collect()
    }

    /// Predicts each frame of some files or of a [`Stream`](crate::Stream), and averages the values.
    /// # Errors
    /// Fails if the input cannot be read, holds no usable protein, or has none of the atoms that are asked for.
    pub fn predict(&self, input: impl IntoStream, options: &Options) -> Result<Prediction<H::Row>, Error> {
        self.predict_frames(input, options, |_| Ok(()))
    }

    /// Does the same as [`Self::predict`], and shows each frame's values to `observe`, in order.
    /// # Errors
    /// Fails as [`Self::predict`] does, and with the first error of `observe`.
    pub fn predict_frames(
        &self,
        input: impl IntoStream,
        options: &Options,
        observe: impl FnMut(FrameValues) -> Result<(), Error>,
    ) -> Result<Prediction<H::Row>, Error> {
        run(&self.network, self.alongside.as_deref().map(Trained::network), input.into_stream()?, options, observe)
    }
}

fn to_tensors(arrays: Arrays) -> candle_core::Result<HashMap<String, Tensor>> {
    let tensor = |array: Array| Tensor::from_vec(array.values, array.shape, &candle_core::Device::Cpu);
    arrays.into_iter().map(|(name, array)| Ok((name, tensor(array)?))).collect()
}

fn builder(weights: HashMap<String, Tensor>) -> VarBuilder<'static> {
    VarBuilder::from_tensors(weights, DType::F32, &candle_core::Device::Cpu)
}

/// Gives a network these weights, with no gradients to track.
/// # Errors
/// Fails if a tensor's values do not fill its shape.
pub fn fixed_weights(arrays: Arrays) -> candle_core::Result<VarBuilder<'static>> {
    to_tensors(arrays).map(builder)
}
