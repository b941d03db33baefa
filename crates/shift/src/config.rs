//! The widths of a shift model.

use candle_core::{Result, bail};
use nmr_graph::{Block, Condition, Featuriser, GraphConfig, Rows, Slot};
use nmr_inputs::{EncoderSettings, check_width, find_block};
use nmr_molecule::Topology;
use serde::{Deserialize, Serialize};

use crate::frames::FrameSettings;

/// The block that the rotamer corrections read. The bypass reads every other block of residues.
pub(crate) const ROTAMERS: &str = "rotamers";

/// How many encoders a model runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Encoders {
    /// None: the readouts see only each atom's own labels and measurements.
    Off,
    /// One for all nuclei, with no chemistry gates.
    #[default]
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
    /// The embedding that the published static models read.
    pub const OPENFOLD: Self = Self { width: 384, projected: 32 };
}

/// All that fixes a model's shape, apart from its vocabularies.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ShiftConfig {
    /// How many networks, each with weights of its own, are averaged.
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
    /// The names of the blocks of atoms that the encoder and the bypass read, beside the labels.
    pub blocks: Vec<String>,
    /// The names of further blocks of residues that the bypass reads.
    pub residue_blocks: Vec<String>,
    /// Whether the bypass also reads the block `residue_context`.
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
    /// Whether the encoder and the bypass also read the block `bond_frames`.
    pub bond_frames: bool,
    /// What the atoms' inputs hold from other programs.
    #[serde(skip_serializing_if = "Condition::is_structure")]
    pub condition: Condition,
    /// What the readouts get from another program for each residue.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub residue_embedding: Option<ResidueEmbedding>,
    /// If there are any, each member is a frame network. It has no encoder, bypass or rotamer correction.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frames: Option<FrameSettings>,
}

impl Default for ShiftConfig {
    fn default() -> Self {
        let EncoderSettings { blocks, graph, .. } = EncoderSettings::default();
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
            blocks,
            residue_blocks: Vec::new(),
            graph,
            bond_frames: false,
            condition: Condition::Structure,
            residue_embedding: None,
            frames: None,
        }
    }
}

impl ShiftConfig {
    /// A published model: a static one has [`ResidueEmbedding::OPENFOLD`], and one for trajectories has none.
    ///
    /// The widths outside the encoder were solved from the published totals, which other widths can meet too.
    pub fn published(condition: Condition, residue_embedding: Option<ResidueEmbedding>) -> Self {
        let (encoders, readouts) =
            (Encoders::Independent, Self { bypass_width: 24, readout_width: 48, ..Self::default() });
        let plain = Self { residue_context: false, all_layers: false, error_bars: false, ..readouts };
        let readouts = Self { encoders, residue_embedding, ..plain };
        readouts.with_encoder(EncoderSettings::published(condition))
    }

    /// The settings of each encoder.
    pub fn encoder(&self) -> EncoderSettings {
        let Self { condition, bond_frames, channels, radial_width, graph, .. } = *self;
        EncoderSettings { blocks: self.blocks.clone(), condition, bond_frames, channels, radial_width, graph }
    }

    /// Replaces the settings of the encoders, and keeps those of the readouts.
    pub fn with_encoder(self, settings: EncoderSettings) -> Self {
        let EncoderSettings { blocks, condition, bond_frames, channels, radial_width, graph } = settings;
        Self { blocks, condition, bond_frames, channels, radial_width, graph, ..self }
    }

    /// Lists every block that the model reads, in order. [`Self::validate`] refuses names that are unknown.
    pub fn all_blocks(&self) -> Vec<&'static Block> {
        let usual = [ROTAMERS].into_iter().chain(self.residue_context.then_some("residue_context"));
        let of_residues = usual.chain(self.residue_blocks.iter().map(String::as_str)).filter_map(nmr_graph::block);
        let mut of_atoms = self.encoder().all_blocks();
        if let Some(frames) = &self.frames {
            of_atoms.retain(|block| block.rows != Rows::Edges);
            of_atoms.extend(frames.blocks().filter_map(nmr_graph::block));
        }
        of_atoms.into_iter().chain(of_residues).collect()
    }

    /// Prepares the model's blocks for a topology.
    pub fn featuriser(&self, topology: &Topology) -> Featuriser {
        Featuriser::with_blocks(topology, self.all_blocks())
    }

    /// What it reads from other programs, in order.
    pub fn slots(&self) -> impl Iterator<Item = Slot> {
        self.condition.slots().iter().copied().chain(self.residue_embedding.map(|_| Slot::Residues))
    }

    /// The graph that the model needs, if it needs one.
    pub fn graph(&self) -> Option<&GraphConfig> {
        (self.encoders != Encoders::Off).then_some(&self.graph)
    }

    /// Checks the settings.
    /// # Errors
    /// Names a block that is unknown, or a width that is zero or too large to fit in memory.
    pub fn validate(&self) -> Result<()> {
        self.encoder().validate()?;
        self.residue_blocks.iter().try_for_each(|name| find_block(name, Rows::Residues).map(drop))?;
        check_width("members", self.members, 16)?;
        check_width("bypass_width", self.bypass_width, 1024)?;
        check_width("readout_width", self.readout_width, 1024)?;
        check_width("context_width", self.context_width, 1024)?;
        if let Some(frames) = &self.frames {
            frames.validate(self.readout_width)?;
            if self.encoders != Encoders::Off || self.slots().next().is_some() || !self.error_bars {
                bail!("a frame network needs encoders = \"off\", has error bars, and reads no other program's inputs");
            }
        }
        if let Some(ResidueEmbedding { width, projected }) = self.residue_embedding {
            check_width("residue_embedding.width", width, 8192)?;
            check_width("residue_embedding.projected", projected, 1024)?;
        }
        Ok(())
    }

    /// The number of rotation-invariant values that an encoder gives for an atom.
    pub(crate) fn invariants(&self) -> usize {
        self.channels * if self.all_layers { 3 * 3 + 2 * 2 } else { 3 }
    }
}
