//! Classical effects at a distance: ring currents, peptide anisotropy and the electric field.

use nmr_molecule::geometry::fade;
use nmr_molecule::{DVec3, Element, Grid, ResidueKind, Topology};

use crate::Chemistry;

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
        rings.collect()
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

/// Planes at their places in one conformation.
pub(crate) struct Dipoles<'a> {
    planes: &'a [Plane],
    normals: Vec<DVec3>,
    centres: Grid,
    /// In Å: where the effect has faded to nothing.
    range: f64,
}

impl<'a> Dipoles<'a> {
    pub(crate) fn new(planes: &'a [Plane], positions: &[DVec3], range: f64) -> Self {
        let corners = |plane: &'a Plane| plane.corners.iter().map(|&atom| positions[atom]);
        let centre = |plane: &'a Plane| corners(plane).sum::<DVec3>() / plane.corners.len() as f64;
        let normal = |plane: &'a Plane| {
            let centre = centre(plane);
            let sides = corners(plane).zip(corners(plane).cycle().skip(1));
            sides.map(|(from, to)| (from - centre).cross(to - centre)).sum::<DVec3>().normalize_or_zero()
        };
        let centres = Grid::new(planes.iter().map(centre).enumerate(), range);
        Self { planes, normals: planes.iter().map(normal).collect(), centres, range }
    }

    /// The sum of (1 − 3 cos² θ) / r³ at an atom, in Å⁻³. It levels off inside 2 Å, where only clashes reach.
    pub(crate) fn at(&self, atom: usize, position: DVec3) -> f64 {
        let mut sum = 0.0;
        self.centres.for_each_near(position, self.range, |index, offset| {
            let (plane, squared) = (&self.planes[index], offset.length_squared().max(1e-6));
            if !plane.members.contains(&atom) {
                let angular = 1.0 - 3.0 * offset.dot(self.normals[index]).powi(2) / squared;
                let radial = fade(squared.sqrt(), self.range - 3.0, self.range) / (squared.powi(3) + 64.0).sqrt();
                sum += plane.strength * angular * radial;
            }
        });
        sum
    }
}

/// Partial charges in e. Each polar bond is a dipole, and water screens a charged group to half of its charge.
pub(crate) fn charges(topology: &Topology) -> Vec<f64> {
    let atoms = topology.atoms();
    let mut charges = vec![0.0; atoms.len()];
    for (index, atom) in atoms.iter().enumerate() {
        let Some(parent) = atom.parent else { continue };
        let polarity = match (atom.element, atoms[parent].element) {
            (Element::H, Element::N) => 0.3,
            (Element::H, Element::O) => 0.4,
            (Element::O, _) if atom.planar => -0.5,
            (Element::O, _) => -0.2,
            _ => 0.0,
        };
        charges[index] += polarity;
        charges[parent] -= polarity;
    }
    for atom in topology.heavy_atoms().filter(|&atom| atoms[atom].element != Element::C) {
        let sharing =
            if topology.residue_of(atom).kind == ResidueKind::His { 2 } else { topology.equivalents(atom).count() };
        charges[atom] += 0.5 * f64::from(Chemistry::new(topology, atom).group_charge()) / sharing as f64;
    }
    charges
}
