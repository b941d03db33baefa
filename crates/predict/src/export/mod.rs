//! Writes shifts in the formats that other programs read.

mod json;
mod nef;
mod nmr_star;
mod shiftx2;
mod sparky;
mod star;
mod talos;

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::Path;
use std::str::FromStr;

use nmr_molecule::{Monomer, brief_list};

use crate::output::write_table;
use crate::{Prediction, Row};

const PROGRAM: &str = concat!("nmr ", env!("CARGO_PKG_VERSION"));

/// A layout of a file of shifts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// This program's own table.
    #[default]
    Csv,
    /// The same rows, as JSON.
    Json,
    /// NMR-STAR 3.
    NmrStar,
    /// NEF 1.1.
    Nef,
    /// SPARTA+'s `pred.tab`.
    Sparta,
    /// The table that TALOS reads.
    Talos,
    /// SHIFTX2's CSV.
    Shiftx2,
    /// A Sparky or POKY peak list of the ¹⁵N HSQC.
    SparkyN,
    /// The same of the ¹³C HSQC.
    SparkyC,
}

/// Each format's names, the usual one first, and the endings of its files, the one that a batch gets first.
const NAMES: [(Format, &[&str], &[&str]); 9] = [
    (Format::Csv, &["csv"], &[".csv"]),
    (Format::Json, &["json"], &[".json"]),
    (Format::NmrStar, &["nmr-star", "nmrstar", "star", "bmrb"], &[".str", ".star", ".nmrstar", ".bmrb"]),
    (Format::Nef, &["nef"], &[".nef"]),
    (Format::Sparta, &["sparta", "sparta+", "pred.tab"], &[".pred.tab", "pred.tab"]),
    (Format::Talos, &["talos"], &[".tab"]),
    (Format::Shiftx2, &["shiftx2"], &[".cs"]),
    (Format::SparkyN, &["sparky-n", "sparky", "poky-n", "poky"], &[".list", ".peaks"]),
    (Format::SparkyC, &["sparky-c", "poky-c"], &[".list"]),
];

impl FromStr for Format {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found = NAMES.iter().find(|own| own.1.iter().any(|name| name.eq_ignore_ascii_case(text.trim())));
        found.map(|own| own.0).ok_or_else(|| format!("write one of {}", NAMES.map(|own| own.1[0]).join(", ")))
    }
}

impl Format {
    /// The format that a file's name asks for. Any other name gets CSV.
    pub fn of_path(path: &Path) -> Self {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        NAMES.iter().find(|own| own.2.iter().any(|ending| name.ends_with(ending))).map_or(Self::Csv, |own| own.0)
    }

    /// Its usual name.
    pub fn name(self) -> &'static str {
        NAMES[self as usize].1[0]
    }

    /// The usual ending of its files, with the dot.
    pub fn ending(self) -> &'static str {
        NAMES[self as usize].2[0]
    }

    /// Whether it has a column for secondary shifts.
    pub fn holds_secondary(self) -> bool {
        matches!(self, Self::Csv | Self::Json | Self::Sparta)
    }

    /// The atoms that it keeps, unless it keeps all.
    pub fn keeps(self) -> Option<&'static str> {
        match self {
            Self::Sparta | Self::Talos => Some("H, HA, N, CA, CB and C"),
            Self::SparkyN => Some("nitrogens with their protons"),
            Self::SparkyC => Some("carbons with their protons"),
            _ => None,
        }
    }

    /// Writes a prediction. `secondary` adds each shift less its random-coil value to CSV and JSON.
    ///
    /// A result that the format cannot hold is refused as [`io::ErrorKind::InvalidInput`], before anything is written.
    pub fn write(self, prediction: &Prediction, secondary: bool, output: impl Write) -> io::Result<()> {
        let mut output = io::BufWriter::new(output);
        match self {
            Self::Csv => write_table(prediction, secondary, &mut output),
            Self::Json => json::write(prediction, secondary, &mut output),
            Self::NmrStar => nmr_star::write(prediction, &mut output),
            Self::Nef => nef::write(prediction, &mut output),
            Self::Sparta | Self::Talos => talos::write(self, prediction, &mut output),
            Self::Shiftx2 => shiftx2::write(prediction, &mut output),
            Self::SparkyN | Self::SparkyC => sparky::write(self, prediction, &mut output),
        }?;
        output.flush()
    }

    fn refuse(self, what: impl std::fmt::Display, remedy: &str) -> io::Error {
        let message = format!("{} cannot hold {what}: {remedy}write csv, json, nef or nmr-star", self.name());
        io::Error::new(io::ErrorKind::InvalidInput, message)
    }

    /// For a format that knows a residue by its number alone, or with its chain if it has `chains`.
    fn check_labels(self, prediction: &Prediction, chains: bool) -> io::Result<()> {
        let names: BTreeSet<_> = prediction.rows.iter().map(|row| &row.site.residue.chain).collect();
        if names.len() > 1 && !chains {
            return Err(self.refuse(format!("several chains ({})", brief_list(names)), "choose one with --chain, or "));
        }
        match prediction.rows.iter().map(|row| &row.site.residue).find(|residue| residue.insertion.is_some()) {
            Some(residue) => Err(self.refuse(format!("an insertion code ({residue})"), "renumber the residues, or ")),
            None => Ok(()),
        }
    }
}

/// The amino acids and the rows of the chains of one name.
struct Chain<'a> {
    name: &'a str,
    /// With their indices in the whole sequence, in ascending order.
    residues: Vec<(usize, &'a Monomer)>,
    rows: Vec<&'a Row>,
}

/// Those that have rows, in the file's order.
fn chains(prediction: &Prediction) -> Vec<Chain<'_>> {
    let (mut chains, mut places) = (Vec::<Chain>::new(), std::collections::HashMap::new());
    for row in &prediction.rows {
        let name = row.site.residue.chain.as_str();
        let place = *places.entry(name).or_insert(chains.len());
        if place == chains.len() {
            chains.push(Chain { name, residues: Vec::new(), rows: Vec::new() });
        }
        chains[place].rows.push(row);
    }
    for (index, residue) in prediction.sequence.iter().enumerate().filter(|residue| !residue.1.kind.is_cap()) {
        places.get(residue.id.chain.as_str()).inspect(|&&place| chains[place].residues.push((index, residue)));
    }
    chains
}
