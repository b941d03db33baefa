//! The activations of a grouped layer, and their backward passes. Rows are whole vectors.

use super::isa::Isa;
use super::silu::sigmoid;

dispatch! {
    /// Writes rows of `width` values: SiLU of as many sums, each times a further sum if the rows are `gated`.
    fn activate_rows = activate_rows_with(width: usize, gated: bool, sums: &[f32], output: &mut [f32])
}

#[inline(always)]
fn activate_rows_with<I: Isa>(isa: I, width: usize, gated: bool, sums: &[f32], output: &mut [f32]) {
    for (sums, output) in sums.chunks_exact(width << usize::from(gated)).zip(output.chunks_exact_mut(width)) {
        for at in (0..width).step_by(I::LANES) {
            let sum = isa.load(sums, at);
            let value = sum * sigmoid(isa, sum);
            isa.store(output, at, if gated { value * isa.load(sums, width + at) } else { value });
        }
    }
}

dispatch! {
    /// Writes the gradient of the sums, given that of [`activate_rows`]'s output.
    fn rows_backward = rows_backward_with(width: usize, gated: bool, sums: &[f32], upstream: &[f32], gradient: &mut [f32])
}

#[inline(always)]
fn rows_backward_with<I: Isa>(isa: I, width: usize, gated: bool, sums: &[f32], upstream: &[f32], gradient: &mut [f32]) {
    let stride = width << usize::from(gated);
    let rows = sums.chunks_exact(stride).zip(upstream.chunks_exact(width));
    for ((sums, upstream), gradient) in rows.zip(gradient.chunks_exact_mut(stride)) {
        for at in (0..width).step_by(I::LANES) {
            let (sum, mut upstream) = (isa.load(sums, at), isa.load(upstream, at));
            let sigmoid = sigmoid(isa, sum);
            if gated {
                isa.store(gradient, width + at, upstream * sum * sigmoid);
                upstream = upstream * isa.load(sums, width + at);
            }
            isa.store(gradient, at, upstream * (sum * sigmoid).mul_add(isa.splat(1.0) - sigmoid, sigmoid));
        }
    }
}
