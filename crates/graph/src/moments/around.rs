//! Finds the neighbours of each atom of a residue, and turns them into the atom's axes.

use nmr_molecule::{DVec3, Grid};

use super::basis::{Lanes, Shell, add_product, shell};
use crate::lanes::{LANES, bounding_sphere, single};

/// In Å: where the neighbours that fill the last lanes are.
const FAR: f32 = 1e3;

/// For each mask of eight bits, the places of those that are set.
static SET_BITS: [[u32; LANES]; 256] = {
    let (mut table, mut step) = ([[0; LANES]; 256], 0);
    while step < 256 * LANES {
        let (mask, bit) = (step / LANES, step % LANES);
        if mask >> bit & 1 == 1 {
            table[mask][(mask & ((1 << bit) - 1)).count_ones() as usize] = bit as u32;
        }
        step += 1;
    }
    table
};

/// The heavy atoms around one residue. A neighbour's tag is its atom times eight, plus its kind.
#[derive(Default)]
pub(super) struct Around<const SHELLS: usize> {
    tags: Vec<u32>,
    /// Their x, y and z from the residue's middle, eight at a time.
    positions: Vec<[Lanes; 3]>,
    /// The places among those of the `count` that are in reach of one atom. Any that follow are places too.
    reached: Vec<u32>,
    count: usize,
    seen: Vec<Seen<SHELLS>>,
}

/// Eight neighbours in one atom's axes.
#[derive(Clone, Copy)]
pub(super) struct Seen<const SHELLS: usize> {
    pub tags: [u32; LANES],
    pub direction: [Lanes; 3],
    pub distance: Lanes,
    pub shells: [Lanes; SHELLS],
}

impl<const SHELLS: usize> Around<SHELLS> {
    /// Finds the neighbours that may be within `reach` of any of `atoms`, and gives the origin of their positions.
    #[inline(always)]
    pub fn gather(&mut self, grid: &Grid, positions: &[DVec3], atoms: &[DVec3], reach: f32) -> DVec3 {
        let ((origin, radius), mut count) = (bounding_sphere(atoms), 0);
        let (reach, tags) = (radius + f64::from(reach), &mut self.tags);
        grid.for_each_stretch(origin, reach, |points| {
            tags.resize(tags.len().max(count + points.len()), 0);
            let (tags, mut kept) = (&mut tags[count..], 0);
            // Each is written either way, so that whether it is kept costs no branch.
            for &(point, tag) in points {
                tags[kept] = tag as u32;
                kept += usize::from(point.distance_squared(origin) <= reach * reach);
            }
            count += kept;
        });
        self.positions.clear();
        for tags in self.tags[..count].chunks(LANES) {
            let mut group = [[FAR; LANES]; 3];
            for (lane, &tag) in tags.iter().enumerate() {
                [group[0][lane], group[1][lane], group[2][lane]] = single(positions[tag as usize / 8] - origin);
            }
            self.positions.push(group);
        }
        self.tags.resize(self.tags.len().max(count + LANES), 0);
        self.reached.resize(count + 2 * LANES, 0);
        origin
    }

    /// Chooses those within `reach` of a point.
    #[inline(always)]
    pub fn choose(&mut self, point: [f32; 3], reach: f32) {
        let mut count = 0;
        let point = [[point[0]; LANES], [point[1]; LANES], [point[2]; LANES]];
        for (first, group) in (0..).step_by(LANES).zip(&self.positions) {
            let (mut squares, mut mask) = ([0.0; LANES], 0u32);
            for (mut offsets, point) in group.iter().copied().zip(&point) {
                offsets.iter_mut().zip(point).for_each(|(own, point)| *own -= point);
                squares = add_product(squares, offsets, offsets);
            }
            for (lane, square) in squares.into_iter().enumerate() {
                mask |= if square < reach * reach { 1 << lane } else { 0 };
            }
            let mut places = SET_BITS[mask as usize % 256];
            places.iter_mut().for_each(|place| *place += first);
            self.reached[count..][..LANES].copy_from_slice(&places);
            count += mask.count_ones() as usize;
        }
        self.reached[count..][..LANES].fill(0);
        self.count = count;
    }

    /// Turns the chosen ones into the axes of an atom at `point`. Gives each eight with the number of them that count.
    #[inline(always)]
    #[allow(clippy::needless_range_loop)]
    pub fn see(
        &mut self,
        point: [f32; 3],
        axes: [[f32; 3]; 3],
        shells: &[Shell; SHELLS],
    ) -> impl Iterator<Item = (&Seen<SHELLS>, usize)> {
        self.seen.clear();
        for places in &self.reached.as_chunks::<LANES>().0[..self.count.div_ceil(LANES)] {
            let (mut offsets, zeros) = ([[0.0; LANES]; 3], [0.0; LANES]);
            let mut seen = Seen { tags: [0; LANES], direction: [zeros; 3], distance: zeros, shells: [zeros; SHELLS] };
            for lane in 0..LANES {
                let (place, group) = (places[lane] as usize, &self.positions[places[lane] as usize / LANES]);
                seen.tags[lane] = self.tags[place];
                for axis in 0..3 {
                    offsets[axis][lane] = group[axis][place % LANES];
                }
            }
            for lane in 0..LANES {
                let [x, y, z] = [offsets[0][lane] - point[0], offsets[1][lane] - point[1], offsets[2][lane] - point[2]];
                // The atom itself is among them, where no shell reaches.
                let distance = (x * x + y * y + z * z + 1e-12).sqrt();
                seen.distance[lane] = distance;
                for axis in 0..3 {
                    seen.direction[axis][lane] =
                        (axes[axis][0] * x + axes[axis][1] * y + axes[axis][2] * z) * distance.recip();
                }
                for k in 0..SHELLS {
                    seen.shells[k][lane] = shell(shells[k], distance)[0];
                }
            }
            self.seen.push(seen);
        }
        self.seen.iter().enumerate().map(|(group, seen)| (seen, LANES.min(self.count - group * LANES)))
    }
}
