//! The sources of the electric field.

use nmr_molecule::{Element, Topology};

use crate::Chemistry;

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
