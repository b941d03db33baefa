//! The magres format of CASTEP and Quantum ESPRESSO.

use std::collections::HashMap;

use nmr_molecule::{Cell, DVec3};
use nmr_units::Shielding;

use super::text::{NO_TENSORS, Text};
use super::{CalculatedAtom, Calculation, ShieldedAtoms, Shieldings};
use crate::{Cause, Error, element};

pub(super) fn read(text: Text) -> Result<Shieldings, Error> {
    let (mut calculation, mut theory) = (Calculation::default(), Vec::new());
    let (mut places, mut tensors) = (HashMap::new(), Vec::new());
    for (line, content) in text.lines.iter().enumerate() {
        let words: Vec<_> = content.split('#').next().unwrap_or_default().split_whitespace().collect();
        match &words[..] {
            ["calc_code" | "calc_xcfunctional", value @ ..] => theory.extend(value.iter().copied()),
            ["units", "atom" | "lattice", "Angstrom"] | ["units", "ms", "ppm"] => {}
            ["units", "atom" | "lattice" | "ms", ..] => {
                return Err(text.error(Some(line), Cause::Unsupported("lengths must be in Angstrom, and ms in ppm")));
            }
            ["lattice", values @ ..] => {
                let values: [f64; 9] = text.numbers(line, values.iter().copied())?;
                calculation.cell = Cell::from_vectors([0, 3, 6].map(|start| DVec3::from_slice(&values[start..])));
            }
            ["atom", species, label, index, values @ ..] => {
                // CASTEP writes a custom species as `H:name`.
                let element = element::from_symbol(species.split(':').next().unwrap_or_default().as_bytes());
                let position = text.numbers(line, values.iter().copied())?.into();
                places.insert((*label, *index), calculation.atoms.len());
                calculation.atoms.push(CalculatedAtom { element, position, tensor: None });
            }
            ["ms", rest @ ..] => {
                let (atom, values) = match rest {
                    [label, index, values @ ..] if values.len() == 9 => ((*label, *index), values),
                    // Older CASTEP runs a label and an index of three digits together.
                    [joined, values @ ..] if values.len() == 9 => {
                        (joined.split_at_checked(joined.len().saturating_sub(3)).unwrap_or_default(), values)
                    }
                    _ => return Err(text.error(Some(line), Cause::damaged("ms needs an atom and nine components"))),
                };
                let [a, b, c, d, e, f, g, h, i] = text.numbers(line, values.iter().copied())?;
                tensors.push((line, atom, Shielding::from_matrix([[a, b, c], [d, e, f], [g, h, i]])));
            }
            _ => {}
        }
    }
    let last = tensors.last().ok_or_else(|| text.error(None, NO_TENSORS))?.0;
    text.require_end("/magres", last)?;
    for (line, atom, tensor) in tensors {
        calculation.atoms[*places.get(&atom).ok_or_else(|| text.unknown_atom(line))?].tensor = Some(tensor);
    }
    let theory = if theory.is_empty() { "not stated".into() } else { theory.join(" ") };
    Ok(Shieldings { theory, atoms: ShieldedAtoms::Placed(calculation) })
}
