//! All that a run needs to go on exactly where it stopped, in one file.

use std::collections::BTreeMap;
use std::path::Path;

use nmr_checkpoint::{Array, Checkpoint, Precision, Replacement};
use nmr_predict::migrate;
use serde::{Deserialize, Serialize};

use crate::optimiser::Slot;
use crate::task::{Fitted, Task, Weights};
use crate::{EpochMetrics, Error};

/// Where a run is.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Progress<Config, Normalisers> {
    pub config: Config,
    /// A checksum of the entries and their files.
    pub data: u32,
    /// A checksum of the entries' conditions, which a run of release 0.1.0 lacks.
    pub conditions: Option<u32>,
    pub fitted: Normalisers,
    pub stage: usize,
    /// The steps done in this stage.
    pub step: usize,
    /// The sum of this epoch's losses so far.
    pub loss: f64,
    pub seconds: f64,
    pub history: Vec<EpochMetrics>,
}

pub(crate) struct State<T: Task> {
    pub progress: Progress<T::Config, Fitted<T>>,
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
            Checkpoint::migrated(&std::fs::read(path).map_err(Error::io(path))?, T::KIND, migrate).map_err(damaged)?;
        let slot = |(name, Array { shape, values }): (String, Array)| {
            let Some((4, shape)) = shape.split_first() else {
                return Err(damaged(nmr_checkpoint::Error::tensor(&name, "lacks the state of the optimiser")));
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
