//! A hetero group as the file lists it, before its bonds are known.

use smol_str::SmolStr;

use super::HeteroKind;
use super::elements::{self, is_metal};
use crate::{Flag, ListedAtom};

#[derive(Clone, Debug)]
pub(crate) struct ListedGroup {
    pub kind: HeteroKind,
    /// The record and element of each heavy atom. There is at least one.
    pub atoms: Vec<(usize, SmolStr)>,
}

impl ListedGroup {
    /// The group of a residue that is not an amino acid, unless it has no heavy atom.
    pub(crate) fn new(atoms: &[ListedAtom], records: &[usize]) -> Option<Self> {
        let group = Self::of_kind(HeteroKind::Ligand, atoms, records)?;
        let has_sugar = records.iter().any(|&record| matches!(atoms[record].name.as_str(), "C1'" | "C1*"));
        Some(match &group.atoms[..] {
            [(_, element)] if is_metal(element) => Self { kind: HeteroKind::Metal, ..group },
            _ if has_sugar && is_nucleotide(&atoms[records[0]].residue_name) => {
                Self { kind: HeteroKind::NucleicAcid, ..group }
            }
            _ => group,
        })
    }

    pub(crate) fn of_kind(kind: HeteroKind, atoms: &[ListedAtom], records: &[usize]) -> Option<Self> {
        let is_alone = records.len() == 1 && kind != HeteroKind::Modification;
        let heavy = records.iter().filter_map(|&record| Some((record, elements::of(&atoms[record], is_alone)?)));
        Some(Self { kind, atoms: heavy.collect() }).filter(|group| !group.atoms.is_empty())
    }

    /// Each atom's record, and the flag that it gives to the protein's atoms near it.
    pub(crate) fn flags(self) -> impl Iterator<Item = (usize, Flag)> {
        let usual = if self.kind == HeteroKind::NucleicAcid { Flag::NucleicAcid } else { Flag::Ligand };
        self.atoms
            .into_iter()
            .map(move |(record, element)| (record, if is_metal(&element) { Flag::Metal } else { usual }))
    }
}

fn is_nucleotide(name: &str) -> bool {
    let base = name.trim_end_matches(['3', '5']).trim_start_matches(['D', 'R']);
    matches!(base, "A" | "C" | "G" | "T" | "U" | "I" | "ADE" | "CYT" | "GUA" | "THY" | "URA")
}
