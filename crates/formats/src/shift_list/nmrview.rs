//! NMRView's lists of peaks, `.xpk`.

use super::ShiftList;
use super::list::Fault;
use super::peaks::{self, Peak, dotted};
use crate::Cause;

/// Each axis has a column for its label, and then one for its position.
pub(super) fn is_header(line: &str) -> bool {
    let mut names = line.split_whitespace();
    names.next().is_some_and(|name| name.ends_with(".L")) && names.next().is_some_and(|name| name.ends_with(".P"))
}

/// A row's values. Braces hold one together.
fn cells(mut text: &str) -> Vec<&str> {
    let next = || {
        let rest = Some(text.trim_start()).filter(|rest| !rest.is_empty())?;
        let parts =
            rest.strip_prefix('{').map_or_else(|| rest.split_once(char::is_whitespace), |own| own.split_once('}'));
        let cell;
        (cell, text) = parts.unwrap_or((rest, ""));
        Some(cell.trim())
    };
    std::iter::from_fn(next).collect()
}

pub(super) fn read(text: &str, list: &mut ShiftList) -> Result<(), Fault> {
    let mut rows = (1..).zip(text.lines()).skip_while(|row| !is_header(row.1)).filter(|row| !row.1.trim().is_empty());
    let header = cells(rows.next().unwrap_or_default().1);
    // A row starts with its number, which has no header.
    let labels: Vec<_> = (1..).zip(&header).filter(|own| own.1.ends_with(".L")).map(|own| own.0).collect();
    let peak = |(line, text)| {
        let cells = cells(text);
        let values = labels.iter().map(|&label: &usize| cells.get(label + 1).copied()).collect::<Option<_>>();
        let values = values.ok_or((Some(line), Cause::damaged("the row has fewer values than the header")))?;
        Ok(Peak { line, atoms: labels.iter().map(|&label| dotted(line, cells[label])).collect(), values })
    };
    // NMRView keeps a deleted peak, with a status under 0.
    let status = header.iter().position(|&own| own == "stat");
    let is_deleted =
        |text: &str| status.is_some_and(|k| cells(text).get(k + 1).is_some_and(|own| own.starts_with('-')));
    peaks::add(rows.filter(|row| !is_deleted(row.1)).map(peak), list)
}
