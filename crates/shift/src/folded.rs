//! The readouts again, for prediction on the CPU: the same function, on plain slices and with its constants folded.
//!
//! Two linear layers in a row become one, and a layer norm becomes a scale on its layer's output. So the part of a
//! layer that comes from an atom's labels, or from its residue, is computed once and not for each frame or atom.

use std::ops::Range;

use candle_core::{Result, Tensor};
use candle_nn::Linear;
use nmr_encoder::Dense;

use crate::layers::NORM_EPSILON;

/// A linear layer and then SiLU, whose inputs come in parts.
#[derive(Clone, Debug)]
pub(crate) struct Layer<const PARTS: usize> {
    parts: [Dense; PARTS],
    /// As wide as an output row.
    bias: Vec<f32>,
}

impl<const PARTS: usize> Layer<PARTS> {
    /// Each part has one row of weights for each output.
    pub(crate) fn new(parts: [Vec<Vec<f32>>; PARTS], bias: &Tensor) -> Result<Self> {
        let (parts, mut bias) = (parts.map(|rows| Dense::new(&rows)), bias.flatten_all()?.to_vec1()?);
        bias.resize(parts[0].width(), 0.0);
        Ok(Self { parts, bias })
    }

    pub(crate) fn width(&self) -> usize {
        self.bias.len()
    }

    /// Each part's input holds `rows` rows of one length, or is empty for zeros.
    pub(crate) fn apply(&self, rows: usize, inputs: [&[f32]; PARTS]) -> Vec<f32> {
        let mut output = self.bias.repeat(rows);
        for (part, input) in self.parts.iter().zip(inputs).filter(|(_, input)| !input.is_empty()) {
            part.add_product(input, input.len() / rows, &mut output);
        }
        self.parts[0].activate(&mut output);
        output
    }
}

impl Layer<1> {
    pub(crate) fn of(linear: &Linear) -> Result<Self> {
        Self::new([linear.weight().to_vec2()?], &bias_of(linear)?)
    }
}

pub(crate) fn bias_of(linear: &Linear) -> Result<Tensor> {
    linear.bias().map_or_else(|| linear.weight().sum(1)?.zeros_like(), |bias| Ok(bias.clone()))
}

/// The weights of the inputs in `columns`, and those of all others.
pub(crate) fn split(weight: &Tensor, columns: Range<usize>) -> Result<[Vec<Vec<f32>>; 2]> {
    let mut others = weight.to_vec2::<f32>()?;
    Ok([others.iter_mut().map(|row| row.drain(columns.clone()).collect()).collect(), others])
}

/// A layer norm, a linear layer and SiLU. The first part of its inputs is shared or lasting, and the second is not.
#[derive(Clone, Debug)]
pub(crate) struct NormedLayer(pub Layer<2>);

/// What the first part of some rows gives: the product, and each row's sum and sum of squares.
#[derive(Clone, Debug, Default)]
pub(crate) struct Share {
    product: Vec<f32>,
    moments: Vec<[f32; 2]>,
}

impl Share {
    pub(crate) fn is_nonzero(&self, row: usize) -> bool {
        self.moments[row][1] > 0.0
    }
}

impl NormedLayer {
    pub(crate) fn share(&self, input: &[f32]) -> Share {
        let part = &self.0.parts[0];
        let moments: Vec<_> = input.chunks(part.inputs()).map(moments).collect();
        let mut product = vec![0.0; moments.len() * part.width()];
        part.add_product(input, part.inputs(), &mut product);
        Share { product, moments }
    }

    /// One output row for each of `rows` of `share`. The rows of `input` are as in [`Layer::apply`].
    pub(crate) fn apply(&self, share: &Share, rows: impl Iterator<Item = usize> + Clone, input: &[f32]) -> Vec<f32> {
        let (Layer { parts: [first, second], bias }, width) = (&self.0, self.0.width());
        let mut output = Vec::with_capacity(rows.size_hint().0 * width);
        rows.clone().for_each(|row| output.extend_from_slice(&share.product[row * width..][..width]));
        let stride = input.len() / (output.len() / width).max(1);
        if stride > 0 {
            second.add_product(input, stride, &mut output);
        }
        let count = (first.inputs() + second.inputs()) as f32;
        for (index, (output, row)) in output.chunks_mut(width).zip(rows).enumerate() {
            let own = moments(&input[index * stride..][..stride.min(second.inputs())]);
            let [mean, mean_square] = [0, 1].map(|k| (share.moments[row][k] + own[k]) / count);
            let scale = (mean_square - mean * mean + NORM_EPSILON as f32).sqrt().recip();
            output.iter_mut().zip(bias).for_each(|(value, bias)| *value = *value * scale + bias);
        }
        first.activate(&mut output);
        output
    }
}

fn moments(values: &[f32]) -> [f32; 2] {
    [fold_lanes(values, values, |a, _| a), dot(values, values)]
}

/// Over the length of the shorter.
pub(crate) fn dot(first: &[f32], second: &[f32]) -> f32 {
    fold_lanes(first, second, |a, b| a * b)
}

/// Keeps eight sums, which the compiler can vectorise.
#[inline(always)]
fn fold_lanes(first: &[f32], second: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    let length = first.len().min(second.len());
    let ((first, first_rest), (second, second_rest)) =
        (first[..length].as_chunks::<8>(), second[..length].as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (first, second) in first.iter().zip(second) {
        sums = std::array::from_fn(|lane| sums[lane] + term(first[lane], second[lane]));
    }
    sums.into_iter().chain(first_rest.iter().zip(second_rest).map(|(&a, &b)| term(a, b))).sum()
}
