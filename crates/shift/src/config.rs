//! The widths of a shift model.

use candle_core::Result;
use nmr_graph::{CONTEXT, Condition, EdgeWeights, Featuriser, GraphConfig, Slot};
use nmr_inputs::{EncoderSettings, check_width};
use nmr_molecule::Topology;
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
    /// How many networks, each with weights of its own, are averaged.
    #[serde(default = "one")]
    pub members: usize,
    /// How many encoders each one runs.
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
    /// Whether the bypass also reads [`Measurements::context`](nmr_graph::Measurements::context).
    #[serde(default)]
    pub residue_context: bool,
    /// Whether the readouts see all three layers of the encoder, and not only the last.
    #[serde(default)]
    pub all_layers: bool,
    /// Whether each readout also gives the size of its error. Otherwise a role has one error bar for all atoms.
    #[serde(default)]
    pub error_bars: bool,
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

fn one() -> usize {
    1
}

impl Default for ShiftConfig {
    fn default() -> Self {
        Self {
            members: 1,
            encoders: Encoders::Shared,
            channels: 8,
            radial_width: 16,
            bypass_width: 64,
            readout_width: 64,
            context_width: 8,
            residue_context: true,
            all_layers: true,
            error_bars: true,
            graph: GraphConfig { weights: EdgeWeights::Padded, ..GraphConfig::default() },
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
        let readouts = Self {
            members: 1,
            encoders: Encoders::Independent,
            bypass_width: 24,
            readout_width: 48,
            context_width: 8,
            residue_context: false,
            all_layers: false,
            error_bars: false,
            residue_embedding,
            ..Self::default()
        };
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

    /// Measures what the model reads of a topology's conformations.
    pub fn featuriser(&self, topology: &Topology) -> Featuriser {
        let featuriser = self.encoder().featuriser(topology);
        if self.residue_context { featuriser.and_context(topology) } else { featuriser }
    }

    /// What it reads from other programs, in order.
    pub fn slots(&self) -> impl Iterator<Item = Slot> {
        self.condition.slots().iter().copied().chain(self.residue_embedding.map(|_| Slot::Residues))
    }

    /// The graph that the model needs, if it needs one.
    pub fn graph(&self) -> Option<&GraphConfig> {
        (self.encoders != Encoders::Off).then_some(&self.graph)
    }

    /// Refuses widths that are zero or too large to fit in memory.
    pub fn validate(&self) -> Result<()> {
        self.encoder().validate()?;
        check_width("members", self.members, 16)?;
        check_width("bypass_width", self.bypass_width, 1024)?;
        check_width("readout_width", self.readout_width, 1024)?;
        check_width("context_width", self.context_width, 1024)?;
        if let Some(ResidueEmbedding { width, projected }) = self.residue_embedding {
            check_width("residue_embedding.width", width, 8192)?;
            check_width("residue_embedding.projected", projected, 1024)?;
        }
        Ok(())
    }

    /// The number of values that a bypass reads of its atom's residue.
    pub(crate) fn residue_inputs(&self) -> usize {
        if self.residue_context { CONTEXT } else { 0 }
    }

    /// The number of rotation-invariant values that an encoder gives for an atom.
    pub(crate) fn invariants(&self) -> usize {
        self.channels * if self.all_layers { 3 * 3 + 2 * 2 } else { 3 }
    }
}
