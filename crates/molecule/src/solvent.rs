//! Recognises water, the ions of the bulk solution, and records that stand for no atom.
//!
//! A name alone is not enough: the wwPDB's CLA is chlorophyll and its SOL is sorbose.

use glam::DVec3;

use crate::grid::PeriodicGrid;
use crate::names::{Particle, particle};
use crate::{Flag, Frame, ListedAtom};

#[rustfmt::skip]
const WATERS: &[&str] = &[
    "HOH", "DOD", "D2O", "H2O", "OH2", "WAT", "WTR", "SOL", "SOLV", "TIP", "TIP2", "TIP3", "TIP4", "TIP5", "TP3", "TP4",
    "TP5", "T3P", "T4P", "T4E", "T5P", "HO4", "HO5", "SPC", "SPCE", "OPC", "OPC3", "SWM4", "SWM6", "TIP3P", "TIP4P",
    "TIP5P",
];
/// The names of residues and of atoms, less any charge.
const CATIONS: &[&str] = &["LI", "LIT", "NA", "SOD", "K", "POT", "RB", "RUB", "CS", "CES"];
const ANIONS: &[&str] = &["F", "CL", "CLA", "BR", "I", "IOD"];
/// CYANA's linkers, the tensor axes of CYANA and X-PLOR, and the membrane planes of OPM.
const PLACEHOLDERS: &[&str] = &["PL", "NL", "LL", "LL2", "LL5", "LP", "LN", "LLM", "LLM2", "LLM5", "ORI", "ANI", "DUM"];
/// The atoms of those that are not named as pseudo-atoms are.
const PLACEHOLDER_ATOMS: &[&str] = &["N", "C", "O", "DUM", "OO", "OO2", "X", "Y", "Z", "PA1", "PA2"];
/// In Å: the first shell of potassium, and the hydrogen bonds of chloride.
const FIRST_SHELL: f64 = 3.3;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Solvent {
    Water,
    Ions,
    Placeholder,
}

/// What the records of one residue are, if they are no molecule of the sample's own.
pub(crate) fn classify(records: &[ListedAtom]) -> Option<Solvent> {
    let name = plain(&records.first()?.residue_name);
    let heavy = || records.iter().filter(|atom| particle(atom) == Particle::Heavy);
    let is_oxygen = |atom: &ListedAtom| atom.name.trim_start_matches(char::is_numeric).starts_with(['O', 'o']);
    let hydrogens = || records.iter().filter(|atom| particle(atom) == Particle::Hydrogen).count();
    let is_named = |names: &[&str]| names.contains(&name.as_str());
    let is_ion = |name: &str| CATIONS.contains(&name) || ANIONS.contains(&name);
    let is_pseudo = |atom: &ListedAtom| atom.name.starts_with('Q');
    if heavy().all(is_oxygen) && (is_named(WATERS) || (heavy().count() == 1 && hydrogens() == 2)) {
        Some(Solvent::Water)
    } else if (is_ion(&name) || name == "ION") && has_only_ions(records, is_ion) {
        Some(Solvent::Ions)
    } else {
        let is_dummy = |atom: &ListedAtom| is_named(PLACEHOLDERS) && PLACEHOLDER_ATOMS.contains(&atom.name.as_str());
        records.iter().all(|atom| is_pseudo(atom) || is_dummy(atom)).then_some(Solvent::Placeholder)
    }
}

/// A Drude particle may go with an ion.
fn has_only_ions(records: &[ListedAtom], is_ion: impl Fn(&str) -> bool) -> bool {
    records.iter().all(|atom| is_ion(ion_name(atom).trim_start_matches('D')))
}

/// In capitals, and with no charge.
fn plain(name: &str) -> String {
    name.trim_end_matches(['+', '-']).to_ascii_uppercase()
}

fn ion_name(atom: &ListedAtom) -> String {
    plain(atom.name.trim_end_matches(char::is_numeric))
}

/// An alkali or halide ion.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ion {
    pub record: usize,
    /// The flag that it gives to its surroundings while it is bound.
    pub flag: Flag,
}

impl Ion {
    pub(crate) fn new(atoms: &[ListedAtom], record: usize) -> Option<Self> {
        let name = ion_name(&atoms[record]);
        let flags = [(CATIONS, Flag::Metal), (ANIONS, Flag::Ligand)];
        flags.into_iter().find(|(names, _)| names.contains(&name.as_str())).map(|(_, flag)| Self { record, flag })
    }
}

/// The ions that the protein holds in a frame. `atoms` are the protein's, each with its residue and name, in order.
///
/// An ion is bound if three residues are in its first shell. Two are enough for a cation where there is no periodic
/// box: in a simulation, two carboxylates often share one for a moment.
pub(crate) fn bound<'a>(ions: &[Ion], frame: &Frame, atoms: impl Iterator<Item = (usize, &'a str, DVec3)>) -> Vec<Ion> {
    if ions.is_empty() {
        return Vec::new();
    }
    let grid =
        PeriodicGrid::new(ions.iter().map(|ion| frame.positions[ion.record]).enumerate(), FIRST_SHELL, frame.cell);
    let mut shells = vec![Vec::new(); ions.len()];
    for (residue, name, position) in atoms.filter(|atom| atom.1.starts_with(['N', 'O'])) {
        grid.for_each_near(position, |ion, _| {
            if (name.starts_with('O') || ions[ion].flag != Flag::Metal) && shells[ion].last() != Some(&residue) {
                shells[ion].push(residue);
            }
        });
    }
    let fewest = |ion: &Ion| if ion.flag == Flag::Metal && frame.cell.is_none() { 2 } else { 3 };
    ions.iter().zip(shells).filter(|(ion, shell)| shell.len() >= fewest(ion)).map(|(&ion, _)| ion).collect()
}
