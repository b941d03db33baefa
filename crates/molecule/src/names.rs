//! The names that the wwPDB and force fields give to residues and atoms.

use crate::ResidueKind::{self, *};
use crate::State::{self, *};
use crate::{Flag, ListedAtom, Listing};

/// What a residue's name says that it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Named {
    /// An amino acid or a cap, and its state where the name gives one.
    Standard(ResidueKind, Option<State>),
    /// A modified amino acid, by its parent.
    Modified(ResidueKind),
    /// Water or a bulk ion.
    Solvent,
    Other,
}

/// Amber, CHARMM, GROMACS, Schrödinger and CYANA names.
#[rustfmt::skip]
const FORCE_FIELD: &[(&[&str], ResidueKind, Option<State>)] = &[
    (&["HID", "HSD", "HISA", "HISD", "HIS1"], His, Some(DeltaTautomer)),
    (&["HIE", "HSE", "HISB", "HISE", "HIST"], His, Some(Standard)),
    (&["HIP", "HSP", "HISH", "HISP", "HIS+"], His, Some(Protonated)),
    (&["CYX", "CYS2", "CYSS"], Cys, Some(Disulfide)),
    (&["CYM", "CYS-"], Cys, Some(Deprotonated)),
    (&["CYSH", "CYN"], Cys, Some(Standard)),
    (&["ASH", "ASPH", "ASPP"], Asp, Some(Protonated)),
    (&["ASP-"], Asp, Some(Standard)),
    (&["GLH", "GLUH", "GLUP"], Glu, Some(Protonated)),
    (&["GLU-"], Glu, Some(Standard)),
    (&["LYN", "LSN", "LYSN"], Lys, Some(Deprotonated)),
    (&["LYSH", "LYP", "LYS+"], Lys, Some(Standard)),
    (&["ARN", "ARGN"], Arg, Some(Deprotonated)),
    (&["ARG+"], Arg, Some(Standard)),
    (&["TYM"], Tyr, Some(Deprotonated)),
    (&["NMA", "NAC", "CT3"], Nme, None),
    (&["NHE"], Nh2, None),
];

/// Modified residues whose parent the atom names would not reveal, or might not where atoms are missing.
#[rustfmt::skip]
const MODIFIED: &[(&[&str], ResidueKind)] = &[
    (&["MSE", "FME", "CXM", "SME", "MHO", "OMT"], Met),
    (&["SEP", "S1P", "SAC", "DSN"], Ser),
    (&["TPO", "T1P", "DTH"], Thr),
    (&["PTR", "Y1P", "TYS", "NIY", "IYR", "TPQ", "DTY"], Tyr),
    (&["CSO", "CSD", "CME", "OCS", "CSX", "CSS", "CAS", "SMC", "SNC", "YCM", "SEC", "DCY"], Cys),
    (&["MLY", "MLZ", "M3L", "ALY", "KCX", "LLP", "PYL", "DLY"], Lys),
    (&["HYP", "DPR"], Pro),
    (&["PCA", "PGLU", "CGU", "DGL"], Glu),
    (&["HIC", "NEP", "MHS", "DHI"], His),
    (&["CIR", "2MR", "DA2", "AGM", "DAR"], Arg),
];

#[rustfmt::skip]
const SOLVENT: &[&str] = &[
    "HOH", "DOD", "D2O", "H2O", "WAT", "SOL", "TIP", "TIP3", "TIP4", "TIP5", "TP3", "TP4", "TP5", "T3P", "T4P", "T4E",
    "HO4", "HO5", "SPC", "SPCE", "OPC", "SWM4", "TIP3P", "TIP4P", "TIP5P",
    "NA", "NA+", "SOD", "K", "K+", "POT", "CL", "CL-", "CLA", "LI", "LI+", "LIT", "RB", "RB+", "RUB", "CS", "CS+", "CES",
    "F", "F-", "BR", "BR-", "IOD", "I-", "ION",
];

const METALS: &[&str] = &[
    "MG", "CA", "MN", "FE", "CO", "NI", "CU", "ZN", "CD", "HG", "MO", "W", "V", "SR", "BA", "PT", "AU", "AG", "PB",
    "LA", "GD", "TB", "YB", "EU", "SM",
];

pub(crate) fn residue(name: &str) -> Named {
    let name = name.to_ascii_uppercase();
    let standard = |name: &str| {
        let by_force_field = || FORCE_FIELD.iter().find(|row| row.0.contains(&name)).map(|row| (row.1, row.2));
        ResidueKind::from_code(name).map(|kind| (kind, None)).or_else(by_force_field)
    };
    // Amber and GROMACS put N or C before a terminal residue's name.
    let terminal = || name.strip_prefix(['N', 'C']).filter(|rest| rest.len() == 3).and_then(standard);
    if SOLVENT.contains(&name.as_str()) {
        Named::Solvent
    } else if let Some((kind, state)) = standard(&name).or_else(terminal) {
        Named::Standard(kind, state)
    } else {
        MODIFIED.iter().find(|row| row.0.contains(&name.as_str())).map_or(Named::Other, |row| Named::Modified(row.1))
    }
}

/// The template's name for a heavy atom. Either oxygen of a terminal carboxylate is `O`.
pub(crate) fn heavy_atom(kind: ResidueKind, name: &str) -> &str {
    match (kind, name) {
        (Ile, "CD") => "CD1",
        (Met, "SE") => "SD",
        (Cys, "SE") => "SG",
        (Ser, "OG1") => "OG",
        (Ace, "CH3" | "CAY" | "CT") | (Nme, "CH3" | "C" | "CAT" | "CT") => "CA",
        (Ace, "CY") => "C",
        (Ace, "OY") => "O",
        (Nme | Nh2, "NT") => "N",
        (
            _,
            "OXT" | "OT" | "OT1" | "OT2" | "OC1" | "OC2" | "O1" | "O2" | "O'" | "O''" | "1OCT" | "2OCT" | "OCT1"
            | "OCT2",
        ) => "O",
        _ => name,
    }
}

/// What a record stands for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Particle {
    Heavy,
    /// Deuterium too.
    Hydrogen,
    /// A force field's dummy mass or lone pair, or an NMR pseudo-atom.
    Virtual,
}

/// Right for the atoms of amino acids, whose names start with their element.
pub(crate) fn particle(atom: &ListedAtom) -> Particle {
    let name = atom.name.trim_start_matches(|c: char| c.is_ascii_digit());
    match name.as_bytes() {
        _ if matches!(atom.element.as_str(), "H" | "D") => Particle::Hydrogen,
        [b'H' | b'D' | b'h', ..] => Particle::Hydrogen,
        [b'M' | b'Q', ..] | [b'L' | b'E', b'P', ..] => Particle::Virtual,
        _ => Particle::Heavy,
    }
}

/// The heavy records of a residue that is left out, and the flag that each gives to its neighbours.
pub(crate) fn foreign_atoms(listing: &Listing, group: &[usize]) -> impl Iterator<Item = (usize, Flag)> {
    let alone = group.len() == 1;
    let has_sugar = group.iter().any(|&index| matches!(listing.atoms[index].name.as_str(), "C1'" | "C1*"));
    group.iter().filter_map(move |&index| {
        let atom = &listing.atoms[index];
        let flag = match atom.element.as_str() {
            "H" | "D" => return None,
            "" if alone || atom.name.starts_with("FE") => Flag::Metal,
            "" if particle(atom) == Particle::Hydrogen => return None,
            element if METALS.contains(&element) => Flag::Metal,
            _ if has_sugar && is_nucleotide(&atom.residue_name) => Flag::NucleicAcid,
            _ => Flag::Ligand,
        };
        Some((index, flag))
    })
}

fn is_nucleotide(name: &str) -> bool {
    let base = name.trim_end_matches(['3', '5']).trim_start_matches(['D', 'R']);
    matches!(base, "A" | "C" | "G" | "T" | "U" | "I" | "ADE" | "CYT" | "GUA" | "THY" | "URA")
}
