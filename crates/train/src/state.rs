//! All that a run needs to go on exactly where it stopped, in one file.

use std::collections::BTreeMap;
use std::path::Path;

use nmr_checkpoint::{Array, Checkpoint, Precision, Replacement};
use nmr_predict::TensorErrors;
use nmr_shift::{Encoders, Role};
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::optimiser::Slot;
use crate::task::{Task, Weights};

/// One line of the metrics log.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EpochMetrics {
    /// Counted from 1.
    pub stage: usize,
    /// Counted from 1 within the stage.
    pub epoch: usize,
    /// How many encoders ran.
    pub encoders: Encoders,
    /// The mean training loss.
    pub loss: f64,
    /// For a shift model, the validation error of the averaged weights, in ppm.
    pub mae: BTreeMap<Role, f64>,
    /// For a shielding model, the same for both parts of the tensors.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub tensors: BTreeMap<Role, TensorErrors>,
    /// For a shift model, the factors that fit its error bars to the validation errors.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub calibration: BTreeMap<Role, f64>,
    /// The geometric mean of the errors, by which a stage's best epoch is chosen.
    pub score: Option<f64>,
    /// The time spent on this run so far.
    pub seconds: f64,
}

/// Where a run is.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Progress<Config, Fitted> {
    pub inputs_version: u32,
    pub config: Config,
    /// A checksum of the entries and their files.
    pub data: u32,
    pub fitted: Fitted,
    pub stage: usize,
    /// The steps done in this stage.
    pub step: usize,
    /// The sum of this epoch's losses so far.
    pub loss: f64,
    pub seconds: f64,
    pub history: Vec<EpochMetrics>,
}

pub(crate) struct State<T: Task> {
    pub progress: Progress<T::Config, T::Fitted>,
    pub slots: BTreeMap<String, Slot>,
}

impl<T: Task> State<T> {
    /// Each slot is stored as one tensor, with the weights, their average and the two moments along its first axis.
    pub(crate) fn save(&self, path: &Path) -> Result<(), Error> {
        let stacked = |Slot { weights, average, mean, square }: &Slot| Array {
            shape: [&[4], &weights.shape[..]].concat(),
            values: [&weights.values[..], average, mean, square].concat(),
        };
        let tensors = self.slots.iter().map(|(name, slot)| (name.clone(), stacked(slot))).collect();
        let bytes = Checkpoint { manifest: self.progress.clone(), tensors }.to_bytes(T::KIND, Precision::Single);
        Replacement::with_bytes(path, &bytes.map_err(|cause| Error::Checkpoint { path: path.into(), cause })?)
            .map_err(Error::io(path))
    }

    pub(crate) fn load(path: &Path) -> Result<Self, Error> {
        let damaged = |cause| Error::Checkpoint { path: path.into(), cause };
        let Checkpoint { manifest, tensors } =
            Checkpoint::from_bytes(&std::fs::read(path).map_err(Error::io(path))?, T::KIND).map_err(damaged)?;
        let slot = |(name, Array { shape, values }): (String, Array)| {
            let Some((4, shape)) = shape.split_first() else {
                return Err(damaged(nmr_checkpoint::Error::Values(name)));
            };
            let length = values.len() / 4;
            let [weights, average, mean, square] = [0, 1, 2, 3].map(|part| values[part * length..][..length].to_vec());
            Ok((name, Slot { weights: Array { shape: shape.to_vec(), values: weights }, average, mean, square }))
        };
        Ok(Self { progress: manifest, slots: tensors.into_iter().map(slot).collect::<Result<_, _>>()? })
    }

    pub(crate) fn averaged_weights(&self) -> Weights {
        self.slots.iter().map(|(name, slot)| (name.clone(), slot.averaged())).collect()
    }
}
