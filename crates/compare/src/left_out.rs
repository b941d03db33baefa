//! The measured shifts that are not compared, and why.

use std::collections::BTreeMap;

use nmr_molecule::brief_list;
use nmr_shift::Role;

/// Why a shift is not compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    /// It is in a later list of the file than one that has its chain already.
    LaterList,
    /// Its chain matches none of the structure's.
    OtherChain,
    /// The structure lacks its residue.
    Absent,
    /// The structure has another residue there.
    Substituted,
    /// Its residue is no amino acid.
    UnknownResidue,
    /// Its residue has no such atom, or the name stands for atoms that are not alike.
    UnknownAtom,
    /// The list gives its atom different values.
    Conflicting,
    /// It is exactly zero, where no real shift is.
    Zero,
    /// It is assigned to no residue.
    Unassigned,
    /// Its atom has no prediction.
    NotPredicted,
}

/// One measured shift that is not compared.
#[derive(Clone, Debug, PartialEq)]
pub struct LeftOut {
    /// Why it is not compared.
    pub reason: Reason,
    /// Its line, atom, residue or chain in the list: whichever the reason concerns.
    pub label: String,
    /// Its role, if the shift is sound and its atom is known.
    pub role: Option<Role>,
}

impl Reason {
    fn text(self) -> &'static str {
        match self {
            Self::LaterList => "in a later list for the same chain",
            Self::OtherChain => "of a chain that the structure lacks",
            Self::Absent => "of residues that the structure lacks",
            Self::Substituted => "of residues that differ in the structure",
            Self::UnknownResidue => "of residues that are not amino acids",
            Self::UnknownAtom => "whose atom names are unknown or ambiguous",
            Self::Conflicting => "of atoms with several different values",
            Self::Zero => "that are 0, which marks a missing value",
            Self::Unassigned => "with no assignment",
            Self::NotPredicted => "of atoms with no prediction",
        }
    }
}

/// A line for each reason.
pub(crate) fn summary(left_out: &[LeftOut]) -> Vec<String> {
    let mut by_reason: BTreeMap<_, Vec<_>> = BTreeMap::new();
    left_out.iter().for_each(|own| by_reason.entry(own.reason).or_default().push(&own.label));
    let line = |(reason, mut labels): (Reason, Vec<_>)| {
        let count = labels.len();
        labels.dedup();
        format!("left out {count} shift{} {}: {}", if count == 1 { "" } else { "s" }, reason.text(), brief_list(labels))
    };
    by_reason.into_iter().map(line).collect()
}
