//! Gives each hetero atom its hydrogens and the protein atom that it is most like, from the geometry of its bonds.

use glam::DVec3;

use super::Hetero;
use super::elements::LONGEST_CARBONYL;
use crate::Element;
use crate::ResidueKind::{self, *};

/// The protein atom that a hetero atom is labelled as.
#[derive(Clone, Debug, PartialEq)]
pub struct Likeness {
    /// The residue of that atom.
    pub kind: ResidueKind,
    /// Its site.
    pub site: &'static str,
    /// The same or, for a hydrogen, its carrier's.
    pub heavy_site: &'static str,
    /// The element of its parent.
    pub parent: Element,
    /// Whether that heavy atom is sp² hybridised.
    pub planar: bool,
    /// Whether it is in an aromatic ring.
    pub in_ring: bool,
    /// The residue whose side chain the hetero atom counts as part of, which is its own group if there is none.
    pub host: usize,
}

/// A protein's heavy atom: its residue, its site, and those of its first and its other hydrogens.
pub(super) type Model = (ResidueKind, &'static str, [&'static str; 2]);

/// The atom that stands for sulfur, halogens, any unknown element, and the oxygens of ethers and esters, which hardly take
/// a hydrogen bond.
const INERT: Model = (Met, "SD", [""; 2]);
/// The centres of a cation and of an anion.
const METAL: Model = (Lys, "NZ", [""; 2]);
const PHOSPHORUS: Model = (Glu, "CD", [""; 2]);

impl Likeness {
    /// That of a heavy atom, or of its hydrogen of this number.
    pub(super) fn new((kind, heavy_site, hydrogens): Model, hydrogen: Option<usize>, host: usize) -> Self {
        let is_model = |name: &str| name.starts_with(heavy_site.trim_end_matches('%'));
        let template = kind.heavy_atoms().find(|atom| is_model(atom.name));
        let parent = if hydrogen.is_some() { Some(heavy_site) } else { template.and_then(|atom| atom.parent) };
        Self {
            kind,
            site: hydrogen.map_or(heavy_site, |number| hydrogens[number.min(1)]),
            heavy_site,
            parent: Element::of_name(parent.unwrap_or_default()),
            planar: template.is_some_and(|atom| atom.planar),
            in_ring: kind.rings().iter().any(|ring| ring.iter().any(|name| is_model(name))),
            host,
        }
    }
}

/// A covalent bond of a hetero atom.
pub(super) struct Arm<'a> {
    /// The index of the other atom, unless it is the protein's.
    pub other: Option<usize>,
    pub element: &'a str,
    pub vector: DVec3,
}

/// What is known of the hetero atoms before they have hydrogens.
pub(super) struct Skeleton<'a> {
    hetero: &'a Hetero,
    arms: Vec<Vec<Arm<'a>>>,
    /// The aromatic rings that each atom is in.
    rings: Vec<Vec<&'a [usize]>>,
}

impl<'a> Skeleton<'a> {
    pub fn new(hetero: &'a Hetero, arms: Vec<Vec<Arm<'a>>>) -> Self {
        let mut rings = vec![Vec::new(); arms.len()];
        for ring in hetero.rings.iter().filter(|ring| ring.aromatic) {
            ring.atoms.iter().for_each(|&atom| rings[atom].push(&ring.atoms[..]));
        }
        Self { hetero, arms, rings }
    }

    /// Whether an atom is sp² hybridised, the number of its hydrogens, and its model.
    pub fn describe(&self, atom: usize) -> (bool, usize, Model) {
        let (planar, hydrogens, model) = match (self.element(atom), &self.arms[atom][..]) {
            ("C", [_, ..]) => self.carbon(atom),
            ("N", [_, ..]) => self.nitrogen(atom),
            ("O", [_, ..]) => self.oxygen(atom),
            _ if self.hetero.atoms[atom].is_metal() => (false, 0, METAL),
            ("P", _) => (false, 0, PHOSPHORUS),
            _ => (false, 0, INERT),
        };
        let binds_metal = self.hetero.atoms[atom].bonded.iter().any(|&other| self.hetero.atoms[other].is_metal());
        // A hydrogen needs a third atom to give it a direction.
        let is_diatomic =
            matches!(self.arms[atom][..], [Arm { other: Some(other), .. }] if self.arms[other].len() == 1);
        (planar, if binds_metal || is_diatomic { 0 } else { hydrogens }, model)
    }

    fn element(&self, atom: usize) -> &str {
        &self.hetero.atoms[atom].element
    }

    fn neighbours(&self, atom: usize) -> impl Iterator<Item = usize> {
        self.arms[atom].iter().filter_map(|arm| arm.other)
    }

    fn count(&self, atom: usize, element: &str) -> usize {
        self.arms[atom].iter().filter(|arm| arm.element == element).count()
    }

    /// The number of oxygens that an atom has a double bond to, or that share one.
    fn oxo_groups(&self, atom: usize) -> usize {
        let is_terminal = |arm: &&Arm| arm.element == "O" && arm.other.is_some_and(|other| self.arms[other].len() == 1);
        let terminal = || self.arms[atom].iter().filter(is_terminal);
        if terminal().any(|arm| arm.vector.length() < LONGEST_CARBONYL) { terminal().count() } else { 0 }
    }

    /// Whether an atom's own bonds show it to be flat: by their angles if it has three, and otherwise by a short one.
    fn is_flat(&self, atom: usize) -> bool {
        let angle = |a: &Arm, b: &Arm| a.vector.angle_between(b.vector).to_degrees();
        let is_double = |arm: &Arm| arm.vector.length() < if arm.element == "C" { 1.42 } else { 1.35 };
        match &self.arms[atom][..] {
            _ if !self.rings[atom].is_empty() => true,
            [a, b, c] => angle(a, b) + angle(b, c) + angle(a, c) > 348.0,
            [a, b] => angle(a, b) > 115.0 && (is_double(a) || is_double(b)),
            arms => matches!(arms, [arm] if is_double(arm)),
        }
    }

    fn is_triple(&self, atom: usize) -> bool {
        self.arms[atom].iter().any(|arm| arm.element != "O" && arm.vector.length() < 1.22)
    }

    fn carbon(&self, atom: usize) -> (bool, usize, Model) {
        let (planar, [nitrogens, oxygens]) = (self.is_flat(atom), ["N", "O"].map(|own| self.count(atom, own)));
        let valence = if self.is_triple(atom) { 2 } else { 4 - usize::from(planar) };
        let hydrogens = valence.saturating_sub(self.arms[atom].len());
        let (kind, site, first, others) = match (&self.rings[atom][..], hydrogens) {
            ([], _) if planar && self.oxo_groups(atom) > 1 => (Glu, "CD", "HG2", "HG3"),
            ([] | [_], 0) if planar && self.oxo_groups(atom) > 0 => (Gln, "CD", "", ""),
            ([], 0) if planar && nitrogens == 3 => (Arg, "CZ", "", ""),
            ([_, _, ..], _) => (Trp, if nitrogens > 0 { "CE2" } else { "CD2" }, "", ""),
            ([ring], 1..) if ring.len() == 5 && nitrogens > 1 => (His, "CE1", "HE1", "HE1"),
            ([ring], 1..) if ring.len() == 5 => (Trp, "CD1", "HD1", "HD1"),
            ([ring], 0) if ring.len() == 5 => (if nitrogens > 0 { His } else { Trp }, "CG", "", ""),
            (_, 0) if planar => {
                if oxygens > 0 {
                    (Tyr, "CZ", "", "")
                } else {
                    (Phe, "CG", "", "")
                }
            }
            _ if planar => (Phe, "CE%", "HE%", "HE%"),
            (_, 3) if self.count(atom, "C") == 0 => (Met, "CE", "HE%", "HE%"),
            (_, 3) => (Ile, "CG2", "HG2%", "HG2%"),
            (_, 2) if oxygens > 0 => (Ser, "CB", "HB2", "HB3"),
            (_, 2) if nitrogens > 0 => (Arg, "CD", "HD2", "HD3"),
            (_, 2) => (Lys, "CG", "HG2", "HG3"),
            _ if oxygens + nitrogens > 0 => (Thr, "CB", "HB", "HB"),
            _ => (Leu, "CG", "HG", "HG"),
        };
        (planar, hydrogens, (kind, site, [first, others]))
    }

    fn nitrogen(&self, atom: usize) -> (bool, usize, Model) {
        let arms = self.arms[atom].len();
        let is_conjugated = |other: usize| self.is_flat(other) || matches!(self.element(other), "S" | "P");
        let planar = self.is_flat(atom) || self.neighbours(atom).any(is_conjugated);
        match self.rings[atom].first() {
            // Shown as an acceptor, it would move the protons beside it far more than lists bear out.
            Some(ring) if arms == 2 && !self.is_protonated(atom, ring) => (true, 0, (Trp, "CD2", [""; 2])),
            Some(_) => (true, 3usize.saturating_sub(arms), (Trp, "NE1", ["HE1"; 2])),
            None if self.is_triple(atom) => (true, 0, (His, "ND1", [""; 2])),
            None if planar && arms == 1 => (true, 2, (Gln, "NE2", ["HE21", "HE22"])),
            None if planar => (true, 3usize.saturating_sub(arms), (Arg, "NE", ["HE"; 2])),
            None => (false, 4usize.saturating_sub(arms), (Lys, "NZ", ["HZ%"; 2])),
        }
    }

    /// Whether a ring's nitrogen with two bonds has a proton. In a ring of six, that is so for a lactam, but not beside
    /// a urea's carbonyl alone, as in cytosine. A ring of five has one on its least hindered nitrogen, unless another of
    /// its atoms gives it a lone pair.
    fn is_protonated(&self, atom: usize, ring: &[usize]) -> bool {
        if ring.len() == 6 {
            return self.neighbours(atom).any(|other| self.oxo_groups(other) > 0 && self.count(other, "N") == 1);
        }
        let others = || ring.iter().copied().filter(|&own| self.element(own) != "C");
        let hindrance = |&own: &usize| self.neighbours(own).map(|other| self.arms[other].len()).sum::<usize>();
        others().all(|own| self.element(own) == "N" && self.arms[own].len() == 2)
            && others().min_by_key(hindrance) == Some(atom)
    }

    fn oxygen(&self, atom: usize) -> (bool, usize, Model) {
        let [Arm { other, element, .. }] = self.arms[atom][..] else { return (false, 0, INERT) };
        match other.map_or(0, |other| self.oxo_groups(other)) {
            _ if element != "C" && element != "N" => (true, 0, (Glu, "OE%", [""; 2])),
            0 if other.is_some_and(|other| !self.rings[other].is_empty()) => (false, 1, (Tyr, "OH", ["HH"; 2])),
            0 => (false, 1, (Ser, "OG", ["HG"; 2])),
            2.. if element == "C" => (true, 0, (Glu, "OE%", [""; 2])),
            _ => (true, 0, (Gln, "OE1", [""; 2])),
        }
    }
}
