//! Rebuilds missing heavy atoms, in the commonest rotamer that does not clash.

use glam::DVec3;

use crate::geometry::place;
use crate::template::{HeavyAtom, TERMINAL_OXYGEN, Torsion};
use crate::{Grid, Topology, add_slopes};

/// In Å: heavy atoms of different residues that are closer than this push each other away.
const CONTACT: f64 = 3.2;
/// The overlap, in Å², that a rotamer must save to beat the next commoner one.
const RARITY: f64 = 0.03;
/// In Å: residues whose first atoms are farther apart than this cannot touch.
const REACH: f64 = 18.0;
/// Departures from a rotamer's χ1 and χ2, in degrees.
const NUDGES: [f64; 3] = [0.0, -15.0, 15.0];

/// One missing atom in internal coordinates.
#[derive(Clone, Debug)]
pub(crate) struct Placement {
    atom: usize,
    path: [usize; 3],
    template: &'static HeavyAtom,
    /// In degrees.
    torsion: f64,
}

impl Placement {
    fn position(&self, positions: &[DVec3]) -> DVec3 {
        let (path, template) = (self.path.map(|atom| positions[atom]), self.template);
        place(path, template.length, template.angle.to_radians(), self.torsion.to_radians())
    }

    fn apply(&self, positions: &mut [DVec3]) {
        positions[self.atom] = self.position(positions);
    }

    /// Moves the slope by its atom to those that it is built on.
    pub(crate) fn pull_back(&self, positions: &mut [DVec3], gradient: &mut [DVec3]) {
        let (slope, anchor) = (std::mem::take(&mut gradient[self.atom]), self.path[2]);
        gradient[anchor] += slope;
        add_slopes(positions, &self.path, gradient, |own| slope.dot(self.position(own) - own[anchor]));
    }
}

/// Chooses a place for each heavy atom that has no source, and writes it to `positions`. It avoids the `hetero` atoms too.
/// Gives each atom after those that it is built on.
pub(crate) fn pack(
    topology: &Topology,
    sources: &[Option<usize>],
    hetero: &[DVec3],
    positions: &mut [DVec3],
) -> Vec<Placement> {
    let (present, missing): (Vec<_>, Vec<_>) = topology.heavy_atoms().partition(|&atom| sources[atom].is_some());
    if missing.is_empty() {
        return Vec::new();
    }
    let groups: Vec<_> = missing.chunk_by(|&a, &b| topology.atoms[a].residue == topology.atoms[b].residue).collect();
    let residue = |group: usize| topology.atoms[groups[group][0]].residue;
    let anchors: Vec<_> =
        (0..groups.len()).map(|group| positions[topology.residues[residue(group)].atoms.start]).collect();
    let nearby = Grid::new(anchors.iter().copied().enumerate(), REACH);
    let fixed =
        present.iter().map(|&atom| (atom, positions[atom])).chain((positions.len()..).zip(hetero.iter().copied()));
    let fixed = Grid::new(fixed, CONTACT);
    let mut chosen = vec![Vec::new(); groups.len()];
    // Each residue in turn avoids the file's atoms and the others' latest places. Later rounds undo early mistakes.
    for group in (0..3).flat_map(|_| 0..groups.len()) {
        let mut placed = Vec::new();
        nearby.for_each_near(anchors[group], REACH, |other, _| {
            if other != group && !chosen[other].is_empty() {
                placed.extend(groups[other].iter().map(|&atom| (atom, positions[atom])));
            }
        });
        let best = best_rotamer(topology, sources, residue(group), positions, [&fixed, &Grid::new(placed, CONTACT)]);
        best.iter().for_each(|placement| placement.apply(positions));
        chosen[group] = best;
    }
    chosen.concat()
}

fn best_rotamer(
    topology: &Topology,
    sources: &[Option<usize>],
    residue: usize,
    positions: &mut [DVec3],
    obstacles: [&Grid; 2],
) -> Vec<Placement> {
    let rotamers = topology.residues[residue].kind.rotamers();
    let mut best = (f64::INFINITY, Vec::new());
    for (rank, &rotamer) in rotamers.iter().chain(rotamers.is_empty().then_some(&&[][..])).enumerate() {
        for nudge in NUDGES.into_iter().flat_map(|first| NUDGES.map(|second| [first, second])) {
            let mut cost = RARITY * (rank as f64 + (nudge[0].abs() + 1.1 * nudge[1].abs()) / 12.0);
            if cost >= best.0 {
                continue;
            }
            let chi = |number: usize| rotamer[number - 1] + nudge.get(number - 1).unwrap_or(&0.0);
            let placements = placements(topology, sources, residue, chi);
            for placement in &placements {
                placement.apply(positions);
                cost += obstacles.map(|grid| overlap(topology, grid, placement.atom, positions)).iter().sum::<f64>();
            }
            if cost < best.0 {
                best = (cost, placements);
            }
        }
    }
    best.1
}

/// The sum of squared overlaps with other residues' atoms, and with the atom's own far backbone.
fn overlap(topology: &Topology, grid: &Grid, atom: usize, positions: &[DVec3]) -> f64 {
    let own = &topology.atoms[atom];
    let remote = own.name.contains(['E', 'Z', 'H']);
    let mut sum = 0.0;
    grid.for_each_near(positions[atom], CONTACT, |other, offset| {
        let other = topology.atoms.get(other);
        if other.is_none_or(|other| other.residue != own.residue || (remote && other.name.len() == 1)) {
            sum += (CONTACT - offset.length()).powi(2);
        }
    });
    sum
}

/// The missing atoms of a residue, each after those that it is built on.
fn placements(
    topology: &Topology,
    sources: &[Option<usize>],
    residue: usize,
    chi: impl Fn(usize) -> f64,
) -> Vec<Placement> {
    let kind = topology.residues[residue].kind;
    let find = |name: &str| topology.find(residue, name);
    let parent = |atom: usize| topology.atoms[atom].parent;
    let placement = |template: &'static HeavyAtom| {
        let atom = find(template.name).filter(|&atom| sources[atom].is_none())?;
        let (near, far) = (parent(atom)?, parent(parent(atom)?)?);
        // A branch that the file does have fixes the torsion of its missing twin.
        let twin = |number: usize| {
            kind.heavy_atoms().find_map(|other| match other.torsion {
                Torsion::Chi(same, offset) if same == number => {
                    find(other.name).filter(|&twin| sources[twin].is_some()).map(|twin| (twin, offset))
                }
                _ => None,
            })
        };
        // A carbonyl oxygen lies opposite its carbon's third neighbour.
        let is_third = |&other: &usize| {
            ![atom, far].contains(&other) && (sources[other].is_some() || topology.atoms[other].name == "O")
        };
        let (reference, torsion) =
            match (template.name, template.torsion, topology.heavy_neighbours(near).find(is_third)) {
                ("O" | "OXT", _, Some(third)) => (third, 180.0),
                ("CB", Torsion::Fixed(torsion), _) => (find("C")?, torsion),
                (_, Torsion::Fixed(torsion), _) => (parent(far)?, torsion),
                (_, Torsion::Chi(number, offset), _) => match twin(number) {
                    Some((twin, its_offset)) => (twin, offset - its_offset),
                    None => (parent(far)?, chi(number) + offset),
                },
            };
        Some(Placement { atom, path: [reference, far, near], template, torsion })
    };
    kind.heavy_atoms().chain([&TERMINAL_OXYGEN]).filter_map(placement).collect()
}
