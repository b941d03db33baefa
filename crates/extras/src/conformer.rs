//! One geometry of a protein, and how a file names its rows.

use nmr_molecule::{DVec3, End, Residue, Topology};
use serde::{Deserialize, Serialize};

/// A complete protein in one real geometry, which is what another program can be run on.
#[derive(Clone, Debug)]
pub struct Conformer {
    pub(crate) name: String,
    pub(crate) topology: Topology,
    pub(crate) positions: Vec<DVec3>,
}

impl Conformer {
    /// `positions` has one for each atom. Messages and files call it `name`.
    pub fn new(name: impl Into<String>, topology: Topology, positions: Vec<DVec3>) -> Self {
        Self { name: name.into(), topology, positions }
    }

    pub(crate) fn keys(&self) -> Keys {
        Keys { name: self.name.clone(), residues: residue_keys(&self.topology) }
    }
}

/// The structure that a file belongs to. Its rows are these residues, or their atoms, in this order.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Keys {
    pub name: String,
    pub residues: Vec<ResidueKey>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ResidueKey {
    /// Chain, number and insertion code. It is for people, so a file still fits a renumbered structure.
    pub id: String,
    pub name: String,
    /// The one-letter code, or nothing for a cap.
    pub letter: String,
    /// Counted from 0.
    pub chain: usize,
    /// The residues that are missing just before it, by their numbers. A gap has at least one.
    pub missing: u32,
    /// Their names, with spaces between.
    pub atoms: String,
}

pub(crate) fn residue_keys(topology: &Topology) -> Vec<ResidueKey> {
    let (residues, mut chains) = (topology.residues(), Vec::new());
    let key = |(index, residue): (usize, &Residue)| {
        if !chains.contains(&residue.chain) {
            chains.push(residue.chain);
        }
        let before = residues[..index].last().filter(|_| residue.before == End::Gap);
        let names: Vec<_> = topology.atoms()[residue.atoms.clone()].iter().map(|atom| atom.name.as_str()).collect();
        ResidueKey {
            id: residue.id.to_string(),
            name: residue.kind.code().into(),
            letter: if residue.kind.is_cap() { String::new() } else { residue.kind.letter().into() },
            chain: chains.iter().take_while(|&&chain| chain != residue.chain).count(),
            missing: before.map_or(0, |before| residue.id.number.abs_diff(before.id.number).max(2) - 1),
            atoms: names.join(" "),
        }
    };
    residues.iter().enumerate().map(key).collect()
}
