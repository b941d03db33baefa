//! The widths of a frame network.

use candle_core::{Result, bail};
use nmr_encoder::WIDTH_STEP;
use nmr_graph::Rows;
use nmr_inputs::{check_width, find_block};
use serde::{Deserialize, Serialize};

/// What fixes the shape of a frame network, beside the blocks and the readouts' width.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FrameSettings {
    /// The name of the block of moments.
    pub moments: String,
    /// What an atom's moments are reduced to.
    pub atom_width: usize,
    /// The width of a residue's features.
    pub residue_width: usize,
    /// The layers in which a residue reads those beside it.
    pub layers: usize,
    /// The width of the messages along contacts between residues. With 0 there are none.
    pub contact_width: usize,
}

impl Default for FrameSettings {
    fn default() -> Self {
        Self { moments: "wide_moments".into(), atom_width: 32, residue_width: 96, layers: 2, contact_width: 32 }
    }
}

impl FrameSettings {
    pub(crate) fn validate(&self, readout_width: usize) -> Result<()> {
        find_block(&self.moments, Rows::Sites)?;
        check_width("frames.layers", self.layers, 16)?;
        let contacts = (self.contact_width > 0).then_some(("frames.contact_width", self.contact_width));
        let widths = [("frames.atom_width", self.atom_width), ("frames.residue_width", self.residue_width)];
        for (name, width) in widths.into_iter().chain(contacts).chain([("readout_width", readout_width)]) {
            check_width(name, width, 1024)?;
            if !width.is_multiple_of(WIDTH_STEP) {
                bail!("{name} is {width}, but a frame network needs a multiple of {WIDTH_STEP}");
            }
        }
        Ok(())
    }

    /// The names of the blocks that it adds.
    pub(crate) fn blocks(&self) -> impl Iterator<Item = &str> {
        [self.moments.as_str()].into_iter().chain((self.contact_width > 0).then_some("residue_contacts"))
    }
}
