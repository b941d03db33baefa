//! The work that several blocks need. Each part is done once, and only if a block asks for it.

use std::cell::OnceCell;
use std::sync::Arc;

use nmr_molecule::{DVec3, Topology};

use crate::connectivity::Connectivity;
use crate::dihedrals::{Angles, Torsions};
use crate::hydrogen_bonds::{Bonding, Partners};
use crate::surroundings::{Sensors, Surroundings};

type Lazy<A, B, C> = (OnceCell<A>, OnceCell<B>, OnceCell<C>);

/// What blocks prepare from. A block keeps the parts that it asks for, and gives them back for each frame.
pub(crate) struct SharedPreparation<'a> {
    pub topology: &'a Topology,
    connectivity: &'a Connectivity,
    parts: Lazy<Arc<Torsions>, Arc<Partners>, Arc<Sensors>>,
}

impl<'a> SharedPreparation<'a> {
    pub fn new(topology: &'a Topology, connectivity: &'a Connectivity) -> Self {
        Self { topology, connectivity, parts: Default::default() }
    }

    pub fn torsions(&self) -> Arc<Torsions> {
        self.parts.0.get_or_init(|| Torsions::new(self.topology).into()).clone()
    }

    pub fn partners(&self) -> Arc<Partners> {
        self.parts.1.get_or_init(|| Partners::new(self.topology).into()).clone()
    }

    pub fn sensors(&self) -> Arc<Sensors> {
        self.parts.2.get_or_init(|| Sensors::new(self.topology, self.connectivity).into()).clone()
    }

    /// The number of residues that come before those of the hetero groups.
    pub fn protein_residues(&self) -> usize {
        let (atoms, residues) = (self.topology.atoms(), self.topology.residues());
        residues.partition_point(|residue| atoms[residue.atoms.start].likeness.is_none())
    }

    /// The atoms N, CA and C of each residue that has them.
    pub fn backbones(&self) -> Vec<Option<[usize; 3]>> {
        (0..self.topology.residues().len()).map(|index| self.topology.find_all(index, ["N", "CA", "C"])).collect()
    }
}

/// One frame's coordinates, and the measurements that blocks derive their columns from.
pub(crate) struct FrameMeasurements<'a> {
    pub positions: &'a [DVec3],
    pub hetero_positions: &'a [DVec3],
    pub connectivity: &'a Connectivity,
    pub parts: Lazy<Vec<Angles>, Vec<Bonding>, Vec<Surroundings>>,
}

impl FrameMeasurements<'_> {
    /// Each residue's torsion angles.
    pub fn angles(&self, torsions: &Torsions) -> &[Angles] {
        self.parts.0.get_or_init(|| torsions.measure(self.positions))
    }

    /// Each atom's hydrogen bonds.
    pub fn hydrogen_bonds(&self, partners: &Partners) -> &[Bonding] {
        self.parts.1.get_or_init(|| partners.bonds(self.positions))
    }

    /// Each atom's sums over the atoms, rings and peptide groups around it.
    pub fn surroundings(&self, sensors: &Sensors) -> &[Surroundings] {
        self.parts.2.get_or_init(|| sensors.measure(self.connectivity, self.positions))
    }

    /// Fills scalar columns with a row for each atom.
    pub fn of_atoms<const N: usize>(&self, row: impl Fn(usize) -> [f64; N]) -> [Vec<f32>; 3] {
        scalars((0..self.positions.len()).map(|atom| row(atom).map(|value| value as f32)).collect())
    }

    /// Fills scalar columns with a row for each atom, which the atoms of a residue share. `row` also gets the residues
    /// that are bonded before it and after it.
    pub fn of_residues<const N: usize>(&self, row: impl Fn(usize, [Option<usize>; 2]) -> [f64; N]) -> [Vec<f32>; 3] {
        let of_residue = |(index, neighbours)| row(index, neighbours).map(|value| value as f32);
        let rows: Vec<_> = self.connectivity.neighbours().enumerate().map(of_residue).collect();
        scalars((0..self.positions.len()).map(|atom| rows[self.connectivity.residue(atom)]).collect())
    }
}

/// The values of a block that has only scalars.
pub(crate) fn scalars<const N: usize>(rows: Vec<[f32; N]>) -> [Vec<f32>; 3] {
    [rows.into_flattened(), Vec::new(), Vec::new()]
}

/// The slopes of some quantity by what blocks read of a frame.
pub(crate) struct Slopes {
    /// A copy of the frame's positions, for differences to be taken in.
    pub scratch: Vec<DVec3>,
    pub positions: Vec<DVec3>,
    /// Per radian, for each residue's torsion angles.
    pub angles: Vec<[f64; 8]>,
}
