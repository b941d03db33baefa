//! A protein's residues, without their atoms.

use glam::DVec3;
use serde::{Deserialize, Deserializer, Serialize};
use smol_str::SmolStr;

use crate::geometry::torsion;
use crate::protonation::{AMINE_PKA, CARBOXYL_PKA, at_ph};
use crate::{Attachment, End, Ph, ResidueId, ResidueKind, State, Topology};

/// A residue of a sequence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Monomer {
    /// Its place in the file.
    pub id: ResidueId,
    /// What it is.
    pub kind: ResidueKind,
    /// The majority state of its side chain.
    pub state: State,
    /// A number that the residues of one chain share.
    pub chain: usize,
    /// What lies at its N and at its C.
    pub ends: [End; 2],
    /// Whether the peptide bond before it is cis.
    pub cis: bool,
    /// Its bonds to other residues, other than peptide bonds.
    pub cross_links: Vec<CrossLink>,
    /// The state that the file's hydrogens or names give its side chain, whether or not the pH outranks that.
    pub stated: Option<State>,
    /// What is bonded to its side chain, and to which atom. A disulfide is a state instead.
    #[serde(deserialize_with = "attachment")]
    pub attachment: Option<(Attachment, &'static str)>,
    /// In a predicted structure, its confidence from 0 to 100.
    pub plddt: Option<f32>,
}

/// A disulfide, isopeptide or ester bond, as one of its two residues has it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CrossLink {
    /// The name of the residue's own atom.
    pub atom: SmolStr,
    /// The index of the other residue.
    pub partner: usize,
    /// The name of the other residue's atom.
    pub partner_atom: SmolStr,
}

fn attachment<'de, D: Deserializer<'de>>(from: D) -> Result<Option<(Attachment, &'static str)>, D::Error> {
    let mut names = ResidueKind::amino_acids().flat_map(ResidueKind::heavy_atoms).map(|atom| atom.name);
    let stored = Option::<(Attachment, SmolStr)>::deserialize(from)?;
    Ok(stored.and_then(|(attachment, atom)| Some((attachment, names.find(|&name| name == atom)?))))
}

impl Monomer {
    /// A chain's residues as [`Self::of_chains`] takes them, with an unknown one wherever their numbers jump. Tables
    /// seldom have a chain's first residue, so one that does not start at 1 has an unknown one before it too.
    pub fn with_gaps(
        known: impl IntoIterator<Item = (ResidueId, Option<ResidueKind>)>,
    ) -> Vec<(ResidueId, Option<ResidueKind>)> {
        let (mut residues, mut last) = (Vec::new(), 0);
        for (id, kind) in known {
            let follows = i64::from(id.number) - last <= 1 && (id.number == 1 || !residues.is_empty());
            let before = || ResidueId { number: id.number.saturating_sub(1), insertion: None, ..id.clone() };
            residues.extend((!follows).then(|| (before(), None)));
            last = id.number.into();
            residues.push((id, kind));
        }
        residues
    }

    /// The residues of chains with no structure, at a pH. `None` stands for unknown residues, which make a gap.
    pub fn of_chains(chains: impl IntoIterator<Item = Vec<(ResidueId, Option<ResidueKind>)>>, ph: Ph) -> Vec<Self> {
        let mut sequence = Vec::new();
        for (chain, residues) in chains.into_iter().enumerate() {
            for (place, (id, kind)) in residues.iter().enumerate() {
                let (Some(kind), index) = (*kind, sequence.len()) else { continue };
                let end = |beside: Option<usize>, other: usize, charged| match beside.and_then(|k| residues.get(k)) {
                    Some((_, Some(_))) => End::Bonded(other),
                    Some(_) => End::Gap,
                    None => End::Terminus { charged },
                };
                let before = end(place.checked_sub(1), index.saturating_sub(1), ph.value() <= AMINE_PKA);
                let ends = [before, end(Some(place + 1), index + 1, ph.value() >= CARBOXYL_PKA)];
                sequence.push(Self::plain(id.clone(), kind, at_ph(kind, ph.value()), chain, ends));
            }
        }
        sequence
    }

    fn plain(id: ResidueId, kind: ResidueKind, state: State, chain: usize, ends: [End; 2]) -> Self {
        let (cis, cross_links, stated, attachment, plddt) = Default::default();
        Self { id, kind, state, chain, ends, cis, cross_links, stated, attachment, plddt }
    }

    /// The same residue, as it would be indexed after `earlier` others.
    pub fn after(&self, earlier: usize) -> Self {
        let mut moved = self.clone();
        moved.chain += earlier;
        moved.ends = self.ends.map(|end| end.residue().map_or(end, |index| End::Bonded(earlier + index)));
        moved.cross_links.iter_mut().for_each(|link| link.partner += earlier);
        moved
    }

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
    /// Its residues in one conformation, with only what the topology says of them.
    pub(crate) fn sequence(&self, positions: &[DVec3]) -> Vec<Monomer> {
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
                let (atom, partner, partner_atom) = (own.name.clone(), other.residue, other.name.clone());
                (other.residue != index && !is_peptide).then_some(CrossLink { atom, partner, partner_atom })
            };
            Monomer {
                cis: omega().is_some_and(|[cosine, _]| cosine > 0.0),
                cross_links: bonds.filter_map(cross_link).collect(),
                ..Monomer::plain(
                    residue.id.clone(),
                    residue.kind,
                    residue.state,
                    residue.chain,
                    [residue.before, residue.after],
                )
            }
        };
        (0..self.residues.len()).map(monomer).collect()
    }
}
