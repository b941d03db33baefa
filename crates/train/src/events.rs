//! What a run reports.

use std::collections::BTreeMap;
use std::path::PathBuf;

use nmr_predict::TensorErrors;
use nmr_shift::{Encoders, Role};
use serde::{Deserialize, Serialize};

/// What a run tells its observer.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// A shift model's data is ready.
    Prepared {
        /// The training shifts that are fitted.
        shifts: usize,
        /// Those of a histidine in another state than the pH's, which are not.
        unmatched: usize,
        /// What else the lists hold that is not used, a line for each list and reason.
        omissions: &'a [String],
    },
    /// A shielding model's data is ready.
    PreparedTensors {
        /// The training tensors that are fitted.
        tensors: usize,
        /// Those outside the protein, near a fragment's cuts, or of an atom that is not modelled.
        unmatched: usize,
        /// The distinct levels of theory.
        theories: &'a [String],
    },
    /// A step is about to start.
    Step {
        /// The steps done in all stages.
        done: usize,
        /// The steps of all stages.
        total: usize,
    },
    /// An epoch has ended.
    Epoch(&'a EpochMetrics),
}

/// How a call that trains ended.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// Whether every stage is done. If not, the same call goes on.
    pub finished: bool,
    /// The checkpoint of the latest stage's best epoch.
    pub model: PathBuf,
}

/// One line of the metrics log.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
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
