//! Assigned peaks, as every kind of peak list has them.

use super::list::Fault;
use super::{ListedShift, ShiftList, axes, label};
use crate::{limits, table};

pub(super) struct Peak<'a> {
    pub line: u64,
    /// One for each axis, with no value yet, unless it is unassigned.
    pub atoms: Vec<Option<ListedShift>>,
    pub values: Vec<&'a str>,
}

impl<'a> Peak<'a> {
    /// From an assignment such as `Q2N-H`. The label of a residue alone, on a peak with two axes, stands for its amide.
    pub fn labelled(line: u64, assignment: &str, values: Vec<&'a str>) -> Self {
        let residue = label::name_and_number(assignment).filter(|own| !assignment.ends_with(own.0) || own.0.len() == 3);
        let residue = residue.or_else(|| Some(("", assignment.parse().ok()?))).filter(|_| values.len() == 2);
        let amide = |(name, number)| vec![Some(ListedShift::new(line, (number, None), name, "NH")); 2];
        Self { line, atoms: residue.map_or_else(|| atoms(line, assignment, values.len()), amide), values }
    }
}

/// Adds the peaks of one spectrum.
pub(super) fn add<'a>(
    peaks: impl IntoIterator<Item = Result<Peak<'a>, Fault>>,
    list: &mut ShiftList,
) -> Result<(), Fault> {
    let peaks = peaks.into_iter().take(limits::SHIFTS + 1).collect::<Result<Vec<_>, _>>()?;
    limits::at_most(peaks.len(), limits::SHIFTS, "peaks").map_err(|cause| (None, cause))?;
    let Some(dimensions) = peaks.first().map(|peak| peak.values.len()) else { return Ok(()) };
    let described = peaks.iter().map(|Peak { atoms, values, .. }| {
        let names = atoms.iter().map(|atom| atom.as_ref().map_or("", |atom| atom.atom.as_str()));
        (names.collect(), values.iter().copied().map(table::number).collect())
    });
    let order = axes::reordering(&described.collect::<Vec<_>>(), dimensions);
    list.axes_reordered |= order.is_some();
    let order = order.unwrap_or_else(|| (0..dimensions).collect());
    for Peak { line, atoms, values } in &peaks {
        for (atom, &column) in atoms.iter().zip(&order) {
            atom.iter().try_for_each(|atom| list.add(atom.clone(), values.get(column).unwrap_or(&"")))?;
        }
        list.unassigned.extend(atoms.contains(&None).then_some(*line));
    }
    Ok(())
}

/// The atom of `2.HN`, `Q2.HN`, `A.2.HN`, `A:2.HN` or `A.2.GLN.H`.
pub(super) fn dotted(line: u64, text: &str) -> Option<ListedShift> {
    let (chain, residue, name, atom) = match text.split(['.', ':']).collect::<Vec<_>>()[..] {
        [residue, atom] => ("", residue, "", atom),
        [chain, residue, atom] => (chain, residue, "", atom),
        [chain, residue, name, atom] | ["NA", chain, residue, name, atom] => (chain, residue, name, atom),
        _ => return None,
    };
    let labelled = || label::name_and_number(residue).map(|(name, number)| ((number, None), name));
    let (number, name) = label::number(residue).map(|number| (number, name)).or_else(labelled)?;
    // Several names are alternatives, and CcpNmr marks a chain that is not yet assigned with @ or #.
    let is_clear = !atom.is_empty() && !text.contains([' ', ',', '?']) && !chain.starts_with(['@', '#']);
    is_clear.then(|| ListedShift { chain: chain.into(), ..ListedShift::new(line, number, name, atom) })
}

/// In `Q2N-H`, a part with no residue of its own has that of the part before it.
fn atoms(line: u64, assignment: &str, dimensions: usize) -> Vec<Option<ListedShift>> {
    // A hyphen before a digit is a minus sign.
    let dashes = assignment.match_indices('-').map(|found| found.0);
    let mut ends = dashes.filter(|&k| !assignment[k + 1..].starts_with(|c: char| c.is_ascii_digit()));
    let (mut residue, mut start) = (None, 0);
    let next = |_| {
        let end = ends.next().unwrap_or(assignment.len());
        let mut atom = assignment.get(start..end).unwrap_or_default();
        // An atom's own name, such as HD21 or H5', has no letter after its digits but a stereo mark.
        if let Some((name, number, rest)) =
            label::residue(atom).filter(|label| label.2.starts_with(|c: char| "HCNQMhcn".contains(c)))
        {
            (residue, atom) = (Some((name, number)), rest);
        } else if atom.starts_with('?') {
            residue = None;
        }
        start = end + 1;
        let (name, number) = residue.filter(|_| !atom.is_empty())?;
        Some(ListedShift::new(line, (number, None), name, atom))
    };
    (0..dimensions).map(next).collect()
}
