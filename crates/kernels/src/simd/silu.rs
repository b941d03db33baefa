//! The radial network's activation. Each edge has a row that starts with `width` hidden values.

use std::f32::consts::{LN_2, LOG2_E};

use super::isa::{Isa, ROUNDER, Vector};

/// The rows of hidden values: whole vectors of them, and the distance between rows.
#[derive(Clone, Copy)]
pub(crate) struct HiddenShape {
    pub width: usize,
    pub stride: usize,
}

dispatch! {
    /// Adds to each edge's row the bias of its kind and applies SiLU, keeping the derivative in `slopes`.
    fn activate = activate_with(
        shape: HiddenShape,
        kinds: &[u16],
        biases: &[f32],
        hidden: &mut [f32],
        slopes: &mut [f32],
    )
}

#[inline(always)]
fn activate_with<I: Isa>(
    isa: I,
    HiddenShape { width, stride }: HiddenShape,
    kinds: &[u16],
    biases: &[f32],
    hidden: &mut [f32],
    slopes: &mut [f32],
) {
    for at in (0..width).step_by(I::LANES) {
        for (edge, &kind) in kinds.iter().enumerate() {
            let input = isa.load(hidden, edge * stride + at) + isa.load(biases, usize::from(kind) * width + at);
            let sigmoid = sigmoid(isa, input);
            let output = input * sigmoid;
            isa.store(hidden, edge * stride + at, output);
            isa.store(slopes, edge * width + at, output.mul_add(isa.splat(1.0) - sigmoid, sigmoid));
        }
    }
}

dispatch! {
    /// As [`activate`], where no derivative is wanted.
    fn activate_only = activate_only_with(shape: HiddenShape, kinds: &[u16], biases: &[f32], hidden: &mut [f32])
}

#[inline(always)]
fn activate_only_with<I: Isa>(
    isa: I,
    HiddenShape { width, stride }: HiddenShape,
    kinds: &[u16],
    biases: &[f32],
    hidden: &mut [f32],
) {
    for (row, &kind) in hidden.chunks_exact_mut(stride).zip(kinds) {
        let biases = biases[usize::from(kind) * width..][..width].chunks_exact(I::LANES);
        for (values, bias) in row.chunks_exact_mut(I::LANES).zip(biases) {
            let input = isa.load(values, 0) + isa.load(bias, 0);
            isa.store(values, 0, input * sigmoid(isa, input));
        }
    }
}

dispatch! {
    /// Applies SiLU to whole vectors of values.
    fn silu = silu_with(values: &mut [f32])
}

#[inline(always)]
fn silu_with<I: Isa>(isa: I, values: &mut [f32]) {
    for values in values.chunks_exact_mut(I::LANES) {
        let input = isa.load(values, 0);
        isa.store(values, 0, input * sigmoid(isa, input));
    }
}

dispatch! {
    /// Takes `gradient` back through SiLU in place, and adds each edge's row to the bias gradient of its kind.
    fn activate_backward = activate_backward_with(
        width: usize,
        kinds: &[u16],
        slopes: &[f32],
        gradient: &mut [f32],
        bias_gradient: &mut [f32],
    )
}

#[inline(always)]
fn activate_backward_with<I: Isa>(
    isa: I,
    width: usize,
    kinds: &[u16],
    slopes: &[f32],
    gradient: &mut [f32],
    bias_gradient: &mut [f32],
) {
    for (edge, &kind) in kinds.iter().enumerate() {
        for at in (0..width).step_by(I::LANES) {
            let (own, shared) = (edge * width + at, usize::from(kind) * width + at);
            let value = isa.load(gradient, own) * isa.load(slopes, own);
            isa.store(gradient, own, value);
            isa.store(bias_gradient, shared, isa.load(bias_gradient, shared) + value);
        }
    }
}

#[inline(always)]
pub(super) fn sigmoid<I: Isa>(isa: I, x: Vector<I>) -> Vector<I> {
    // The sigmoid is within 1e-13 of its limit here. Stopping keeps later products clear of slow subnormal numbers.
    const SATURATION: f32 = 30.0;
    const EXP: [f32; 7] = [1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
    let power = x.max(isa.splat(-SATURATION)).min(isa.splat(SATURATION)) * isa.splat(-LOG2_E);
    // 127 is the exponent bias of an f32.
    let rounder = isa.splat(ROUNDER + 127.0);
    let rounded = power + rounder;
    let fraction = isa.polynomial(EXP, (power - (rounded - rounder)) * isa.splat(LN_2));
    isa.splat(1.0) / fraction.mul_add(rounded.low_bits_as_exponent(), isa.splat(1.0))
}
