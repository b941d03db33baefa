//! The names that the wwPDB and force fields give to residues and atoms.

use crate::ListedAtom;
use crate::ResidueKind::{self, *};
use crate::State::{self, *};

/// What a residue's name says that it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Named {
    /// An amino acid or a cap, and its state where the name gives one.
    Standard(ResidueKind, Option<State>),
    /// A modified amino acid, by its parent.
    Modified(ResidueKind),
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

/// PDB2PQR gives the atoms that a CHARMM patch changes the patch's name, in place of their residue's.
const PATCHES: &[&str] = &["NTER", "CTER", "GLYP", "PROP", "DISU"];

pub(crate) fn residue(name: &str) -> Named {
    let name = name.to_ascii_uppercase();
    let standard = |name: &str| {
        let by_force_field = || FORCE_FIELD.iter().find(|row| row.0.contains(&name)).map(|row| (row.1, row.2));
        ResidueKind::from_code(name).map(|kind| (kind, None)).or_else(by_force_field)
    };
    // Amber and GROMACS put N or C before a terminal residue's name.
    let terminal = || name.strip_prefix(['N', 'C']).filter(|rest| rest.len() == 3).and_then(standard);
    // Other states have a fourth letter, such as the titratable ASPT of GROMACS.
    let variant =
        || name.get(..3).filter(|_| name.len() == 4).and_then(ResidueKind::from_code).map(|kind| (kind, None));
    let modified = || MODIFIED.iter().find(|row| row.0.contains(&name.as_str())).map(|row| Named::Modified(row.1));
    let known = standard(&name).or_else(terminal).or_else(variant);
    known.map(|(kind, state)| Named::Standard(kind, state)).or_else(modified).unwrap_or(Named::Other)
}

fn is_patched(atom: &ListedAtom) -> bool {
    PATCHES.contains(&atom.residue_name.as_str())
}

/// Whether successive records with one label have residue names that can be of one residue.
pub(crate) fn may_share_residue(a: &ListedAtom, b: &ListedAtom) -> bool {
    let kind = |atom: &ListedAtom| match residue(&atom.residue_name) {
        Named::Standard(kind, _) => Some(kind),
        _ => None,
    };
    a.residue_name == b.residue_name || is_patched(a) || is_patched(b) || (kind(a).is_some() && kind(a) == kind(b))
}

/// The first of a residue's records that has the residue's own name.
pub(crate) fn labelling_record(atoms: &[ListedAtom], records: &[usize]) -> usize {
    records.iter().copied().find(|&index| !is_patched(&atoms[index])).unwrap_or(records[0])
}

/// The template's name for a heavy atom. Either oxygen of a terminal carboxylate is `O`.
pub(crate) fn heavy_atom(kind: ResidueKind, name: &str) -> &str {
    match (kind, name) {
        (Ile, "CD") => "CD1",
        (Met, "SE") => "SD",
        (Cys, "SE" | "1SG" | "2SG") => "SG",
        (Cys, "1CB" | "2CB") => "CB",
        (Ser, "OG1") => "OG",
        (Ace, "CH3" | "CAY" | "CT") | (Nme, "CH3" | "C" | "CAT" | "CT") => "CA",
        (Ace, "CY") => "C",
        (Ace, "OY") => "O",
        (Nme | Nh2, "NT") => "N",
        (_, "OXT" | "OT" | "OT1" | "OT2" | "OC1" | "OC2" | "O1" | "O2") => "O",
        (_, "O'" | "O''" | "1OCT" | "2OCT" | "OCT1" | "OCT2") => "O",
        _ => name,
    }
}

/// What a record stands for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Particle {
    Heavy,
    /// Deuterium too.
    Hydrogen,
    /// A force field's dummy mass, lone pair or Drude particle, or an NMR pseudo-atom.
    Virtual,
}

impl ListedAtom {
    /// Whether it is an atom other than hydrogen. With no element, its name tells, and an ion has its residue's name.
    pub fn is_heavy(&self) -> bool {
        match self.element.as_str() {
            "" => self.name == self.residue_name || particle(self) == Particle::Heavy,
            element => !matches!(element, "H" | "D" | "EP" | "LP"),
        }
    }
}

/// Right for the atoms of amino acids, whose names start with their element.
pub(crate) fn particle(atom: &ListedAtom) -> Particle {
    let name = atom.name.trim_start_matches(|c: char| c.is_ascii_digit());
    match name.as_bytes() {
        // A Drude particle is named after its atom. No deuteron has such a name, but for the amide's DN.
        [b'D', b'C' | b'N' | b'O' | b'S', ..] if name != "DN" || atom.element.is_empty() => Particle::Virtual,
        _ if matches!(atom.element.as_str(), "H" | "D") => Particle::Hydrogen,
        [b'H' | b'D' | b'h', ..] => Particle::Hydrogen,
        [b'M' | b'Q', ..] | [b'L' | b'E', b'P', ..] => Particle::Virtual,
        _ => Particle::Heavy,
    }
}
