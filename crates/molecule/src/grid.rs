//! A cell list: the points near a place, in time that does not grow with the number of points.

use glam::DVec3;

use crate::Cell;

/// Points sorted into cubic bins. The bins wrap around, so memory follows the number of points, not their extent.
#[derive(Debug)]
pub struct Grid {
    /// Bins per Å.
    density: f64,
    origin: DVec3,
    shape: [i64; 3],
    /// The last bin along each axis, were there no wrapping.
    last: [i64; 3],
    starts: Vec<u32>,
    points: Vec<(DVec3, usize)>,
}

impl Grid {
    /// Bins points, each with a number of the caller's. `spacing` in Å is best near half the usual search radius.
    pub fn new(points: impl IntoIterator<Item = (usize, DVec3)>, spacing: f64) -> Self {
        let unsorted: Vec<_> = points.into_iter().map(|(index, point)| (point, index)).collect();
        let origin = unsorted.iter().map(|point| point.0).reduce(DVec3::min).unwrap_or_default();
        let corner = unsorted.iter().map(|point| point.0).fold(origin, DVec3::max);
        let density = spacing.recip();
        let mut shape = ((corner - origin) * density).to_array().map(|bins| bins.min(1e6) as i64 + 1);
        let last = ((corner - origin) * density).to_array().map(|bins| i64::from(bins as i32));
        while shape.iter().product::<i64>() > 16 * unsorted.len() as i64 + 4096 {
            let longest = (0..3).max_by_key(|&axis| shape[axis]).unwrap_or(0);
            shape[longest] = (shape[longest] / 2) | 1;
        }
        let mut grid = Self { density, origin, shape, last, starts: Vec::new(), points: unsorted.clone() };
        let bins: Vec<_> = unsorted.iter().map(|point| grid.bin(grid.coordinates(point.0))).collect();
        grid.starts = vec![0; shape.iter().product::<i64>() as usize + 1];
        bins.iter().for_each(|&bin| grid.starts[bin] += 1);
        (1..grid.starts.len()).for_each(|bin| grid.starts[bin] += grid.starts[bin - 1]);
        for (&point, &bin) in unsorted.iter().zip(&bins).rev() {
            grid.starts[bin] -= 1;
            grid.points[grid.starts[bin] as usize] = point;
        }
        grid
    }

    /// The bin of a point or, for one outside, the nearest that can hold any.
    #[inline]
    fn coordinates(&self, point: DVec3) -> [i64; 3] {
        let bins = ((point - self.origin) * self.density).to_array();
        std::array::from_fn(|axis| i64::from(bins[axis] as i32).min(self.last[axis]).max(0))
    }

    /// A division is slow, and needed only for points that are spread far.
    #[inline]
    fn wrap(&self, axis: usize, coordinate: i64) -> i64 {
        if coordinate < self.shape[axis] { coordinate } else { coordinate % self.shape[axis] }
    }

    #[inline]
    fn bin(&self, coordinates: [i64; 3]) -> usize {
        (0..3).fold(0, |bin, axis| bin * self.shape[axis] + self.wrap(axis, coordinates[axis])) as usize
    }

    /// Calls `visit` with the number of each point within `radius` of `centre`, and its offset from `centre`.
    pub fn for_each_near(&self, centre: DVec3, radius: f64, mut visit: impl FnMut(usize, DVec3)) {
        self.any_near(centre, radius, |index, offset| {
            visit(index, offset);
            false
        });
    }

    /// Whether `test` holds for some point within `radius` of `centre`. The search stops at the first.
    pub fn any_near(&self, centre: DVec3, radius: f64, mut test: impl FnMut(usize, DVec3) -> bool) -> bool {
        self.any_candidate(centre, radius, |index, offset| {
            offset.length_squared() <= radius * radius && test(index, offset)
        })
    }

    /// Visits the points of [`Self::for_each_near`] and some farther ones, which spares an unpredictable branch.
    pub fn for_each_candidate(&self, centre: DVec3, radius: f64, mut visit: impl FnMut(usize, DVec3)) {
        self.any_candidate(centre, radius, |index, offset| {
            visit(index, offset);
            false
        });
    }

    /// Visits those same points with their numbers, a stretch at a time.
    pub fn for_each_stretch(&self, centre: DVec3, radius: f64, mut visit: impl FnMut(&[(DVec3, usize)])) {
        self.any_stretch(centre, radius, |points| {
            visit(points);
            false
        });
    }

    #[inline]
    fn any_candidate(&self, centre: DVec3, radius: f64, mut test: impl FnMut(usize, DVec3) -> bool) -> bool {
        self.any_stretch(centre, radius, |points| points.iter().any(|&(point, index)| test(index, point - centre)))
    }

    #[inline]
    fn any_stretch(&self, centre: DVec3, radius: f64, mut test: impl FnMut(&[(DVec3, usize)]) -> bool) -> bool {
        let (low, high) = (self.coordinates(centre - radius), self.coordinates(centre + radius));
        let [across, along, depth] = [0, 1, 2].map(|axis| (high[axis] - low[axis] + 1).clamp(0, self.shape[axis]));
        let first = self.wrap(2, low[2]) as usize;
        let wrapped = (first + depth as usize).saturating_sub(self.shape[2] as usize);
        let stretches = [[first, first + depth as usize - wrapped], [0, wrapped]];
        for x in low[0]..low[0] + across {
            let plane = self.wrap(0, x) * self.shape[1];
            for y in low[1]..low[1] + along {
                let starts = &self.starts[((plane + self.wrap(1, y)) * self.shape[2]) as usize..];
                for &[from, to] in &stretches[..1 + usize::from(wrapped > 0)] {
                    if test(&self.points[starts[from] as usize..starts[to] as usize]) {
                        return true;
                    }
                }
            }
        }
        false
    }
}

/// A [`Grid`] that also finds periodic images, where there is a box.
pub(crate) struct PeriodicGrid {
    grid: Grid,
    cell: Option<Cell>,
    radius: f64,
    /// The corners of the space that holds every point within `radius` of one in the grid.
    reach: [DVec3; 2],
}

impl PeriodicGrid {
    /// A grid for searches out to `radius`.
    pub(crate) fn new(points: impl IntoIterator<Item = (usize, DVec3)>, radius: f64, cell: Option<Cell>) -> Self {
        let wrap = |point: DVec3| cell.map_or(point, |cell| point - cell.lattice_part(point));
        let grid = Grid::new(points.into_iter().map(|(index, point)| (index, wrap(point))), radius);
        let corner = grid.points.iter().map(|point| point.0).fold(grid.origin, DVec3::max);
        Self { reach: [grid.origin - radius, corner + radius], grid, cell, radius }
    }

    /// Calls `visit` with the number of each point that has an image near `centre`, and the image's offset.
    pub(crate) fn for_each_near(&self, centre: DVec3, mut visit: impl FnMut(usize, DVec3)) {
        self.any_near(centre, |index, offset| {
            visit(index, offset);
            false
        });
    }

    /// Whether `test` holds for some point that has an image near `centre`. The search stops at the first.
    pub(crate) fn any_near(&self, centre: DVec3, mut test: impl FnMut(usize, DVec3) -> bool) -> bool {
        let mut search = |centre: DVec3| {
            let is_in_reach = centre.cmpge(self.reach[0]).all() && centre.cmple(self.reach[1]).all();
            is_in_reach && self.grid.any_near(centre, self.radius, &mut test)
        };
        match self.cell {
            None => search(centre),
            Some(cell) => {
                let inside = centre - cell.lattice_part(centre);
                cell.surrounding().any(|shift| search(inside + shift))
            }
        }
    }

    /// The nearest point to `centre` that `accept` allows.
    pub(crate) fn nearest(&self, centre: DVec3, accept: impl Fn(usize) -> bool) -> Option<usize> {
        let mut best = (f64::INFINITY, None);
        self.for_each_near(centre, |index, offset| {
            if offset.length_squared() < best.0 && accept(index) {
                best = (offset.length_squared(), Some(index));
            }
        });
        best.1
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn finds_what_a_full_search_finds(
            points in prop::collection::vec((prop::array::uniform3(-9.0..9.0), 0..3), 0..120),
            apart in prop::sample::select(vec![0.0, 400.0, 1e5]),
            radius in 0.5..12.0,
        ) {
            let points: Vec<_> = points.iter().map(|&(xyz, copy)| DVec3::from(xyz) + apart * f64::from(copy)).collect();
            let grid = Grid::new(points.iter().copied().enumerate(), 3.0);
            for centre in points.iter().map(|point| point + 1.0) {
                let mut found = Vec::new();
                grid.for_each_near(centre, radius, |index, _| found.push(index));
                found.sort_unstable();
                let expected: Vec<_> = (0..points.len()).filter(|&k| points[k].distance(centre) <= radius).collect();
                prop_assert_eq!(found, expected);
            }
        }
    }
}
