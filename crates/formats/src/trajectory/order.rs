//! Matches the atoms of a trajectory that names them with those of its topology.

use std::collections::{HashMap, HashSet, VecDeque};

use nmr_molecule::{ListedAtom, ResidueId, ResidueKind};

/// For each of the topology's atoms, its index in `atoms`, which has as many. `None` if they are other residues.
///
/// Residues pair by their labels or, where a program renamed or renumbered them, by their order. Atoms pair by name
/// within a residue. Those that two programs name differently pair in their order, element by element.
pub(super) fn of(topology: &[ListedAtom], atoms: &[ListedAtom]) -> Option<Vec<usize>> {
    let (own, other) = (residues(topology), residues(atoms));
    let pair = |others: &[&Vec<usize>]| {
        let mut order = vec![0; topology.len()];
        for (own, other) in own.iter().zip(others) {
            for (index, place) in pair_atoms([(topology, own), (atoms, other)])? {
                order[index] = place;
            }
        }
        (own.len() == others.len()).then_some(order)
    };
    let mut labelled: HashMap<&ResidueId, VecDeque<_>> = HashMap::new();
    other.iter().for_each(|residue| labelled.entry(&atoms[residue[0]].residue).or_default().push_back(residue));
    let by_label: Option<Vec<_>> =
        own.iter().map(|residue| labelled.get_mut(&topology[residue[0]].residue)?.pop_front()).collect();
    // Waters that lost their numbers run together, but their atoms still have the same names in the same order.
    let unchanged =
        || topology.iter().zip(atoms).all(|(a, b)| initial(a) == initial(b)).then(|| (0..atoms.len()).collect());
    let order = by_label.and_then(|others| pair(&others)).or_else(|| pair(&other.iter().collect::<Vec<_>>()));
    let is_mutated = |(own, &place): (&ListedAtom, &usize)| {
        let [own, other] = [own, &atoms[place]].map(|atom| ResidueKind::from_name(&atom.residue_name));
        own.zip(other).is_some_and(|(own, other)| own != other)
    };
    order.or_else(unchanged).filter(|order| !topology.iter().zip(order).any(is_mutated))
}

/// The atoms of each residue. An atom that stands apart joins the latest residue of its label that lacks its name.
fn residues(atoms: &[ListedAtom]) -> Vec<Vec<usize>> {
    let (mut residues, mut latest) = (Vec::<Vec<usize>>::new(), HashMap::new());
    let mut named = HashSet::new();
    for (index, atom) in atoms.iter().enumerate() {
        let slot = latest.entry((&atom.residue, &atom.residue_name)).or_insert(residues.len());
        if !named.insert((*slot, &atom.name, atom.conformer)) {
            *slot = residues.len();
            named.insert((*slot, &atom.name, atom.conformer));
        }
        residues.resize_with(residues.len().max(*slot + 1), Vec::new);
        residues[*slot].push(index);
    }
    residues
}

/// The first letter of an atom's name, which is its element's in all that is predicted.
fn initial(atom: &ListedAtom) -> Option<char> {
    atom.name.chars().find(char::is_ascii_alphabetic).map(|letter| letter.to_ascii_uppercase())
}

fn pair_atoms([(topology, own), (atoms, other)]: [(&[ListedAtom], &Vec<usize>); 2]) -> Option<Vec<(usize, usize)>> {
    let mut free: HashMap<_, _> = other.iter().map(|&k| ((&atoms[k].name, atoms[k].conformer), k)).collect();
    let (mut pairs, mut unnamed) = (Vec::new(), Vec::new());
    for &index in own {
        match free.remove(&(&topology[index].name, topology[index].conformer)) {
            Some(place) => pairs.push((index, place)),
            None => unnamed.push(index),
        }
    }
    let mut left: Vec<_> = free.into_values().collect();
    left.sort_by_key(|&place| (initial(&atoms[place]), place));
    unnamed.sort_by_key(|&index| initial(&topology[index]));
    let same_elements = unnamed.iter().map(|&k| initial(&topology[k])).eq(left.iter().map(|&k| initial(&atoms[k])));
    pairs.extend(unnamed.into_iter().zip(left));
    same_elements.then_some(pairs)
}
