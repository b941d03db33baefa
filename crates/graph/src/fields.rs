//! The sources of classical effects at a distance: rings, peptide groups and partial charges.

use nmr_molecule::{DVec3, Element, Grid, ResidueKind, Topology};

use crate::Chemistry;
use crate::lanes::single;

/// A flat group whose magnetic anisotropy acts as a point dipole along its normal.
#[derive(Clone, Debug)]
pub(crate) struct Plane {
    /// In order around the group.
    corners: Vec<usize>,
    /// Its own atoms, on which it does not act.
    pub members: Vec<usize>,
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

/// Planes at their places in one conformation.
pub(crate) struct Dipoles {
    /// Each one's centre, normal and strength.
    placed: Vec<(DVec3, [f32; 3], f32)>,
    pub centres: Grid,
}

impl Dipoles {
    /// `range` is the usual radius of a search, in Å.
    pub(crate) fn new<'a>(planes: &'a [Plane], positions: &[DVec3], range: f64) -> Self {
        let corners = |plane: &'a Plane| plane.corners.iter().map(|&atom| positions[atom]);
        let centre = |plane: &'a Plane| corners(plane).sum::<DVec3>() / plane.corners.len() as f64;
        let normal = |plane: &'a Plane| {
            let centre = centre(plane);
            let sides = corners(plane).zip(corners(plane).cycle().skip(1));
            sides.map(|(from, to)| (from - centre).cross(to - centre)).sum::<DVec3>().normalize_or_zero()
        };
        let placed: Vec<_> =
            planes.iter().map(|plane| (centre(plane), single(normal(plane)), plane.strength as f32)).collect();
        Self { centres: Grid::new(placed.iter().map(|plane| plane.0).enumerate(), range), placed }
    }

    /// A plane's centre as seen from `origin`, its normal, and its strength.
    #[inline(always)]
    pub(crate) fn seen_from(&self, plane: usize, origin: DVec3) -> [f32; 7] {
        let (centre, [a, b, c], strength) = self.placed[plane];
        let [x, y, z] = single(centre - origin);
        [x, y, z, a, b, c, strength]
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
        charges[atom] += 0.5 * Chemistry::new(topology, atom).share_of_charge();
    }
    charges
}
