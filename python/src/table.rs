//! A prediction as Python gets it.

use nmr_predict::{AnyRow, Flag, Prediction, Site, Support, TensorPrediction};
use pyo3::prelude::*;

use crate::bytes::to_bytes;
use crate::predicted::Predicted;

/// The values that every row starts with. One for each flag follows: the share of the weight that it holds in.
pub const COMMON_COLUMNS: [&str; 6] = ["frames", "spread", "weight", "standard_error", "effective_frames", "drift"];

/// Chain, residue number, insertion code, residue name, atom, another name for it, and flags.
type Labels = (String, i32, String, &'static str, String, String, String);

#[derive(IntoPyObject, Default)]
pub struct Table {
    /// The other name is SHIFTX2's for a shift, and the file's for a tensor.
    pub labels: Vec<Labels>,
    /// For each row, the common values. Then its shift, mean error bars, coil value and borrowed share, or its tensor,
    /// position and moments.
    pub values: Vec<u8>,
    pub notes: Vec<String>,
    /// The sequence and the sample as JSON, for a table of shifts.
    pub molecule: String,
    pub frame_numbers: Vec<usize>,
    /// For each frame and row, the shift, or the tensor's isotropic part and six components.
    pub frame_values: Vec<u8>,
    /// The prediction itself, if it is to be compared.
    pub predicted: Option<Predicted>,
}

fn labels(row: &impl AnyRow, other: Option<&str>) -> Labels {
    let ((Site { residue, residue_name, atom }, flags), other) =
        (row.site_and_flags(), other.unwrap_or_default().into());
    let insertion = residue.insertion.map(String::from).unwrap_or_default();
    (residue.chain.to_string(), residue.number, insertion, residue_name, atom.to_string(), other, flags.to_string())
}

fn common(row: &impl AnyRow, frames: usize, spread: f64) -> impl Iterator<Item = f64> {
    let Support { weight, flag_shares, sampling } = row.support();
    let share = move |flag| flag_shares.iter().find(|own| own.0 == flag).map_or(0.0, |own| own.1);
    let (error, drift) = (sampling.standard_error.unwrap_or(f64::NAN), f64::from(row.drifts()));
    [frames as f64, spread, *weight, error, sampling.effective_frames, drift].into_iter().chain(Flag::all().map(share))
}

fn notes<R>(Prediction { truncations, notes, references, .. }: &Prediction<R>) -> Vec<String> {
    truncations
        .iter()
        .map(ToString::to_string)
        .chain(notes.iter().map(ToString::to_string))
        .chain(references.clone())
        .collect()
}

impl Table {
    /// The coil values are NaN without `secondary`.
    pub fn of_shifts(prediction @ Prediction { rows, sequence, sample, .. }: &Prediction, secondary: bool) -> Self {
        let values = rows.iter().flat_map(|row| {
            let coil =
                secondary.then(|| prediction.random_coil(row.residue, &row.site.atom)).flatten().unwrap_or(f64::NAN);
            let borrowed = if prediction.references.is_empty() { f64::NAN } else { row.borrowed.share };
            common(row, row.frames, row.spread).chain([
                row.shift.0,
                row.frame_sigmas[0],
                row.frame_sigmas[1],
                coil,
                borrowed,
            ])
        });
        Self {
            labels: rows.iter().map(|row| labels(row, prediction.shiftx2_name(row))).collect(),
            values: to_bytes(values),
            notes: notes(prediction),
            molecule: serde_json::to_string(&(sequence, sample)).unwrap_or_default(),
            ..Self::default()
        }
    }

    pub fn of_tensors(prediction @ TensorPrediction { rows, .. }: &TensorPrediction) -> Self {
        let values = rows.iter().flat_map(|row| {
            common(row, row.frames, row.spread).chain(row.tensor.0).chain(row.position).chain(row.moments.0)
        });
        let labels = rows.iter().map(|row| labels(row, row.file_atom.as_deref())).collect();
        Self { labels, values: to_bytes(values), notes: notes(prediction), ..Self::default() }
    }
}
