//! The axes that an atom's bonds give it.

use nmr_molecule::{DVec3, Element, Topology};

/// The neighbour towards the backbone's N.
pub(crate) fn stem(topology: &Topology, index: usize) -> usize {
    let atom = &topology.atoms()[index];
    atom.parent.or(atom.bonded.first().copied()).unwrap_or(index)
}

/// A heavy atom's heavy neighbours: its stem, then a peptide's C before the ring of a proline, and otherwise in
/// order. If two are equivalent, the same follows with those two traded.
pub(crate) fn orders(topology: &Topology, index: usize) -> Vec<Vec<usize>> {
    let atoms = topology.atoms();
    let mut order: Vec<_> = topology.heavy_neighbours(index).collect();
    order.sort_by_key(|&other| (other != stem(topology, index), atoms[other].name != "C"));
    let mut pairs = [(0, 1), (0, 2), (1, 2)].into_iter().filter(|&(_, second)| second < order.len());
    let twins = pairs.find(|&(a, b)| topology.equivalents(order[a]).any(|twin| twin == order[b]));
    let traded = twins.map(|(a, b)| {
        let mut traded = order.clone();
        traded.swap(a, b);
        traded
    });
    [order].into_iter().chain(traded).collect()
}

/// The first axis points from `origin` at `stem`, and the second leans towards `flank`.
pub(crate) fn axes(origin: DVec3, [stem, flank]: [DVec3; 2]) -> [DVec3; 3] {
    let along = (stem - origin).normalize_or_zero();
    let normal = along.cross(flank - origin).normalize_or_zero();
    [along, normal.cross(along), normal]
}

/// The atoms that give a protein's atom its [`axes`]: an origin, a stem and a flank. Where equivalent atoms leave a
/// choice, there are two sets. No hydroxyl hydrogen is among them, since it can lie in line with any bond.
pub(crate) fn guides(topology: &Topology, index: usize) -> Vec<[usize; 3]> {
    let (atoms, stem) = (topology.atoms(), stem(topology, index));
    if atoms[index].element == Element::H && matches!(atoms[stem].element, Element::O | Element::S) {
        return guides(topology, stem);
    }
    let protein =
        |order: Vec<usize>| order.into_iter().filter(|&other| other != index && atoms[other].likeness.is_none());
    let own =
        orders(topology, index).into_iter().map(protein).filter_map(|mut own| Some([index, own.next()?, own.next()?]));
    let beyond = orders(topology, stem).into_iter().map(protein).filter_map(|mut own| Some([index, stem, own.next()?]));
    let mut guides = Some(Vec::from_iter(own)).filter(|own| !own.is_empty()).unwrap_or_else(|| beyond.collect());
    guides.dedup();
    guides
}
