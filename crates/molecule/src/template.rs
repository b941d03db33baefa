//! What each residue is made of: heavy atoms, their ideal geometry and hydrogens, rings and common rotamers.

/// An element of a protein.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Element {
    H,
    C,
    N,
    O,
    S,
}

impl Element {
    /// The element of a standard atom name.
    pub(crate) fn of_name(name: &str) -> Self {
        match name.as_bytes().first() {
            Some(b'C') => Self::C,
            Some(b'N') => Self::N,
            Some(b'O') => Self::O,
            Some(b'S') => Self::S,
            _ => Self::H,
        }
    }

    /// The chemical symbol.
    pub fn symbol(self) -> &'static str {
        ["H", "C", "N", "O", "S"][self as usize]
    }
}

/// The 20 amino acids and three caps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
#[rustfmt::skip]
pub enum ResidueKind {
    Ala, Arg, Asn, Asp, Cys, Gln, Glu, Gly, His, Ile, Leu, Lys, Met, Phe, Pro, Ser, Thr, Trp, Tyr, Val,
    Ace, Nme, Nh2,
}

impl ResidueKind {
    /// The three-letter code.
    pub fn code(self) -> &'static str {
        self.template().code
    }

    /// The kind with this three-letter code.
    pub fn from_code(code: &str) -> Option<Self> {
        TEMPLATES.iter().find(|template| template.code == code).map(|template| template.kind)
    }

    /// Whether this is an acetyl, N-methyl or amide cap.
    pub fn is_cap(self) -> bool {
        matches!(self, Self::Ace | Self::Nme | Self::Nh2)
    }

    /// The 20 amino acids.
    pub fn amino_acids() -> impl Iterator<Item = Self> {
        TEMPLATES.iter().map(|template| template.kind).filter(|kind| !kind.is_cap())
    }

    /// The atoms of each aromatic ring, in order around it.
    pub fn rings(self) -> &'static [&'static [&'static str]] {
        match self {
            Self::Phe | Self::Tyr => &[&["CG", "CD1", "CE1", "CZ", "CE2", "CD2"]],
            Self::His => &[&["CG", "ND1", "CE1", "NE2", "CD2"]],
            Self::Trp => &[&["CG", "CD1", "NE1", "CE2", "CD2"], &["CD2", "CE2", "CZ2", "CH2", "CZ3", "CE3"]],
            _ => &[],
        }
    }

    /// The atoms whose successive fours define χ1, χ2 and so on.
    pub fn torsion_path(self) -> impl Iterator<Item = &'static str> {
        let turning = self.template().side_chain.iter().filter(|atom| matches!(atom.torsion, Chi(_, 0.0)));
        ["N", "CA", "CB"].into_iter().chain(turning.map(|atom| atom.name))
    }

    /// Pairs of heavy atoms that a half turn exchanges, and that only a file's arbitrary names tell apart.
    pub fn symmetric_pairs(self) -> &'static [[&'static str; 2]] {
        match self {
            Self::Asp => &[["OD1", "OD2"]],
            Self::Glu => &[["OE1", "OE2"]],
            Self::Arg => &[["NH1", "NH2"]],
            Self::Phe | Self::Tyr => &[["CD1", "CD2"], ["CE1", "CE2"]],
            _ => &[],
        }
    }

    /// A parent, a centre and its two methyl carbons, which are named by their handedness.
    pub fn prochiral_methyls(self) -> Option<[&'static str; 4]> {
        match self {
            Self::Val => Some(["CA", "CB", "CG1", "CG2"]),
            Self::Leu => Some(["CB", "CG", "CD1", "CD2"]),
            _ => None,
        }
    }

    /// Each heavy atom with the number of its bonds from one of a site's heavy atoms, and the number of its hydrogens.
    pub fn bonds_from(self, site: &str) -> Vec<(&'static str, usize, usize)> {
        let is_start = |atom: &&HeavyAtom| atom.name == site || self.site_of(atom.name) == Some(site);
        let mut reached = Vec::from_iter(self.heavy_atoms().find(is_start).map(|atom| (atom, 0)));
        let is_bond =
            |a: &HeavyAtom, b: &HeavyAtom| a.parent == Some(b.name) || self.closures().contains(&[a.name, b.name]);
        let mut visited = 0;
        while let Some(&(atom, bonds)) = reached.get(visited) {
            for next in self.heavy_atoms().filter(|&next| is_bond(atom, next) || is_bond(next, atom)) {
                if reached.iter().all(|own| own.0.name != next.name) {
                    reached.push((next, bonds + 1));
                }
            }
            visited += 1;
        }
        reached.into_iter().map(|(atom, bonds)| (atom.name, bonds, atom.hydrogens)).collect()
    }

    /// The bonds that close rings.
    pub(crate) fn closures(self) -> &'static [[&'static str; 2]] {
        match self {
            Self::Phe | Self::Tyr => &[["CE2", "CZ"]],
            Self::His => &[["CE1", "NE2"]],
            Self::Trp => &[["NE1", "CE2"], ["CZ3", "CH2"]],
            Self::Pro => &[["CD", "N"]],
            _ => &[],
        }
    }

    /// The heavy atoms, each after its parent. A cap's methyl carbon is called CA.
    pub(crate) fn heavy_atoms(self) -> impl Iterator<Item = &'static HeavyAtom> {
        self.template().backbone.iter().chain(self.template().side_chain)
    }

    /// The atoms without which the residue cannot be built.
    pub(crate) fn anchors(self) -> &'static [&'static str] {
        match self {
            Self::Ace => &["CA", "C"],
            Self::Nme => &["N", "CA"],
            Self::Nh2 => &["N"],
            _ => &["N", "CA", "C"],
        }
    }

    /// χ angles in degrees of common rotamers, the commonest first.
    pub(crate) fn rotamers(self) -> &'static [&'static [f64]] {
        self.template().rotamers
    }

    fn template(self) -> &'static Template {
        &TEMPLATES[self as usize]
    }
}

/// How an atom turns about the bond between its grandparent and its parent, in degrees.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Torsion {
    /// A χ angle, counted from 1, plus an offset.
    Chi(usize, f64),
    Fixed(f64),
}
use Torsion::{Chi, Fixed};
use serde::{Deserialize, Serialize};

#[derive(Debug)]
pub(crate) struct HeavyAtom {
    pub name: &'static str,
    pub parent: Option<&'static str>,
    /// The bond to the parent, in Å.
    pub length: f64,
    /// The angle at the parent, in degrees.
    pub angle: f64,
    pub torsion: Torsion,
    pub planar: bool,
    /// Inside a chain, at pH 7.
    pub hydrogens: usize,
}

struct Template {
    kind: ResidueKind,
    code: &'static str,
    backbone: &'static [HeavyAtom],
    side_chain: &'static [HeavyAtom],
    rotamers: &'static [&'static [f64]],
}

type Name = &'static str;

const fn sp3(name: Name, parent: Name, length: f64, angle: f64, torsion: Torsion, hydrogens: usize) -> HeavyAtom {
    HeavyAtom { name, parent: Some(parent), length, angle, torsion, planar: false, hydrogens }
}

const fn sp2(name: Name, parent: Name, length: f64, angle: f64, torsion: Torsion, hydrogens: usize) -> HeavyAtom {
    HeavyAtom { planar: true, ..sp3(name, parent, length, angle, torsion, hydrogens) }
}

const fn nitrogen(hydrogens: usize) -> HeavyAtom {
    HeavyAtom { parent: None, ..sp2("N", "", 1.33, 116.5, Fixed(0.0), hydrogens) }
}

const fn alpha(hydrogens: usize) -> HeavyAtom {
    sp3("CA", "N", 1.46, 121.5, Fixed(0.0), hydrogens)
}

/// The torsion is C–N–CA–CB.
const fn beta(hydrogens: usize) -> HeavyAtom {
    sp3("CB", "CA", 1.53, 110.5, Fixed(-122.5), hydrogens)
}

const CARBON: HeavyAtom = sp2("C", "CA", 1.52, 111.0, Fixed(0.0), 0);
/// The torsion serves only where no next residue fixes the carbonyl's plane.
const OXYGEN: HeavyAtom = sp2("O", "C", 1.23, 120.5, Fixed(-45.0), 0);
pub(crate) const TERMINAL_OXYGEN: HeavyAtom = sp2("OXT", "C", 1.25, 118.0, Fixed(135.0), 0);
const BACKBONE: &[HeavyAtom] = &[nitrogen(1), alpha(1), CARBON, OXYGEN];
const GAMMA: HeavyAtom = sp3("CG", "CB", 1.52, 114.0, Chi(1, 0.0), 2);
const PLANAR_GAMMA: HeavyAtom = sp2("CG", "CB", 1.51, 113.5, Chi(1, 0.0), 0);
const DELTA: HeavyAtom = sp3("CD", "CG", 1.52, 111.5, Chi(2, 0.0), 2);
const PLANAR_DELTA: HeavyAtom = sp2("CD", "CG", 1.52, 112.6, Chi(2, 0.0), 0);
const RING_CD1: HeavyAtom = sp2("CD1", "CG", 1.39, 120.7, Chi(2, 0.0), 1);
const RING_CD2: HeavyAtom = sp2("CD2", "CG", 1.39, 120.7, Chi(2, 180.0), 1);
const RING_CE1: HeavyAtom = sp2("CE1", "CD1", 1.39, 120.7, Fixed(180.0), 1);
const RING_CE2: HeavyAtom = sp2("CE2", "CD2", 1.39, 120.7, Fixed(180.0), 1);
const RING_ROTAMERS: &[&[f64]] = &[&[-65.0, -85.0], &[-177.0, 80.0], &[62.0, 90.0], &[-65.0, -30.0]];

const fn amino_acid(
    kind: ResidueKind,
    code: Name,
    side_chain: &'static [HeavyAtom],
    rotamers: &'static [&'static [f64]],
) -> Template {
    Template { kind, code, backbone: BACKBONE, side_chain, rotamers }
}

/// In the order of [`ResidueKind`].
#[rustfmt::skip]
static TEMPLATES: [Template; 23] = {
    use ResidueKind::*;
    [
        amino_acid(Ala, "ALA", &[beta(3)], &[]),
        amino_acid(Arg, "ARG", &[
            beta(2), GAMMA, DELTA,
            sp2("NE", "CD", 1.46, 112.0, Chi(3, 0.0), 1),
            sp2("CZ", "NE", 1.33, 124.5, Chi(4, 0.0), 0),
            sp2("NH1", "CZ", 1.33, 120.5, Chi(5, 0.0), 2),
            sp2("NH2", "CZ", 1.33, 119.8, Chi(5, 180.0), 2),
        ], &[
            &[-67.0, 180.0, 180.0, 180.0, 0.0], &[-67.0, 180.0, -65.0, -85.0, 0.0], &[-67.0, 180.0, 180.0, 85.0, 0.0],
            &[-177.0, 180.0, 180.0, 180.0, 0.0], &[-67.0, 180.0, 65.0, 175.0, 0.0], &[-177.0, 180.0, 65.0, 85.0, 0.0],
            &[-177.0, 180.0, -65.0, -85.0, 0.0], &[-62.0, -68.0, 180.0, 180.0, 0.0], &[-62.0, -68.0, -65.0, -85.0, 0.0],
            &[62.0, 180.0, 180.0, 180.0, 0.0], &[-177.0, 65.0, 180.0, 180.0, 0.0],
        ]),
        amino_acid(Asn, "ASN", &[
            beta(2), PLANAR_GAMMA,
            sp2("OD1", "CG", 1.23, 120.8, Chi(2, 0.0), 0),
            sp2("ND2", "CG", 1.33, 116.5, Chi(2, 180.0), 2),
        ], &[&[-65.0, -20.0], &[-177.0, 30.0], &[-174.0, -20.0], &[62.0, 30.0], &[-65.0, -75.0], &[-65.0, 140.0]]),
        amino_acid(Asp, "ASP", &[
            beta(2), PLANAR_GAMMA,
            sp2("OD1", "CG", 1.25, 118.5, Chi(2, 0.0), 0),
            sp2("OD2", "CG", 1.25, 118.5, Chi(2, 180.0), 0),
        ], &[&[-70.0, -15.0], &[-177.0, 0.0], &[62.0, -10.0], &[-177.0, 65.0], &[-65.0, -60.0]]),
        amino_acid(Cys, "CYS", &[beta(2), sp3("SG", "CB", 1.81, 114.0, Chi(1, 0.0), 1)], &[&[-65.0], &[-177.0], &[62.0]]),
        amino_acid(Gln, "GLN", &[
            beta(2), GAMMA, PLANAR_DELTA,
            sp2("OE1", "CD", 1.23, 120.8, Chi(3, 0.0), 0),
            sp2("NE2", "CD", 1.33, 116.5, Chi(3, 180.0), 2),
        ], &[
            &[-67.0, 180.0, -25.0], &[-177.0, 177.0, 0.0], &[-65.0, -65.0, -40.0], &[-177.0, 65.0, 60.0],
            &[62.0, 180.0, 20.0], &[-75.0, 75.0, 0.0],
        ]),
        amino_acid(Glu, "GLU", &[
            beta(2), GAMMA, PLANAR_DELTA,
            sp2("OE1", "CD", 1.25, 118.5, Chi(3, 0.0), 0),
            sp2("OE2", "CD", 1.25, 118.5, Chi(3, 180.0), 0),
        ], &[
            &[-67.0, 180.0, -10.0], &[-177.0, 177.0, 0.0], &[-65.0, -65.0, -40.0], &[-177.0, 65.0, 10.0],
            &[-65.0, 80.0, 0.0], &[62.0, 180.0, -20.0],
        ]),
        Template { backbone: &[nitrogen(1), alpha(2), CARBON, OXYGEN], ..amino_acid(Gly, "GLY", &[], &[]) },
        amino_acid(His, "HIS", &[
            beta(2), PLANAR_GAMMA,
            sp2("ND1", "CG", 1.38, 122.7, Chi(2, 0.0), 0),
            sp2("CD2", "CG", 1.36, 131.2, Chi(2, 180.0), 1),
            sp2("CE1", "ND1", 1.32, 109.2, Fixed(180.0), 1),
            sp2("NE2", "CD2", 1.37, 107.2, Fixed(180.0), 1),
        ], &[&[-65.0, -70.0], &[-177.0, 60.0], &[-65.0, 80.0], &[-177.0, -80.0], &[62.0, -75.0], &[-65.0, 165.0], &[62.0, 85.0]]),
        amino_acid(Ile, "ILE", &[
            beta(1),
            sp3("CG1", "CB", 1.53, 110.4, Chi(1, 0.0), 2),
            sp3("CG2", "CB", 1.53, 110.5, Chi(1, -123.0), 3),
            sp3("CD1", "CG1", 1.52, 113.9, Chi(2, 0.0), 3),
        ], &[&[-65.0, 170.0], &[-57.0, -60.0], &[62.0, 170.0], &[-170.0, 165.0], &[-165.0, 70.0]]),
        amino_acid(Leu, "LEU", &[
            beta(2),
            sp3("CG", "CB", 1.53, 116.3, Chi(1, 0.0), 1),
            sp3("CD1", "CG", 1.52, 110.7, Chi(2, 0.0), 3),
            sp3("CD2", "CG", 1.52, 110.7, Chi(2, 122.5), 3),
        ], &[&[-65.0, 175.0], &[-177.0, 65.0], &[-172.0, 145.0], &[-85.0, 65.0]]),
        amino_acid(Lys, "LYS", &[
            beta(2), GAMMA, DELTA,
            sp3("CE", "CD", 1.52, 111.5, Chi(3, 0.0), 2),
            sp3("NZ", "CE", 1.49, 112.0, Chi(4, 0.0), 3),
        ], &[
            &[-67.0, 180.0, 180.0, 180.0], &[-177.0, 180.0, 180.0, 180.0], &[-62.0, -68.0, 180.0, 180.0],
            &[-67.0, 180.0, 180.0, -65.0], &[-67.0, 180.0, -68.0, 180.0], &[-67.0, 180.0, 68.0, 180.0],
            &[-177.0, 180.0, 180.0, 65.0], &[62.0, 180.0, 180.0, 180.0], &[-177.0, 68.0, 180.0, 180.0],
        ]),
        amino_acid(Met, "MET", &[
            beta(2), GAMMA,
            sp3("SD", "CG", 1.81, 112.7, Chi(2, 0.0), 0),
            sp3("CE", "SD", 1.79, 100.8, Chi(3, 0.0), 3),
        ], &[
            &[-65.0, -65.0, -70.0], &[-67.0, 180.0, 75.0], &[-67.0, 180.0, -75.0], &[-67.0, 180.0, 180.0],
            &[-177.0, 180.0, 75.0], &[-177.0, 180.0, -75.0], &[-177.0, 65.0, 75.0], &[62.0, 180.0, -75.0],
        ]),
        amino_acid(Phe, "PHE", &[
            beta(2), PLANAR_GAMMA, RING_CD1, RING_CD2, RING_CE1, RING_CE2,
            sp2("CZ", "CE1", 1.39, 120.0, Fixed(0.0), 1),
        ], RING_ROTAMERS),
        Template { backbone: &[nitrogen(0), alpha(1), CARBON, OXYGEN], ..amino_acid(Pro, "PRO", &[
            sp3("CB", "CA", 1.53, 103.2, Fixed(-118.5), 2),
            sp3("CG", "CB", 1.50, 104.2, Chi(1, 0.0), 2),
            sp3("CD", "CG", 1.51, 105.0, Chi(2, 0.0), 2),
        ], &[&[28.0, -35.0], &[-25.0, 36.0]]) },
        amino_acid(Ser, "SER", &[beta(2), sp3("OG", "CB", 1.42, 111.0, Chi(1, 0.0), 1)], &[&[62.0], &[-65.0], &[-177.0]]),
        amino_acid(Thr, "THR", &[
            beta(1),
            sp3("OG1", "CB", 1.43, 109.3, Chi(1, 0.0), 1),
            sp3("CG2", "CB", 1.52, 111.0, Chi(1, -120.0), 3),
        ], &[&[62.0], &[-62.0], &[-172.0]]),
        amino_acid(Trp, "TRP", &[
            beta(2), PLANAR_GAMMA,
            sp2("CD1", "CG", 1.37, 127.0, Chi(2, 0.0), 1),
            sp2("CD2", "CG", 1.43, 126.7, Chi(2, 180.0), 0),
            sp2("NE1", "CD1", 1.38, 110.2, Fixed(180.0), 1),
            sp2("CE2", "CD2", 1.41, 107.2, Fixed(180.0), 0),
            sp2("CE3", "CD2", 1.40, 133.9, Fixed(0.0), 1),
            sp2("CZ2", "CE2", 1.40, 122.4, Fixed(180.0), 1),
            sp2("CZ3", "CE3", 1.39, 118.7, Fixed(180.0), 1),
            sp2("CH2", "CZ2", 1.37, 117.5, Fixed(0.0), 1),
        ], &[&[-65.0, 95.0], &[-177.0, 90.0], &[-177.0, -105.0], &[-65.0, -5.0], &[62.0, -90.0], &[62.0, 90.0], &[-65.0, -90.0]]),
        amino_acid(Tyr, "TYR", &[
            beta(2), PLANAR_GAMMA, RING_CD1, RING_CD2, RING_CE1, RING_CE2,
            sp2("CZ", "CE1", 1.39, 120.0, Fixed(0.0), 0),
            sp3("OH", "CZ", 1.38, 120.0, Fixed(180.0), 1),
        ], RING_ROTAMERS),
        amino_acid(Val, "VAL", &[
            beta(1),
            sp3("CG1", "CB", 1.52, 110.5, Chi(1, 0.0), 3),
            sp3("CG2", "CB", 1.52, 110.5, Chi(1, 123.0), 3),
        ], &[&[175.0], &[-60.0], &[63.0]]),
        Template { backbone: &[HeavyAtom { parent: None, ..alpha(3) }, CARBON, OXYGEN], ..amino_acid(Ace, "ACE", &[], &[]) },
        Template { backbone: &[nitrogen(1), alpha(3)], ..amino_acid(Nme, "NME", &[], &[]) },
        Template { backbone: &[nitrogen(2)], ..amino_acid(Nh2, "NH2", &[], &[]) },
    ]
};

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn templates_are_in_the_order_of_their_kinds() {
        for (index, template) in TEMPLATES.iter().enumerate() {
            assert_eq!(template.kind as usize, index, "{}", template.code);
        }
    }

    #[test]
    fn residues_have_their_formulas_hydrogens() {
        let hydrogens = |kind: ResidueKind| kind.heavy_atoms().map(|atom| atom.hydrogens).sum::<usize>();
        let counts: Vec<_> = ResidueKind::amino_acids().map(hydrogens).collect();
        assert_eq!(counts, [5, 13, 6, 4, 5, 8, 6, 3, 7, 11, 11, 13, 9, 9, 7, 5, 7, 10, 9, 9]);
    }
}
