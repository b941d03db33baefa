//! Writes shifts and tensors in the formats that other programs read.

mod json;
mod magres;
mod nef;
mod nmr_star;
mod shiftx2;
mod sparky;
mod star;
mod talos;
mod tensors;

use std::collections::{BTreeSet, HashMap};
use std::io::{self, Write};
use std::path::Path;
use std::str::FromStr;

use nmr_molecule::{Monomer, brief_list};

use crate::output::write_table;
use crate::{Prediction, Row};
pub use tensors::TensorFormat;

const PROGRAM: &str = concat!("nmr ", env!("CARGO_PKG_VERSION"));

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
            Self::Csv => write_table(prediction, secondary, b',', &mut output),
            Self::Tsv => write_table(prediction, secondary, b'\t', &mut output),
            Self::Json => json::write_shifts(prediction, secondary, &mut output),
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

impl Chain<'_> {
    /// The place in the chain of the residue with this index in the whole sequence.
    fn place(&self, residue: usize) -> Option<usize> {
        self.residues.binary_search_by_key(&residue, |own| own.0).ok()
    }

    /// Whether the residue at a place has a peptide bond to the next one here.
    fn continues(&self, place: usize) -> bool {
        self.residues.get(place + 1).is_some_and(|next| self.residues[place].1.neighbours()[1] == Some(next.0))
    }

    /// Whether its last residue has a peptide bond to its first.
    fn is_cyclic(&self) -> bool {
        matches!(self.residues[..], [first, .., last] if last.1.neighbours()[1] == Some(first.0))
    }
}

/// An atom, by the index of its chain, the place of its residue there, and its name.
type LinkedAtom<'a> = (usize, usize, &'a str);

/// The bonds that the order of the chains' residues does not imply, each once.
fn links<'a>(chains: &[Chain<'a>]) -> Vec<[LinkedAtom<'a>; 2]> {
    let residues = || {
        let places =
            chains.iter().enumerate().flat_map(|(k, chain)| (0..chain.residues.len()).map(move |place| (k, place)));
        places.map(|(chain, place)| (chain, place, chains[chain].residues[place]))
    };
    let places: HashMap<_, _> =
        residues().map(|(chain, place, (index, residue))| (index, (chain, place, residue))).collect();
    let mut links = Vec::new();
    for (chain, place, (index, residue)) in residues() {
        for link in residue.cross_links.iter().filter(|link| index < link.partner) {
            // In an ensemble, each cysteine has the partner that it has most often.
            let returned = |other: &Monomer| other.cross_links.iter().any(|own| own.partner == index);
            let partner = places.get(&link.partner).filter(|partner| returned(partner.2));
            links.extend(partner.map(|other| [(chain, place, &*link.atom), (other.0, other.1, &*link.partner_atom)]));
        }
        let closes = chains[chain].is_cyclic() && place + 1 == chains[chain].residues.len();
        let next = residue.neighbours()[1].filter(|_| !closes && !chains[chain].continues(place));
        links.extend(next.and_then(|next| places.get(&next)).map(|next| [(chain, place, "C"), (next.0, next.1, "N")]));
    }
    links
}

/// Those that have rows, in the file's order.
fn chains(prediction: &Prediction) -> Vec<Chain<'_>> {
    let (mut chains, mut places) = (Vec::<Chain>::new(), HashMap::new());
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
