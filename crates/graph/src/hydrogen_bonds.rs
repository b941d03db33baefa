//! Hydrogen bonds as smooth strengths, with no threshold.

use nmr_molecule::geometry::fade;
use nmr_molecule::{DVec3, Element, Grid, ResidueKind, Topology};

/// In Å, from the hydrogen to the acceptor: where a bond starts to fade, and where it is gone.
const FADE: [f64; 2] = [2.7, 3.6];

/// Sums over the hydrogen bonds of one atom.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Bonding {
    /// Each bond adds max(donor cosine, 0) · (2 Å / r)³.
    pub strength: f64,
    donor: f64,
    acceptor: f64,
}

impl Bonding {
    /// The strength, and the donor and acceptor cosines weighted by it. The cosines fade with the bond.
    pub(crate) fn describe(self) -> [f64; 3] {
        [self.strength, self.donor / (self.strength + 0.1), self.acceptor / (self.strength + 0.1)]
    }
}

/// The atoms that can take part.
#[derive(Clone, Debug)]
pub(crate) struct Partners {
    /// Each hydrogen, its carrier, and whether that is polar.
    donors: Vec<(usize, usize, bool)>,
    /// Each acceptor, and the heavy atoms that it is bonded to.
    acceptors: Vec<(usize, Vec<usize>)>,
    /// For each atom, the hydrogens or acceptors whose bonds are its own: itself, or those that it carries.
    own: Vec<Box<[usize]>>,
}

/// The hydrogens and terminal oxygens that an atom carries.
pub(crate) fn outer_atoms(topology: &Topology, index: usize) -> impl Iterator<Item = usize> {
    let atoms = topology.atoms();
    let bonded = atoms[index].bonded.iter().copied();
    bonded.filter(|&other| atoms[other].bonded.len() == 1 && atoms[other].element != Element::S)
}

impl Partners {
    pub(crate) fn new(topology: &Topology) -> Self {
        let atoms = topology.atoms();
        let donors = |carrier: usize| {
            topology.hydrogens(carrier).map(move |h| (h, carrier, atoms[carrier].element != Element::C))
        };
        let in_histidine_ring = |k: usize| {
            let kind = atoms[k].likeness.as_ref().map_or(topology.residue_of(k).kind, |likeness| likeness.kind);
            kind == ResidueKind::His && atoms[k].name != "N"
        };
        let accepts = |&atom: &usize| match atoms[atom].element {
            Element::N => atoms[atom].bonded.len() <= 2 && in_histidine_ring(atom),
            element => element == Element::O,
        };
        let acceptors =
            topology.heavy_atoms().filter(accepts).map(|atom| (atom, topology.heavy_neighbours(atom).collect()));
        let own = |(index, atom): (usize, &nmr_molecule::Atom)| {
            let outer: Box<[_]> = outer_atoms(topology, index).collect();
            let is_bare_ring_nitrogen = atom.element == Element::N && atom.parent.is_some() && outer.is_empty();
            let is_partner = matches!(atom.element, Element::H | Element::O) || is_bare_ring_nitrogen;
            if is_partner { [index].into() } else { outer }
        };
        let donors = topology.heavy_atoms().flat_map(donors).collect();
        Self { donors, acceptors: acceptors.collect(), own: atoms.iter().enumerate().map(own).collect() }
    }

    pub(crate) fn can_bond(&self, atom: usize) -> bool {
        !self.own[atom].is_empty()
    }

    /// Averages [`Bonding::describe`] over the bonds that are an atom's own.
    pub(crate) fn own_bonds(&self, atom: usize, bonds: &[Bonding]) -> [f64; 3] {
        let (partners, add) = (&self.own[atom], |a: [f64; 3], b: [f64; 3]| [a[0] + b[0], a[1] + b[1], a[2] + b[2]]);
        partners.iter().map(|&k| bonds[k].describe().map(|value| value / partners.len() as f64)).fold([0.0; 3], add)
    }

    /// For each hydrogen, C–H included, the bonds that it gives. For each acceptor, those it takes from polar ones.
    pub(crate) fn bonds(&self, positions: &[DVec3]) -> Vec<Bonding> {
        let grid = Grid::new(self.acceptors.iter().map(|acceptor| positions[acceptor.0]).enumerate(), FADE[1]);
        let mut sums = vec![Bonding::default(); positions.len()];
        for &(hydrogen, carrier, polar) in &self.donors {
            let bond = (positions[hydrogen] - positions[carrier]).normalize_or_zero();
            grid.for_each_near(positions[hydrogen], FADE[1], |index, offset| {
                let (acceptor, bases) = &self.acceptors[index];
                let outward: DVec3 = bases.iter().map(|&base| positions[*acceptor] - positions[base]).sum();
                let (distance, direction) = (offset.length(), offset.normalize_or_zero());
                let cosines = [bond.dot(direction), -outward.normalize_or_zero().dot(direction)];
                // Levels off inside 1.6 Å, which is a fault of the model and not a stronger bond.
                let radial = 8.0 / (distance.powi(6) + 1.6f64.powi(6)).sqrt();
                let strength = cosines[0].max(0.0) * radial * fade(distance, FADE[0], FADE[1]);
                for atom in [hydrogen].into_iter().chain(polar.then_some(*acceptor)) {
                    sums[atom].strength += strength;
                    sums[atom].donor += strength * cosines[0];
                    sums[atom].acceptor += strength * cosines[1];
                }
            });
        }
        sums
    }
}
