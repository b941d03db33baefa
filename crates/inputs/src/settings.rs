//! The choices that fix an encoder, apart from its vocabularies.

use candle_core::{Result, bail};
use nmr_graph::{Block, Condition, EdgeWeights, Featuriser, GraphConfig, PUBLISHED_BLOCKS, Rows};
use nmr_molecule::Topology;
use serde::{Deserialize, Serialize};

use crate::find_block;

/// What an encoder reads, and how wide it is. Weights move only between encoders that have the same.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EncoderSettings {
    /// The inputs from other programs.
    #[serde(skip_serializing_if = "Condition::is_structure")]
    pub condition: Condition,
    /// The names of the blocks of atoms that it reads, beside the labels.
    pub blocks: Vec<String>,
    /// Whether it also reads the block `bond_frames`.
    pub bond_frames: bool,
    /// The channels of each rank.
    pub channels: usize,
    /// The hidden width of the radial networks.
    pub radial_width: usize,
    /// The edges that messages pass along.
    pub graph: GraphConfig,
}

impl Default for EncoderSettings {
    /// Those of the shipped shielding model.
    fn default() -> Self {
        let graph = GraphConfig { weights: EdgeWeights::Padded, ..GraphConfig::default() };
        let blocks = PUBLISHED_BLOCKS.map(Into::into).into();
        Self { condition: Condition::Structure, blocks, bond_frames: true, channels: 16, radial_width: 16, graph }
    }
}

impl EncoderSettings {
    /// Gives the settings of the published models.
    pub fn published(condition: Condition) -> Self {
        let graph = GraphConfig { neighbours: 64, cutoff: 8.0, weights: EdgeWeights::Equal, heavy_senders: false };
        Self { condition, bond_frames: false, channels: 12, radial_width: 48, graph, ..Self::default() }
    }

    /// Lists every block that it reads, in order. [`Self::validate`] refuses names that are unknown.
    pub fn all_blocks(&self) -> Vec<&'static Block> {
        let measured = self.blocks.iter().map(String::as_str).chain(self.bond_frames.then_some("bond_frames"));
        ["labels"].into_iter().chain(measured).chain(["neighbour_graph"]).filter_map(nmr_graph::block).collect()
    }

    /// Prepares its blocks for a topology.
    pub fn featuriser(&self, topology: &Topology) -> Featuriser {
        Featuriser::with_blocks(topology, self.all_blocks())
    }

    /// Checks the settings.
    /// # Errors
    /// Names a block that is unknown, or a width that is zero or too large to fit in memory.
    pub fn validate(&self) -> Result<()> {
        self.blocks.iter().try_for_each(|name| find_block(name, Rows::Atoms).map(drop))?;
        check_width("channels", self.channels, 64)?;
        check_width("radial_width", self.radial_width, 256)?;
        check_width("graph.neighbours", self.graph.neighbours, 256)?;
        if self.graph.heavy_senders && self.condition.has_mopac() {
            bail!("graph.heavy_senders cannot be used with MOPAC's inputs, whose pairs include hydrogens");
        }
        if !(3.0..=16.0).contains(&self.graph.cutoff) {
            bail!("graph.cutoff is {} Å, but must be from 3 to 16", self.graph.cutoff);
        }
        Ok(())
    }
}

/// Checks one width.
/// # Errors
/// Names it if it is zero or over `most`.
pub fn check_width(name: &str, width: usize, most: usize) -> Result<()> {
    if !(1..=most).contains(&width) {
        bail!("{name} is {width}, but must be from 1 to {most}");
    }
    Ok(())
}
