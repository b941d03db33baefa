//! The three nuclei and the nine output roles.

use serde::{Deserialize, Serialize};

/// A nucleus that has a branch of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Nucleus {
    H,
    C,
    N,
}

impl Nucleus {
    /// The three, in the order of their numbers.
    pub const ALL: [Self; 3] = [Self::H, Self::C, Self::N];

    /// The first part of the names of its branch's tensors.
    pub fn name(self) -> &'static str {
        ["H", "C", "N"][self as usize]
    }
}

/// A class of atoms with its own readout, normalisation and score.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Role {
    #[serde(rename = "H")]
    Amide,
    #[serde(rename = "HA")]
    AlphaHydrogen,
    #[serde(rename = "N")]
    BackboneNitrogen,
    #[serde(rename = "CA")]
    AlphaCarbon,
    #[serde(rename = "CB")]
    BetaCarbon,
    #[serde(rename = "C")]
    Carbonyl,
    #[serde(rename = "other H")]
    OtherHydrogen,
    #[serde(rename = "other C")]
    OtherCarbon,
    #[serde(rename = "other N")]
    SideChainNitrogen,
}

impl Role {
    /// The nine, in the order of their numbers.
    #[rustfmt::skip]
    pub const ALL: [Self; 9] = [
        Self::Amide, Self::AlphaHydrogen, Self::BackboneNitrogen, Self::AlphaCarbon, Self::BetaCarbon, Self::Carbonyl,
        Self::OtherHydrogen, Self::OtherCarbon, Self::SideChainNitrogen,
    ];

    /// The role of a PDB v3 atom name, or `None` for oxygen and sulfur.
    pub fn of_atom(name: &str) -> Option<Self> {
        match name {
            "H" => Some(Self::Amide),
            "HA" | "HA2" | "HA3" => Some(Self::AlphaHydrogen),
            "N" => Some(Self::BackboneNitrogen),
            "CA" => Some(Self::AlphaCarbon),
            "CB" => Some(Self::BetaCarbon),
            "C" => Some(Self::Carbonyl),
            _ if name.starts_with('H') => Some(Self::OtherHydrogen),
            _ if name.starts_with('C') => Some(Self::OtherCarbon),
            _ => name.starts_with('N').then_some(Self::SideChainNitrogen),
        }
    }

    /// The name that tables use.
    pub fn name(self) -> &'static str {
        ["H", "HA", "N", "CA", "CB", "C", "other H", "other C", "other N"][self as usize]
    }

    /// The nucleus of its atoms.
    pub fn nucleus(self) -> Nucleus {
        match self {
            Self::Amide | Self::AlphaHydrogen | Self::OtherHydrogen => Nucleus::H,
            Self::BackboneNitrogen | Self::SideChainNitrogen => Nucleus::N,
            _ => Nucleus::C,
        }
    }
}
