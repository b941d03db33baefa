//! The kinds of line in a PDB file.

use crate::field;
use crate::lines::Lines;

/// The format's other records, by their letters.
const UNUSED: [&str; 35] = [
    "ANISOU", "CONECT", "SIGATM", "SIGUIJ", "MASTER", "OBSLTE", "SPLIT", "CAVEAT", "COMPND", "SOURCE", "KEYWDS",
    "NUMMDL", "MDLTYP", "AUTHOR", "REVDAT", "SPRSDE", "JRNL", "DBREF", "SEQADV", "MODRES", "HET", "HETNAM", "HETSYN",
    "FORMUL", "HELIX", "SHEET", "TURN", "SSBOND", "LINK", "CISPEP", "SITE", "ORIGX", "MTRIX", "TVECT", "FTNOTE",
];

/// Reduce writes USER among the atoms, Phenix writes BREAK, and AutoDock writes the rest.
const FOREIGN: [&str; 7] = ["USER", "BREAK", "ROOT", "ENDROO", "BRANCH", "ENDBRA", "TORSDO"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Record {
    Atom,
    Ter,
    Model,
    /// END or ENDMDL.
    End,
    /// A record that may say where the coordinates came from, or give the cell or the sequence.
    Header,
    /// A blank line, a comment, or a record that says nothing we need.
    Trailer,
    Unknown,
    /// Coordinates in their columns under an unknown name.
    MisnamedAtom,
    /// The first letters of a record, where the file ends.
    Fragment,
}

impl Record {
    pub fn of(lines: &Lines) -> Self {
        let line = lines.text();
        match Self::named(line) {
            Self::Unknown if !lines.is_terminated() && starts_a_record(line) => Self::Fragment,
            Self::Trailer if !lines.is_terminated() && line.starts_with(b"ANISOU") && line.len() < 70 => Self::Fragment,
            Self::Unknown if has_coordinates(line) => Self::MisnamedAtom,
            record => record,
        }
    }

    fn named(line: &[u8]) -> Self {
        // A six-digit serial number, as cpptraj writes, reaches into the name, so the name ends with its letters.
        let letters = line.iter().take(6).take_while(|byte| byte.is_ascii_uppercase()).count();
        match &line[..letters] {
            b"ATOM" | b"HETATM" => Self::Atom,
            b"TER" => Self::Ter,
            b"MODEL" => Self::Model,
            b"END" | b"ENDMDL" => Self::End,
            b"HEADER" | b"TITLE" | b"EXPDTA" | b"REMARK" | b"CRYST" | b"SCALE" | b"PARENT" | b"SEQRES" => Self::Header,
            name if UNUSED.iter().chain(&FOREIGN).any(|unused| unused.as_bytes() == name) => Self::Trailer,
            _ if line.trim_ascii().is_empty() || line.starts_with(b"#") => Self::Trailer,
            _ => Self::Unknown,
        }
    }
}

/// Whether a line shows that its file is in the PDB format.
pub(crate) fn is_record(line: &[u8]) -> bool {
    matches!(Record::named(line), Record::Atom | Record::Model | Record::Header)
}

fn starts_a_record(line: &[u8]) -> bool {
    ["ATOM", "HETATM", "ANISOU", "MODEL"].iter().any(|name| name.as_bytes().starts_with(line))
}

fn has_coordinates(line: &[u8]) -> bool {
    line.len() >= 54
        && [30, 38, 46].iter().all(|&start| {
            line[start + 4] == b'.' && field::parse::<f64>(field::columns(line, start..start + 8)).is_some()
        })
}
