//! Every input block, each in a file of its own.

use crate::Block;

macro_rules! blocks {
    ($($module:ident,)*) => {
        $(mod $module;)*
        /// Every block that this program can compute.
        pub static BLOCKS: &[Block] = &[$($module::BLOCK),*];
    };
}

blocks! {
    applicability,
    backbone_angles,
    backbone_geometry,
    backbone_hydrogen_bonds,
    bond_frames,
    crowding,
    electric_field,
    flexibility,
    hetero_contacts,
    hydrogen_bonds,
    labels,
    near_moments,
    neighbour_graph,
    peptide_anisotropy,
    residue_contacts,
    residue_context,
    ring_currents,
    rotamers,
    torsions,
    wide_moments,
}

/// The blocks of the published models: 35 scalars, 8 values that say which apply, and one vector.
#[rustfmt::skip]
pub const PUBLISHED_BLOCKS: [&str; 10] = [
    "torsions", "backbone_hydrogen_bonds", "backbone_geometry", "flexibility", "hydrogen_bonds", "ring_currents",
    "peptide_anisotropy", "electric_field", "crowding", "applicability",
];

/// Finds a block by its name.
pub fn block(name: &str) -> Option<&'static Block> {
    BLOCKS.iter().find(|block| block.name == name)
}
