//! The atoms, bonds and rings of the hetero groups. They hold no coordinates.

use std::ops::Range;

use smol_str::SmolStr;

use super::elements::is_metal;
use crate::ResidueId;

/// What a hetero group is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeteroKind {
    /// A cofactor, a lipid, a sugar or any other molecule. It may hold a metal, as a haem does.
    Ligand,
    /// A metal ion.
    Metal,
    /// A nucleotide of DNA or RNA.
    NucleicAcid,
    /// The atoms that a modified residue has beyond its parent amino acid's.
    Modification,
}

/// One residue of the file that is not an amino acid, or the added part of one that is.
#[derive(Clone, Debug, PartialEq)]
pub struct HeteroGroup {
    /// Its chain and number in the file.
    pub id: ResidueId,
    /// Its residue name in the file.
    pub name: SmolStr,
    /// What it is.
    pub kind: HeteroKind,
    /// The indices of its atoms in [`Hetero::atoms`].
    pub atoms: Range<usize>,
}

/// A heavy atom of a hetero group.
#[derive(Clone, Debug, PartialEq)]
pub struct HeteroAtom {
    /// Its name in the file.
    pub name: SmolStr,
    /// The element's symbol, in capitals.
    pub element: SmolStr,
    /// The index of its group.
    pub group: usize,
    /// The hetero atoms that it is bonded to. A metal's coordination counts as bonds.
    pub bonded: Vec<usize>,
    /// The protein's atoms that it is bonded to.
    pub bonded_to_protein: Vec<usize>,
    /// In 10⁻³² m³: the usual anisotropy of its magnetic susceptibility if it has unpaired electrons, and otherwise 0.
    pub anisotropy: f64,
    /// Its index in the topology's [complex](crate::Topology::complex), if there is one.
    pub place: Option<usize>,
}

impl HeteroAtom {
    /// Whether its element is a metal.
    pub fn is_metal(&self) -> bool {
        is_metal(&self.element)
    }
}

/// A ring of five or six hetero atoms, with no metal in it.
#[derive(Clone, Debug, PartialEq)]
pub struct Ring {
    /// The indices of its atoms, in order around it.
    pub atoms: Vec<usize>,
    /// Whether it is flat and has short bonds.
    pub aromatic: bool,
    /// Its ring current, relative to benzene's. That of a ring in a porphyrin is the porphyrin's, and 0 here.
    pub current: f64,
}

/// Four rings of five with a nitrogen each, which single carbons join into a circle, as in a haem or a chlorophyll.
#[derive(Clone, Debug, PartialEq)]
pub struct Porphyrin {
    /// The sixteen atoms of its inner ring, in order around it.
    pub inner: Vec<usize>,
    /// The indices of its four small rings in [`Hetero::rings`].
    pub pyrroles: Vec<usize>,
}

/// All hetero groups of a structure. Water, bulk ions and hydrogens are not among them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hetero {
    /// The groups.
    pub groups: Vec<HeteroGroup>,
    /// Their atoms, group by group.
    pub atoms: Vec<HeteroAtom>,
    /// Their rings.
    pub rings: Vec<Ring>,
    /// Their porphyrins.
    pub porphyrins: Vec<Porphyrin>,
}
