//! The vocabularies and normalisers that are fitted to the training data before any weight is.

use std::collections::{BTreeMap, BTreeSet};

use candle_core::{Result, bail};
use nmr_graph::{CONTEXT, Measurements, ROTAMER_DESCRIPTORS};
use nmr_inputs::FittedInputs;
use nmr_molecule::Topology;
use nmr_units::Normaliser;
use serde::{Deserialize, Serialize};

use crate::{Role, ShiftConfig};

/// What a model needs beside its weights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fitted {
    /// Those of the encoder's inputs.
    #[serde(flatten)]
    pub inputs: FittedInputs,
    /// One for each rotamer descriptor.
    pub rotamers: Vec<Normaliser>,
    /// One for each value of a residue's context, if the model reads that.
    #[serde(default)]
    pub context: Vec<Normaliser>,
    /// One for each role's shifts, in the order of [`Role::ALL`].
    pub targets: [Normaliser; 9],
    /// The residue:atom pairs that had measured shifts. No other is predicted.
    pub measured_pairs: BTreeSet<String>,
    /// What each role's error bars are multiplied by, so that they hold for proteins that training did not fit.
    #[serde(default)]
    pub calibration: BTreeMap<Role, f64>,
}

impl Fitted {
    /// Fits the vocabularies and the inputs' normalisers. The targets' are left for training to set.
    pub fn to_inputs(topologies: &[&Topology], measurements: &[&Measurements]) -> Self {
        let rotamer = |k: usize| measurements.iter().flat_map(move |m| m.dihedrals.iter().map(move |row| row[k]));
        let context = |k: usize| measurements.iter().flat_map(move |m| m.context.iter().map(move |row| row[k]));
        let measured = if measurements.iter().all(|m| m.context.is_empty()) { 0 } else { CONTEXT };
        Self {
            context: (0..measured).map(|k| Normaliser::standardising(context(k))).collect(),
            calibration: BTreeMap::new(),
            inputs: FittedInputs::new(topologies, measurements),
            // With no centre, the descriptors of an angle that a residue lacks stay zero.
            rotamers: (0..ROTAMER_DESCRIPTORS).map(|k| Normaliser::scaling(rotamer(k).filter(|&v| v != 0.0))).collect(),
            targets: [Normaliser::IDENTITY; Role::ALL.len()],
            measured_pairs: BTreeSet::new(),
        }
    }

    pub(crate) fn validate(&self, config: &ShiftConfig) -> Result<()> {
        if self.rotamers.len() != ROTAMER_DESCRIPTORS || self.context.len() != config.residue_inputs() {
            bail!("a normaliser is missing");
        }
        Ok(())
    }

    /// The normalised context of these residues, a row for each.
    pub(crate) fn contexts(&self, measurements: &Measurements, residues: &[u32]) -> Vec<f32> {
        normalised(&self.context, &measurements.context, residues)
    }

    /// The normalised rotamer descriptors of these residues, a row for each.
    pub(crate) fn rotamer_descriptors(&self, measurements: &Measurements, residues: &[u32]) -> Vec<f32> {
        normalised(&self.rotamers, &measurements.dihedrals, residues)
    }
}

fn normalised<const N: usize>(normalisers: &[Normaliser], rows: &[[f32; N]], wanted: &[u32]) -> Vec<f32> {
    let mut values = Vec::with_capacity(wanted.len() * normalisers.len());
    for row in wanted.iter().filter_map(|&row| rows.get(row as usize)) {
        values.extend(normalisers.iter().zip(row).map(|(normaliser, &value)| normaliser.normalise(value)));
    }
    values
}
