//! Why a structure or a frame is refused.

use std::fmt;

use smol_str::SmolStr;

use crate::{ListedAtom, ResidueId};

/// An atom as its file names it, for messages.
#[derive(Clone, Debug, PartialEq)]
pub struct AtomPlace {
    name: SmolStr,
    residue_name: SmolStr,
    residue: ResidueId,
    line: Option<u32>,
}

impl AtomPlace {
    pub(crate) fn new(atom: &ListedAtom) -> Box<Self> {
        let ListedAtom { name, residue_name, residue, line, .. } = atom.clone();
        Box::new(Self { name, residue_name, residue, line })
    }
}

impl fmt::Display for AtomPlace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {} {}", self.name, self.residue_name, self.residue)?;
        self.line.map_or(Ok(()), |line| write!(f, " (line {line})"))
    }
}

/// Input that no right answer can come from.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error("no protein: none of the {atoms} atoms belongs to a chain of amino acids")]
    NoProtein { atoms: usize },
    #[error(
        "{residues} residues lack N, CA or C: a CA-only trace or a coarse-grained model needs its atoms rebuilt first"
    )]
    NoBackbone { residues: usize },
    #[error("N–CA bonds are {length:.3} long, so the coordinates are in nm: multiply them by 10 to get Å")]
    Nanometres { length: f64 },
    #[error("N–CA bonds are {length:.2} Å long and not 1.46 Å: the units are wrong, or the atoms are in another order")]
    Scale { length: f64 },
    #[error("{atom} has a coordinate that is not a finite number within 10⁷ Å of the origin")]
    Coordinate { atom: Box<AtomPlace> },
    #[error("{share:.0}% of the atoms in the chain of {atom} lie on other atoms: copies or models are overlaid")]
    Overlaid { share: f64, atom: Box<AtomPlace> },
    #[error("{inverted} of {centres} residues are D-amino acids: the protein is a mirror image")]
    Mirrored { inverted: usize, centres: usize },
    #[error(
        "{first} and {second} are bonded but {length:.2} Å apart, and the fault is not local: the molecule is split \
         across a periodic box that the file does not state, or its atoms are in another order"
    )]
    InPieces { first: Box<AtomPlace>, second: Box<AtomPlace>, length: f64 },
    #[error("the protein has {atoms} heavy atoms, and the limit is {most}: split the file")]
    TooLarge { atoms: usize, most: usize },
    #[error("the frame has {found} atoms, but the topology has {expected}")]
    AtomCount { expected: usize, found: usize },
    #[error("a bond of the topology names an atom past the last of its {atoms}")]
    BondIndex { atoms: usize },
    #[error("no protein chain is named {chain:?}; there are {available:?}")]
    NoSuchChain { chain: String, available: Vec<String> },
    #[error("pH {0} is not between 0 and 14")]
    Ph(f64),
    #[error("the temperature {0} is not between 250 and 380 K: give it in kelvin, which is °C + 273.15")]
    Temperature(f64),
    #[error("the deuteration {0} is not between 0 and 1: give it as a share, such as 0.7 for 70%")]
    Deuteration(f64),
}
