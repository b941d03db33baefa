//! Finds what is bonded to a residue, and the atoms that this changes. A parent amino acid says nothing of their shifts.

use serde::{Deserialize, Serialize};

use crate::found::{Found, is_backbone};
use crate::hetero::Perceived;
use crate::{Element, Hetero, Topology};

/// What is bonded to a side chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Attachment {
    /// A metal.
    Metal,
    /// A phosphate or a sulfate.
    Phosphate,
    /// A carbonyl carbon: of an acetyl group, or of another residue.
    Acyl,
    /// This many methyl groups.
    Methyl(usize),
    /// A sugar.
    Glycan,
    /// Any other carbon, such as a haem's.
    Alkyl,
    /// Anything else.
    Other,
}

/// Fills in each residue's substituted and coordinated atoms.
pub(crate) fn find_substituted(residues: &mut [Found], Perceived { hetero, bonds, .. }: &Perceived) {
    for &(other, (residue, name)) in bonds {
        match hetero.atoms[other].is_metal() {
            false => residues[residue].substituted.push(name),
            // A hydroxyl group or a backbone atom keeps its proton on a metal.
            true if is_backbone(name) || name.starts_with("OG") => {}
            true => residues[residue].coordinated.push(name),
        }
    }
}

/// For each residue, what is bonded to its side chain, and to which atom.
pub(crate) fn attachments(residues: &[Found], perceived: &Perceived) -> Vec<Option<(Attachment, &'static str)>> {
    let without_hetero = |residue: &Found| {
        let acylated = residue.linked.iter().find(|name| !is_backbone(name) && !name.starts_with('C'));
        acylated
            .map(|&name| (Attachment::Acyl, name))
            .or(residue.coordinated.first().map(|&name| (Attachment::Metal, name)))
    };
    let mut attachments: Vec<_> = residues.iter().map(without_hetero).collect();
    for &(other, (residue, name)) in perceived.bonds.iter().filter(|bond| !is_backbone(bond.1.1)) {
        let bonds = residues[residue].substituted.iter().filter(|&&own| own == name).count();
        if !perceived.hetero.atoms[other].is_metal() {
            attachments[residue] = Some((kind_of(&perceived.hetero, other, bonds), name));
        }
    }
    attachments
}

/// What a hetero atom starts, given the number of `bonds` that its partner has to such atoms.
fn kind_of(Hetero { atoms, rings, .. }: &Hetero, atom: usize, bonds: usize) -> Attachment {
    let oxygens = || atoms[atom].bonded.iter().filter(|&&other| atoms[other].element == "O");
    let is_in_sugar = |oxygen: &usize| rings.iter().any(|ring| !ring.aromatic && ring.atoms.contains(oxygen));
    match atoms[atom].element.as_str() {
        "P" => Attachment::Phosphate,
        "S" if oxygens().count() > 2 => Attachment::Phosphate,
        "C" if atoms[atom].bonded.is_empty() => Attachment::Methyl(bonds),
        "C" if oxygens().any(is_in_sugar) => Attachment::Glycan,
        "C" if oxygens().any(|&oxygen| atoms[oxygen].bonded.len() == 1) => Attachment::Acyl,
        "C" => Attachment::Alkyl,
        _ => Attachment::Other,
    }
}

/// For each atom, whether a modification changes it: a substituted atom, its hydrogens, and what was built on it in
/// the modification's place. The backbone's carbons keep their character, and do not count.
pub(crate) fn changed_atoms(topology: &Topology, found: &[Found], sources: &[Option<usize>]) -> Vec<bool> {
    let is_substituted = |atom: usize| {
        let atom = &topology.atoms[atom];
        found[atom.residue].substituted.iter().chain(&found[atom.residue].linked).any(|&name| name == atom.name)
    };
    let mut changed: Vec<bool> = Vec::with_capacity(sources.len());
    for (index, atom) in topology.atoms.iter().enumerate() {
        let is_built = atom.element == Element::H || sources[index].is_none();
        let replaced = is_built && atom.parent.is_some_and(|parent| is_substituted(parent) || changed[parent]);
        changed.push(replaced || (is_substituted(index) && !matches!(atom.name.as_str(), "CA" | "C")));
    }
    changed
}
