//! The vocabularies and input normalisers that are fitted to the training data before any weight is.

use std::array::from_fn;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use candle_core::{Device, Error, Result, Tensor, bail};
use nmr_encoder::{EmbeddingShape, EncoderConfig, Features, Irreps};
use nmr_graph::{
    BOND_FRAME_CHANNELS, Chemistry, Condition, Extras, Label, Measurements, PAIR_BLOCK, Producer, Program,
    SCALAR_INPUTS, SCALARS, Slot,
};
use nmr_molecule::Topology;
use nmr_units::{Normaliser, Vocabulary};
use serde::{Deserialize, Serialize};

use crate::EncoderSettings;
use crate::edges::descriptor_count;

const RADIAL_FUNCTIONS: usize = 10;
/// A category in fewer than one of this many proteins is too rare to learn, and counts as never seen.
const RAREST: usize = 200;

/// In standard deviations: where AIMNet's values level off. At a clash they reach hundreds, and a shift would follow.
const AIMNET_LIMIT: f64 = 5.0;

/// What an encoder needs beside its weights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FittedInputs {
    /// The rows of each embedding table.
    pub vocabularies: BTreeMap<Label, Vocabulary>,
    /// The categories that only a parent model was trained on. They keep their rows, but count as never seen.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub inherited: BTreeSet<(Label, String)>,
    /// One for each scalar measurement and applicability value.
    pub scalars: Vec<Normaliser>,
    /// For the electric field.
    pub field: Normaliser,
    /// For ranks 0, 1 and 2, one for each channel that other programs compute.
    #[serde(default, skip_serializing_if = "none_of_any_rank")]
    pub extras: [Vec<Normaliser>; 3],
    /// What made those channels and any residue embedding, in the order of their slots.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub producers: Vec<Producer>,
}

fn none_of_any_rank(extras: &[Vec<Normaliser>; 3]) -> bool {
    extras.iter().all(Vec::is_empty)
}

impl FittedInputs {
    /// Fits to the structures alone.
    pub fn new(topologies: &[&Topology], measurements: &[&Measurements]) -> Self {
        let scalar = |k: usize| measurements.iter().flat_map(move |m| m.scalars.iter().map(move |atom| atom[k]));
        let applicability = std::iter::repeat_n(Normaliser::IDENTITY, SCALAR_INPUTS - SCALARS.len());
        Self {
            vocabularies: vocabularies(topologies),
            inherited: BTreeSet::new(),
            scalars: (0..SCALARS.len()).map(|k| Normaliser::standardising(scalar(k))).chain(applicability).collect(),
            field: Normaliser::scaling(measurements.iter().flat_map(|m| m.fields.as_flattened()).copied()),
            extras: Default::default(),
            producers: Vec::new(),
        }
    }

    /// Also fits to what other programs computed.
    pub fn with_extras(self, condition: Condition, producers: &[Producer], extras: &[&Extras]) -> Self {
        let of_rank = |rank: usize| {
            let channels = condition.channels()[rank];
            let values = |k| extras.iter().flat_map(move |extras| extras.atoms[rank].iter().skip(k).step_by(channels));
            let fit = if rank == 0 { Normaliser::standardising } else { Normaliser::scaling };
            (0..channels).map(|k| fit(values(k).copied())).collect()
        };
        Self { extras: from_fn(of_rank), producers: producers.into(), ..self }
    }

    /// For a model that starts from this one's encoder: the same normalisers, and each vocabulary followed by the
    /// further categories of `child`. So every row of this one's tables keeps its category.
    pub fn extended(&self, child: &Self) -> Self {
        let mut extended = Self { inherited: BTreeSet::new(), producers: child.producers.clone(), ..self.clone() };
        for (&label, seen) in &child.vocabularies {
            let vocabulary = extended.vocabularies.entry(label).or_default();
            let unseen = vocabulary.categories().iter().filter(|category| seen.row(category).is_none());
            extended.inherited.extend(unseen.map(|category| (label, category.clone())));
            *vocabulary = vocabulary.extended(seen);
        }
        extended
    }

    /// The categories of a label, row by row.
    pub fn categories(&self, label: Label) -> &[String] {
        self.vocabularies.get(&label).map_or(&[], Vocabulary::categories)
    }

    /// The number of rows of a label's table.
    pub fn rows(&self, label: Label) -> usize {
        self.categories(label).len()
    }

    /// The shapes of an encoder that reads these inputs.
    pub fn encoder_config(&self, settings: &EncoderSettings) -> Result<EncoderConfig> {
        settings.validate()?;
        if self.scalars.len() != SCALAR_INPUTS || Label::TABLES.iter().any(|table| self.rows(table.0) == 0) {
            bail!("a normaliser or a vocabulary is missing");
        }
        let [scalars, vectors, rank2] = settings.condition.channels();
        if self.extras.each_ref().map(Vec::len) != [scalars, vectors, rank2] {
            bail!("the condition {:?} does not match the inputs that the data has", settings.condition);
        }
        let shape = |(label, name, columns): (_, &str, _)| EmbeddingShape {
            name: name.into(),
            rows: self.rows(label),
            columns,
        };
        let frames = if settings.bond_frames { BOND_FRAME_CHANNELS } else { [0; 3] };
        Ok(EncoderConfig {
            measurements: Irreps::by_rank(&[
                SCALAR_INPUTS + frames[0] + scalars,
                1 + frames[1] + vectors,
                frames[2] + rank2,
            ]),
            embeddings: Label::TABLES.map(shape).into(),
            channels: settings.channels,
            radial_width: settings.radial_width,
            radial_functions: RADIAL_FUNCTIONS,
            connectivity: descriptor_count(settings.condition),
            cutoff: settings.graph.cutoff as f32,
            pair: settings.condition.has_mopac().then(|| PAIR_BLOCK.parse()).transpose().map_err(Error::wrap)?,
        })
    }

    /// The normalised measurements of every atom: in each rank the structure's own channels, any bond frames, and
    /// then the extra ones.
    pub fn features(&self, measurements: &Measurements, extras: &Extras) -> Result<Features> {
        let atoms = measurements.scalars.len();
        let own = [
            (&self.scalars[..], measurements.scalars.as_flattened()),
            (&[self.field], measurements.fields.as_flattened()),
            (&[], &[]),
        ];
        let of_rank = |rank: usize| {
            let frames = &measurements.bond_frames.0[rank][..];
            let unscaled = vec![Normaliser::IDENTITY; if frames.is_empty() { 0 } else { BOND_FRAME_CHANNELS[rank] }];
            let parts = [own[rank], (&unscaled, frames), (&self.extras[rank], &extras.atoms[rank])];
            let parts = parts
                .into_iter()
                .filter_map(|(channels, values)| normalised(channels, values, [atoms, 2 * rank + 1]).transpose());
            let parts = parts.collect::<Result<Vec<_>>>()?;
            (!parts.is_empty()).then(|| Tensor::cat(&parts, 2)?.contiguous()).transpose()
        };
        let Some(scalars) = of_rank(0)? else { bail!("a normaliser is missing") };
        let mut scalars = scalars.squeeze(1)?;
        if self.producers.iter().any(|producer| producer.program == Program::Aimnet) {
            scalars = levelled_off(&scalars, Slot::Aimnet.channels()[0])?;
        }
        Ok(Features { scalars, vectors: of_rank(1)?, rank2: of_rank(2)? })
    }
}

/// Keeps the `last` columns smoothly within [`AIMNET_LIMIT`].
fn levelled_off(scalars: &Tensor, last: usize) -> Result<Tensor> {
    let first = scalars.dim(1)?.saturating_sub(last);
    let levelled = ((scalars.narrow(1, first, last)? / AIMNET_LIMIT)?.tanh()? * AIMNET_LIMIT)?;
    Tensor::cat(&[scalars.narrow(1, 0, first)?, levelled], 1)?.contiguous()
}

/// `[atoms, components, channels]`, or `None` for no channels.
fn normalised(channels: &[Normaliser], values: &[f32], [atoms, components]: [usize; 2]) -> Result<Option<Tensor>> {
    if values.len() != atoms * components * channels.len() {
        let rank = components / 2;
        bail!(
            "the model reads {} channels of rank {rank} at {atoms} atoms, but got {} values",
            channels.len(),
            values.len()
        );
    }
    let mut values = values.to_vec();
    for row in values.chunks_mut(channels.len().max(1)) {
        row.iter_mut().zip(channels).for_each(|(value, channel)| *value = channel.normalise(*value));
    }
    let tensor = || Tensor::from_vec(values, (atoms, components, channels.len()), &Device::Cpu);
    (!channels.is_empty()).then(tensor).transpose()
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

#[cfg(test)]
mod tests {
    use nmr_graph::BondFrames;

    use super::*;

    #[test]
    fn only_aimnets_values_level_off() -> Result<()> {
        let measurements = Measurements {
            scalars: vec![[400.0; SCALAR_INPUTS]],
            fields: vec![[0.0; 3]],
            dihedrals: Vec::new(),
            bond_frames: BondFrames::default(),
            context: Vec::new(),
        };
        let fitted = FittedInputs {
            scalars: vec![Normaliser::IDENTITY; SCALAR_INPUTS],
            extras: Condition::Aimnet.channels().map(|channels| vec![Normaliser::IDENTITY; channels]),
            producers: vec![Producer { program: Program::Aimnet, model: String::new(), version: String::new() }],
            ..FittedInputs::new(&[], &[&measurements])
        };
        let extras = Extras { atoms: [[400.0, -0.1].repeat(128), Vec::new(), Vec::new()], ..Extras::default() };
        let row = fitted.features(&measurements, &extras)?.scalars.flatten_all()?.to_vec1::<f32>()?;
        assert_eq!(row[SCALAR_INPUTS - 1..][..2], [400.0, 5.0]);
        assert!((row[SCALAR_INPUTS + 1] + 0.1).abs() < 1e-4);
        Ok(())
    }
}
