//! The vocabularies and normalisers that are fitted to the training data before any weight is.

use std::collections::BTreeSet;

use candle_core::{Result, bail};
use nmr_graph::{Measurements, ROTAMER_DESCRIPTORS};
use nmr_inputs::FittedInputs;
use nmr_molecule::Topology;
use nmr_units::Normaliser;
use serde::{Deserialize, Serialize};

use crate::Role;

/// What a model needs beside its weights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fitted {
    /// Those of the encoder's inputs.
    #[serde(flatten)]
    pub inputs: FittedInputs,
    /// One for each rotamer descriptor.
    pub rotamers: Vec<Normaliser>,
    /// One for each role's shifts, in the order of [`Role::ALL`].
    pub targets: [Normaliser; 9],
    /// The residue:atom pairs that had measured shifts. No other is predicted.
    pub measured_pairs: BTreeSet<String>,
}

impl Fitted {
    /// Fits the vocabularies and the inputs' normalisers. The targets' are left for training to set.
    pub fn to_inputs(topologies: &[&Topology], measurements: &[&Measurements]) -> Self {
        let rotamer = |k: usize| measurements.iter().flat_map(move |m| m.dihedrals.iter().map(move |row| row[k]));
        Self {
            inputs: FittedInputs::new(topologies, measurements),
            // With no centre, the descriptors of an angle that a residue lacks stay zero.
            rotamers: (0..ROTAMER_DESCRIPTORS).map(|k| Normaliser::scaling(rotamer(k).filter(|&v| v != 0.0))).collect(),
            targets: [Normaliser::IDENTITY; Role::ALL.len()],
            measured_pairs: BTreeSet::new(),
        }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        if self.rotamers.len() != ROTAMER_DESCRIPTORS {
            bail!("a normaliser is missing");
        }
        Ok(())
    }

    /// The normalised rotamer descriptors of these residues, a row for each.
    pub(crate) fn rotamer_descriptors(&self, measurements: &Measurements, residues: &[u32]) -> Vec<f32> {
        let mut values = Vec::with_capacity(residues.len() * ROTAMER_DESCRIPTORS);
        for &residue in residues {
            let raw = self.rotamers.iter().zip(&measurements.dihedrals[residue as usize]);
            values.extend(raw.map(|(normaliser, &value)| normaliser.normalise(value)));
        }
        values
    }
}
