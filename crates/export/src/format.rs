//! The formats of a table of shifts.

use std::io::{self, Write};
use std::path::Path;
use std::str::FromStr;

use nmr_predict::Prediction;

use crate::table::write_table;
use crate::{json, nef, nmr_star, shiftx2, sparky, talos};

/// A layout of a file of shifts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// This program's own table.
    #[default]
    Csv,
    /// The same with tabs.
    Tsv,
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
const NAMES: [(Format, &[&str], &[&str]); 10] = [
    (Format::Csv, &["csv"], &[".csv"]),
    (Format::Tsv, &["tsv"], &[".tsv"]),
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

/// A file's name in lower case, less any `.gz`.
pub fn plain_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.strip_suffix(".gz").unwrap_or(&name).into()
}

impl Format {
    /// The endings of the formats' files.
    pub fn endings() -> impl Iterator<Item = &'static str> {
        NAMES.into_iter().flat_map(|own| own.2).copied()
    }

    /// The format that a file's name asks for, less any `.gz`. Any other name gets CSV.
    pub fn of_path(path: &Path) -> Self {
        let name = plain_name(path);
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
        matches!(self, Self::Csv | Self::Tsv | Self::Json | Self::Sparta)
    }

    /// Says which atoms it keeps, unless it keeps all.
    pub fn omission(self) -> Option<String> {
        let atoms = match self {
            Self::Sparta | Self::Talos => "H, HA, N, CA, CB and C",
            Self::SparkyN => "nitrogens with their protons",
            Self::SparkyC => "carbons with their protons",
            _ => return None,
        };
        Some(format!("{} holds only {atoms}", self.name()))
    }

    /// Writes a prediction. `secondary` adds each shift less its random-coil value to CSV and JSON.
    /// # Errors
    /// Fails if `output` does, or with [`io::ErrorKind::InvalidInput`] and no output if the format cannot hold it.
    pub fn write(self, prediction: &Prediction, secondary: bool, output: impl Write) -> io::Result<()> {
        let mut output = io::BufWriter::new(output);
        match self {
            Self::Csv => write_table(prediction, secondary, b',', &mut output),
            Self::Tsv => write_table(prediction, secondary, b'\t', &mut output),
            Self::Json => json::write_shifts(prediction, secondary, &mut output),
            Self::NmrStar => nmr_star::write(prediction, &mut output),
            Self::Nef => nef::write(prediction, &mut output),
            Self::Sparta | Self::Talos => talos::write(self.name(), prediction, &mut output),
            Self::Shiftx2 => shiftx2::write(prediction, &mut output),
            Self::SparkyN => sparky::write((self.name(), 'N'), prediction, &mut output),
            Self::SparkyC => sparky::write((self.name(), 'C'), prediction, &mut output),
        }?;
        output.flush()
    }
}
