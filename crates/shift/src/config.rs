//! The widths of a shift model.

use candle_core::Result;
use nmr_graph::{Condition, GraphConfig};
use nmr_inputs::{EncoderSettings, check_width};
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

/// The projection of an embedding that another program gives each residue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ResidueEmbedding {
    /// The values of each residue.
    pub width: usize,
    /// What each branch reduces them to.
    pub projected: usize,
}

impl ResidueEmbedding {
    /// That of the published static models.
    pub const OPENFOLD: Self = Self { width: 384, projected: 32 };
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
    /// Whether the inputs hold each atom's own axes and the strain of its bonds.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub bond_frames: bool,
    /// What the atoms' inputs hold from other programs.
    #[serde(skip_serializing_if = "Condition::is_structure")]
    pub condition: Condition,
    /// What the readouts get from another program for each residue.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub residue_embedding: Option<ResidueEmbedding>,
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
            bond_frames: false,
            condition: Condition::Structure,
            residue_embedding: None,
        }
    }
}

impl ShiftConfig {
    /// A published model: a static one has [`ResidueEmbedding::OPENFOLD`], and one for trajectories has none.
    ///
    /// The widths outside the encoder were solved from the published totals, which other widths can meet too.
    pub fn published(condition: Condition, residue_embedding: Option<ResidueEmbedding>) -> Self {
        let readouts =
            Self { bypass_width: 24, readout_width: 48, context_width: 8, residue_embedding, ..Self::default() };
        readouts.with_encoder(EncoderSettings::published(condition))
    }

    /// The settings of each encoder.
    pub fn encoder(&self) -> EncoderSettings {
        let Self { condition, bond_frames, channels, radial_width, graph, .. } = *self;
        EncoderSettings { condition, bond_frames, channels, radial_width, graph }
    }

    /// The same readouts on other encoders.
    pub fn with_encoder(
        self,
        EncoderSettings { condition, bond_frames, channels, radial_width, graph }: EncoderSettings,
    ) -> Self {
        Self { condition, bond_frames, channels, radial_width, graph, ..self }
    }

    /// The graph that the model needs, if it needs one.
    pub fn graph(&self) -> Option<&GraphConfig> {
        (self.encoders != Encoders::Off).then_some(&self.graph)
    }

    /// Refuses widths that are zero or too large to fit in memory.
    pub fn validate(&self) -> Result<()> {
        self.encoder().validate()?;
        check_width("bypass_width", self.bypass_width, 1024)?;
        check_width("readout_width", self.readout_width, 1024)?;
        check_width("context_width", self.context_width, 1024)?;
        if let Some(ResidueEmbedding { width, projected }) = self.residue_embedding {
            check_width("residue_embedding.width", width, 8192)?;
            check_width("residue_embedding.projected", projected, 1024)?;
        }
        Ok(())
    }

    /// The number of rotation-invariant values that an encoder gives for an atom.
    pub(crate) fn invariants(&self) -> usize {
        3 * self.channels
    }
}
