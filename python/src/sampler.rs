//! The sampling errors of frames that were predicted in parts.

use nmr_predict::notable_drift;
use pyo3::prelude::*;

use crate::bytes::from_bytes;

#[pyclass]
#[derive(Default)]
pub struct Sampler(nmr_predict::Sampler);

#[pymethods]
impl Sampler {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    /// Adds frames of one replica. Each has a weight, and a value for each of `rows`.
    fn push(&mut self, replica: usize, weights: Vec<f64>, rows: Vec<usize>, values: &[u8]) {
        for (weight, values) in
            weights.into_iter().zip(from_bytes(values).chunks(rows.len().max(1))).filter(|own| own.0 > 0.0)
        {
            self.0.start_frame(replica);
            rows.iter().zip(values).for_each(|(&row, &value)| self.0.add(row, value, weight));
        }
    }

    /// A row's standard error and effective frames, whether it drifts, and whether it is unconverged.
    fn result(&self, row: usize, atom: &str) -> (f64, f64, bool, bool) {
        let own = self.0.sampling(row);
        (
            own.standard_error.unwrap_or(f64::NAN),
            own.effective_frames,
            own.drift.abs() > notable_drift(atom),
            own.is_unconverged,
        )
    }
}
