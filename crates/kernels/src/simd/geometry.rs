//! Harmonics and radial functions, with one edge in each lane. Every array has one row of `edges` values for each
//! quantity.

use std::f32::consts::{FRAC_1_SQRT_2, PI};

use super::isa::{Isa, ROUNDER, Vector};
use crate::radial::SHORTEST;

dispatch! {
    /// Reads rows of x, y, z and share. Writes the nine harmonics times the share, and as many radial functions as
    /// `basis` has rows.
    fn expand = expand_with(geometry: &[f32], edges: usize, cutoff: f32, harmonics: &mut [f32], basis: &mut [f32])
}

#[inline(always)]
fn expand_with<I: Isa>(isa: I, geometry: &[f32], edges: usize, cutoff: f32, harmonics: &mut [f32], basis: &mut [f32]) {
    for at in (0..edges).step_by(I::LANES) {
        let (x, y, z) = (isa.load(geometry, at), isa.load(geometry, edges + at), isa.load(geometry, 2 * edges + at));
        let share = isa.load(geometry, 3 * edges + at);
        let distance = x.mul_add(x, y.mul_add(y, z * z)).sqrt().max(isa.splat(SHORTEST));
        let inverse = isa.splat(1.0) / distance;
        for (row, value) in unit_harmonics(isa, x * inverse, y * inverse, z * inverse).into_iter().enumerate() {
            isa.store(harmonics, row * edges + at, value * share);
        }

        // sin((n + 1)θ) = 2 cos θ sin(nθ) - sin((n - 1)θ)
        let (sin, cos) = sin_cos(isa, distance * isa.splat(0.5 / cutoff));
        let (mut previous, mut current) = (isa.splat(0.0), sin * inverse * isa.splat(FRAC_1_SQRT_2 * cutoff));
        for row in basis.chunks_exact_mut(edges) {
            isa.store(row, at, current);
            (previous, current) = (current, (cos + cos) * current - previous);
        }
    }
}

#[inline(always)]
fn unit_harmonics<I: Isa>(isa: I, x: Vector<I>, y: Vector<I>, z: Vector<I>) -> [Vector<I>; 9] {
    let (root3, root5, root15) = (isa.splat(3f32.sqrt()), isa.splat(5f32.sqrt()), isa.splat(15f32.sqrt()));
    let half = isa.splat(0.5);
    let (axial, rhombic) = (root5 * (y * y - half * (x * x + z * z)), half * root15 * (z * z - x * x));
    [isa.splat(1.0), root3 * x, root3 * y, root3 * z, root15 * x * z, root15 * x * y, axial, root15 * y * z, rhombic]
}

/// The sine and cosine of an angle in whole turns, from the Taylor series of half the angle.
#[inline(always)]
fn sin_cos<I: Isa>(isa: I, turns: Vector<I>) -> (Vector<I>, Vector<I>) {
    const SIN: [f32; 6] = [-1.0 / 39_916_800.0, 1.0 / 362_880.0, -1.0 / 5_040.0, 1.0 / 120.0, -1.0 / 6.0, 1.0];
    const COS: [f32; 7] =
        [1.0 / 479_001_600.0, -1.0 / 3_628_800.0, 1.0 / 40_320.0, -1.0 / 720.0, 1.0 / 24.0, -0.5, 1.0];
    let whole_turns = (turns + isa.splat(ROUNDER)) - isa.splat(ROUNDER);
    let half_angle = (turns - whole_turns) * isa.splat(PI);
    let square = half_angle * half_angle;
    let (sin, cos) = (half_angle * isa.polynomial(SIN, square), isa.polynomial(COS, square));
    ((sin + sin) * cos, (cos - sin) * (cos + sin))
}
