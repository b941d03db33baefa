//! Shift models as checkpoints, and the three that are shipped.

use std::collections::BTreeMap;
use std::path::Path;

use nmr_checkpoint::{Array, Checkpoint, Precision};
use nmr_shift::{Fitted, Role, ShiftConfig, ShiftModel};
use serde::{Deserialize, Serialize};

use crate::weights::Weights;
use crate::{Device, Error, weights};

const KIND: &str = "shift model";
static SHIPPED: &[u8] = include_bytes!("../models/default.safetensors");
static MD: &[u8] = include_bytes!("../models/md.safetensors");
static FAST: &[u8] = include_bytes!("../models/fast.safetensors");

/// All of a shift model's checkpoint but its tensors.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    /// The version of the labels and measurements that it was trained on.
    pub inputs_version: u32,
    /// Its widths.
    pub config: ShiftConfig,
    /// Its vocabularies and normalisers.
    pub fitted: Fitted,
    /// How it was trained.
    pub provenance: Provenance,
}

/// What a model was trained on, and how well it did.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Provenance {
    /// The names of the training entries.
    pub entries: Vec<String>,
    /// The number of measured shifts that it was fitted to.
    pub shifts: usize,
    /// The number of optimiser steps.
    pub steps: usize,
    /// The mean absolute error on the validation split, in ppm.
    pub validation_mae: BTreeMap<Role, f64>,
}

impl Manifest {
    /// The bytes of a checkpoint with these weights, in half precision.
    pub fn checkpoint(self, tensors: BTreeMap<String, Array>) -> Result<Vec<u8>, nmr_checkpoint::Error> {
        Checkpoint { manifest: self, tensors }.to_bytes(KIND, Precision::Half)
    }

    /// The weights in the bytes of a checkpoint.
    pub fn weights(bytes: &[u8]) -> Result<BTreeMap<String, Array>, nmr_checkpoint::Error> {
        Ok(Checkpoint::<Self>::from_bytes(bytes, KIND)?.tensors)
    }
}

/// A trained shift model.
#[derive(Clone, Debug)]
pub struct Model {
    network: ShiftModel,
    provenance: Provenance,
    /// Shared with the network, while that is on the CPU.
    weights: Weights,
}

impl Model {
    /// The default model, which is part of this library.
    pub fn shipped() -> Result<Self, Error> {
        Self::from_bytes("the default model", SHIPPED)
    }

    /// The model for long trajectories, which is part of this library. It has no encoder.
    pub fn fast() -> Result<Self, Error> {
        Self::from_bytes("the fast model", FAST)
    }

    /// The default model, fine-tuned on simulated frames. It is part of this library.
    pub fn md() -> Result<Self, Error> {
        Self::from_bytes("the md model", MD)
    }

    /// The shipped model called `default`, `fast` or `md`, in any letter case.
    pub fn shipped_as(name: &str) -> Option<Result<Self, Error>> {
        match name.to_lowercase().as_str() {
            "default" => Some(Self::shipped()),
            "md" => Some(Self::md()),
            "fast" => Some(Self::fast()),
            _ => None,
        }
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
        let Manifest { inputs_version, config, fitted, provenance } = manifest;
        weights::check_version(name, inputs_version)?;
        let layout = |cause| Error::Layout { name: name.into(), cause };
        let weights = Weights::new(tensors).map_err(layout)?;
        Ok(Self { network: ShiftModel::new(config, fitted, weights.builder()).map_err(layout)?, provenance, weights })
    }

    /// The same model on another device.
    pub fn on(self, device: &Device) -> Result<Self, Error> {
        if device == self.network.device() {
            return Ok(self);
        }
        let (config, fitted) = (self.network.config().clone(), self.network.fitted().clone());
        Ok(Self { network: ShiftModel::on(device, config, fitted, self.weights.builder())?, ..self })
    }

    /// The network, with its vocabularies and normalisers.
    pub fn network(&self) -> &ShiftModel {
        &self.network
    }

    /// Its widths.
    pub fn config(&self) -> &ShiftConfig {
        self.network.config()
    }

    /// The residue:atom pairs that it predicts, such as `ALA:HB%`.
    pub fn atom_types(&self) -> impl Iterator<Item = &str> {
        self.network.fitted().measured_pairs.iter().map(String::as_str)
    }

    /// How it was trained.
    pub fn provenance(&self) -> &Provenance {
        &self.provenance
    }

    /// A copy of its weights, by name.
    pub fn weights(&self) -> Result<BTreeMap<String, Array>, Error> {
        Ok(self.weights.arrays()?)
    }

    /// The number of its weights.
    pub fn parameters(&self) -> usize {
        self.weights.count()
    }
}
