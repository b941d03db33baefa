//! The output of ORCA 5 and 6, which keeps its input's frame.

use nmr_units::Shielding;

use super::text::{NO_TENSORS, Text};
use super::{CalculatedAtom, Calculation, ShieldedAtoms, Shieldings};
use crate::{Cause, Error, element};

const TENSOR: &str = "Total shielding tensor (ppm)";

pub(super) fn read(text: Text) -> Result<Shieldings, Error> {
    let last = text.last(TENSOR).ok_or_else(|| text.error(None, NO_TENSORS))?;
    text.require_end("ORCA TERMINATED NORMALLY", last)?;
    let start = text.before(last).last("CARTESIAN COORDINATES (ANGSTROEM)");
    let start = start.ok_or_else(|| text.error(None, Cause::NoAtoms))?;
    let mut atoms = Vec::new();
    for line in start + 2.. {
        let [symbol, coordinates @ ..] = &text.words(line)[..] else { break };
        let position = text.numbers(line, coordinates.iter().copied())?.into();
        atoms.push(CalculatedAtom { element: element::from_symbol(symbol.as_bytes()), position, tensor: None });
    }
    let mut nucleus = None;
    for line in start..=last {
        if let Some(rest) = text.lines[line].trim_start().strip_prefix("Nucleus") {
            let digits = rest.trim_start().split(|c: char| !c.is_ascii_digit()).next();
            nucleus = digits.and_then(|digits| digits.parse::<usize>().ok());
        } else if text.lines[line].contains(TENSOR) {
            let row = |offset: usize| text.numbers(line + offset, text.words(line + offset));
            let atom = nucleus.and_then(|index| atoms.get_mut(index)).ok_or_else(|| text.unknown_atom(line))?;
            atom.tensor = Some(Shielding::from_matrix([row(1)?, row(2)?, row(3)?]));
        }
    }
    // The input is echoed as `|  1> ! keywords`.
    let echoed = text.lines.iter().filter(|line| line.starts_with('|')).filter_map(|line| line.split_once('>'));
    let keywords = echoed.filter_map(|(_, input)| input.trim().strip_prefix('!')).flat_map(str::split_whitespace);
    let theory = ["ORCA"].into_iter().chain(keywords).collect::<Vec<_>>().join(" ");
    Ok(Shieldings { theory, atoms: ShieldedAtoms::Placed(Calculation { atoms, cell: None }) })
}
