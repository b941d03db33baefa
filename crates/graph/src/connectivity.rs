//! How two atoms are related through bonds: the 18 connectivity descriptors of an edge.

use nmr_molecule::{Atom, Element, Topology};

/// Five for the kind of bond, four for bonds apart, seven for sequence separation, same ring and other chain.
pub const CONNECTIVITY_DESCRIPTORS: usize = 18;

/// The ways that two atoms stand in the bond graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Relation {
    Single,
    ToHydrogen,
    Conjugated,
    Peptide,
    Disulfide,
    TwoApart,
    ThreeApart,
    Farther,
}

const RELATIONS: usize = 8;
/// Sequence separations of 0, −1, +1, −2, +2, −3 or −4, and +3 or +4; then farther; then in another chain.
const SEPARATIONS: usize = 9;
const FARTHER: usize = 7;
const OTHER_CHAIN: usize = 8;

/// The descriptors of each kind of edge.
pub fn kind_descriptors() -> Vec<Vec<f32>> {
    let describe = |kind: usize| {
        let (relation, separation, same_ring) =
            (kind % RELATIONS, kind / RELATIONS % SEPARATIONS, kind / (RELATIONS * SEPARATIONS));
        let bonded = relation < Relation::TwoApart as usize;
        let set = [
            bonded.then_some(relation),
            Some(if bonded { 5 } else { relation + 1 }),
            (separation < FARTHER).then_some(9 + separation),
            (same_ring == 1).then_some(16),
            (separation == OTHER_CHAIN).then_some(17),
        ];
        (0..CONNECTIVITY_DESCRIPTORS).map(|column| f32::from(set.contains(&Some(column)))).collect()
    };
    (0..2 * SEPARATIONS * RELATIONS).map(describe).collect()
}

#[derive(Clone, Debug)]
pub(crate) struct Connectivity {
    /// For each atom, those up to three bonds away, in ascending order.
    close: Vec<Box<[(u32, Relation)]>>,
    /// For each atom, its residue, and one bit for each of the residue's rings that holds it.
    places: Vec<(u32, u8)>,
    /// For each atom, whether it is not a hydrogen.
    pub is_heavy: Vec<bool>,
    /// For each residue, its chain, and the residues from four before it to four after it.
    sequence: Vec<(usize, [Option<u32>; 9])>,
}

impl Connectivity {
    pub(crate) fn new(topology: &Topology) -> Self {
        let residues = topology.residues();
        let place = |atom: &Atom| {
            let rings = residues[atom.residue].kind.rings().iter().enumerate();
            let residue = atom.likeness.as_ref().map_or(atom.residue, |likeness| likeness.host);
            (residue as u32, rings.map(|(bit, ring)| u8::from(ring.contains(&atom.name.as_str())) << bit).sum())
        };
        let window = |index: usize| {
            let mut window = [Some(index as u32); 9];
            for step in 1..=4 {
                window[4 - step] =
                    window[5 - step].and_then(|k| residues[k as usize].before.residue()).map(|k| k as u32);
                window[4 + step] =
                    window[3 + step].and_then(|k| residues[k as usize].after.residue()).map(|k| k as u32);
            }
            (residues[index].chain, window)
        };
        let close = (0..topology.atoms().len()).map(|atom| within_three_bonds(topology, atom)).collect();
        let mut places: Vec<(u32, u8)> = topology.atoms().iter().map(place).collect();
        for (number, (ring, _)) in topology.hetero_rings().enumerate() {
            ring.into_iter().for_each(|atom| places[atom].1 |= 1 << (7 - number % 8));
        }
        let is_heavy = topology.atoms().iter().map(|atom| atom.element != Element::H).collect();
        Self { close, places, is_heavy, sequence: (0..residues.len()).map(window).collect() }
    }

    /// The atoms up to three bonds away.
    pub(crate) fn close_to(&self, atom: usize) -> impl Iterator<Item = (usize, Relation)> {
        self.close[atom].iter().map(|&(other, relation)| (other as usize, relation))
    }

    pub(crate) fn bonded_to(&self, atom: usize) -> impl Iterator<Item = usize> {
        self.close_to(atom).filter(|close| close.1 < Relation::TwoApart).map(|close| close.0)
    }

    pub(crate) fn relation(&self, atom: usize, other: usize) -> Relation {
        let close = &self.close[atom];
        close.binary_search_by_key(&(other as u32), |entry| entry.0).map_or(Relation::Farther, |found| close[found].1)
    }

    pub(crate) fn residue(&self, atom: usize) -> usize {
        self.places[atom].0 as usize
    }

    /// For each residue, those that are bonded before it and after it.
    pub(crate) fn neighbours(&self) -> impl ExactSizeIterator<Item = [Option<usize>; 2]> {
        self.sequence.iter().map(|(_, window)| [3, 5].map(|place| window[place].map(|index| index as usize)))
    }

    /// The four residues before one and the four after it, in order.
    pub(crate) fn window(&self, residue: usize) -> impl Iterator<Item = Option<usize>> {
        [0, 1, 2, 3, 5, 6, 7, 8].into_iter().map(move |place| self.sequence[residue].1[place].map(|own| own as usize))
    }

    /// An atom's residue and those that are bonded to it. Its own stands in for a missing one.
    pub(crate) fn adjacent_residues(&self, atom: usize) -> [usize; 3] {
        [3, 4, 5].map(|place| self.sequence[self.residue(atom)].1[place].map_or(self.residue(atom), |k| k as usize))
    }

    /// The row of [`kind_descriptors`] for an edge.
    pub(crate) fn kind(&self, receiver: usize, sender: usize) -> u16 {
        let [(own, own_rings), (other, other_rings)] = [receiver, sender].map(|atom| self.places[atom]);
        let (chain, window) = &self.sequence[own as usize];
        // Nearest first, for the sake of small cyclic peptides.
        let places = [(4, 0), (3, 1), (5, 2), (2, 3), (6, 4), (1, 5), (7, 6), (0, 5), (8, 6)];
        let separation = match places.iter().find(|place| window[place.0] == Some(other)) {
            Some(place) => place.1,
            None if self.sequence[other as usize].0 == *chain => FARTHER,
            None => OTHER_CHAIN,
        };
        let same_ring = usize::from(own == other && own_rings & other_rings != 0);
        ((same_ring * SEPARATIONS + separation) * RELATIONS + self.relation(receiver, sender) as usize) as u16
    }
}

fn within_three_bonds(topology: &Topology, start: usize) -> Box<[(u32, Relation)]> {
    let atoms = topology.atoms();
    let mut found = Vec::new();
    for &first in &atoms[start].bonded {
        let bond = match [&atoms[start], &atoms[first]] {
            ends if ends.iter().any(|end| end.element == Element::H) => Relation::ToHydrogen,
            [own, other] if own.residue != other.residue && own.likeness.is_none() && other.likeness.is_none() => {
                if own.element == Element::S { Relation::Disulfide } else { Relation::Peptide }
            }
            [own, other] if own.planar && other.planar => Relation::Conjugated,
            _ => Relation::Single,
        };
        found.push((first as u32, bond));
        for &second in &atoms[first].bonded {
            found.push((second as u32, Relation::TwoApart));
            found.extend(atoms[second].bonded.iter().map(|&third| (third as u32, Relation::ThreeApart)));
        }
    }
    found.sort_unstable();
    found.dedup_by_key(|entry| entry.0);
    found.into_iter().filter(|entry| entry.0 as usize != start).collect()
}

/// In Å: typical lengths in refined proteins.
pub(crate) fn ideal_length(ends: [&Atom; 2]) -> f64 {
    let [carbon, other] = if ends[0].element == Element::C { ends } else { [ends[1], ends[0]] };
    match (other.element, carbon.planar, other.planar) {
        _ if carbon.element == Element::S => 2.04,
        (Element::S, ..) => 1.81,
        (Element::O, true, true) => 1.24,
        (Element::O, true, false) => 1.375,
        (Element::O, false, _) => 1.42,
        (Element::N, true, _) => 1.335,
        (Element::N, false, _) => 1.465,
        (_, true, true) => 1.39,
        _ => 1.525,
    }
}
