//! The resonance lists and peak lists of Sparky and POKY.

use super::{Fault, ListedShift, ShiftList, label, words};
use crate::Cause;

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
        return Some(Layout::Peaks {
            dimensions: words[1..]
                .iter()
                .take_while(is_axis)
                .enumerate()
                .filter(|(k, word)| word[1..] == (k + 1).to_string())
                .count(),
        });
    }
    starts(&["Group", "Atom", "Nuc", "Shift"]).then_some(Layout::Resonances)
}

pub(super) fn is_header(line: &str) -> bool {
    layout(&line.split_whitespace().take(4).collect::<Vec<_>>()).is_some()
}

pub(super) fn read(text: &str, list: &mut ShiftList) -> Result<(), Fault> {
    let mut current = None;
    for (line, words) in words(text).filter(|row| !row.1[0].starts_with('#')) {
        match (layout(&words), current, &words[..]) {
            (Some(new), ..) => current = Some(new),
            (_, None, _) => {}
            (_, Some(Layout::Resonances), &[group, atom, _, value, ..]) => match label::name_and_number(group) {
                Some((name, number)) => list.add(ListedShift::new(line, (number, None), name, atom), value)?,
                None => list.unassigned.push(line),
            },
            (_, Some(Layout::Peaks { dimensions }), [assignment, values @ ..]) if values.len() >= dimensions => {
                peak(line, assignment, &values[..dimensions], list)?
            }
            _ => return Err((Some(line), Cause::damaged("the row has fewer values than the header"))),
        }
    }
    Ok(())
}

/// In `Q2N-H`, a part with no residue of its own has that of the part before it.
fn peak(line: u64, assignment: &str, values: &[&str], list: &mut ShiftList) -> Result<(), Fault> {
    // A hyphen before a digit is a minus sign.
    let mut ends = assignment
        .match_indices('-')
        .map(|found| found.0)
        .filter(|&k| !assignment[k + 1..].starts_with(|c: char| c.is_ascii_digit()));
    let (mut residue, mut start, mut assigned) = (None, 0, true);
    for value in values {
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
        match residue.filter(|_| !atom.is_empty()) {
            Some((name, number)) => list.add(ListedShift::new(line, (number, None), name, atom), value)?,
            None => assigned = false,
        }
        start = end + 1;
    }
    list.unassigned.extend((!assigned).then_some(line));
    Ok(())
}
