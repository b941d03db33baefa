//! The choices that fix an encoder, apart from its vocabularies.

use candle_core::{Result, bail};
use nmr_graph::{Condition, EdgeWeights, Featuriser, GraphConfig};
use nmr_molecule::Topology;
use serde::{Deserialize, Serialize};

/// What an encoder reads, and how wide it is. Weights move only between encoders that have the same.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EncoderSettings {
    /// The inputs from other programs.
    #[serde(skip_serializing_if = "Condition::is_structure")]
    pub condition: Condition,
    /// Whether it also reads each atom's [`BondFrames`](nmr_graph::BondFrames).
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
        Self {
            condition: Condition::Structure,
            bond_frames: true,
            channels: 16,
            radial_width: 16,
            graph: GraphConfig { weights: EdgeWeights::Padded, ..GraphConfig::default() },
        }
    }
}

impl EncoderSettings {
    /// Those of the published models.
    pub fn published(condition: Condition) -> Self {
        let graph = GraphConfig { neighbours: 64, cutoff: 8.0, weights: EdgeWeights::Equal };
        Self { condition, bond_frames: false, channels: 12, radial_width: 48, graph }
    }

    /// Measures what this encoder reads of a topology's conformations.
    pub fn featuriser(&self, topology: &Topology) -> Featuriser {
        if self.bond_frames { Featuriser::with_bond_frames(topology) } else { Featuriser::new(topology) }
    }

    /// Refuses widths that are zero or too large to fit in memory.
    pub fn validate(&self) -> Result<()> {
        check_width("channels", self.channels, 64)?;
        check_width("radial_width", self.radial_width, 256)?;
        check_width("graph.neighbours", self.graph.neighbours, 256)?;
        if !(3.0..=16.0).contains(&self.graph.cutoff) {
            bail!("graph.cutoff is {} Å, but must be from 3 to 16", self.graph.cutoff);
        }
        Ok(())
    }
}

/// Refuses, by its name, a width that is zero or over `most`.
pub fn check_width(name: &str, width: usize, most: usize) -> Result<()> {
    if !(1..=most).contains(&width) {
        bail!("{name} is {width}, but must be from 1 to {most}");
    }
    Ok(())
}
