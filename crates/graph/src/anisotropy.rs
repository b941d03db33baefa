//! The magnetic fields of aromatic rings and peptide groups, each taken as a point dipole.

use std::ops::Range;

use nmr_molecule::{DVec3, Grid, ResidueKind, Topology, add_slopes};
use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use crate::lanes::{Sources, bounding_sphere, dispatch, fade, single};
use crate::shared::Slopes;

/// A flat group whose magnetic anisotropy acts as a point dipole along its normal.
#[derive(Clone, Debug)]
pub(crate) struct Plane {
    /// In order around the group.
    corners: Vec<usize>,
    /// Its own atoms, on which it does not act.
    members: Vec<usize>,
    strength: f64,
}

impl Plane {
    fn new(topology: &Topology, corners: Vec<usize>, strength: f64) -> Self {
        let members = corners.iter().flat_map(|&atom| topology.hydrogens(atom).chain([atom])).collect();
        Self { corners, members, strength }
    }

    /// Its centre and its normal.
    fn placed(&self, position: impl Fn(usize) -> DVec3) -> [DVec3; 2] {
        let corners = || self.corners.iter().map(|&atom| position(atom));
        let centre = corners().sum::<DVec3>() / self.corners.len() as f64;
        let sides = corners().zip(corners().cycle().skip(1));
        [centre, sides.map(|(from, to)| (from - centre).cross(to - centre)).sum::<DVec3>().normalize_or_zero()]
    }

    /// The aromatic rings, with currents relative to benzene's.
    pub(crate) fn rings(topology: &Topology) -> Vec<Self> {
        let rings = topology.residues().iter().enumerate().flat_map(|(index, residue)| {
            residue.kind.rings().iter().map(move |names| {
                let strength = match (residue.kind, names.len()) {
                    (ResidueKind::Phe, _) => 1.0,
                    (ResidueKind::Tyr, _) => 0.85,
                    (ResidueKind::Trp, 6) => 1.04,
                    (ResidueKind::Trp, _) => 0.6,
                    _ => 0.55,
                };
                Self::new(topology, names.iter().filter_map(|name| topology.find(index, name)).collect(), strength)
            })
        });
        let hetero = topology.hetero_rings().map(|(corners, current)| Self::new(topology, corners, current));
        rings.chain(hetero).collect()
    }

    /// The peptide groups.
    pub(crate) fn peptides(topology: &Topology) -> Vec<Self> {
        let peptides = topology.residues().iter().enumerate().filter_map(|(index, residue)| {
            let [carbon, oxygen] = topology.find_all(index, ["C", "O"])?;
            Some(Self::new(topology, vec![oxygen, carbon, topology.find(residue.after.residue()?, "N")?], 1.0))
        });
        peptides.collect()
    }
}

/// Some planes of one topology, which every atom feels.
pub(crate) struct Anisotropy {
    planes: Vec<Plane>,
    /// In Å: how far they are felt.
    range: f32,
    /// For each atom, the planes that it is part of.
    own: Vec<Vec<u32>>,
    residues: Vec<Range<usize>>,
}

impl Anisotropy {
    pub fn new(topology: &Topology, planes: Vec<Plane>, range: f32) -> Self {
        let mut own = vec![Vec::new(); topology.atoms().len()];
        (0..).zip(&planes).for_each(|(index, plane)| plane.members.iter().for_each(|&atom| own[atom].push(index)));
        Self { planes, range, own, residues: topology.residues().iter().map(|own| own.atoms.clone()).collect() }
    }

    /// Each plane's centre and normal, and a grid of the centres.
    fn placed(&self, positions: &[DVec3]) -> (Vec<[DVec3; 2]>, Grid) {
        let placed: Vec<_> = self.planes.iter().map(|plane| plane.placed(|atom| positions[atom])).collect();
        let grid = Grid::new(placed.iter().map(|plane| plane[0]).enumerate(), self.range.into());
        (placed, grid)
    }

    /// A plane's centre as seen from `origin`, its normal, and its strength.
    #[inline(always)]
    fn seen(&self, placed: &[[DVec3; 2]], plane: usize, origin: DVec3) -> [f32; 7] {
        let ([x, y, z], [a, b, c]) = (single(placed[plane][0] - origin), single(placed[plane][1]));
        [x, y, z, a, b, c, self.planes[plane].strength as f32]
    }

    /// For each atom, the sum of (1 − 3 cos² θ) / r³ in Å⁻³.
    pub fn measure(&self, positions: &[DVec3]) -> Vec<f32> {
        let (placed, grid) = self.placed(positions);
        let of_residue = |sources: &mut Sources<7>, atoms: &Range<usize>| {
            let (origin, radius) = bounding_sphere(&positions[atoms.clone()]);
            sources.refill(|sources| {
                let offer = |plane, _| sources.offer(self.seen(&placed, plane, origin), true);
                grid.for_each_near(origin, radius + f64::from(self.range), offer);
            });
            dispatch(Residue { anisotropy: self, sources, placed: &placed, positions, atoms: atoms.clone(), origin })
        };
        self.residues.par_iter().with_min_len(64).map_init(Sources::default, of_residue).collect::<Vec<_>>().concat()
    }

    /// The backward pass of [`Self::measure`].
    pub fn add_slopes(&self, positions: &[DVec3], upstream: &[f32], slopes: &mut Slopes) {
        let (placed, grid) = self.placed(positions);
        let (mut by_plane, mut near) = (vec![[DVec3::ZERO; 2]; placed.len()], Vec::new());
        for atoms in &self.residues {
            let (origin, radius) = bounding_sphere(&positions[atoms.clone()]);
            near.clear();
            grid.for_each_near(origin, radius + f64::from(self.range), |plane, _| near.push(plane));
            for atom in atoms.clone().filter(|&atom| upstream[atom] != 0.0) {
                for &plane in near.iter().filter(|&&plane| !self.own[atom].contains(&(plane as u32))) {
                    let ([centre, normal], weight) =
                        (placed[plane], f64::from(upstream[atom]) * self.planes[plane].strength);
                    let Some([by_offset, by_normal]) =
                        dipole_slopes(centre - positions[atom], normal, self.range.into())
                    else {
                        continue;
                    };
                    slopes.positions[atom] -= weight * by_offset;
                    by_plane[plane] =
                        [by_plane[plane][0] + weight * by_offset, by_plane[plane][1] + weight * by_normal];
                }
            }
        }
        for (plane, [by_centre, by_normal]) in self.planes.iter().zip(by_plane) {
            plane.corners.iter().for_each(|&atom| slopes.positions[atom] += by_centre / plane.corners.len() as f64);
            let value = |positions: &[DVec3]| by_normal.dot(plane.placed(|atom| positions[atom])[1]);
            add_slopes(&mut slopes.scratch, &plane.corners, &mut slopes.positions, value);
        }
    }
}

/// The work for one residue, which is compiled once for each instruction set.
struct Residue<'a> {
    anisotropy: &'a Anisotropy,
    sources: &'a Sources<7>,
    placed: &'a [[DVec3; 2]],
    positions: &'a [DVec3],
    atoms: Range<usize>,
    origin: DVec3,
}

impl WithSimd for Residue<'_> {
    type Output = Vec<f32>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) -> Vec<f32> {
        let Self { anisotropy, sources, placed, positions, atoms, origin } = self;
        let (mut all, range) = (Vec::with_capacity(atoms.len()), anisotropy.range);
        for atom in atoms {
            let [mut sum] = sources.sum(
                single(positions[atom] - origin),
                #[inline(always)]
                |plane| [dipole(plane, range)],
            );
            for &plane in &anisotropy.own[atom] {
                sum -= f64::from(dipole(anisotropy.seen(placed, plane as usize, positions[atom]), range));
            }
            all.push(sum as f32);
        }
        all
    }
}

/// It levels off inside 2 Å, where only clashes reach.
#[inline(always)]
fn dipole([x, y, z, a, b, c, strength]: [f32; 7], range: f32) -> f32 {
    let (squared, along) = (x * x + y * y + z * z + 1e-12, x * a + y * b + z * c);
    let radial = fade(squared.sqrt(), range - 3.0, range) / (squared * (squared * squared * squared + 64.0).sqrt());
    strength * (squared - 3.0 * along * along) * radial
}

/// The slopes of [`dipole`] by the offset and by the normal, at a strength of 1. Out of range there are none.
fn dipole_slopes(offset: DVec3, normal: DVec3, range: f64) -> Option<[DVec3; 2]> {
    let (squared, along) =
        (Some(offset.length_squared() + 1e-12).filter(|&own| own < range * range)?, offset.dot(normal));
    let (distance, sixth) = (squared.sqrt(), squared * squared * squared + 64.0);
    let (falling, t) = ((squared * sixth.sqrt()).recip(), ((range - distance) / 3.0).min(1.0));
    let radial = t * t * (3.0 - 2.0 * t) * falling;
    let by_squared = -t * (1.0 - t) / distance * falling - radial * (squared.recip() + 1.5 * squared * squared / sixth);
    let by_offset =
        2.0 * (radial + (squared - 3.0 * along * along) * by_squared) * offset - 6.0 * along * radial * normal;
    Some([by_offset, -6.0 * along * radial * offset])
}
