//! The resonance lists, peak lists and saved spectra of Sparky and POKY.

use super::list::{Fault, rows, words};
use super::peaks::{self, Peak};
use super::{ListedShift, ShiftList, label};
use crate::{Cause, table};

/// The first line of a saved spectrum.
pub(super) const SAVE_FILE: &str = "<sparky save file>";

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

/// What the first row shows, if it is no header. A peak has as many axes as its assignment has parts.
fn shown_layout(text: &str) -> Option<Layout> {
    let is_number = |word: &&str| table::number(word).is_some();
    match &rows(text).next()?.1[..] {
        [_, _, "1H" | "13C" | "15N", value, ..] if is_number(value) => Some(Layout::Resonances),
        [assignment, values @ ..] => {
            let parts = assignment.split('-').filter(|part| part.starts_with(|c: char| c.is_alphabetic() || c == '?'));
            let dimensions = parts.count();
            (dimensions > 1 && values.get(..dimensions)?.iter().all(is_number)).then_some(Layout::Peaks { dimensions })
        }
        [] => None,
    }
}

pub(super) fn lacks_header(text: &str) -> bool {
    shown_layout(text).is_some()
}

pub(super) fn read(text: &str, list: &mut ShiftList) -> Result<(), Fault> {
    let (mut current, mut found) = (shown_layout(text), Vec::new());
    for (line, words) in rows(text) {
        match (layout(&words), current, &words[..]) {
            (Some(new), ..) => {
                peaks::add(std::mem::take(&mut found), list)?;
                current = Some(new);
            }
            (_, None, _) => {}
            (_, Some(Layout::Resonances), &[group, atom, _, value, ..]) => match label::name_and_number(group) {
                Some((name, number)) => list.add(ListedShift::new(line, (number, None), name, atom), value)?,
                None => list.unassigned.push(line),
            },
            (_, Some(Layout::Peaks { dimensions }), [assignment, values @ ..]) if values.len() >= dimensions => {
                found.push(Ok(Peak::labelled(line, assignment, values[..dimensions].into())))
            }
            _ => return Err((Some(line), Cause::damaged("the row has fewer values than the header"))),
        }
    }
    peaks::add(found, list)
}

/// Reads a saved spectrum. A peak has its position after `pos` and its atoms after `rs`, and its label is in brackets.
pub(super) fn read_saved(text: &str, list: &mut ShiftList) -> Result<(), Fault> {
    let (mut found, mut in_peak) = (Vec::new(), false);
    for (line, words) in words(text) {
        match (&words[..], found.last_mut().filter(|_| in_peak)) {
            (["type", kind], _) => {
                in_peak = *kind == "peak";
                found.extend(in_peak.then(|| Peak { line, atoms: vec![None], values: Vec::new() }));
            }
            (["pos", values @ ..], Some(peak)) => peak.values = values.into(),
            (["rs", atoms @ ..], Some(peak)) => {
                let atom = |text: &&str| {
                    let (group, atom) = text.trim_matches('|').split_once('|')?;
                    let (name, number) = label::name_and_number(group)?;
                    Some(ListedShift::new(line, (number, None), name, atom))
                };
                peak.atoms = atoms.iter().map(atom).collect();
            }
            _ => {}
        }
    }
    peaks::add(found.into_iter().map(Ok), list)
}
