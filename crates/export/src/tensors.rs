//! The formats of a table of tensors.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use nmr_predict::TensorPrediction;

use crate::table::write_tensor_table;
use crate::{json, magres, plain_name, spin_systems};

/// A layout of a file of tensors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TensorFormat {
    /// This program's own table.
    #[default]
    Csv,
    /// The same with tabs.
    Tsv,
    /// The same rows, as JSON.
    Json,
    /// What ASE, Soprano and MagresView read.
    Magres,
    /// SIMPSON's `spinsys` blocks.
    Simpson,
    /// The spin systems of mrsimulator.
    Mrsimulator,
}

impl TensorFormat {
    const ENDINGS: [(Self, &str); 6] = [
        (Self::Csv, ".csv"),
        (Self::Tsv, ".tsv"),
        (Self::Json, ".json"),
        (Self::Magres, ".magres"),
        (Self::Simpson, ".spinsys"),
        (Self::Mrsimulator, ".mrsys"),
    ];

    /// The endings of the formats' files, with their dots.
    pub fn endings() -> impl Iterator<Item = &'static str> {
        Self::ENDINGS.into_iter().map(|own| own.1)
    }

    /// The format that a file's name asks for, less any `.gz`. Any other name gets CSV.
    pub fn of_path(path: &Path) -> Self {
        Self::ENDINGS.iter().find(|own| plain_name(path).ends_with(own.1)).map_or(Self::Csv, |own| own.0)
    }

    /// Says which atoms it leaves out, if any.
    pub fn omission(self) -> Option<&'static str> {
        matches!(self, Self::Simpson | Self::Mrsimulator)
            .then_some("spin systems hold only the H, C and N that have a shift")
    }

    /// Writes a prediction.
    /// # Errors
    /// Fails if `output` does, or the format has a place for none of the rows.
    pub fn write(self, prediction: &TensorPrediction, output: impl Write) -> io::Result<()> {
        let mut output = BufWriter::new(output);
        match self {
            Self::Csv => write_tensor_table(prediction, b',', &mut output),
            Self::Tsv => write_tensor_table(prediction, b'\t', &mut output),
            Self::Json => json::write_tensors(prediction, &mut output),
            Self::Magres => magres::write(prediction, &mut output),
            Self::Simpson => spin_systems::write_simpson(prediction, &mut output),
            Self::Mrsimulator => spin_systems::write_mrsimulator(prediction, &mut output),
        }?;
        output.flush()
    }
}
