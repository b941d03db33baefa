//! Atoms and coordinates as a file lists them, before any chemistry.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use glam::{DAffine3, DVec3};
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use crate::Cell;

/// What a file calls a residue's place. Texts are trimmed, and empty where the file has none.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ResidueId {
    /// The author's chain.
    pub chain: SmolStr,
    /// The CHARMM segment.
    pub segment: SmolStr,
    /// The author's residue number.
    pub number: i32,
    /// The insertion code.
    pub insertion: Option<char>,
}

impl fmt::Display for ResidueId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.chain.is_empty() {
            write!(f, "{}:", self.chain)?;
        }
        write!(f, "{}", self.number)?;
        self.insertion.map_or(Ok(()), |code| write!(f, "{code}"))
    }
}

/// One atom record, with the file's own names.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ListedAtom {
    /// The atom's name, trimmed.
    pub name: SmolStr,
    /// The residue's name, trimmed.
    pub residue_name: SmolStr,
    /// The residue's place.
    pub residue: ResidueId,
    /// The element symbol in capitals, or empty where the file does not state it.
    pub element: SmolStr,
    /// The alternative conformer that this record belongs to.
    pub conformer: Option<char>,
    /// The occupancy, where the file has one.
    pub occupancy: Option<f32>,
    /// The B-factor column, which predicted models use for pLDDT.
    pub b_factor: Option<f32>,
    /// Whether a `TER` record stands just before this one.
    pub follows_ter: bool,
    /// The record's line, counted from 1, in formats with a line for each atom.
    pub line: Option<u32>,
}

/// Every atom of one model in the file's order: solvent, ligands and alternative conformers too.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Listing {
    /// The records.
    pub atoms: Vec<ListedAtom>,
    /// All covalent bonds, as indices into `atoms`, where the file is a force field's topology.
    pub bonds: Option<Vec<[u32; 2]>>,
    /// What the file's header says of where the coordinates came from.
    pub origin: Origin,
    /// By chain, the names of the sample's residues as the header lists them, with or without coordinates.
    pub sequences: BTreeMap<SmolStr, Arc<[SmolStr]>>,
    /// How many later models or joined files were added to the first, as parts of one structure.
    pub added_parts: usize,
    /// The assemblies that the header defines.
    pub assemblies: Vec<Assembly>,
    /// If the atoms are those of an assembly that was built: its name, and how many of the file's atoms it lacks.
    pub assembled: Option<(SmolStr, usize)>,
}

/// A complex that is made of moved copies of a file's atoms.
#[derive(Clone, Debug, PartialEq)]
pub struct Assembly {
    /// Its name in the header, which is mostly a number.
    pub name: SmolStr,
    /// Its parts.
    pub copies: Vec<AssemblyCopy>,
}

/// One part of an [`Assembly`].
#[derive(Clone, Debug, PartialEq)]
pub struct AssemblyCopy {
    /// The records that are copied.
    pub records: Arc<[Range<usize>]>,
    /// Where they are moved to.
    pub operator: DAffine3,
}

/// Where coordinates came from, which decides what the B-factor column means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    /// The file does not say.
    #[default]
    Unstated,
    /// An experiment.
    Experiment,
    /// A structure predictor such as AlphaFold.
    Prediction,
}

/// One set of coordinates for a [`Listing`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frame {
    /// Positions in Å, one for each listed atom.
    pub positions: Vec<DVec3>,
    /// The periodic box of a simulation. The unit cell of a crystal is not one.
    pub cell: Option<Cell>,
}

impl Frame {
    /// The vector from one atom to another that is close, across the box's faces too.
    pub(crate) fn offset(&self, from: usize, to: usize) -> DVec3 {
        let offset = self.positions[to] - self.positions[from];
        self.cell.map_or(offset, |cell| offset - cell.lattice_part(offset))
    }

    pub(crate) fn distance(&self, first: usize, second: usize) -> f64 {
        self.offset(first, second).length()
    }
}
