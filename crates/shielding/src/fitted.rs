//! What a shielding model needs beside its weights, and what that makes of a topology.

use std::collections::{BTreeMap, HashMap};

use candle_core::Result;
use nmr_graph::Chemistry;
use nmr_inputs::{FittedInputs, LabelRows};
use nmr_molecule::Topology;
use serde::{Deserialize, Serialize};

use crate::TargetNormaliser;

/// The vocabularies and normalisers that are fitted to the training data before any weight is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fitted {
    /// The vocabularies and normalisers of the encoder's inputs.
    pub inputs: FittedInputs,
    /// One for each [`Chemistry::tensor_class`] that had labels. No other is predicted.
    pub targets: BTreeMap<String, TargetNormaliser>,
    /// Whether it learned the level of theory that was calibrated against experiment.
    #[serde(default)]
    pub calibrated: bool,
}

/// What a model makes of each atom of a topology.
#[derive(Clone, Debug)]
pub struct Labels {
    /// The rows of the embedding tables.
    pub rows: LabelRows,
    /// The normaliser of each atom that can be predicted. Caps and hetero groups cannot.
    pub targets: Vec<Option<TargetNormaliser>>,
}

impl Labels {
    /// Gives the labels of this many copies of the topology, one after another.
    /// # Errors
    /// Fails if a tensor cannot be made.
    pub fn repeated(&self, copies: usize) -> Result<Self> {
        Ok(Self { rows: self.rows.repeated(copies)?, targets: self.targets.repeat(copies) })
    }

    /// The atoms that can be predicted, in ascending order.
    pub fn predicted_atoms(&self) -> Vec<usize> {
        (0..self.targets.len()).filter(|&atom| self.targets[atom].is_some()).collect()
    }
}

impl Fitted {
    /// Looks up every atom's categories and class.
    /// # Errors
    /// Fails if a tensor cannot be made.
    pub fn labels(&self, topology: &Topology) -> Result<Labels> {
        let mut seen = HashMap::new();
        let target = |atom: usize| {
            let target = seen.entry(Chemistry::new(topology, atom)).or_insert_with_key(|own| {
                self.targets.get(&self.inputs.substitute(own).as_ref().unwrap_or(own).tensor_class()).copied()
            });
            target.filter(|_| !topology.residue_of(atom).kind.is_cap())
        };
        let mut targets: Vec<_> = (0..topology.atoms().len()).map(target).collect();
        targets.resize(topology.with_hetero().atoms().len(), None);
        Ok(Labels { rows: self.inputs.label_rows(topology)?, targets })
    }
}
