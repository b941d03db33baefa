//! The vocabularies and input normalisers that are fitted to the training data before any weight is.

use std::array::from_fn;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use candle_core::{Device, Error, Result, Tensor, bail};
use nmr_encoder::{EmbeddingShape, EncoderConfig, Features, Irreps};
use nmr_graph::{
    Block, Chemistry, Condition, Extras, Label, Measurements, PAIR_BLOCK, Producer, Program, Rows, Slot, side_by_side,
};
use nmr_molecule::{Topology, View};
use nmr_units::{Normaliser, Vocabulary};
use serde::{Deserialize, Serialize};

use crate::edges::descriptor_count;
use crate::{EncoderSettings, FittedBlock};

const RADIAL_FUNCTIONS: usize = 10;
/// A category in fewer than one of this many proteins is too rare to learn, and counts as never seen.
const RAREST: usize = 200;

/// In standard deviations: where AIMNet's values level off. At a clash they reach hundreds, and a shift would follow.
const AIMNET_LIMIT: f64 = 5.0;

/// What an encoder needs beside its weights.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FittedInputs {
    /// The rows of each embedding table.
    pub vocabularies: BTreeMap<Label, Vocabulary>,
    /// The categories that only a parent model was trained on. They keep their rows, but count as never seen.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub inherited: BTreeSet<(Label, String)>,
    /// The blocks that the model reads, in order.
    pub blocks: Vec<FittedBlock>,
    /// For ranks 0, 1 and 2, one for each channel that other programs compute.
    #[serde(default)]
    pub extras: [Vec<Normaliser>; 3],
    /// What made those channels and any residue embedding, in the order of their slots.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub producers: Vec<Producer>,
}

impl FittedInputs {
    /// Fits the vocabularies, and the normalisers of the blocks that were measured.
    pub fn new(topologies: &[&Topology], measurements: &[&Measurements]) -> Self {
        let blocks = measurements.iter().take(1).flat_map(|first| &first.blocks);
        let blocks = blocks.map(|(block, _)| FittedBlock::new(block, measurements)).collect();
        Self { vocabularies: vocabularies(topologies), blocks, ..Self::default() }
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
        let inherited =
            |own: &FittedBlock| self.blocks.iter().find(|other| other.name == own.name).unwrap_or(own).clone();
        let (blocks, producers) = (child.blocks.iter().map(inherited).collect(), child.producers.clone());
        let mut extended = Self { inherited: BTreeSet::new(), blocks, producers, ..self.clone() };
        for (&label, seen) in &child.vocabularies {
            let vocabulary = extended.vocabularies.entry(label).or_default();
            let unseen = vocabulary.categories().iter().filter(|category| seen.row(category).is_none());
            extended.inherited.extend(unseen.map(|category| (label, category.clone())));
            *vocabulary = vocabulary.extended(seen);
        }
        extended
    }

    /// What a model with these inputs is shown. Other programs compute nothing for hetero groups.
    pub fn view(&self) -> View {
        if self.producers.is_empty() { View::Complex } else { View::Protein }
    }

    /// The categories of a label, row by row.
    pub fn categories(&self, label: Label) -> &[String] {
        self.vocabularies.get(&label).map_or(&[], Vocabulary::categories)
    }

    /// The number of rows of a label's table.
    pub fn rows(&self, label: Label) -> usize {
        self.categories(label).len()
    }

    /// Checks that it was fitted to these blocks, and that this program computes them as they were then.
    /// # Errors
    /// Names the block that differs.
    pub fn check_blocks(&self, wanted: &[&Block]) -> Result<()> {
        self.blocks.iter().try_for_each(FittedBlock::check)?;
        if !self.blocks.iter().map(|own| &own.name).eq(wanted.iter().map(|block| block.name)) {
            bail!("its normalisers are not those of the blocks {wanted:?}");
        }
        Ok(())
    }

    /// Lists the normalisers of one rank, through all blocks of atoms or of residues.
    pub fn normalisers(&self, rows: Rows, rank: usize) -> impl Iterator<Item = &Normaliser> {
        self.blocks.iter().filter(move |block| block.rows == rows).flat_map(move |block| &block.normalisers[rank])
    }

    /// Gives the shapes of an encoder that reads these inputs.
    /// # Errors
    /// Fails if the settings are invalid, or ask for inputs that were not fitted.
    pub fn encoder_config(&self, settings: &EncoderSettings) -> Result<EncoderConfig> {
        settings.validate()?;
        if Label::TABLES.iter().any(|table| self.rows(table.0) == 0) {
            bail!("a vocabulary is missing");
        } else if self.extras.each_ref().map(Vec::len) != settings.condition.channels() {
            bail!("the condition {:?} does not match the inputs that the data has", settings.condition);
        }
        let shape =
            |(label, name, columns)| EmbeddingShape { name: String::from(name), rows: self.rows(label), columns };
        let channels = [0, 1, 2].map(|rank| self.normalisers(Rows::Atoms, rank).count() + self.extras[rank].len());
        Ok(EncoderConfig {
            measurements: Irreps::by_rank(&channels),
            embeddings: Label::TABLES.map(shape).into(),
            channels: settings.channels,
            radial_width: settings.radial_width,
            radial_functions: RADIAL_FUNCTIONS,
            connectivity: descriptor_count(settings.condition),
            cutoff: settings.graph.cutoff as f32,
            pair: settings.condition.has_mopac().then(|| PAIR_BLOCK.parse()).transpose().map_err(Error::wrap)?,
        })
    }

    /// Normalises every atom's measurements. Each rank has the blocks' columns, and then other programs' channels.
    /// # Errors
    /// Fails if they are not those that were fitted.
    pub fn features(&self, measurements: &Measurements, extras: &Extras) -> Result<Features> {
        let of_rank = |rank: usize| {
            let blocks = measurements.blocks.iter().filter(|own| own.0.rows == Rows::Atoms).map(|own| &own.1[rank][..]);
            let normalisers: Vec<_> = self.normalisers(Rows::Atoms, rank).chain(&self.extras[rank]).copied().collect();
            let (parts, components) = (Vec::from_iter(blocks.chain([&extras.atoms[rank][..]])), 2 * rank + 1);
            let values = normalised(&normalisers, &parts, measurements.atoms * components)?;
            (!normalisers.is_empty()).then(|| values.reshape((measurements.atoms, components, ()))).transpose()
        };
        let Some(scalars) = of_rank(0)? else { bail!("the model reads no scalar") };
        let mut scalars = scalars.squeeze(1)?;
        if self.producers.iter().any(|producer| producer.program == Program::Aimnet) {
            scalars = levelled_off(&scalars, Slot::Aimnet.channels()[0])?;
        }
        Ok(Features { scalars, vectors: of_rank(1)?, rank2: of_rank(2)? })
    }

    /// Takes slopes by the network's inputs back to each block's scalars. `by_rows` has those by the joined and
    /// normalised scalars of atoms, of residues, and of sites. No block may have vectors or tensors.
    pub fn block_slopes(&self, [atoms, residues, mut sites]: [Vec<f32>; 3]) -> Vec<Vec<f32>> {
        let of_block = |(index, block): (usize, &FittedBlock)| {
            let all = match block.rows {
                Rows::Sites => return std::mem::take(&mut sites),
                Rows::Atoms => &atoms,
                Rows::Residues | Rows::Edges => &residues,
            };
            let earlier = self.blocks[..index].iter().filter(|own| own.rows == block.rows);
            let (first, width) =
                (earlier.map(|own| own.normalisers[0].len()).sum(), self.normalisers(block.rows, 0).count());
            let rows = all
                .chunks(width.max(1))
                .map(|row: &[f32]| row.get(first..).unwrap_or_default().iter().zip(&block.normalisers[0]));
            rows.flatten().map(|(slope, own)| slope / own.scale).collect()
        };
        self.blocks.iter().enumerate().map(of_block).collect()
    }

    /// Normalises the blocks of residues whose names `wanted` accepts, as `[residues, columns]`.
    /// # Errors
    /// Fails if they are not those that were fitted.
    pub fn residue_features(&self, measurements: &Measurements, wanted: fn(&str) -> bool) -> Result<Tensor> {
        let fitted = self.blocks.iter().filter(|own| own.rows == Rows::Residues && wanted(&own.name));
        let measured = measurements.blocks.iter().filter(|own| own.0.rows == Rows::Residues && wanted(own.0.name));
        let normalisers: Vec<_> = fitted.flat_map(|own| &own.normalisers[0]).copied().collect();
        normalised(&normalisers, &Vec::from_iter(measured.map(|own| &own.1[0][..])), measurements.residues)
    }
}

/// Keeps the `last` columns smoothly within [`AIMNET_LIMIT`].
fn levelled_off(scalars: &Tensor, last: usize) -> Result<Tensor> {
    let first = scalars.dim(1)?.saturating_sub(last);
    let levelled = ((scalars.narrow(1, first, last)? / AIMNET_LIMIT)?.tanh()? * AIMNET_LIMIT)?;
    Tensor::cat(&[scalars.narrow(1, 0, first)?, levelled], 1)?.contiguous()
}

/// Joins matrices of `rows` rows side by side, and normalises each column.
fn normalised(columns: &[Normaliser], parts: &[&[f32]], rows: usize) -> Result<Tensor> {
    let found: usize = parts.iter().map(|part| part.len()).sum();
    if found != rows * columns.len() {
        bail!("the model reads {} columns in {rows} rows, but got {found} values", columns.len());
    }
    let (mut values, (centres, scales)): (_, (Vec<_>, Vec<_>)) =
        (side_by_side(parts, rows), columns.iter().map(|own| (own.centre, own.scale)).unzip());
    for row in values.chunks_mut(columns.len().max(1)) {
        row.iter_mut()
            .zip(centres.iter().zip(&scales))
            .for_each(|(value, (centre, scale))| *value = (*value - centre) / scale);
    }
    Tensor::from_vec(values, (rows, columns.len()), &Device::Cpu)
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
    use super::*;

    #[test]
    fn only_aimnets_values_level_off() -> Result<()> {
        let block = nmr_graph::block("ring_currents").unwrap();
        let measurements = Measurements { atoms: 1, residues: 1, blocks: vec![(block, [vec![400.0], vec![], vec![]])] };
        let fitted = FittedInputs {
            blocks: vec![FittedBlock::new(block, &[])],
            extras: Condition::Aimnet.channels().map(|channels| vec![Normaliser::IDENTITY; channels]),
            producers: vec![Producer { program: Program::Aimnet, model: String::new(), version: String::new() }],
            ..FittedInputs::default()
        };
        let extras = Extras { atoms: [[400.0, -0.1].repeat(128), Vec::new(), Vec::new()], ..Extras::default() };
        let row = fitted.features(&measurements, &extras)?.scalars.flatten_all()?.to_vec1::<f32>()?;
        assert_eq!(row[..2], [400.0, 5.0]);
        assert!((row[2] + 0.1).abs() < 1e-4);
        Ok(())
    }
}
