//! A prediction as Python gets it.

use nmr_predict::{Flags, Prediction, Site, TensorPrediction};
use pyo3::prelude::*;

pub fn to_bytes(values: impl IntoIterator<Item = f64>) -> Vec<u8> {
    values.into_iter().flat_map(f64::to_ne_bytes).collect()
}

pub fn from_bytes(bytes: &[u8]) -> Vec<f64> {
    bytes.as_chunks().0.iter().copied().map(f64::from_ne_bytes).collect()
}

/// Chain, residue number, insertion code, residue name, atom, another name for it, and flags.
type Labels = (String, i32, String, &'static str, String, String, String);

#[derive(IntoPyObject, Default)]
pub struct Table {
    /// The other name is SHIFTX2's for a shift, and the file's for a tensor.
    pub labels: Vec<Labels>,
    /// For each row, its frames and spread, and then its shift and mean error bars, or its tensor and position.
    pub values: Vec<u8>,
    pub notes: Vec<String>,
    pub frame_numbers: Vec<usize>,
    /// For each frame and row, the shift, or the tensor's isotropic part and six components.
    pub frame_values: Vec<u8>,
}

fn labels(Site { residue, residue_name, atom }: &Site, other: Option<&str>, flags: Flags) -> Labels {
    let (insertion, other) =
        (residue.insertion.map(String::from).unwrap_or_default(), other.unwrap_or_default().into());
    (residue.chain.to_string(), residue.number, insertion, residue_name, atom.to_string(), other, flags.to_string())
}

fn notes(truncations: &[impl ToString], notes: &[impl ToString]) -> Vec<String> {
    truncations.iter().map(ToString::to_string).chain(notes.iter().map(ToString::to_string)).collect()
}

impl Table {
    pub fn of_shifts(prediction @ Prediction { rows, .. }: &Prediction) -> Self {
        Self {
            labels: rows.iter().map(|row| labels(&row.site, prediction.shiftx2_name(row), row.flags)).collect(),
            values: to_bytes(rows.iter().flat_map(|row| {
                [row.frames as f64, row.spread, row.shift.0, row.frame_sigmas[0], row.frame_sigmas[1]]
            })),
            notes: notes(&prediction.truncations, &prediction.notes),
            ..Self::default()
        }
    }

    pub fn of_tensors(prediction @ TensorPrediction { rows, .. }: &TensorPrediction) -> Self {
        let values =
            rows.iter().map(|row| [&[row.frames as f64, row.spread][..], &row.tensor.0, &row.position].concat());
        let labels = rows.iter().map(|row| labels(&row.site, row.file_atom.as_deref(), row.flags)).collect();
        let notes = notes(&prediction.truncations, &prediction.notes);
        Self { labels, values: to_bytes(values.flatten()), notes, ..Self::default() }
    }
}
