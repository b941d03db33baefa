//! The choices of a prediction that the files leave open.

use nmr_molecule::{Monomer, Note};

use crate::{AtomSelection, ResidueSelection, Sample};

/// The choices that the files leave open.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The sample's conditions.
    pub sample: Sample,
    /// The chains that get rows. All do if it is empty.
    pub chains: Vec<String>,
    /// Whether to drop every chain but `chains`. If that is empty, each chain is predicted alone.
    pub isolate: bool,
    /// Whether to take the file as if it had no ligands, metals or nucleic acids.
    pub without_ligands: bool,
    /// The atoms that get rows. Work that only the others need is skipped.
    pub atoms: AtomSelection,
    /// The residues that get rows.
    pub residues: ResidueSelection,
    /// For each atom of the file, whether it is chosen. Only residues with a chosen heavy atom get rows.
    pub chosen: Option<Vec<bool>>,
}

impl Options {
    /// Whether an atom is among the chains, the residues and the atoms that get rows.
    pub fn selects(&self, Monomer { id, kind, .. }: &Monomer, atom: &str) -> bool {
        let in_chain = self.chains.is_empty() || self.chains.iter().any(|wanted| id.chain == wanted);
        in_chain && self.residues.contains(id, *kind) && self.atoms.contains(*kind, atom)
    }

    /// Notes of the parts of the selections that chose none of `atoms`, which are those with rows.
    pub fn unused<'a>(&self, atoms: impl Iterator<Item = (&'a Monomer, &'a str)> + Clone) -> Vec<Note> {
        let names = self.atoms.unused(atoms.clone().map(|(residue, atom)| (residue.kind, atom)));
        let parts = self.residues.unused(atoms.map(|(residue, _)| (&residue.id, residue.kind)));
        let names = (!names.is_empty()).then_some(Note::NoSuchAtoms(names));
        names.into_iter().chain((!parts.is_empty()).then_some(Note::NoSuchResidues(parts))).collect()
    }
}
