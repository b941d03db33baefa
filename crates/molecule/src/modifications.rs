//! Finds the atoms that a modification replaces or is bonded to. A parent amino acid says nothing of their shifts.

use crate::found::{Found, is_backbone};
use crate::grid::PeriodicGrid;
use crate::{Element, Flag, Frame, Topology};

/// In Å: a bond to N, O or C is shorter, even from phosphorus.
const LONGEST_BOND: f64 = 1.95;
/// In Å: the same for a bond to sulfur.
const LONGEST_TO_SULFUR: f64 = 2.35;

/// Fills in each residue's substituted atoms. `ignored` has the records of other molecules, with their flags.
pub(crate) fn find_substituted(residues: &mut [Found], ignored: &[(usize, Flag)], frame: &Frame) {
    let ligands = ignored.iter().filter(|atom| matches!(atom.1, Flag::Ligand | Flag::NucleicAcid));
    let ligands =
        PeriodicGrid::new(ligands.map(|atom| (atom.0, frame.positions[atom.0])), LONGEST_TO_SULFUR, frame.cell);
    for residue in residues {
        let is_substituted = |&&(name, record): &&(&str, usize)| {
            let longest = if name.starts_with('S') { LONGEST_TO_SULFUR } else { LONGEST_BOND };
            let is_bonded = |other: usize| frame.distance(record, other) < longest;
            // Only a polar side-chain atom takes a ligand. A ligand that close to another atom is a clash.
            let is_reactive = !name.starts_with('C') && !is_backbone(name);
            residue.extra.iter().any(|&other| is_bonded(other))
                || (is_reactive && ligands.nearest(frame.positions[record], is_bonded).is_some())
        };
        let substituted = residue.heavy.iter().filter(is_substituted).map(|atom| atom.0);
        residue.substituted = substituted.chain(residue.linked.iter().copied()).collect();
    }
}

/// For each atom, whether a modification changes it: a substituted atom, its hydrogens, and what was built on it in
/// the modification's place. The backbone's carbons keep their character, and do not count.
pub(crate) fn changed_atoms(topology: &Topology, found: &[Found], sources: &[Option<usize>]) -> Vec<bool> {
    let is_substituted = |atom: usize| {
        let atom = &topology.atoms[atom];
        found[atom.residue].substituted.contains(&atom.name.as_str())
    };
    let mut changed: Vec<bool> = Vec::with_capacity(sources.len());
    for (index, atom) in topology.atoms.iter().enumerate() {
        let is_built = atom.element == Element::H || sources[index].is_none();
        let replaced = is_built && atom.parent.is_some_and(|parent| is_substituted(parent) || changed[parent]);
        changed.push(replaced || (is_substituted(index) && !matches!(atom.name.as_str(), "CA" | "C")));
    }
    changed
}
