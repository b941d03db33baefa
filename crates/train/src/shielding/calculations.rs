//! Finds a calculation's atoms, which have only elements and positions, in a structure.

use nmr_formats::shieldings::{CalculatedAtom, Calculation};
use nmr_molecule::{DVec3, Element, Topology};
use nmr_units::Superposition;

use super::conformed::{Conformed, Record};

/// In Å: one atom in two files, after rounding in both.
const SAME_PLACE: f64 = 0.03;
/// In Å: longer than any bond to hydrogen, and shorter than any hydrogen bond.
const HYDROGEN_REACH: f64 = 1.45;

/// The structure's atoms, with the calculation's hydrogens and tensors in each residue that it holds with a margin.
///
/// The calculation is in the structure's frame, and may be a fragment. Or it is the whole protein in any frame, with
/// its heavy atoms in the structure's order.
pub(super) fn records(structure: &Conformed, calculation: &Calculation) -> Result<Vec<Record>, String> {
    let topology = structure.protein.topology();
    let attempt = |fit| (fit, counterparts(structure, calculation, &fit));
    let count = |attempt: &(_, Vec<Option<_>>)| attempt.1.iter().flatten().count();
    let in_place = attempt(Superposition::default());
    let turned = in_order(structure, calculation).map(attempt).filter(|turned| count(turned) >= count(&in_place));
    let (fit, found) = turned.unwrap_or(in_place);

    let mut records = Vec::new();
    for residue in topology.residues() {
        let heavy = residue.atoms.clone().filter(|&atom| topology.atoms()[atom].element != Element::H);
        if !heavy.clone().all(|atom| has_margin(topology, &found, atom)) {
            records.extend(residue.atoms.clone().map(|atom| structure.record(atom)));
            continue;
        }
        for (atom, counterpart) in heavy.filter_map(|atom| Some((atom, found[atom]?))) {
            let own = Record { tensor: counterpart.tensor.map(|tensor| fit.tensor(tensor)), ..structure.record(atom) };
            for hydrogen in calculation.atoms.iter().filter(|other| matches!(other.element.as_str(), "H" | "D")) {
                let bond = shortest(calculation, hydrogen.position - counterpart.position);
                if bond.length() < HYDROGEN_REACH {
                    let position = fit.position((counterpart.position + bond).into());
                    let position =
                        own.position + DVec3::from(position) - DVec3::from(fit.position(counterpart.position.into()));
                    let tensor = hydrogen.tensor.map(|tensor| fit.tensor(tensor));
                    // Preparation names a hydrogen by where it is.
                    records.push(Record { name: "HX".into(), position, tensor, ..own });
                }
            }
            records.push(own);
        }
    }
    if records.iter().all(|record| record.tensor.is_none()) {
        return Err(format!(
            "no residue, with the atoms up to two bonds from it, has its heavy atoms within {SAME_PLACE} Å of the calculation's"
        ));
    }
    Ok(records)
}

fn shortest(calculation: &Calculation, offset: DVec3) -> DVec3 {
    calculation.cell.map_or(offset, |cell| offset - cell.lattice_part(offset))
}

/// The motion that brings the calculation's heavy atoms onto the structure's, taken in the order of both files.
fn in_order(structure: &Conformed, calculation: &Calculation) -> Option<Superposition> {
    let topology = structure.protein.topology();
    let mut own: Vec<_> =
        topology.heavy_atoms().filter_map(|atom| Some((structure.as_listed.record(atom)?, atom))).collect();
    own.sort_unstable();
    let heavy = calculation.atoms.iter().filter(|atom| !matches!(atom.element.as_str(), "H" | "D" | ""));
    let pair = |(from, &(_, to)): (&CalculatedAtom, &(usize, usize))| {
        [from.position, structure.record(to).position].map(Into::into)
    };
    let pairs: Vec<_> = heavy.zip(&own).map(pair).collect();
    (pairs.len() == own.len() && calculation.cell.is_none()).then(|| Superposition::fit(&pairs))
}

/// For each heavy atom of the structure, the calculation's atom in the same place.
fn counterparts<'a>(
    structure: &Conformed,
    calculation: &'a Calculation,
    fit: &Superposition,
) -> Vec<Option<&'a CalculatedAtom>> {
    let moved: Vec<_> =
        calculation.atoms.iter().map(|atom| (atom, DVec3::from(fit.position(atom.position.into())))).collect();
    let counterpart = |(index, own): (usize, &nmr_molecule::Atom)| {
        let at = structure.record(index).position;
        let mut alike =
            moved.iter().filter(|(atom, _)| own.element != Element::H && atom.element == own.element.symbol());
        alike.find(|(_, position)| shortest(calculation, position - at).length() < SAME_PLACE).map(|found| found.0)
    };
    structure.protein.topology().atoms().iter().enumerate().map(counterpart).collect()
}

/// Whether the calculation has an atom and all heavy atoms up to two bonds away. Nearer a cut, a cap distorts it.
fn has_margin(topology: &Topology, found: &[Option<&CalculatedAtom>], atom: usize) -> bool {
    let near = topology.heavy_neighbours(atom).flat_map(|first| topology.heavy_neighbours(first).chain([first]));
    near.chain([atom]).all(|other| found[other].is_some())
}
