//! Places every hydrogen from the heavy atoms, at nuclear bond lengths.

use std::f64::consts::{PI, TAU};

use glam::DVec3;

use crate::geometry::{fade, placer};
use crate::{Conformation, Element, Gradient, Grid, Topology, add_slopes};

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
        place_hydrogens(self, self.hetero_carriers(), &mut positions, Hydroxyls::Mean);
        positions
    }

    /// Adds to a conformation's `gradient` the `slopes` by its [`Self::complex_positions`], which are `positions`.
    pub fn add_complex_slopes(&self, positions: &mut [DVec3], mut slopes: Vec<DVec3>, gradient: &mut Gradient) {
        through_hydrogens(self, self.hetero_carriers(), positions, &mut slopes);
        for (atom, own) in self.hetero.atoms.iter().zip(&mut gradient.hetero_positions) {
            *own += atom.place.map_or(DVec3::ZERO, |place| std::mem::take(&mut slopes[place]));
        }
        gradient.positions.iter_mut().zip(slopes).for_each(|(own, slope)| *own += slope);
    }

    /// The atoms of a complex whose hydrogens depend on its hetero groups.
    fn hetero_carriers(&self) -> impl Iterator<Item = usize> {
        let is_hetero = |atom: usize| self.atoms[atom].likeness.is_some();
        self.heavy_atoms().filter(move |&atom| is_hetero(atom) || self.heavy_neighbours(atom).any(is_hetero))
    }
}

/// Fills in the entries of `positions` for the hydrogens of some heavy atoms.
pub(crate) fn place_hydrogens(
    topology: &Topology,
    carriers: impl Iterator<Item = usize>,
    positions: &mut [DVec3],
    hydroxyls: Hydroxyls,
) {
    let oxygens = oxygens(topology, positions);
    for carrier in carriers {
        let (atom, centre) = (&topology.atoms[carrier], positions[carrier]);
        let (heavy, hydrogens) = atom.bonded.split_at(topology.heavy_neighbours(carrier).count());
        if !hydrogens.is_empty() {
            let acceptors = acceptors(topology, positions, &oxygens, carrier);
            for (&hydrogen, direction) in hydrogens.iter().zip(directions(
                topology,
                positions,
                carrier,
                [heavy, hydrogens, &acceptors],
                hydroxyls,
            )) {
                positions[hydrogen] = centre + bond_length(atom.element, atom.planar) * direction;
            }
        }
    }
}

/// Moves the slopes by the hydrogens of some heavy atoms to the atoms that place them.
pub(crate) fn through_hydrogens(
    topology: &Topology,
    carriers: impl Iterator<Item = usize>,
    positions: &mut [DVec3],
    gradient: &mut [DVec3],
) {
    let (oxygens, mut placing) = (oxygens(topology, positions), Vec::new());
    for carrier in carriers {
        let atom = &topology.atoms[carrier];
        let (heavy, hydrogens) = atom.bonded.split_at(topology.heavy_neighbours(carrier).count());
        let slopes = [0, 1, 2].map(|k| hydrogens.get(k).map_or(DVec3::ZERO, |&own| std::mem::take(&mut gradient[own])));
        if slopes == [DVec3::ZERO; 3] {
            continue;
        }
        gradient[carrier] += slopes.iter().sum::<DVec3>();
        let (acceptors, length) =
            (acceptors(topology, positions, &oxygens, carrier), bond_length(atom.element, atom.planar));
        let beyond = heavy.iter().filter(|_| heavy.len() == 1).flat_map(|&parent| topology.heavy_neighbours(parent));
        placing.clear();
        placing.extend([&carrier].into_iter().chain(heavy).chain(&acceptors).copied().chain(beyond));
        add_slopes(positions, &placing, gradient, |positions| {
            let directions = directions(topology, positions, carrier, [heavy, hydrogens, &acceptors], Hydroxyls::Mean);
            length * (0..3).map(|k| slopes[k].dot(directions[k])).sum::<f64>()
        });
    }
}

fn oxygens(topology: &Topology, positions: &[DVec3]) -> Grid {
    let oxygens = topology.heavy_atoms().filter(|&atom| topology.atoms[atom].element == Element::O);
    Grid::new(oxygens.map(|atom| (atom, positions[atom])), 4.0)
}

/// The oxygens that can attract the hydrogen of a hydroxyl or thiol group.
fn acceptors(topology: &Topology, positions: &[DVec3], oxygens: &Grid, carrier: usize) -> Vec<usize> {
    let (element, mut acceptors) = (topology.atoms[carrier].element, Vec::new());
    if matches!(element, Element::O | Element::S) {
        oxygens.for_each_near(positions[carrier], bond_length(element, false) + ATTRACTION_RANGE, |oxygen, _| {
            acceptors.extend((oxygen != carrier).then_some(oxygen));
        });
    }
    acceptors
}

/// The directions of an atom's hydrogens, given its `heavy` neighbours.
fn directions(
    topology: &Topology,
    positions: &[DVec3],
    carrier: usize,
    [heavy, hydrogens, acceptors]: [&[usize]; 3],
    hydroxyls: Hydroxyls,
) -> [DVec3; 3] {
    let atom = &topology.atoms[carrier];
    let centre = positions[carrier];
    let bond = |other: usize| (positions[other] - centre).normalize_or_zero();
    let opposite = -heavy.iter().map(|&other| bond(other)).sum::<DVec3>().normalize_or_zero();
    match *heavy {
        [parent] if matches!(atom.element, Element::O | Element::S) => {
            [hydroxyl(topology, positions, acceptors, [parent, carrier], hydroxyls); 3]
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
            torsions.map(placer(path, 1.0, angle)).map(|point| point - centre)
        }
        // IUPAC numbers a methylene's protons by handedness: H2 lies a third of a turn on from the next heavy atom.
        [parent, next] if !atom.planar => {
            let (sin, cos) = 54f64.to_radians().sin_cos();
            let normal = bond(next).cross(bond(parent)).normalize_or_zero();
            [1.0, -1.0, -1.0].map(|side| opposite * cos + normal * side * sin)
        }
        _ => [opposite; 3],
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
    acceptors: &[usize],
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
    let angle = match (choice, topology.atoms[carrier].element) {
        (Hydroxyls::Likeliest, Element::S) => THIOL,
        _ => TETRAHEDRAL,
    };
    let at = placer([reference, positions[parent], centre], length, angle);
    let scored = (0..12).map(|step| {
        let torsion = TAU * f64::from(step) / 12.0;
        let bond = at(torsion) - centre;
        let preference = if on_ring { 1.5 * (2.0 * torsion).cos() } else { -0.5 * (3.0 * torsion).cos() };
        let attraction: f64 = acceptors
            .iter()
            .map(|&oxygen| fade((positions[oxygen] - centre).distance(bond), 1.6, ATTRACTION_RANGE))
            .sum();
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
