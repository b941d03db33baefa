//! What a checkpoint records of its training.

use std::collections::BTreeMap;

use nmr_shift::Role;
use serde::{Deserialize, Serialize};

/// What a shift model was trained on, and how well it did.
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
