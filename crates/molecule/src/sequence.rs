//! A protein's residues, without their atoms.

use glam::DVec3;
use smol_str::SmolStr;

use crate::geometry::torsion;
use crate::{End, ResidueId, ResidueKind, State, Topology};

/// A residue of a sequence.
#[derive(Clone, Debug, PartialEq)]
pub struct Monomer {
    /// Its place in the file.
    pub id: ResidueId,
    /// What it is.
    pub kind: ResidueKind,
    /// The state of its side chain.
    pub state: State,
    /// A number that the residues of one chain share.
    pub chain: usize,
    /// What lies at its N and at its C.
    pub ends: [End; 2],
    /// Whether the peptide bond before it is cis.
    pub cis: bool,
    /// Its bonds to other residues, other than peptide bonds.
    pub cross_links: Vec<CrossLink>,
}

/// A disulfide, isopeptide or ester bond, as one of its two residues has it.
#[derive(Clone, Debug, PartialEq)]
pub struct CrossLink {
    /// The name of the residue's own atom.
    pub atom: SmolStr,
    /// The index of the other residue.
    pub partner: usize,
    /// The name of the other residue's atom.
    pub partner_atom: SmolStr,
}

impl Monomer {
    /// Whether it is a cysteine in a disulfide.
    pub fn is_oxidised(&self) -> bool {
        self.state == State::Disulfide
    }

    /// The indices of the residues that are bonded to its N and its C.
    pub fn neighbours(&self) -> [Option<usize>; 2] {
        self.ends.map(End::residue)
    }
}

impl Topology {
    /// Its residues in one conformation, as they would be indexed after `earlier` others.
    pub fn sequence(&self, positions: &[DVec3], earlier: usize) -> Vec<Monomer> {
        let monomer = |index: usize| {
            let residue = &self.residues[index];
            let omega = || {
                let [alpha, carbon] = self.find_all(residue.before.residue()?, ["CA", "C"])?;
                let [nitrogen, next_alpha] = self.find_all(index, ["N", "CA"])?;
                Some(torsion([alpha, carbon, nitrogen, next_alpha].map(|atom| positions[atom])))
            };
            let bonds =
                residue.atoms.clone().flat_map(|atom| self.heavy_neighbours(atom).map(move |other| [atom, other]));
            let cross_link = |[own, other]: [usize; 2]| {
                let [own, other] = [&self.atoms[own], &self.atoms[other]];
                let is_peptide = matches!((own.name.as_str(), other.name.as_str()), ("C", "N") | ("N", "C"));
                let (atom, partner, partner_atom) = (own.name.clone(), earlier + other.residue, other.name.clone());
                (other.residue != index && !is_peptide).then_some(CrossLink { atom, partner, partner_atom })
            };
            Monomer {
                id: residue.id.clone(),
                kind: residue.kind,
                state: residue.state,
                chain: earlier + residue.chain,
                ends: [residue.before, residue.after]
                    .map(|end| end.residue().map_or(end, |k| End::Bonded(earlier + k))),
                cis: omega().is_some_and(|[cosine, _]| cosine > 0.0),
                cross_links: bonds.filter_map(cross_link).collect(),
            }
        };
        (0..self.residues.len()).map(monomer).collect()
    }
}
