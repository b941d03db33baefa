//! The output of Gaussian 09 and 16. Its tensors are in the standard orientation, unless the job had `NoSymm`.

use nmr_units::{Shielding, Superposition};

use super::text::{NO_TENSORS, Text};
use super::{CalculatedAtom, Calculation, ShieldedAtoms, Shieldings};
use crate::{Cause, Error, element};

/// In Å: two orientations of one geometry agree better than this.
const SAME_GEOMETRY: f64 = 1e-3;

pub(super) fn read(text: Text) -> Result<Shieldings, Error> {
    // A correlated job prints the SCF tensors first, and its own last.
    let start = text.last("Magnetic shielding tensor (ppm)").ok_or_else(|| text.error(None, NO_TENSORS))?;
    text.require_end("Normal termination", start)?;
    let earlier = text.before(start);
    let computed = earlier.last("orientation:").ok_or_else(|| text.error(None, Cause::NoAtoms))?;
    let mut atoms = orientation(text, computed)?;
    for line in start + 1..text.lines.len() {
        match text.words(line)[..] {
            [number, _, "Isotropic", ..] => {
                // As in `XX=    57.6159   YX=-1013.4888`, where a wide number meets its sign.
                let values = |line: usize| text.lines.get(line).into_iter().flat_map(|line| line.split('=').skip(1));
                let row = |line| text.numbers(line, values(line).filter_map(|rest| rest.split_whitespace().next()));
                let atom = number.parse::<usize>().ok().and_then(|number| atoms.get_mut(number.checked_sub(1)?));
                let tensor = Shielding::from_matrix([row(line + 1)?, row(line + 2)?, row(line + 3)?]);
                atom.ok_or_else(|| text.unknown_atom(line))?.tensor = Some(tensor);
            }
            ["Normal", "termination", ..] => break,
            _ => {}
        }
    }
    // A job of over 50 atoms does not print its input orientation.
    if let Some(line) = earlier.last("Input orientation:") {
        return_to(&orientation(text, line)?, &mut atoms);
    }
    let atoms = ShieldedAtoms::Placed(Calculation { atoms, cell: None });
    Ok(Shieldings { theory: format!("Gaussian {}", route(earlier)), atoms })
}

fn orientation(text: Text, title: usize) -> Result<Vec<CalculatedAtom>, Error> {
    let mut atoms = Vec::new();
    for line in title + 5.. {
        let [_, number, _, x, y, z] = text.words(line)[..] else { break };
        let element = element::from_atomic_number(number.parse().unwrap_or(0));
        atoms.push(CalculatedAtom { element, position: text.numbers(line, [x, y, z])?.into(), tensor: None });
    }
    Ok(atoms)
}

/// Turns the atoms and their tensors back onto the input, if that is the same geometry.
fn return_to(input: &[CalculatedAtom], atoms: &mut [CalculatedAtom]) {
    let pairs: Vec<_> =
        atoms.iter().zip(input).map(|(from, to)| [from, to].map(|atom| atom.position.to_array())).collect();
    let fit = Superposition::fit(&pairs);
    let agrees = |(atom, original): (&CalculatedAtom, &CalculatedAtom)| {
        original.position.distance(fit.position(atom.position.into()).into()) < SAME_GEOMETRY
    };
    if input.len() == atoms.len() && atoms.iter().zip(input).all(agrees) {
        for (atom, original) in atoms.iter_mut().zip(input) {
            (atom.position, atom.tensor) = (original.position, atom.tensor.map(|tensor| fit.tensor(tensor)));
        }
    }
}

/// The last route section, which stands between two rules and may be folded.
fn route(text: Text) -> String {
    let is_rule = |line: &String| line.starts_with(" --");
    let start = text.lines.windows(2).rposition(|pair| is_rule(&pair[0]) && pair[1].starts_with(" #"));
    let lines = start.into_iter().flat_map(|start| text.lines[start + 1..].iter().take_while(|line| !is_rule(line)));
    lines.map(|line| line.strip_prefix(' ').unwrap_or(line)).collect()
}
