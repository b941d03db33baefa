//! A linear layer on plain slices, for predictions so small that a tensor library's overhead would outweigh them.

use crate::Simd;
use crate::simd::Buffer;
use crate::simd::matrix::{Rows, Target, multiply};
use crate::simd::silu::silu;

/// A matrix, packed for this CPU. Each row of its output is padded with zeros to [`Self::width`].
#[derive(Clone)]
pub struct Dense {
    simd: Simd,
    inputs: usize,
    width: usize,
    /// `[inputs, width]`
    weights: Buffer,
}

impl Dense {
    /// Builds the layer from one row of weights for each output. Rows that are shorter than the longest end in zeros.
    pub fn new(rows: &[Vec<f32>]) -> Self {
        let simd = Simd::widest();
        let (inputs, width) = (rows.iter().map(Vec::len).max().unwrap_or(0), simd.pad(rows.len().max(1)));
        let mut weights = Buffer::zeros(inputs * width);
        for (output, row) in rows.iter().enumerate() {
            row.iter().enumerate().for_each(|(input, &weight)| weights[input * width + output] = weight);
        }
        Self { simd, inputs, width, weights }
    }

    /// The values that it reads of a row.
    pub fn inputs(&self) -> usize {
        self.inputs
    }

    /// The length of an output row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Adds to each row of `output` the product with the matching row of `input`. Rows of `input` start `stride`
    /// apart, and must all be there.
    pub fn add_product(&self, input: &[f32], stride: usize, output: &mut [f32]) {
        let size = [output.len() / self.width, self.inputs, self.width];
        let (input, weights) = (Rows(input, stride).upright(), Rows(&self.weights, self.width));
        multiply(self.simd, size, input, weights, Target::Add(output, self.width));
    }

    /// Applies SiLU to whole rows of its output.
    pub fn activate(&self, output: &mut [f32]) {
        silu(self.simd, output);
    }
}

impl std::fmt::Debug for Dense {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Dense({} to {})", self.inputs, self.width)
    }
}
