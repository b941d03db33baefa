//! The resonance lists and peak lists of Sparky and POKY.

use super::list::{Fault, words};
use super::{ListedShift, ShiftList, axes, label};
use crate::{Cause, limits, table};

/// What the rows under a header hold.
#[derive(Clone, Copy)]
enum Layout {
    Resonances,
    Peaks { dimensions: usize },
}

fn layout(words: &[&str]) -> Option<Layout> {
    let starts = |header: &[&str]| {
        words.len() >= header.len() && words.iter().zip(header).all(|(a, b)| a.eq_ignore_ascii_case(b))
    };
    if starts(&["Assignment", "w1"]) {
        let is_axis = |word: &&&str| matches!(word.as_bytes(), [b'w' | b'W', b'1'..=b'9']);
        let axes = words[1..].iter().take_while(is_axis).enumerate();
        let dimensions = axes.filter(|(k, word)| word[1..] == (k + 1).to_string()).count();
        return Some(Layout::Peaks { dimensions });
    }
    starts(&["Group", "Atom", "Nuc", "Shift"]).then_some(Layout::Resonances)
}

pub(super) fn is_header(line: &str) -> bool {
    layout(&line.split_whitespace().take(4).collect::<Vec<_>>()).is_some()
}

pub(super) fn read(text: &str, list: &mut ShiftList) -> Result<(), Fault> {
    let (mut current, mut peaks) = (None, Vec::new());
    for (line, words) in words(text).filter(|row| !row.1[0].starts_with('#')) {
        match (layout(&words), current, &words[..]) {
            (Some(new), ..) => {
                add_peaks(&std::mem::take(&mut peaks), list)?;
                current = Some(new);
            }
            (_, None, _) => {}
            (_, Some(Layout::Resonances), &[group, atom, _, value, ..]) => match label::name_and_number(group) {
                Some((name, number)) => list.add(ListedShift::new(line, (number, None), name, atom), value)?,
                None => list.unassigned.push(line),
            },
            (_, Some(Layout::Peaks { dimensions }), [assignment, values @ ..]) if values.len() >= dimensions => {
                limits::at_most(peaks.len() + 1, limits::SHIFTS, "peaks").map_err(|cause| (Some(line), cause))?;
                let (atoms, values) = (atoms(line, assignment, dimensions), values[..dimensions].into());
                peaks.push(Peak { line, atoms, values })
            }
            _ => return Err((Some(line), Cause::damaged("the row has fewer values than the header"))),
        }
    }
    add_peaks(&peaks, list)
}

struct Peak<'a> {
    line: u64,
    /// One for each axis, with no value yet, unless it is unassigned.
    atoms: Vec<Option<ListedShift>>,
    values: Vec<&'a str>,
}

/// Adds the peaks under one header.
fn add_peaks(peaks: &[Peak], list: &mut ShiftList) -> Result<(), Fault> {
    let Some(dimensions) = peaks.first().map(|peak| peak.values.len()) else { return Ok(()) };
    let described = peaks.iter().map(|Peak { atoms, values, .. }| {
        let names = atoms.iter().map(|atom| atom.as_ref().map_or("", |atom| atom.atom.as_str()));
        (names.collect(), values.iter().copied().map(table::number).collect())
    });
    let order = axes::reordering(&described.collect::<Vec<_>>(), dimensions);
    list.axes_reordered |= order.is_some();
    let order = order.unwrap_or_else(|| (0..dimensions).collect());
    for Peak { line, atoms, values } in peaks {
        for (atom, &column) in atoms.iter().zip(&order) {
            atom.iter().try_for_each(|atom| list.add(atom.clone(), values[column]))?;
        }
        list.unassigned.extend(atoms.contains(&None).then_some(line));
    }
    Ok(())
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
