//! Sums over the sources around one residue, in single precision and eight at a time.
//!
//! The loops are plain Rust, which the compiler vectorises for the instruction set chosen at run time. Each lane keeps
//! its own sum, so the instruction set changes no bit.

use nmr_molecule::DVec3;

pub(crate) const LANES: usize = 8;
/// In Å: where the sources that fill the last lanes are, out of every range.
const FAR: f32 = 1e3;

/// Runs `work` on the widest instruction set that suits eight lanes. With AVX-512 they take longer.
pub(crate) fn dispatch<W: pulp::WithSimd>(work: W) -> W::Output {
    match pulp::Arch::new() {
        #[cfg(target_arch = "x86_64")]
        pulp::Arch::V4(isa) => pulp::Simd::vectorize(*isa, work),
        other => other.dispatch(work),
    }
}

/// Points with `N` values each. The first three are the position, measured from a nearby origin to keep its digits.
pub(crate) struct Sources<const N: usize> {
    groups: Vec<[[f32; LANES]; N]>,
    count: usize,
}

impl<const N: usize> Default for Sources<N> {
    fn default() -> Self {
        Self { groups: Vec::new(), count: 0 }
    }
}

impl<const N: usize> Sources<N> {
    /// Starts again, with the sources that `fill` offers and keeps.
    #[inline(always)]
    pub(crate) fn refill(&mut self, fill: impl FnOnce(&mut Self)) {
        self.count = 0;
        fill(self);
        while !self.count.is_multiple_of(LANES) {
            self.offer(std::array::from_fn(|row| if row < 3 { FAR } else { 0.0 }), true);
        }
    }

    /// Writes the source either way, so that whether it is kept costs no branch.
    #[inline(always)]
    pub(crate) fn offer(&mut self, values: [f32; N], keep: bool) {
        if self.count / LANES == self.groups.len() {
            self.groups.push([[0.0; LANES]; N]);
        }
        let group = &mut self.groups[self.count / LANES];
        group.iter_mut().zip(values).for_each(|(row, value)| row[self.count % LANES] = value);
        self.count += usize::from(keep);
    }

    /// The sums of `terms`, which gets each source's values with its position measured from `point`.
    #[inline(always)]
    #[allow(clippy::needless_range_loop)]
    pub(crate) fn sum<const M: usize>(&self, point: [f32; 3], terms: impl Fn([f32; N]) -> [f32; M]) -> [f64; M] {
        let mut sums = [[0.0; LANES]; M];
        for group in &self.groups[..self.count / LANES] {
            for lane in 0..LANES {
                let mut values = [0.0; N];
                for row in 0..N {
                    values[row] = if row < 3 { group[row][lane] - point[row] } else { group[row][lane] };
                }
                let terms = terms(values);
                for row in 0..M {
                    sums[row][lane] += terms[row];
                }
            }
        }
        sums.map(|lanes| lanes.iter().sum::<f32>().into())
    }
}

#[inline(always)]
pub(crate) fn single(offset: DVec3) -> [f32; 3] {
    offset.as_vec3().to_array()
}

/// The middle of some points, and the distance to the farthest.
pub(crate) fn bounding_sphere(points: &[DVec3]) -> (DVec3, f64) {
    let centre = points.iter().sum::<DVec3>() / points.len() as f64;
    (centre, points.iter().map(|point| point.distance_squared(centre)).fold(0.0, f64::max).sqrt())
}

/// As [`nmr_molecule::geometry::fade`].
#[inline(always)]
pub(crate) fn fade(value: f32, start: f32, end: f32) -> f32 {
    let t = (end - value) * (end - start).recip();
    let t = if t > 0.0 { t } else { 0.0 };
    let t = if t < 1.0 { t } else { 1.0 };
    t * t * (3.0 - 2.0 * t)
}

/// exp(−x) for x from 0 to 8, within 1e-5 of its value: the series of exp(x / 8), squared three times.
#[inline(always)]
pub(crate) fn decay(x: f32) -> f32 {
    let y = if x < 8.0 { x / 8.0 } else { 1.0 };
    let mut series = 1.0;
    for order in [8.0, 7.0, 6.0, 5.0, 4.0, 3.0, 2.0, 1.0f32] {
        series = 1.0 + series * y * order.recip();
    }
    let square = series * series;
    (square * square * square * square).recip()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_series_matches_the_exponential() {
        assert!((0..=80).map(|tenths| tenths as f32 / 10.0).all(|x| (decay(x) * x.exp() - 1.0).abs() < 1e-5));
    }
}
