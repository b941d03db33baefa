//! A prepared protein: complete residues with their hydrogens, states and bonds. It holds no coordinates.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use crate::{Element, Error, Hetero, Likeness, ResidueId, ResidueKind};

/// The chemical state of a side chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum State {
    /// As at pH 7. Histidine is neutral, with its proton on NE2.
    Standard,
    /// Neutral Asp or Glu, or charged His.
    Protonated,
    /// Charged Cys or Tyr, or neutral Lys or Arg.
    Deprotonated,
    /// Neutral His with its proton on ND1.
    DeltaTautomer,
    /// Oxidised Cys.
    Disulfide,
}

/// What lies at one end of a residue's backbone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum End {
    /// A peptide bond to the residue with this index.
    Bonded(usize),
    /// A free amine or carboxyl group.
    Terminus {
        /// Whether it is an ammonium or a carboxylate.
        charged: bool,
    },
    /// Missing residues inside a chain.
    Gap,
    /// The chain stops with no terminal group: there is no OXT, or the residue is a cap.
    Open,
}

impl End {
    /// The residue across the peptide bond.
    pub fn residue(self) -> Option<usize> {
        match self {
            Self::Bonded(index) => Some(index),
            _ => None,
        }
    }
}

/// An amino acid or a cap.
#[derive(Clone, Debug, PartialEq)]
pub struct Residue {
    /// Its place in the file. The chain is the file's, unless that would not tell residues apart.
    pub id: ResidueId,
    /// What it is, or the parent of a modified residue.
    pub kind: ResidueKind,
    /// The state of the side chain.
    pub state: State,
    /// A number that the residues of one chain share, across its gaps.
    pub chain: usize,
    /// The N side.
    pub before: End,
    /// The C side.
    pub after: End,
    /// Its atoms: the heavy ones, then the hydrogens.
    pub atoms: Range<usize>,
}

/// An atom of a [`Topology`].
#[derive(Clone, Debug, PartialEq)]
pub struct Atom {
    /// The PDB v3 name.
    pub name: SmolStr,
    /// The name that equivalent atoms share, such as `HB%` or `CD%`. For other atoms it is `name`.
    pub site: SmolStr,
    /// The element. Selenium counts as sulfur.
    pub element: Element,
    /// The index of its residue.
    pub residue: usize,
    /// The bonded atom of the same residue that is one step nearer to N.
    pub parent: Option<usize>,
    /// Whether it is sp² hybridised.
    pub planar: bool,
    /// The atoms that it is bonded to, the heavy ones first.
    pub bonded: Vec<usize>,
    /// For a hetero atom in a [complex](Topology::complex), the protein atom that it is most like.
    pub likeness: Option<Box<Likeness>>,
}

/// The protein chains of a file. Residues are in the file's order, and atoms in a standard order within them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Topology {
    pub(crate) residues: Vec<Residue>,
    pub(crate) atoms: Vec<Atom>,
    pub(crate) hetero: Hetero,
    pub(crate) complex: Option<Arc<Topology>>,
}

impl Topology {
    /// The residues.
    pub fn residues(&self) -> &[Residue] {
        &self.residues
    }

    /// The atoms.
    pub fn atoms(&self) -> &[Atom] {
        &self.atoms
    }

    /// The ligands, metals, nucleic acids and modifications.
    pub fn hetero(&self) -> &Hetero {
        &self.hetero
    }

    /// The protein followed by its hetero groups, each as a residue with hydrogens. There is none for a bare protein.
    pub fn complex(&self) -> Option<&Arc<Self>> {
        self.complex.as_ref()
    }

    /// All that a network sees: the complex, or else the protein itself.
    pub fn with_hetero(&self) -> &Self {
        self.complex.as_deref().unwrap_or(self)
    }

    /// In a complex, the atoms of each aromatic ring of the hetero groups, with its current.
    pub fn hetero_rings(&self) -> impl Iterator<Item = (Vec<usize>, f64)> {
        let place = |&atom: &usize| self.hetero.atoms[atom].place.filter(|&place| place < self.atoms.len());
        let aromatic = self.hetero.rings.iter().filter(|ring| ring.aromatic);
        aromatic.filter_map(move |ring| Some((ring.atoms.iter().map(place).collect::<Option<_>>()?, ring.current)))
    }

    /// Checks that the protein has chains of these names.
    /// # Errors
    /// Names the first that it lacks.
    pub fn require_chains(&self, names: &[String]) -> Result<(), Error> {
        require_chains(&self.residues, names)
    }

    /// The residue of an atom.
    pub fn residue_of(&self, atom: usize) -> &Residue {
        &self.residues[self.atoms[atom].residue]
    }

    /// The atom of a residue that has this name.
    pub fn find(&self, residue: usize, name: &str) -> Option<usize> {
        self.residues.get(residue)?.atoms.clone().find(|&atom| self.atoms[atom].name == name)
    }

    /// The atoms of a residue that have these names, if it has them all.
    pub fn find_all<const N: usize>(&self, residue: usize, names: [&str; N]) -> Option<[usize; N]> {
        let mut found = [0; N];
        for (slot, name) in found.iter_mut().zip(names) {
            *slot = self.find(residue, name)?;
        }
        Some(found)
    }

    /// The atoms that share an atom's peak, itself among them.
    pub fn equivalents(&self, atom: usize) -> impl Iterator<Item = usize> {
        self.residue_of(atom).atoms.clone().filter(move |&other| self.atoms[other].site == self.atoms[atom].site)
    }

    /// The heavy atoms that an atom is bonded to.
    pub fn heavy_neighbours(&self, atom: usize) -> impl Iterator<Item = usize> {
        self.atoms[atom].bonded.iter().copied().filter(|&other| self.atoms[other].element != Element::H)
    }

    /// The hydrogens that an atom carries.
    pub fn hydrogens(&self, atom: usize) -> impl Iterator<Item = usize> {
        self.atoms[atom].bonded.iter().copied().filter(|&other| self.atoms[other].element == Element::H)
    }

    /// The indices of the heavy atoms.
    pub fn heavy_atoms(&self) -> impl Iterator<Item = usize> {
        (0..self.atoms.len()).filter(|&atom| self.atoms[atom].element != Element::H)
    }

    pub(crate) fn bond(&mut self, first: usize, second: usize) {
        for (atom, other) in [(first, second), (second, first)] {
            let place = match self.atoms[other].element {
                Element::H => self.atoms[atom].bonded.len(),
                _ => self.heavy_neighbours(atom).count(),
            };
            self.atoms[atom].bonded.insert(place, other);
        }
    }
}

/// Refuses a name that no chain has.
pub(crate) fn require_chains(residues: &[Residue], wanted: &[String]) -> Result<(), Error> {
    let mut seen = HashSet::new();
    let names = residues.iter().map(|residue| &residue.id.chain).filter(|&name| seen.insert(name));
    let available: Vec<_> = names.map(SmolStr::to_string).collect();
    match wanted.iter().find(|chain| !available.contains(chain)) {
        Some(chain) => Err(Error::NoSuchChain { chain: chain.clone(), available }),
        None => Ok(()),
    }
}
