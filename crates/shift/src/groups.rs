//! The kinds of atom that have weights of their own in a frame network.

use nmr_molecule::{Element, Topology};

/// The backbone's atoms are a group each. Side chains have too few shifts for that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Group {
    Amide,
    AlphaHydrogen,
    Nitrogen,
    Alpha,
    Beta,
    Carbonyl,
    BetaHydrogen,
    MethylHydrogen,
    AliphaticHydrogen,
    AromaticHydrogen,
    PolarHydrogen,
    AliphaticCarbon,
    FlatCarbon,
    SideChainNitrogen,
    Oxygen,
    SideChainOxygenOrSulfur,
}

impl Group {
    pub const COUNT: usize = Self::SideChainOxygenOrSulfur as usize + 1;
    /// Those that have shifts come first.
    pub const WITH_SHIFTS: usize = Self::Oxygen as usize;
    /// The means over atoms that a residue reads.
    pub const POOLS: usize = 9;

    /// A hetero atom has none.
    pub fn of(topology: &Topology, index: usize) -> Option<Self> {
        let atom = Some(&topology.atoms()[index]).filter(|atom| atom.likeness.is_none())?;
        let carrier = &topology.atoms()[atom.parent.unwrap_or(index)];
        Some(match (atom.name.as_str(), atom.element) {
            ("H", _) => Self::Amide,
            ("HA" | "HA2" | "HA3", _) => Self::AlphaHydrogen,
            ("N", _) => Self::Nitrogen,
            ("CA", _) => Self::Alpha,
            ("CB", _) => Self::Beta,
            ("C", _) => Self::Carbonyl,
            ("O" | "OXT", _) => Self::Oxygen,
            (_, Element::H) if carrier.element != Element::C => Self::PolarHydrogen,
            (_, Element::H) if carrier.planar => Self::AromaticHydrogen,
            (_, Element::H) if atom.site.ends_with('%') => Self::MethylHydrogen,
            (_, Element::H) if carrier.name == "CB" => Self::BetaHydrogen,
            (_, Element::H) => Self::AliphaticHydrogen,
            (_, Element::C) if atom.planar => Self::FlatCarbon,
            (_, Element::C) => Self::AliphaticCarbon,
            (_, Element::N) => Self::SideChainNitrogen,
            _ => Self::SideChainOxygenOrSulfur,
        })
    }

    /// The mean that its atoms are part of. A side chain's hydrogens add nothing to what their carriers see.
    pub fn pool(self) -> Option<usize> {
        match self {
            _ if self <= Self::Carbonyl => Some(self as usize),
            Self::Oxygen => Some(6),
            Self::AliphaticCarbon | Self::FlatCarbon => Some(7),
            Self::SideChainNitrogen | Self::SideChainOxygenOrSulfur => Some(8),
            _ => None,
        }
    }
}
