//! One residue's records, matched to the template of an amino acid or a cap.

use crate::bonds::{Bond, Fit, Joint};
use crate::names::{self, Named, Particle};
use crate::{Frame, ListedAtom, Listing, ResidueKind, State};

/// In Å: just over the bond from carbon to selenium.
const LONGEST_BOND: f64 = 2.2;

/// A residue that may be part of a protein, in one conformer. Numbers are indices into the listing.
#[derive(Clone, Debug)]
pub(crate) struct Found {
    pub kind: ResidueKind,
    /// The state that the residue's name gives.
    pub named_state: Option<State>,
    /// Whether its name is not an amino acid's, so that `kind` is only its parent.
    pub renamed: bool,
    /// The record that has the residue's name and label.
    label: usize,
    /// The heavy atoms that the template has, by the template's names.
    pub heavy: Vec<(&'static str, usize)>,
    /// The heavy atoms that the template lacks.
    pub extra: Vec<usize>,
    pub hydrogens: Vec<usize>,
    pub follows_ter: bool,
    /// Whether the chain ends here in a carboxyl group.
    pub carboxyl: bool,
    /// The atoms that have an isopeptide, ester or thioester bond to another residue.
    pub linked: Vec<&'static str>,
    /// The atoms that a modification or a ligand is bonded to, once for each bond.
    pub substituted: Vec<&'static str>,
    /// The side-chain atoms that bind a metal.
    pub coordinated: Vec<&'static str>,
    /// The state that its hydrogens or its name give.
    pub stated: Option<State>,
    pub plddt: Option<f32>,
    /// Whether the chain is known to end here, though the file has no OXT.
    pub is_last: bool,
}

impl Found {
    /// Matches `records`, which is not empty and repeats no heavy atom, to the template that `named` and its atoms
    /// point to.
    pub(crate) fn new(atoms: &[ListedAtom], records: &[usize], named: Named, follows_ter: bool) -> Self {
        let of_kind =
            |particle| records.iter().copied().filter(move |&index| names::particle(&atoms[index]) == particle);
        let heavy: Vec<_> =
            of_kind(Particle::Heavy).map(|index| (atoms[index].name.to_ascii_uppercase(), index)).collect();
        let (kind, named_state) = match named {
            Named::Standard(kind, state) => (kind, state),
            Named::Modified(kind) => (kind, None),
            Named::Other => (largest_template_within(&heavy), None),
        };
        let mut found = Self {
            kind,
            named_state,
            renamed: !matches!(named, Named::Standard(..)),
            label: names::labelling_record(atoms, records),
            heavy: Vec::new(),
            extra: Vec::new(),
            hydrogens: of_kind(Particle::Hydrogen).collect(),
            follows_ter,
            carboxyl: false,
            linked: Vec::new(),
            substituted: Vec::new(),
            coordinated: Vec::new(),
            stated: None,
            plddt: None,
            is_last: false,
        };
        let mut oxygens = Vec::new();
        for (name, index) in &heavy {
            // In a modified residue, O1 and O2 are more often a phosphate's than a terminus's.
            let phosphate = found.renamed && matches!(name.as_str(), "O1" | "O2");
            let standard = if phosphate { name } else { names::heavy_atom(kind, name) };
            match kind.heavy_atoms().find(|atom| atom.name == standard) {
                Some(atom) if atom.name == "O" => oxygens.push((name, *index)),
                Some(atom) if found.atom(atom.name).is_none() => found.heavy.push((atom.name, *index)),
                _ => found.extra.push(*index),
            }
        }
        oxygens.sort();
        found.carboxyl = oxygens.len() > 1;
        let mut oxygens = oxygens.into_iter().map(|oxygen| oxygen.1);
        found.heavy.extend(["O", "OXT"].into_iter().zip(oxygens.by_ref()));
        found.extra.extend(oxygens);
        found
    }

    pub(crate) fn atom(&self, name: &str) -> Option<usize> {
        self.heavy.iter().find(|atom| atom.0 == name).map(|atom| atom.1)
    }

    /// A record that stands for the whole residue.
    pub(crate) fn record<'a>(&self, listing: &'a Listing) -> &'a ListedAtom {
        &listing.atoms[self.label]
    }

    pub(crate) fn heavy_records(&self) -> Vec<usize> {
        self.heavy.iter().map(|atom| atom.1).chain(self.extra.iter().copied()).collect()
    }

    /// Whether it has the atoms that the others can be built on.
    pub(crate) fn has_anchors(&self) -> bool {
        self.kind.anchors().iter().all(|name| self.atom(name).is_some())
    }

    /// Whether it has atoms that its template lacks, and also lacks some of the template's.
    pub(crate) fn contradicts_template(&self) -> bool {
        !self.extra.is_empty() && self.kind.heavy_atoms().any(|atom| self.atom(atom.name).is_none())
    }

    /// A side chain's carbonyl carbon that lacks one of its two atoms, and that atom. Another residue may be there.
    pub(crate) fn open_carbonyl(&self) -> Option<[&'static str; 2]> {
        let (carbon, leaving): (_, &[_]) = match self.kind {
            ResidueKind::Asp => ("CG", &["OD2", "OD1"]),
            ResidueKind::Glu => ("CD", &["OE2", "OE1"]),
            ResidueKind::Asn => ("CG", &["ND2"]),
            ResidueKind::Gln => ("CD", &["NE2"]),
            _ => return None,
        };
        leaving.iter().find(|name| self.atom(name).is_none()).map(|&name| [carbon, name])
    }

    /// The template's bonds between atoms that the file has. Each names the outer atom first, and rings close last.
    pub(crate) fn bonds<'a>(&'a self, frame: &'a Frame) -> impl Iterator<Item = ([&'static str; 2], Bond)> + 'a {
        let tree = self.kind.heavy_atoms().filter_map(|atom| Some([atom.name, atom.parent?]));
        tree.chain([["OXT", "C"]]).chain(self.kind.closures().iter().copied()).filter_map(|names @ [outer, inner]| {
            let ends = [self.atom(outer)?, self.atom(inner)?];
            Some((names, Bond::new(ends, names, frame.distance(ends[0], ends[1]))))
        })
    }

    /// Lets the geometry of a modified residue correct its atom names. An atom with a template's name but not its bond
    /// becomes an extra one, and a carbon on CA becomes CB whatever its name.
    pub(crate) fn match_by_bonds(&mut self, atoms: &[ListedAtom], frame: &Frame) {
        let unbonded = |residue: &Self| {
            let mut side_chain = residue.bonds(frame).filter(|(names, _)| !is_backbone(names[0]));
            side_chain.find(|(_, bond)| bond.length > LONGEST_BOND).map(|(_, bond)| bond.ends[0])
        };
        while let Some(atom) = unbonded(self) {
            self.heavy.retain(|matched| matched.1 != atom);
            self.extra.push(atom);
        }
        let on_alpha = |&other: &usize| {
            atoms[other].name.starts_with('C')
                && self.atom("CA").is_some_and(|alpha| frame.distance(alpha, other) < LONGEST_BOND)
        };
        if let Some(place) = self.extra.iter().position(on_alpha).filter(|_| self.kind == ResidueKind::Gly) {
            self.kind = ResidueKind::Ala;
            self.heavy.push(("CB", self.extra.remove(place)));
        }
    }

    /// The atoms that cannot be where the frame has them. `index` is the residue's own.
    ///
    /// Beside a broken bond, a merely strained one is as likely to hold the misplaced atom, so its atom goes too.
    pub(crate) fn misplaced(&self, index: usize, frame: &Frame) -> Vec<Joint> {
        if self.bonds(frame).all(|(_, bond)| bond.fit != Fit::Broken) {
            return Vec::new();
        }
        let mut names = Vec::new();
        for (ends @ [outer, inner], bond) in self.bonds(frame).filter(|(_, bond)| bond.fit != Fit::Sound) {
            if !self.kind.closures().contains(&ends) {
                names.extend((bond.fit == Fit::Broken || !is_backbone(outer)).then_some(outer));
            } else if !names.contains(&outer) && !names.contains(&inner) {
                // Any atom of an open ring may be the one at fault.
                names.extend(self.heavy.iter().map(|atom| atom.0).filter(|name| name.contains(['D', 'E', 'Z', 'H'])));
            }
        }
        // Proline's ring closes only if all of it is built.
        if self.kind == ResidueKind::Pro && names.contains(&"CD") {
            names.push("CG");
        }
        names.into_iter().map(|name| (index, name)).collect()
    }
}

pub(crate) fn is_backbone(name: &str) -> bool {
    matches!(name, "N" | "CA" | "C" | "O" | "OXT")
}

/// The parent of an unknown residue: the largest amino acid whose atom names it has.
fn largest_template_within(heavy: &[(String, usize)]) -> ResidueKind {
    let contained = |kind: &ResidueKind| kind.heavy_atoms().all(|atom| heavy.iter().any(|own| own.0 == atom.name));
    // Proline's names are those of any chain of three carbons.
    let candidates = ResidueKind::amino_acids().filter(|&kind| kind != ResidueKind::Pro).filter(contained);
    candidates.max_by_key(|kind| kind.heavy_atoms().count()).unwrap_or(ResidueKind::Gly)
}
