//! The frame network: from each atom's moments in its own axes, through its residue and the chain, back to the atom.

mod layout;
mod network;
mod settings;

pub(crate) use layout::Layout;
pub(crate) use network::{FrameInputs, FrameNetwork};
pub use settings::FrameSettings;
