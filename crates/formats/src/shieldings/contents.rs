//! What a file of computed tensors holds.

use nmr_molecule::{Cell, DVec3, ResidueId, SmolStr};
use nmr_units::Shielding;

/// The tensors of one file.
#[derive(Clone, Debug, PartialEq)]
pub struct Shieldings {
    /// The level of theory, in the file's own words.
    pub theory: String,
    /// The atoms.
    pub atoms: ShieldedAtoms,
}

/// The two ways that files say which atom a tensor belongs to.
#[derive(Clone, Debug, PartialEq)]
pub enum ShieldedAtoms {
    /// By its name in a structure.
    Named(Labels),
    /// By its element and position.
    Placed(Calculation),
}

/// The atoms of a quantum-chemical calculation.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Calculation {
    /// In the file's order.
    pub atoms: Vec<CalculatedAtom>,
    /// The periodic cell, if there is one.
    pub cell: Option<Cell>,
}

/// One atom of a [`Calculation`].
#[derive(Clone, Debug, PartialEq)]
pub struct CalculatedAtom {
    /// The symbol in capitals. It is empty for a dummy or ghost atom.
    pub element: SmolStr,
    /// In Å.
    pub position: DVec3,
    /// In the frame of the positions, if it was computed for this atom.
    pub tensor: Option<Shielding>,
}

/// A whole protein's atoms, with the hydrogen positions that their tensors were computed for.
#[derive(Clone, Debug, PartialEq)]
pub struct Labels {
    /// The CRC-32 of the heavy atoms' coordinates in the structure, as little-endian 32-bit counts of 0.001 Å, in the
    /// order of the rows.
    pub heavy_atoms: u32,
    /// A row for each atom.
    pub rows: Vec<LabelRow>,
}

/// One atom of [`Labels`].
#[derive(Clone, Debug, PartialEq)]
pub struct LabelRow {
    /// Its residue, with no segment.
    pub residue: ResidueId,
    /// The name that `nmr shielding` gives it.
    pub atom: SmolStr,
    /// In the structure's frame, if the atom has a label.
    pub tensor: Option<Shielding>,
    /// A hydrogen's position in Å. Heavy atoms have none.
    pub position: Option<DVec3>,
    /// How far a heavy atom was moved from its place in the structure, in Å.
    pub step: DVec3,
}
