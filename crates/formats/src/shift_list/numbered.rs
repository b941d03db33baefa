//! Lists with no header that know a residue by its number: CYANA's `.prot` and NMRView's `ppm.out`.

use super::list::{Fault, rows};
use super::peaks::dotted;
use super::{ListedShift, ShiftList, label};
use crate::{Cause, table};

/// A row's atom, and its value.
fn shift<'a>(line: u64, words: &[&'a str]) -> Option<(ListedShift, &'a str)> {
    let is_number = |word: &str| table::number(word).is_some();
    match *words {
        [index, value, error, atom, residue, ..]
            if [index, value, error].into_iter().all(is_number) && !is_number(atom) =>
        {
            Some((ListedShift::new(line, label::number(residue)?, "", atom), value))
        }
        [atom, value, ..] if is_number(value) && !is_number(atom) => Some((dotted(line, atom)?, value)),
        _ => None,
    }
}

pub(super) fn is_list(text: &str) -> bool {
    rows(text).next().is_some_and(|(line, words)| shift(line, &words).is_some())
}

pub(super) fn read(text: &str, list: &mut ShiftList) -> Result<(), Fault> {
    rows(text).try_for_each(|(line, words)| {
        let (shift, value) =
            shift(line, &words).ok_or((Some(line), Cause::damaged("the row is not laid out as the first is")))?;
        list.add(shift, value)
    })
}
