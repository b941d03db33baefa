//! Takes the hetero atoms' positions from a frame. In a periodic box, each molecule is made whole beside the protein.

use glam::DVec3;

use crate::grid::PeriodicGrid;
use crate::whole::{CONTACT, OVERLAP, walks};
use crate::{Cell, Frame, Topology};

/// Where the hetero atoms are in a file, and the order in which to follow their bonds.
#[derive(Clone, Debug, Default)]
pub(crate) struct Placement {
    pub records: Vec<usize>,
    /// For each molecule, each atom with the one that it is reached from.
    walks: Vec<Vec<[usize; 2]>>,
}

impl Placement {
    pub(crate) fn new(topology: &Topology, records: Vec<usize>) -> Self {
        let bonded = |atom: usize| topology.hetero().atoms[atom].bonded.iter().copied();
        Self { walks: walks(vec![true; records.len()], bonded), records }
    }

    /// The hetero atoms' positions beside `protein`, which is whole already.
    pub(crate) fn positions(&self, topology: &Topology, protein: &[DVec3], frame: &Frame) -> Vec<DVec3> {
        let mut positions: Vec<_> = self.records.iter().map(|&record| frame.positions[record]).collect();
        let Some(cell) = frame.cell.filter(|_| !positions.is_empty()) else { return positions };
        let alphas = (0..topology.residues().len()).filter_map(|residue| topology.find(residue, "CA"));
        let grid = PeriodicGrid::new(alphas.map(|atom| (atom, protein[atom])), CONTACT, frame.cell);
        for walk in &self.walks {
            for &[atom, from] in walk {
                let shift = cell.lattice_part(positions[atom] - positions[from]);
                positions[atom] -= shift;
            }
            let bond = |&[atom, _]: &[usize; 2]| {
                // The alpha carbon is in place before any side chain is rebuilt.
                let partner = &topology.atoms()[*topology.hetero().atoms[atom].bonded_to_protein.first()?];
                Some(protein[topology.find(partner.residue, "CA")?] - positions[atom])
            };
            let probes = walk.iter().step_by(4).map(|step| positions[step[0]]);
            let shift = match walk.iter().find_map(bond) {
                Some(offset) => cell.lattice_part(offset),
                None => shift_to_protein(probes, (&grid, protein), cell),
            };
            walk.iter().for_each(|&[atom, _]| positions[atom] += shift);
        }
        positions
    }
}

/// The lattice vector that brings a molecule nearest to the protein's alpha carbons, but not onto them.
fn shift_to_protein(
    probes: impl Iterator<Item = DVec3>,
    (grid, protein): (&PeriodicGrid, &[DVec3]),
    cell: Cell,
) -> DVec3 {
    let mut images: Vec<(DVec3, f64)> = Vec::new();
    for probe in probes {
        grid.for_each_near(probe, |alpha, offset| {
            let shift = cell.lattice_part(protein[alpha] - probe - offset);
            match images.iter_mut().find(|image| image.0.distance(shift) < 1.0) {
                Some(image) => image.1 = image.1.min(offset.length()),
                None => images.push((shift, offset.length())),
            }
        });
    }
    // A molecule that touches the protein as it lies stays there, since frames that were fitted have a stale box.
    let distance = |&(shift, distance): &(DVec3, f64)| distance * if shift == DVec3::ZERO { 0.5 } else { 1.0 };
    let possible = images.into_iter().filter(|image| image.0 == DVec3::ZERO || image.1 > OVERLAP);
    possible.min_by(|a, b| distance(a).total_cmp(&distance(b))).map_or(DVec3::ZERO, |image| image.0)
}
