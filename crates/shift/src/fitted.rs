//! The vocabularies and normalisers that are fitted to the training data before any weight is.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use candle_core::{Device, Result, Tensor, bail};
use nmr_encoder::{EmbeddingShape, EncoderConfig, Features};
use nmr_graph::{
    CONNECTIVITY_DESCRIPTORS, Chemistry, Label, Measurements, ROTAMER_DESCRIPTORS, SCALAR_INPUTS, SCALARS,
};
use nmr_molecule::Topology;
use nmr_units::{Normaliser, Vocabulary};
use serde::{Deserialize, Serialize};

use crate::{Role, ShiftConfig};

const RADIAL_FUNCTIONS: usize = 10;
/// A category in fewer than one of this many proteins is too rare to learn, and counts as never seen.
const RAREST: usize = 200;

/// What a model needs beside its weights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fitted {
    /// The rows of each embedding table.
    pub vocabularies: BTreeMap<Label, Vocabulary>,
    /// One for each scalar measurement and applicability value.
    pub scalars: Vec<Normaliser>,
    /// For the electric field.
    pub field: Normaliser,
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
        let scalar = |k: usize| measurements.iter().flat_map(move |m| m.scalars.iter().map(move |atom| atom[k]));
        let rotamer = |k: usize| measurements.iter().flat_map(move |m| m.dihedrals.iter().map(move |row| row[k]));
        let applicability = std::iter::repeat_n(Normaliser::IDENTITY, SCALAR_INPUTS - SCALARS.len());
        Self {
            vocabularies: vocabularies(topologies),
            scalars: (0..SCALARS.len()).map(|k| Normaliser::standardising(scalar(k))).chain(applicability).collect(),
            field: Normaliser::scaling(measurements.iter().flat_map(|m| m.fields.as_flattened()).copied()),
            // With no centre, the descriptors of an angle that a residue lacks stay zero.
            rotamers: (0..ROTAMER_DESCRIPTORS).map(|k| Normaliser::scaling(rotamer(k).filter(|&v| v != 0.0))).collect(),
            targets: [Normaliser::IDENTITY; Role::ALL.len()],
            measured_pairs: BTreeSet::new(),
        }
    }

    /// The number of rows of a label's table.
    pub fn rows(&self, label: Label) -> usize {
        self.vocabularies.get(&label).map_or(0, |vocabulary| vocabulary.categories().len())
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let lengths = [self.scalars.len(), self.rotamers.len()];
        if lengths != [SCALAR_INPUTS, ROTAMER_DESCRIPTORS] || Label::TABLES.iter().any(|table| self.rows(table.0) == 0)
        {
            bail!("a normaliser or a vocabulary is missing");
        }
        Ok(())
    }

    pub(crate) fn encoder_config(&self, config: &ShiftConfig) -> Result<EncoderConfig> {
        let shape = |(label, name, columns): (_, &str, _)| EmbeddingShape {
            name: name.into(),
            rows: self.rows(label),
            columns,
        };
        Ok(EncoderConfig {
            measurements: format!("{SCALAR_INPUTS}x0e+1x1e").parse().map_err(candle_core::Error::wrap)?,
            embeddings: Label::TABLES.map(shape).into(),
            channels: config.channels,
            radial_width: config.radial_width,
            radial_functions: RADIAL_FUNCTIONS,
            connectivity: CONNECTIVITY_DESCRIPTORS,
            cutoff: config.graph.cutoff as f32,
        })
    }

    /// The normalised measurements of every atom.
    pub(crate) fn features(&self, measurements: &Measurements) -> Result<Features> {
        let atoms = measurements.scalars.len();
        let scalars = measurements.scalars.iter().flat_map(|atom| normalised(&self.scalars, atom)).collect();
        let fields = measurements.fields.as_flattened().iter().map(|&value| self.field.normalise(value)).collect();
        Ok(Features {
            scalars: Tensor::from_vec(scalars, (atoms, SCALAR_INPUTS), &Device::Cpu)?,
            vectors: Some(Tensor::from_vec(fields, (atoms, 3, 1), &Device::Cpu)?),
            rank2: None,
        })
    }

    /// The normalised rotamer descriptors of these residues.
    pub(crate) fn rotamer_descriptors(&self, measurements: &Measurements, residues: &[u32]) -> Result<Tensor> {
        let mut values = Vec::with_capacity(residues.len() * ROTAMER_DESCRIPTORS);
        for &residue in residues {
            values.extend(normalised(&self.rotamers, &measurements.dihedrals[residue as usize]));
        }
        Tensor::from_vec(values, (residues.len(), ROTAMER_DESCRIPTORS), &Device::Cpu)
    }
}

fn normalised<'a>(normalisers: &'a [Normaliser], values: &'a [f32]) -> impl Iterator<Item = f32> + 'a {
    normalisers.iter().zip(values).map(|(normaliser, &value)| normaliser.normalise(value))
}

fn vocabularies(topologies: &[&Topology]) -> BTreeMap<Label, Vocabulary> {
    let mut proteins: HashMap<Chemistry, Vec<usize>> = HashMap::new();
    for (protein, topology) in topologies.iter().enumerate() {
        (0..topology.atoms().len())
            .for_each(|k| proteins.entry(Chemistry::new(topology, k)).or_default().push(protein));
    }
    let vocabulary = |label: Label| {
        let mut seen: HashMap<String, (usize, HashSet<usize>)> = HashMap::new();
        for (chemistry, proteins) in &proteins {
            let (atoms, distinct) = seen.entry(chemistry.category(label)).or_default();
            *atoms += proteins.len();
            distinct.extend(proteins);
        }
        let common = seen.into_iter().filter(|(_, (_, distinct))| distinct.len() * RAREST >= topologies.len());
        (label, Vocabulary::from_counts(common.map(|(category, (atoms, _))| (category, atoms))))
    };
    Label::TABLES.map(|table| vocabulary(table.0)).into()
}
