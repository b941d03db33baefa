//! The widths of a shift model.

use candle_core::{Result, bail};
use nmr_graph::GraphConfig;
use serde::{Deserialize, Serialize};

/// How many encoders a model runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Encoders {
    /// None: the readouts see only each atom's own labels and measurements.
    Off,
    /// One for all nuclei, with no chemistry gates.
    Shared,
    /// One for each nucleus.
    Independent,
}

/// All that fixes a model's shape, apart from its vocabularies.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ShiftConfig {
    /// How many encoders run.
    pub encoders: Encoders,
    /// The encoder's channels of each rank.
    pub channels: usize,
    /// The hidden width of the encoder's radial networks.
    pub radial_width: usize,
    /// The width of each role's local bypass.
    pub bypass_width: usize,
    /// The width of each role's readout.
    pub readout_width: usize,
    /// The width of the rotamer correction that reads the encoder's features.
    pub context_width: usize,
    /// The edges that messages pass along.
    pub graph: GraphConfig,
}

impl Default for ShiftConfig {
    fn default() -> Self {
        Self {
            encoders: Encoders::Independent,
            channels: 8,
            radial_width: 16,
            bypass_width: 64,
            readout_width: 64,
            context_width: 8,
            graph: GraphConfig::default(),
        }
    }
}

impl ShiftConfig {
    /// The graph that the model needs, if it needs one.
    pub fn graph(&self) -> Option<&GraphConfig> {
        (self.encoders != Encoders::Off).then_some(&self.graph)
    }

    /// Refuses widths that are zero or too large to fit in memory.
    pub fn validate(&self) -> Result<()> {
        let widths = [
            ("channels", self.channels, 64),
            ("radial_width", self.radial_width, 256),
            ("bypass_width", self.bypass_width, 1024),
            ("readout_width", self.readout_width, 1024),
            ("context_width", self.context_width, 1024),
            ("graph.neighbours", self.graph.neighbours, 256),
        ];
        if let Some((name, width, most)) = widths.into_iter().find(|&(_, width, most)| !(1..=most).contains(&width)) {
            bail!("{name} is {width}, but must be from 1 to {most}");
        }
        if !(3.0..=16.0).contains(&self.graph.cutoff) {
            bail!("graph.cutoff is {} Å, but must be from 3 to 16", self.graph.cutoff);
        }
        Ok(())
    }

    /// The number of rotation-invariant values that an encoder gives for an atom.
    pub(crate) fn invariants(&self) -> usize {
        3 * self.channels
    }
}
