//! The functions of a neighbour's distance and direction that moments sum, and their slopes.

use crate::lanes::LANES;

/// A shell's middle and half width in Å, and its height.
pub(crate) type Shell = [f32; 3];
pub(super) type Lanes = [f32; LANES];

/// A factor of a harmonic: its slopes by the direction's x, y and z, and a constant.
type Factor = [f32; 4];
const ONE: Factor = [0.0, 0.0, 0.0, 1.0];
const X: Factor = [1.0, 0.0, 0.0, 0.0];
const Y: Factor = [0.0, 1.0, 0.0, 0.0];
const Z: Factor = [0.0, 0.0, 1.0, 0.0];
/// The real harmonics up to rank 3, each with its scale and its factors. The first eight have two.
#[rustfmt::skip]
pub(super) const HARMONICS: [(&str, f32, [Factor; 3]); 2 * LANES] = [
    ("1", 1.0, [ONE, ONE, ONE]),
    ("x", 1.7, [X, ONE, ONE]),
    ("y", 1.7, [Y, ONE, ONE]),
    ("z", 1.7, [Z, ONE, ONE]),
    ("xx", 3.3, [[1.0, 0.0, 0.0, 0.577], [1.0, 0.0, 0.0, -0.577], ONE]),
    ("xy", 3.9, [X, Y, ONE]),
    ("xz", 3.9, [X, Z, ONE]),
    ("yy - zz", 1.9, [[0.0, 1.0, 1.0, 0.0], [0.0, 1.0, -1.0, 0.0], ONE]),
    ("yz", 3.9, [Y, Z, ONE]),
    ("xxx", 6.5, [X, [1.0, 0.0, 0.0, 0.775], [1.0, 0.0, 0.0, -0.775]]),
    ("xxy", 8.0, [Y, [1.0, 0.0, 0.0, 0.447], [1.0, 0.0, 0.0, -0.447]]),
    ("xxz", 8.0, [Z, [1.0, 0.0, 0.0, 0.447], [1.0, 0.0, 0.0, -0.447]]),
    ("xyz", 10.0, [X, Y, Z]),
    ("xyy - xzz", 5.0, [X, [0.0, 1.0, 1.0, 0.0], [0.0, 1.0, -1.0, 0.0]]),
    ("yyy", 2.1, [Y, [0.0, 1.0, 1.732, 0.0], [0.0, 1.0, -1.732, 0.0]]),
    ("zzz", 2.1, [Z, [0.0, 1.732, 1.0, 0.0], [0.0, 1.732, -1.0, 0.0]]),
];

/// Eight harmonics, by factor, coefficient and lane. The first factor holds the scale.
pub(super) type Factors = [[Lanes; 4]; 3];

/// Loops read a copy. Seeing the zeros, a compiler would trade a few products for many shuffles.
pub(super) const FACTORS: [Factors; 2] = {
    let (mut table, mut place) = ([[[[0.0; LANES]; 4]; 3]; 2], 0);
    while place < HARMONICS.len() * 12 {
        let (harmonic, factor, coefficient) = (place / 12, place / 4 % 3, place % 4);
        let scale = if factor == 0 { HARMONICS[harmonic].1 } else { 1.0 };
        table[harmonic / LANES][factor][coefficient][harmonic % LANES] =
            scale * HARMONICS[harmonic].2[factor][coefficient];
        place += 1;
    }
    table
};

/// A shell's value at a distance, and its slope.
#[inline(always)]
pub(super) fn shell([middle, half_width, height]: Shell, distance: f32) -> [f32; 2] {
    let along = (distance - middle) * half_width.recip();
    let bump = 1.0 - along * along;
    let bump = if bump > 0.0 { bump } else { 0.0 };
    [height * bump * bump * bump, -6.0 * height * half_width.recip() * along * bump * bump]
}

/// `left` times `right`, plus `sum`.
#[inline(always)]
pub(super) fn add_product(mut sum: Lanes, left: Lanes, right: Lanes) -> Lanes {
    for k in 0..LANES {
        sum[k] += left[k] * right[k];
    }
    sum
}

/// One factor of eight harmonics.
#[inline(always)]
fn factor([a, b, c, d]: &[Lanes; 4], [x, y, z]: [f32; 3]) -> Lanes {
    let mut values = [0.0; LANES];
    for k in 0..LANES {
        values[k] = (a[k] * x + b[k] * y) + (c[k] * z + d[k]);
    }
    values
}

#[inline(always)]
pub(super) fn product(mut left: Lanes, right: Lanes) -> Lanes {
    for k in 0..LANES {
        left[k] *= right[k];
    }
    left
}

/// The harmonics of one group.
#[inline(always)]
pub(super) fn harmonics(group: usize, [first, second, third]: &Factors, direction: [f32; 3]) -> Lanes {
    let both = product(factor(first, direction), factor(second, direction));
    if group == 0 { both } else { product(both, factor(third, direction)) }
}

/// Their slopes by the direction's x, y and z.
#[inline(always)]
pub(super) fn harmonics_slopes(group: usize, [first, second, third]: &Factors, direction: [f32; 3]) -> [Lanes; 3] {
    let (a, b, mut slopes) = (factor(first, direction), factor(second, direction), [[0.0; LANES]; 3]);
    for axis in 0..3 {
        slopes[axis] = add_product(product(first[axis], b), second[axis], a);
        if group > 0 {
            slopes[axis] = add_product(product(slopes[axis], factor(third, direction)), product(a, b), third[axis]);
        }
    }
    slopes
}
