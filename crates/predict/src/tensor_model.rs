//! Shielding models as checkpoints, and the one that is shipped.

use std::collections::BTreeMap;
use std::path::Path;

use nmr_checkpoint::{Array, Checkpoint, Precision};
use nmr_inputs::EncoderSettings;
use nmr_shielding::{Fitted, ShieldingModel};
use nmr_shift::Role;
use serde::{Deserialize, Serialize};

use crate::weights::Weights;
use crate::{Device, Error, weights};

const KIND: &str = "shielding model";
static SHIPPED: &[u8] = include_bytes!("../models/shielding.safetensors");

/// All of a shielding model's checkpoint but its tensors.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TensorManifest {
    /// The version of the labels and measurements that it was trained on.
    pub inputs_version: u32,
    /// Its widths.
    pub settings: EncoderSettings,
    /// Its vocabularies and normalisers.
    pub fitted: Fitted,
    /// How it was trained.
    pub provenance: TensorProvenance,
}

/// What a shielding model was trained on, and how well it did.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TensorProvenance {
    /// The names of the training entries.
    pub entries: Vec<String>,
    /// The levels of theory of their tensors.
    pub theories: Vec<String>,
    /// The number of tensors that it was fitted to.
    pub tensors: usize,
    /// The number of optimiser steps.
    pub steps: usize,
    /// The errors on the validation split.
    pub validation: BTreeMap<Role, TensorErrors>,
}

/// How far some predicted tensors are from their labels.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TensorErrors {
    /// The number of tensors.
    pub labels: usize,
    /// The mean absolute error of the isotropic part, in ppm.
    pub mae: f64,
    /// Its root-mean-square error, in ppm.
    pub rmse: f64,
    /// The RMS norm of the traceless parts' errors, over the RMS norm of the labels' traceless parts.
    pub traceless: f64,
}

impl TensorManifest {
    /// The bytes of a checkpoint with these weights, in half precision.
    pub fn checkpoint(self, tensors: BTreeMap<String, Array>) -> Result<Vec<u8>, nmr_checkpoint::Error> {
        Checkpoint { manifest: self, tensors }.to_bytes(KIND, Precision::Half)
    }

    /// The weights in the bytes of a checkpoint.
    pub fn weights(bytes: &[u8]) -> Result<BTreeMap<String, Array>, nmr_checkpoint::Error> {
        Ok(Checkpoint::<Self>::from_bytes(bytes, KIND)?.tensors)
    }
}

/// A trained shielding model.
#[derive(Clone, Debug)]
pub struct TensorModel {
    network: ShieldingModel,
    provenance: TensorProvenance,
    weights: Weights,
}

impl TensorModel {
    /// The shielding model that is part of this library.
    pub fn shipped() -> Result<Self, Error> {
        Self::from_bytes("the default shielding model", SHIPPED)
    }

    /// The shipped model, if the name is `default` or `shielding` in any letter case.
    pub fn shipped_as(name: &str) -> Option<Result<Self, Error>> {
        matches!(name.to_lowercase().as_str(), "default" | "shielding").then(Self::shipped)
    }

    /// A checkpoint or, where there is no such file, the shipped model of that name.
    pub fn named(name: &Path) -> Result<Self, Error> {
        weights::shipped_name(name).and_then(Self::shipped_as).unwrap_or_else(|| Self::open(name))
    }

    /// Loads a checkpoint.
    pub fn open(path: &Path) -> Result<Self, Error> {
        Self::from_bytes(&path.display().to_string(), &weights::read(path)?)
    }

    /// Loads a checkpoint's contents. Messages call it `name`.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self, Error> {
        let Checkpoint { manifest, tensors } = weights::unpack(name, bytes, KIND)?;
        let TensorManifest { inputs_version, settings, fitted, provenance } = manifest;
        weights::check_version(name, inputs_version)?;
        let layout = |cause| Error::Layout { name: name.into(), cause };
        let weights = Weights::new(tensors).map_err(layout)?;
        Ok(Self {
            network: ShieldingModel::new(settings, fitted, weights.builder()).map_err(layout)?,
            provenance,
            weights,
        })
    }

    /// The same model on another device.
    pub fn on(self, device: &Device) -> Result<Self, Error> {
        if device == self.network.device() {
            return Ok(self);
        }
        let (settings, fitted) = (*self.network.settings(), self.network.fitted().clone());
        Ok(Self { network: ShieldingModel::on(device, settings, fitted, self.weights.builder())?, ..self })
    }

    /// The network, with its widths, vocabularies and normalisers.
    pub fn network(&self) -> &ShieldingModel {
        &self.network
    }

    /// A copy of its weights, by name.
    pub fn weights(&self) -> Result<BTreeMap<String, Array>, Error> {
        Ok(self.weights.arrays()?)
    }

    /// How it was trained.
    pub fn provenance(&self) -> &TensorProvenance {
        &self.provenance
    }

    /// The number of its weights.
    pub fn parameters(&self) -> usize {
        self.weights.count()
    }
}
