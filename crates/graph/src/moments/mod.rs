//! Where the heavy atoms around an atom lie, in its own axes.
//!
//! A moment is a sum over the neighbours of one kind: of a function of the distance, which picks a shell, times a
//! harmonic of the direction. No rotation changes it, and a mirror image does.

mod around;
mod basis;

use std::ops::Range;

use nmr_molecule::{DVec3, Grid, Topology, add_slopes};
use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use crate::Chemistry;
use crate::axes::{axes, guides};
use crate::block::{Column, Scaling};
use crate::labels::NEIGHBOUR_KINDS;
use crate::lanes::{LANES, dispatch, single};
use crate::shared::Slopes;
use around::{Around, Seen};
pub(crate) use basis::Shell;
use basis::{FACTORS, Factors, HARMONICS, Lanes, add_product, harmonics, harmonics_slopes, shell};

const KINDS: usize = NEIGHBOUR_KINDS.len();

/// The moments of one topology, in `SHELLS` shells and with `GROUPS` times eight harmonics.
pub(crate) struct Moments<const SHELLS: usize, const GROUPS: usize> {
    shells: [Shell; SHELLS],
    factors: [Factors; 2],
    /// Of each heavy atom, as [`Around`] has them.
    tags: Vec<usize>,
    /// For each of the protein's atoms, its [`guides`].
    guides: Vec<Vec<[usize; 3]>>,
    /// The atoms of each of the protein's residues.
    residues: Vec<Range<usize>>,
}

impl<const SHELLS: usize, const GROUPS: usize> Moments<SHELLS, GROUPS> {
    const WIDTH: usize = KINDS * SHELLS * GROUPS * LANES;

    pub fn columns(shells: [Shell; SHELLS]) -> Vec<Column> {
        let of_shell = |kind, [middle, ..]: Shell| {
            let column =
                move |name| Column {
                    name: format!("{kind}, {middle} Å, {name}"), rank: 0, scaling: Scaling::Unscaled
                };
            HARMONICS[..GROUPS * LANES].iter().map(move |harmonic| column(harmonic.0))
        };
        NEIGHBOUR_KINDS.iter().flat_map(|kind| shells.into_iter().flat_map(move |own| of_shell(kind, own))).collect()
    }

    /// The first `residues` of the topology are the protein's. The others' atoms are only neighbours.
    pub fn new(shells: [Shell; SHELLS], topology: &Topology, residues: usize) -> Self {
        let tags = topology
            .heavy_atoms()
            .map(|atom| KINDS * atom + usize::from(Chemistry::new(topology, atom).neighbour_kind()));
        let residues: Vec<_> = topology.residues()[..residues].iter().map(|residue| residue.atoms.clone()).collect();
        let guides = residues.iter().cloned().flatten().map(|atom| guides(topology, atom)).collect();
        Self { shells, factors: FACTORS, tags: tags.collect(), guides, residues }
    }

    fn reach(&self) -> f32 {
        self.shells[SHELLS - 1][0] + self.shells[SHELLS - 1][1]
    }

    fn grid(&self, positions: &[DVec3]) -> Grid {
        Grid::new(self.tags.iter().map(|&tag| (tag, positions[tag / KINDS])), 0.7 * f64::from(self.reach()))
    }

    /// The shells of one of an atom's sets of axes, whose moments are averaged.
    #[inline(always)]
    fn shells_of(&self, atom: usize) -> [Shell; SHELLS] {
        let mut shells = self.shells;
        shells.iter_mut().for_each(|shell| shell[2] /= self.guides[atom].len() as f32);
        shells
    }

    /// A row for each atom.
    pub fn measure(&self, positions: &[DVec3]) -> Vec<f32> {
        let (grid, mut values) = (&self.grid(positions), vec![0.0; positions.len() * Self::WIDTH]);
        let mut rest = &mut values[..];
        let residues =
            self.residues.iter().filter_map(|own| Some((own.clone(), rest.split_off_mut(..own.len() * Self::WIDTH)?)));
        let of_residue = |around: &mut Around<SHELLS>, (atoms, rows)| {
            dispatch(Forward { moments: self, grid, around, positions, atoms, rows })
        };
        Vec::from_iter(residues).into_par_iter().with_min_len(16).for_each_init(Around::default, of_residue);
        values
    }

    /// The backward pass of [`Self::measure`].
    pub fn add_slopes(&self, positions: &[DVec3], upstream: &[f32], slopes: &mut Slopes) {
        dispatch(Backward { moments: self, positions, upstream, slopes });
    }
}

/// The work for one residue, which is compiled once for each instruction set.
struct Forward<'a, const SHELLS: usize, const GROUPS: usize> {
    moments: &'a Moments<SHELLS, GROUPS>,
    grid: &'a Grid,
    around: &'a mut Around<SHELLS>,
    positions: &'a [DVec3],
    atoms: Range<usize>,
    rows: &'a mut [f32],
}

impl<const SHELLS: usize, const GROUPS: usize> WithSimd for Forward<'_, SHELLS, GROUPS> {
    type Output = ();

    #[inline(always)]
    #[allow(clippy::needless_range_loop)]
    fn with_simd<S: Simd>(self, _: S) {
        let Self { moments, grid, around, positions, atoms, rows } = self;
        let (origin, factors) =
            (around.gather(grid, positions, &positions[atoms.clone()], moments.reach()), moments.factors);
        let kinds = rows.as_chunks_mut::<LANES>().0.as_chunks_mut::<GROUPS>().0.as_chunks_mut::<SHELLS>().0;
        for (atom, row) in atoms.zip(kinds.as_chunks_mut::<KINDS>().0) {
            let (point, shells) = (single(positions[atom] - origin), moments.shells_of(atom));
            around.choose(point, moments.reach());
            for &[own, stem, flank] in &moments.guides[atom] {
                let [x, y, z] = axes(positions[own], [positions[stem], positions[flank]]);
                for (seen, count) in around.see(point, [single(x), single(y), single(z)], &shells) {
                    for lane in 0..count.min(LANES) {
                        let sums = &mut row[seen.tags[lane] as usize % KINDS];
                        let direction = [seen.direction[0][lane], seen.direction[1][lane], seen.direction[2][lane]];
                        for group in 0..GROUPS {
                            let harmonics = harmonics(group, &factors[group], direction);
                            for k in 0..SHELLS {
                                sums[k][group] = add_product(sums[k][group], [seen.shells[k][lane]; LANES], harmonics);
                            }
                        }
                    }
                }
            }
        }
    }
}

struct Backward<'a, const SHELLS: usize, const GROUPS: usize> {
    moments: &'a Moments<SHELLS, GROUPS>,
    positions: &'a [DVec3],
    upstream: &'a [f32],
    slopes: &'a mut Slopes,
}

/// The slopes by eight neighbours' directions and distances, given those by an atom's moments.
#[inline(always)]
#[allow(clippy::needless_range_loop)]
fn neighbours_slopes<const SHELLS: usize, const GROUPS: usize>(
    (seen, count): (&Seen<SHELLS>, usize),
    upstream: &[[[Lanes; GROUPS]; SHELLS]; KINDS],
    shells: &[Shell; SHELLS],
    factors: &[Factors; 2],
) -> [Lanes; 4] {
    let (mut steepness, mut parts, mut sums) = ([[0.0; LANES]; SHELLS], [[[0.0; LANES]; LANES]; 4], [[0.0; LANES]; 4]);
    for k in 0..SHELLS {
        for lane in 0..LANES {
            steepness[k][lane] = shell(shells[k], seen.distance[lane])[1];
        }
    }
    for lane in 0..count.min(LANES) {
        let direction = [seen.direction[0][lane], seen.direction[1][lane], seen.direction[2][lane]];
        for group in 0..GROUPS {
            let [mut by_harmonic, mut by_distance] = [[0.0; LANES]; 2];
            for k in 0..SHELLS {
                let upstream = upstream[seen.tags[lane] as usize % KINDS][k][group];
                by_harmonic = add_product(by_harmonic, [seen.shells[k][lane]; LANES], upstream);
                by_distance = add_product(by_distance, [steepness[k][lane]; LANES], upstream);
            }
            let slopes = harmonics_slopes(group, &factors[group], direction);
            for axis in 0..3 {
                parts[axis][lane] = add_product(parts[axis][lane], by_harmonic, slopes[axis]);
            }
            parts[3][lane] = add_product(parts[3][lane], by_distance, harmonics(group, &factors[group], direction));
        }
    }
    for (sums, parts) in sums.iter_mut().zip(&parts) {
        for (sum, [a, b, c, d, e, f, g, h]) in sums.iter_mut().zip(parts) {
            *sum = ((a + b) + (c + d)) + ((e + f) + (g + h));
        }
    }
    sums
}

impl<const SHELLS: usize, const GROUPS: usize> WithSimd for Backward<'_, SHELLS, GROUPS> {
    type Output = ();

    #[inline(always)]
    #[allow(clippy::needless_range_loop)]
    fn with_simd<S: Simd>(self, _: S) {
        let Self { moments, positions, upstream, slopes } = self;
        let (grid, mut around, factors) = (moments.grid(positions), Around::default(), moments.factors);
        let rows =
            upstream.as_chunks::<LANES>().0.as_chunks::<GROUPS>().0.as_chunks::<SHELLS>().0.as_chunks::<KINDS>().0;
        for atoms in &moments.residues {
            let origin = around.gather(&grid, positions, &positions[atoms.clone()], moments.reach());
            for atom in atoms.clone().filter(|&atom| rows[atom] != [[[[0.0; LANES]; GROUPS]; SHELLS]; KINDS]) {
                let (point, shells) = (single(positions[atom] - origin), moments.shells_of(atom));
                around.choose(point, moments.reach());
                for guides @ &[own, stem, flank] in &moments.guides[atom] {
                    let of_guides = |positions: &[DVec3]| axes(positions[own], [positions[stem], positions[flank]]);
                    let (start @ [x, y, z], mut total, mut torques) =
                        (of_guides(positions), DVec3::ZERO, [[0.0; LANES]; 3]);
                    let own_axes = [single(x), single(y), single(z)];
                    for (seen, count) in around.see(point, own_axes, &shells) {
                        let ([a, b, c, by_distance], [u, v, w]) =
                            (neighbours_slopes((seen, count), &rows[atom], &shells, &factors), seen.direction);
                        let mut turned = [[0.0; LANES]; 3];
                        for k in 0..LANES {
                            // Only the part across its direction turns a neighbour.
                            let inverse = seen.distance[k].recip();
                            let along = by_distance[k] - (a[k] * u[k] + b[k] * v[k] + c[k] * w[k]) * inverse;
                            let own = [
                                along * u[k] + a[k] * inverse,
                                along * v[k] + b[k] * inverse,
                                along * w[k] + c[k] * inverse,
                            ];
                            for axis in 0..3 {
                                turned[axis][k] = own[0] * own_axes[0][axis]
                                    + own[1] * own_axes[1][axis]
                                    + own[2] * own_axes[2][axis];
                            }
                            torques[0][k] += v[k] * c[k] - w[k] * b[k];
                            torques[1][k] += w[k] * a[k] - u[k] * c[k];
                            torques[2][k] += u[k] * b[k] - v[k] * a[k];
                        }
                        for k in 0..count.min(LANES) {
                            let slope = DVec3::new(turned[0][k].into(), turned[1][k].into(), turned[2][k].into());
                            slopes.positions[seen.tags[k] as usize / KINDS] += slope;
                            total += slope;
                        }
                    }
                    slopes.positions[atom] -= total;
                    // Turning the axes is the same as turning every neighbour the other way.
                    let torque: DVec3 =
                        start.iter().zip(torques).map(|(axis, own)| axis * f64::from(own.iter().sum::<f32>())).sum();
                    add_slopes(&mut slopes.scratch, guides, &mut slopes.positions, |positions| {
                        -0.5 * torque.dot(start.iter().zip(of_guides(positions)).map(|(old, new)| old.cross(new)).sum())
                    });
                }
            }
        }
    }
}
