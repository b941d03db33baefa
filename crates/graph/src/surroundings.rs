//! What each atom feels of all others: the electric field and crowding.
//!
//! The atoms of a residue share one search for sources, so the time is linear in the atoms.

use std::ops::Range;

use nmr_molecule::{DVec3, Element, Grid, Topology};
use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use crate::connectivity::Connectivity;
use crate::fields;
use crate::lanes::{Sources, bounding_sphere, decay, dispatch, fade, single};

/// In Å: how far other atoms are felt.
const ATOM_RANGE: f32 = 9.5;

/// Sums over what is around one atom.
#[derive(Clone, Default)]
pub(crate) struct Surroundings {
    /// In e/Å².
    pub field: DVec3,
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
}

/// What to sum, for one topology.
#[derive(Clone, Debug)]
pub(crate) struct Sensors {
    atoms: Vec<Sensor>,
    residues: Vec<Range<usize>>,
}

/// The sources around one residue. After its position, each has the values named.
#[derive(Default)]
struct Around {
    /// The charge.
    charges: Sources<4>,
    /// 1 if it is beyond the adjacent residues.
    heavy: Sources<4>,
}

impl Sensors {
    pub(crate) fn new(topology: &Topology, connectivity: &Connectivity) -> Self {
        let charges = fields::charges(topology);
        let charged = |atom: usize| connectivity.close_to(atom).filter(|close| charges[close.0] != 0.0);
        let sensor = |(index, atom): (usize, &nmr_molecule::Atom)| Sensor {
            charge: charges[index] as f32,
            heavy: atom.element != Element::H,
            backbone: matches!(atom.name.as_str(), "N" | "CA" | "C"),
            close_charges: charged(index).map(|close| close.0 as u32).collect(),
        };
        let residues = topology.residues().iter().map(|residue| residue.atoms.clone()).collect();
        Self { atoms: topology.atoms().iter().enumerate().map(sensor).collect(), residues }
    }

    pub(crate) fn measure(&self, connectivity: &Connectivity, positions: &[DVec3]) -> Vec<Surroundings> {
        let grid = |felt: fn(&Sensor) -> bool| {
            let atoms = (0..self.atoms.len()).filter(|&atom| felt(&self.atoms[atom]));
            Grid::new(atoms.map(|atom| (atom, positions[atom])), f64::from(ATOM_RANGE) / 2.0)
        };
        let (charged, heavy) = rayon::join(|| grid(|atom| atom.charge != 0.0), || grid(|atom| atom.heavy));
        let of_residue = |around: &mut Around, atoms: &Range<usize>| {
            let (origin, radius) = bounding_sphere(&positions[atoms.clone()]);
            let reach = radius + f64::from(ATOM_RANGE);
            gather(&mut around.charges, &charged, origin, reach, |other| self.atoms[other].charge);
            let adjacent = connectivity.adjacent_residues(atoms.start);
            let distant = |other| adjacent.iter().fold(true, |all, &near| all & (near != connectivity.residue(other)));
            gather(&mut around.heavy, &heavy, origin, reach, |other| f32::from(distant(other)));
            dispatch(Residue { sensors: self, around, positions, atoms: atoms.clone(), origin })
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

/// The work for one residue, which is compiled once for each instruction set.
struct Residue<'a> {
    sensors: &'a Sensors,
    around: &'a Around,
    positions: &'a [DVec3],
    atoms: Range<usize>,
    origin: DVec3,
}

impl WithSimd for Residue<'_> {
    type Output = Vec<Surroundings>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) -> Vec<Surroundings> {
        let Self { sensors, around, positions, atoms, origin } = self;
        let (mut all, mut close) = (Vec::with_capacity(atoms.len()), Sources::default());
        for atom in atoms {
            let (sensor, point) = (&sensors.atoms[atom], single(positions[atom] - origin));
            close.refill(|close| {
                for &other in &sensor.close_charges {
                    let [x, y, z] = single(positions[other as usize] - origin);
                    close.offer([x, y, z, sensors.atoms[other as usize].charge], true);
                }
            });
            all.push(Surroundings {
                field: DVec3::from(around.charges.sum(point, coulomb)) - DVec3::from(close.sum(point, coulomb)),
                counts: around.heavy.sum(point, crowding),
                contacts: if sensor.backbone { around.heavy.sum(point, contact)[0] } else { 0.0 },
            });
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
