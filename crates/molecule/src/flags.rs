//! Marks on atoms whose prediction deserves less trust.

use std::fmt;
use std::ops::BitOrAssign;

/// A reason for caution.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flag {
    /// Beside missing residues.
    Gap,
    /// In a residue with rebuilt heavy atoms, or near a rebuilt ring.
    Rebuilt,
    /// In a modified residue, or near the atoms that it has beyond its parent's.
    Modified,
    /// Near a ligand.
    Ligand,
    /// Near a metal.
    Metal,
    /// Near a nucleic acid.
    NucleicAcid,
    /// In a chemical state that the model was not trained on.
    UntrainedState,
    /// Near two heavy atoms that overlap.
    Clash,
    /// In a residue with a bond far from its usual length, or with an inverted centre.
    Distorted,
    /// In a part of a predicted structure with a pLDDT under 70.
    LowPlddt,
    /// Within reach of a metal's unpaired electrons.
    Paramagnetic,
    /// Near a copy that the header's first assembly has and the file does not.
    Interface,
    /// From frames that are too few, or too alike, for a standard error that can be trusted.
    Unconverged,
}

/// Each flag with its name and its meaning, in the order of their numbers.
const FLAGS: [(Flag, &str, &str); 13] = [
    (Flag::Gap, "gap", "near missing residues"),
    (Flag::Rebuilt, "rebuilt", "in a rebuilt residue or near its ring"),
    (Flag::Modified, "modified", "in or near a modified residue"),
    (Flag::Ligand, "ligand", "near a ligand"),
    (Flag::Metal, "metal", "near a metal"),
    (Flag::NucleicAcid, "nucleic_acid", "near a nucleic acid"),
    (Flag::UntrainedState, "untrained_state", "a state that the model was not trained on"),
    (Flag::Clash, "clash", "near overlapping atoms"),
    (Flag::Distorted, "distorted", "a strained bond or an inverted centre"),
    (Flag::LowPlddt, "low_plddt", "pLDDT under 70"),
    (Flag::Paramagnetic, "paramagnetic", "within reach of unpaired electrons"),
    (Flag::Interface, "interface", "buried in the header's first assembly"),
    (Flag::Unconverged, "unconverged", "too few independent frames"),
];

impl Flag {
    /// How many flags there are.
    pub const COUNT: usize = FLAGS.len();

    /// Lists every flag.
    pub fn all() -> impl Iterator<Item = Self> {
        FLAGS.iter().map(|flag| flag.0)
    }

    /// The word that tables use.
    pub fn name(self) -> &'static str {
        FLAGS[self as usize].1
    }

    /// What it says of an atom, in a few words.
    pub fn meaning(self) -> &'static str {
        FLAGS[self as usize].2
    }

    /// How far, in Å, the flag spreads from the atom that causes it.
    pub(crate) fn reach(self) -> f64 {
        match self {
            Self::Metal => 7.0,
            Self::Ligand | Self::NucleicAcid => 6.0,
            Self::Clash => 3.5,
            _ => 5.0,
        }
    }
}

/// A set of flags. It prints as their names, joined by `|`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags(u16);

impl Flags {
    /// Whether the set holds `flag`.
    pub fn contains(self, flag: Flag) -> bool {
        self.0 & Self::from(flag).0 != 0
    }

    /// The flags that a text names, as the set prints them. Other words count for nothing.
    pub fn named(text: &str) -> Self {
        Flag::all().filter(|flag| text.split('|').any(|name| name == flag.name())).collect()
    }

    /// The flags in the set.
    pub fn iter(self) -> impl Iterator<Item = Flag> {
        Flag::all().filter(move |&flag| self.contains(flag))
    }
}

impl FromIterator<Flag> for Flags {
    fn from_iter<I: IntoIterator<Item = Flag>>(flags: I) -> Self {
        Self(flags.into_iter().fold(0, |bits, flag| bits | Self::from(flag).0))
    }
}

impl From<Flag> for Flags {
    fn from(flag: Flag) -> Self {
        Self(1 << flag as u16)
    }
}

impl<T: Into<Flags>> BitOrAssign<T> for Flags {
    fn bitor_assign(&mut self, other: T) {
        self.0 |= other.into().0;
    }
}

impl fmt::Display for Flags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter().enumerate().try_for_each(|(k, flag)| write!(f, "{}{}", if k > 0 { "|" } else { "" }, flag.name()))
    }
}
