//! What each atom feels of all others: the electric field, ring currents, peptide anisotropy and crowding.
//!
//! The atoms of a residue share one search for sources, so the time is linear in the atoms.

use std::ops::Range;

use nmr_molecule::{DVec3, Element, Grid, Topology};
use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use crate::connectivity::Connectivity;
use crate::fields::{self, Dipoles, Plane};
use crate::lanes::{Sources, decay, dispatch, fade, single};

/// In Å: how far rings, peptide groups and all other atoms are felt.
const RANGES: [f32; 2] = [13.0, 9.0];
const ATOM_RANGE: f32 = 9.5;

/// Sums over what is around one atom.
#[derive(Clone, Default)]
pub(crate) struct Surroundings {
    /// In e/Å².
    pub field: DVec3,
    /// The sums of (1 − 3 cos² θ) / r³ over rings and over peptide groups, in Å⁻³.
    pub dipoles: [f64; 2],
    /// Heavy atoms within 4.5 Å and 9 Å.
    pub counts: [f64; 2],
    /// For N, CA and C, the sum of exp(−r / Å) over heavy atoms beyond the adjacent residues, as in Zhang and
    /// Brüschweiler's model.
    pub contacts: f64,
}

#[derive(Clone, Debug)]
struct Sensor {
    charge: f32,
    heavy: bool,
    backbone: bool,
    /// The charges up to three bonds away. They act through the bonds, which the labels and torsions describe.
    close_charges: Box<[u32]>,
    /// The rings and the peptide groups that it is part of, which do not act on it.
    own_planes: [Box<[u32]>; 2],
}

/// What to sum, for one topology.
#[derive(Clone, Debug)]
pub(crate) struct Sensors {
    atoms: Vec<Sensor>,
    residues: Vec<Range<usize>>,
    /// The rings, and the peptide groups.
    planes: [Vec<Plane>; 2],
}

/// The sources around one residue. After its position, each has the values named.
#[derive(Default)]
struct Around {
    /// The charge.
    charges: Sources<4>,
    /// 1 if it is beyond the adjacent residues.
    heavy: Sources<4>,
    /// The normal, and the strength.
    planes: [Sources<7>; 2],
}

impl Sensors {
    pub(crate) fn new(topology: &Topology, connectivity: &Connectivity) -> Self {
        let (charges, planes) = (fields::charges(topology), [Plane::rings(topology), Plane::peptides(topology)]);
        let mut own = vec![[Vec::new(), Vec::new()]; charges.len()];
        for (kind, planes) in planes.iter().enumerate() {
            (0..)
                .zip(planes)
                .for_each(|(index, plane)| plane.members.iter().for_each(|&atom| own[atom][kind].push(index)));
        }
        let charged = |atom: usize| connectivity.close_to(atom).filter(|close| charges[close.0] != 0.0);
        let sensor = |(index, (atom, own)): (usize, (&nmr_molecule::Atom, [Vec<u32>; 2]))| Sensor {
            charge: charges[index] as f32,
            heavy: atom.element != Element::H,
            backbone: matches!(atom.name.as_str(), "N" | "CA" | "C"),
            close_charges: charged(index).map(|close| close.0 as u32).collect(),
            own_planes: own.map(Into::into),
        };
        let residues = topology.residues().iter().map(|residue| residue.atoms.clone()).collect();
        Self { atoms: topology.atoms().iter().zip(own).enumerate().map(sensor).collect(), residues, planes }
    }

    pub(crate) fn measure(&self, connectivity: &Connectivity, positions: &[DVec3]) -> Vec<Surroundings> {
        let grid = |felt: fn(&Sensor) -> bool| {
            let atoms = (0..self.atoms.len()).filter(|&atom| felt(&self.atoms[atom]));
            Grid::new(atoms.map(|atom| (atom, positions[atom])), f64::from(ATOM_RANGE) / 2.0)
        };
        let (charged, heavy) = rayon::join(|| grid(|atom| atom.charge != 0.0), || grid(|atom| atom.heavy));
        let dipoles = [0, 1].map(|kind| Dipoles::new(&self.planes[kind], positions, RANGES[kind].into()));
        let of_residue = |around: &mut Around, atoms: &Range<usize>| {
            let (origin, radius) = bounding_sphere(&positions[atoms.clone()]);
            let reach = radius + f64::from(ATOM_RANGE);
            gather(&mut around.charges, &charged, origin, reach, |other| self.atoms[other].charge);
            let adjacent = connectivity.adjacent_residues(atoms.start);
            let distant = |other| adjacent.iter().fold(true, |all, &near| all & (near != connectivity.residue(other)));
            gather(&mut around.heavy, &heavy, origin, reach, |other| f32::from(distant(other)));
            for ((sources, dipoles), range) in around.planes.iter_mut().zip(&dipoles).zip(RANGES) {
                sources.refill(|sources| {
                    dipoles.centres.for_each_near(origin, radius + f64::from(range), |plane, _| {
                        sources.offer(dipoles.seen_from(plane, origin), true)
                    });
                });
            }
            dispatch(Residue { sensors: self, around, dipoles: &dipoles, positions, atoms: atoms.clone(), origin })
        };
        self.residues.par_iter().with_min_len(16).map_init(Around::default, of_residue).collect::<Vec<_>>().concat()
    }
}

/// The points within `reach` of `origin`, each with its value.
fn gather(sources: &mut Sources<4>, grid: &Grid, origin: DVec3, reach: f64, value: impl Fn(usize) -> f32) {
    sources.refill(|sources| {
        grid.for_each_candidate(origin, reach, |other, offset| {
            let [x, y, z] = single(offset);
            sources.offer([x, y, z, value(other)], offset.length_squared() <= reach * reach);
        });
    });
}

fn bounding_sphere(points: &[DVec3]) -> (DVec3, f64) {
    let centre = points.iter().sum::<DVec3>() / points.len() as f64;
    (centre, points.iter().map(|point| point.distance_squared(centre)).fold(0.0, f64::max).sqrt())
}

/// The work for one residue, which is compiled once for each instruction set.
struct Residue<'a> {
    sensors: &'a Sensors,
    around: &'a Around,
    dipoles: &'a [Dipoles; 2],
    positions: &'a [DVec3],
    atoms: Range<usize>,
    origin: DVec3,
}

impl WithSimd for Residue<'_> {
    type Output = Vec<Surroundings>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) -> Vec<Surroundings> {
        let Self { sensors, around, dipoles, positions, atoms, origin } = self;
        let (mut all, mut close) = (Vec::with_capacity(atoms.len()), Sources::default());
        for atom in atoms {
            let (sensor, point) = (&sensors.atoms[atom], single(positions[atom] - origin));
            close.refill(|close| {
                for &other in &sensor.close_charges {
                    let [x, y, z] = single(positions[other as usize] - origin);
                    close.offer([x, y, z, sensors.atoms[other as usize].charge], true);
                }
            });
            let mut sums = Surroundings {
                field: DVec3::from(around.charges.sum(point, coulomb)) - DVec3::from(close.sum(point, coulomb)),
                counts: around.heavy.sum(point, crowding),
                contacts: if sensor.backbone { around.heavy.sum(point, contact)[0] } else { 0.0 },
                dipoles: [0.0; 2],
            };
            for kind in 0..2 {
                sums.dipoles[kind] = around.planes[kind].sum(
                    point,
                    #[inline(always)]
                    |plane| [dipole(plane, RANGES[kind])],
                )[0];
                for &plane in &sensor.own_planes[kind] {
                    sums.dipoles[kind] -=
                        f64::from(dipole(dipoles[kind].seen_from(plane as usize, positions[atom]), RANGES[kind]));
                }
            }
            all.push(sums);
        }
        all
    }
}

#[inline(always)]
fn coulomb([x, y, z, charge]: [f32; 4]) -> [f32; 3] {
    let squared = x * x + y * y + z * z;
    let distance = squared.sqrt();
    let factor = -charge * fade(distance, 5.0, ATOM_RANGE) / (squared * distance + 1.0);
    [x * factor, y * factor, z * factor]
}

#[inline(always)]
fn crowding([x, y, z, _]: [f32; 4]) -> [f32; 2] {
    let distance = (x * x + y * y + z * z).sqrt();
    [fade(distance, 4.0, 5.0), fade(distance, 8.5, ATOM_RANGE)]
}

#[inline(always)]
fn contact([x, y, z, distant]: [f32; 4]) -> [f32; 1] {
    let distance = (x * x + y * y + z * z).sqrt();
    [distant * decay(distance) * fade(distance, 6.0, 7.0)]
}

/// It levels off inside 2 Å, where only clashes reach.
#[inline(always)]
fn dipole([x, y, z, a, b, c, strength]: [f32; 7], range: f32) -> f32 {
    let (squared, along) = (x * x + y * y + z * z + 1e-12, x * a + y * b + z * c);
    let radial = fade(squared.sqrt(), range - 3.0, range) / (squared * (squared * squared * squared + 64.0).sqrt());
    strength * (squared - 3.0 * along * along) * radial
}
