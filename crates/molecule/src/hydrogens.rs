//! Places every hydrogen from the heavy atoms, at nuclear bond lengths.

use std::f64::consts::{PI, TAU};

use glam::DVec3;

use crate::geometry::{fade, place};
use crate::{Conformation, Element, Grid, Topology};

const TETRAHEDRAL: f64 = 109.5 * PI / 180.0;
const THIOL: f64 = 97.0 * PI / 180.0;
const TRIGONAL: f64 = 120.0 * PI / 180.0;
/// In Å: the farthest that an oxygen attracts a hydroxyl hydrogen.
const ATTRACTION_RANGE: f64 = 2.9;

/// Where a hydroxyl or thiol hydrogen goes.
#[derive(Clone, Copy)]
pub(crate) enum Hydroxyls {
    /// On its mean direction as it turns. That moves smoothly, and tilts towards the axis where the hydrogen has no
    /// clear preference.
    Mean,
    /// On its likeliest direction. That is a real geometry, as a tensor needs, but can jump between rotamers.
    Likeliest,
}

impl Topology {
    /// Moves the hydrogens among `positions`, which has one for each atom, to where the heavy atoms put them.
    pub fn place_hydrogens(&self, positions: &mut [DVec3]) {
        place_hydrogens(self, self.heavy_atoms(), positions, Hydroxyls::Mean);
    }

    /// The positions of a complex's atoms, from a conformation of its protein.
    pub fn complex_positions(&self, conformation: &Conformation) -> Vec<DVec3> {
        let mut positions = conformation.positions.clone();
        positions.resize(self.atoms.len(), DVec3::ZERO);
        for (atom, &position) in self.hetero.atoms.iter().zip(&conformation.hetero_positions) {
            atom.place.into_iter().for_each(|place| positions[place] = position);
        }
        let is_hetero = |atom: usize| self.atoms[atom].likeness.is_some();
        let carriers = self.heavy_atoms().filter(|&atom| is_hetero(atom) || self.heavy_neighbours(atom).any(is_hetero));
        place_hydrogens(self, carriers, &mut positions, Hydroxyls::Mean);
        positions
    }
}

/// Fills in the entries of `positions` for the hydrogens of some heavy atoms.
pub(crate) fn place_hydrogens(
    topology: &Topology,
    carriers: impl Iterator<Item = usize>,
    positions: &mut [DVec3],
    hydroxyls: Hydroxyls,
) {
    let oxygens = topology.heavy_atoms().filter(|&atom| topology.atoms[atom].element == Element::O);
    let oxygens = Grid::new(oxygens.map(|atom| (atom, positions[atom])), 4.0);
    for carrier in carriers {
        let atom = &topology.atoms[carrier];
        let (heavy, hydrogens) = atom.bonded.split_at(topology.heavy_neighbours(carrier).count());
        if hydrogens.is_empty() {
            continue;
        }
        let centre = positions[carrier];
        let bond = |other: usize| (positions[other] - centre).normalize_or_zero();
        let opposite = -heavy.iter().map(|&other| bond(other)).sum::<DVec3>().normalize_or_zero();
        let directions = match *heavy {
            [parent] if matches!(atom.element, Element::O | Element::S) => {
                [hydroxyl(topology, positions, &oxygens, [parent, carrier], hydroxyls); 3]
            }
            [parent] => {
                let reference = topology.heavy_neighbours(parent).find(|&other| other != carrier).unwrap_or(carrier);
                let path = [reference, parent, carrier].map(|atom| positions[atom]);
                let (angle, torsions) = match (atom.planar, hydrogens.len()) {
                    // An amide after a gap, as at φ = −90°.
                    (true, 1) => (TRIGONAL, [0.5 * PI; 3]),
                    (true, _) => (TRIGONAL, [0.0, PI, PI]),
                    (false, _) => (TETRAHEDRAL, [PI, -PI / 3.0, PI / 3.0]),
                };
                torsions.map(|torsion| place(path, 1.0, angle, torsion) - centre)
            }
            // IUPAC numbers a methylene's protons by handedness: H2 lies a third of a turn on from the next heavy atom.
            [parent, next] if !atom.planar => {
                let (sin, cos) = 54f64.to_radians().sin_cos();
                let normal = bond(next).cross(bond(parent)).normalize_or_zero();
                [1.0, -1.0, -1.0].map(|side| opposite * cos + normal * side * sin)
            }
            _ => [opposite; 3],
        };
        for (&hydrogen, direction) in hydrogens.iter().zip(directions) {
            positions[hydrogen] = centre + bond_length(atom.element, atom.planar) * direction;
        }
    }
}

fn bond_length(carrier: Element, planar: bool) -> f64 {
    match carrier {
        Element::N => 1.02,
        Element::O => 0.97,
        Element::S => 1.34,
        _ if planar => 1.08,
        _ => 1.09,
    }
}

/// The direction of a hydroxyl or thiol hydrogen, which prefers oxygens that it can bond to.
fn hydroxyl(
    topology: &Topology,
    positions: &[DVec3],
    oxygens: &Grid,
    [parent, carrier]: [usize; 2],
    choice: Hydroxyls,
) -> DVec3 {
    let centre = positions[carrier];
    let length = bond_length(topology.atoms[carrier].element, false);
    let on_ring = topology.atoms[parent].planar;
    let mut flanks = topology.heavy_neighbours(parent).filter(|&other| other != carrier).map(|other| positions[other]);
    let reference = match (flanks.next(), flanks.next()) {
        (Some(one), Some(other)) if on_ring => positions[parent] + one - other,
        (one, _) => one.unwrap_or(centre),
    };
    let mut acceptors = Vec::new();
    oxygens.for_each_near(centre, length + ATTRACTION_RANGE, |oxygen, offset| {
        acceptors.extend((oxygen != carrier).then_some(offset));
    });
    let angle = match (choice, topology.atoms[carrier].element) {
        (Hydroxyls::Likeliest, Element::S) => THIOL,
        _ => TETRAHEDRAL,
    };
    let scored = (0..12).map(|step| {
        let torsion = TAU * f64::from(step) / 12.0;
        let bond = place([reference, positions[parent], centre], length, angle, torsion) - centre;
        let preference = if on_ring { 1.5 * (2.0 * torsion).cos() } else { -0.5 * (3.0 * torsion).cos() };
        let attraction: f64 = acceptors.iter().map(|oxygen| fade(oxygen.distance(bond), 1.6, ATTRACTION_RANGE)).sum();
        (bond, preference + 4.0 * attraction.min(4.0))
    });
    match choice {
        Hydroxyls::Mean => scored.map(|(bond, score)| bond * score.exp()).sum::<DVec3>().normalize_or_zero(),
        Hydroxyls::Likeliest => {
            // Among equal rotamers, it points away from its residue's N: a choice that no name or rotation changes.
            let nitrogen = positions[topology.residue_of(carrier).atoms.start];
            let score = |(bond, score): &(DVec3, f64)| score + 0.1 * nitrogen.distance(centre + bond);
            scored.max_by(|a, b| score(a).total_cmp(&score(b))).map_or(DVec3::ZERO, |best| best.0.normalize_or_zero())
        }
    }
}
