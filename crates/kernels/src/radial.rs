//! The radial basis, as defined. The fused form reaches the same values by a recurrence.

use std::f64::consts::{PI, SQRT_2};

/// Shorter edges count as this long, in Å, which keeps every quotient finite.
pub(crate) const SHORTEST: f32 = 1e-12;

/// √2 (c / 2) sin(nπr / c) / r for n = 1, 2, …, where r is the vector's length and c the cutoff.
pub(crate) fn radial_functions(vector: [f64; 3], cutoff: f64) -> impl Iterator<Item = f64> {
    let distance = vector.iter().map(|component| component * component).sum::<f64>().sqrt().max(SHORTEST.into());
    (1..).map(move |n: u32| SQRT_2 * cutoff / 2.0 * (f64::from(n) * PI * distance / cutoff).sin() / distance)
}
