//! The 17 categorical labels of an atom.

use nmr_molecule::ResidueKind::{self, *};
use nmr_molecule::{Element, End, Likeness, SmolStr, State, Topology};
use serde::{Deserialize, Serialize};

/// One of the encoder's embedding tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Label {
    Element,
    AtomName,
    ResidueType,
    AtomRole,
    Hybridisation,
    ParentElement,
    AmberResidue,
    ResidueVariant,
    PolarHydrogen,
    /// The residue:atom pair.
    Pair,
    PreviousResidue,
    NextResidue,
    TerminalState,
    FormalCharge,
    RingKind,
    Prochiral,
    Remoteness,
}

impl Label {
    /// Each label with its table's name and number of columns. A label's place here is its number.
    pub const TABLES: [(Self, &'static str, usize); 17] = [
        (Self::Element, "element", 4),
        (Self::AtomName, "atom_name", 16),
        (Self::ResidueType, "residue_type", 10),
        (Self::AtomRole, "atom_role", 6),
        (Self::Hybridisation, "hybridisation", 4),
        (Self::ParentElement, "parent_element", 4),
        (Self::AmberResidue, "amber_residue", 4),
        (Self::ResidueVariant, "residue_variant", 6),
        (Self::PolarHydrogen, "polar_hydrogen", 6),
        (Self::Pair, "pair", 24),
        (Self::PreviousResidue, "previous_residue", 6),
        (Self::NextResidue, "next_residue", 6),
        (Self::TerminalState, "terminal_state", 4),
        (Self::FormalCharge, "formal_charge", 2),
        (Self::RingKind, "ring_kind", 6),
        (Self::Prochiral, "prochiral", 4),
        (Self::Remoteness, "remoteness", 6),
    ];
}

/// What lies across one end of a residue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Side {
    Residue(ResidueKind),
    Terminus { charged: bool },
    Cut,
}

/// All that an atom's labels depend on. Equivalent atoms have the same.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Chemistry {
    kind: ResidueKind,
    state: State,
    sides: [Side; 2],
    site: SmolStr,
    element: Element,
    parent: Option<Element>,
    /// The site of the atom itself or, for a hydrogen, of its carrier.
    heavy_site: SmolStr,
    planar: bool,
    in_ring: bool,
}

/// The kinds of heavy atom that moments tell apart.
pub(crate) const NEIGHBOUR_KINDS: [&str; 8] =
    ["carbonyl O", "anionic O", "other O or S", "neutral N", "cationic N", "flat C", "aliphatic C", "aromatic C"];

/// A cap is labelled as the part of a glycine that it mimics.
fn uncapped(kind: ResidueKind) -> ResidueKind {
    if kind.is_cap() { Gly } else { kind }
}

impl Chemistry {
    /// A heavy atom's place among the [`NEIGHBOUR_KINDS`].
    pub(crate) fn neighbour_kind(&self) -> u8 {
        match self.element {
            Element::C if self.planar => 5 + 2 * u8::from(self.in_ring),
            Element::C => 6,
            Element::N => 3 + u8::from(self.share_of_charge() > 0.0),
            Element::O if self.share_of_charge() < 0.0 => 1,
            Element::O if self.planar => 0,
            _ => 2,
        }
    }

    /// Describes one atom of a topology. A hetero atom is described as its likeness, between two alanines.
    pub fn new(topology: &Topology, index: usize) -> Self {
        let (atom, residue) = (&topology.atoms()[index], topology.residue_of(index));
        if let Some(&Likeness { kind, site, heavy_site, parent, planar, in_ring, .. }) = atom.likeness.as_deref() {
            let (site, heavy_site, parent, element) = (site.into(), heavy_site.into(), Some(parent), atom.element);
            let (state, sides) = (State::Standard, [Side::Residue(Ala); 2]);
            return Self { kind, state, sides, site, element, parent, heavy_site, planar, in_ring };
        }
        let parent = atom.parent.map(|parent| &topology.atoms()[parent]);
        let heavy = parent.filter(|_| atom.element == Element::H).unwrap_or(atom);
        let side = |end| match end {
            End::Bonded(other) => Side::Residue(uncapped(topology.residues()[other].kind)),
            End::Terminus { charged } => Side::Terminus { charged },
            End::Gap | End::Open => Side::Cut,
        };
        let site = match atom.site.as_str() {
            "HA%" if residue.kind.is_cap() => "HA2".into(),
            "H1" | "H2" if residue.kind.is_cap() => "H".into(),
            _ => atom.site.clone(),
        };
        Self {
            kind: uncapped(residue.kind),
            state: residue.state,
            sides: [residue.before, residue.after].map(side),
            site,
            element: atom.element,
            parent: parent.map(|parent| parent.element),
            heavy_site: heavy.site.clone(),
            planar: heavy.planar,
            in_ring: residue.kind.rings().iter().any(|ring| ring.contains(&heavy.name.as_str())),
        }
    }

    /// The nearest atom in a residue as it is at pH 7, for states that a model was not trained on.
    ///
    /// In the δ tautomer of histidine, each ring nitrogen is most like the other one of the ε tautomer.
    pub fn nearest_standard(&self) -> Self {
        let mirrored = |site: &SmolStr| match (self.state, site.as_str()) {
            (State::DeltaTautomer | State::Protonated, "ND1") => "NE2".into(),
            (State::DeltaTautomer | State::Protonated, "HD1") => "HE2".into(),
            (State::DeltaTautomer, "NE2") => "ND1".into(),
            _ => site.clone(),
        };
        let charged =
            |side| if side == (Side::Terminus { charged: false }) { Side::Terminus { charged: true } } else { side };
        let (site, heavy_site) = (mirrored(&self.site), mirrored(&self.heavy_site));
        Self { state: State::Standard, sides: self.sides.map(charged), site, heavy_site, ..self.clone() }
    }

    /// The same atom, with glycine for each residue that is bonded to its own.
    pub fn between_glycines(&self) -> Self {
        let sides = self.sides.map(|side| if matches!(side, Side::Residue(_)) { Side::Residue(Gly) } else { side });
        Self { sides, ..self.clone() }
    }

    /// The atom's category under a label.
    pub fn category(&self, label: Label) -> String {
        let neighbour = |side| if let Side::Residue(kind) = side { kind.code() } else { "none" };
        match label {
            Label::Pair => return format!("{}:{}", self.pair_residue(), self.site),
            Label::Element => self.element.symbol(),
            Label::AtomName => &self.site,
            Label::ResidueType => self.kind.code(),
            Label::AtomRole => self.role(),
            Label::Hybridisation => match (self.element, self.in_ring, self.planar) {
                (Element::H, ..) => "s",
                (_, true, _) => "aromatic",
                (_, _, true) => "sp2",
                _ => "sp3",
            },
            Label::ParentElement => self.parent.map_or("none", Element::symbol),
            Label::AmberResidue => self.amber_residue(),
            Label::ResidueVariant => match self.state {
                State::Standard => "standard",
                State::Protonated => "protonated",
                State::Deprotonated => "deprotonated",
                State::DeltaTautomer => "delta tautomer",
                State::Disulfide => "disulfide",
            },
            Label::PolarHydrogen => self.polar_hydrogen(),
            Label::PreviousResidue => neighbour(self.sides[0]),
            Label::NextResidue => neighbour(self.sides[1]),
            Label::TerminalState => match self.sides {
                [Side::Terminus { charged: true }, _] => "ammonium",
                [Side::Terminus { charged: false }, _] => "amine",
                [_, Side::Terminus { .. }] => "carboxyl",
                [Side::Cut, _] | [_, Side::Cut] => "cut",
                _ => "inside",
            },
            Label::FormalCharge => ["-1", "0", "+1"][(self.group_charge() + 1) as usize],
            Label::RingKind => match self.kind {
                Pro if !matches!(self.heavy_site.as_str(), "C" | "O" | "O%") => "PRO",
                kind if self.in_ring => kind.code(),
                _ => "none",
            },
            Label::Prochiral => self.prochiral(),
            Label::Remoteness => self.heavy_site.get(1..2).filter(|&place| place != "%").unwrap_or("backbone"),
        }
        .to_owned()
    }

    /// The class of atoms whose tensors are alike: the residue:atom pair, but a terminal N or C is in a group of
    /// another kind than the amide's.
    pub fn tensor_class(&self) -> String {
        match (self.site.as_str(), self.sides) {
            ("N", [Side::Terminus { .. }, _]) | ("C", [_, Side::Terminus { .. }]) => format!("terminus:{}", self.site),
            _ => self.category(Label::Pair),
        }
    }

    /// A heavy atom's part of the charge of its group.
    pub(crate) fn share_of_charge(&self) -> f64 {
        f64::from(self.group_charge()) / if self.kind == His || self.site.ends_with('%') { 2.0 } else { 1.0 }
    }

    /// The charge of the group that the atom is an outer member of.
    fn group_charge(&self) -> i8 {
        match (self.heavy_site.as_str(), self.state, self.sides) {
            ("N", _, [Side::Terminus { charged: true }, _]) => 1,
            ("O%", _, [_, Side::Terminus { charged: true }]) => -1,
            ("NZ" | "NH%", State::Standard, _) | ("ND1" | "NE2", State::Protonated, _) => 1,
            ("OD%" | "OE%", State::Standard, _) | ("SG" | "OH", State::Deprotonated, _) => -1,
            _ => 0,
        }
    }

    /// States get pairs of their own only where they move shifts by several ppm, so that rare ones share their data.
    fn pair_residue(&self) -> &'static str {
        match self.site.as_str() {
            "H%" | "O%" => "terminus",
            _ if self.state == State::Disulfide || (self.kind == His && self.in_ring) => self.amber_residue(),
            _ => self.kind.code(),
        }
    }

    fn amber_residue(&self) -> &'static str {
        match (self.kind, self.state) {
            (His, State::Standard) => "HIE",
            (His, State::DeltaTautomer) => "HID",
            (His, _) => "HIP",
            (Cys, State::Disulfide) => "CYX",
            (Cys, State::Deprotonated) => "CYM",
            (Asp, State::Protonated) => "ASH",
            (Glu, State::Protonated) => "GLH",
            (Lys, State::Deprotonated) => "LYN",
            (Tyr, State::Deprotonated) => "TYM",
            (Arg, State::Deprotonated) => "ARN",
            (kind, _) => kind.code(),
        }
    }

    fn role(&self) -> &'static str {
        match (self.element, self.heavy_site.as_str()) {
            (Element::H, "N") => "amide H",
            (Element::H, "CA") => "alpha H",
            (Element::H, _) => "other H",
            (Element::C, "C") => "carbonyl C",
            (Element::C, "CA") => "alpha C",
            (Element::C, "CB") => "beta C",
            (Element::C, _) => "other C",
            (Element::N, "N") => "backbone N",
            (Element::N, _) => "side-chain N",
            (Element::O | Element::S, _) => "O or S",
        }
    }

    fn polar_hydrogen(&self) -> &'static str {
        match (self.element, self.parent, self.kind) {
            (Element::H, Some(Element::N), _) if !self.planar => "amine",
            (Element::H, Some(Element::N), _) if self.heavy_site == "N" => "backbone amide",
            (Element::H, Some(Element::N), Arg) => "guanidinium",
            (Element::H, Some(Element::N), His) => "imidazole",
            (Element::H, Some(Element::N), Trp) => "indole",
            (Element::H, Some(Element::N), _) => "side-chain amide",
            (Element::H, Some(Element::O), Tyr) => "phenol",
            (Element::H, Some(Element::O), _) => "hydroxyl",
            (Element::H, Some(Element::S), _) => "thiol",
            _ => "none",
        }
    }

    fn prochiral(&self) -> &'static str {
        let methyls = self.kind.prochiral_methyls();
        let methylene = self.element == Element::H && !self.planar && self.site.len() > self.heavy_site.len();
        match methyls.and_then(|names| names[2..].iter().position(|&name| name == self.heavy_site)) {
            Some(0) => "first",
            Some(_) => "second",
            None if methylene && self.site.ends_with('2') => "first",
            None if methylene && self.site.ends_with('3') => "second",
            None => "none",
        }
    }
}
