//! NMRPipe's tables of peaks.

use super::ShiftList;
use super::list::{Fault, words};
use super::peaks::{self, Peak};
use crate::Cause;

const AXES: [&str; 4] = ["X_PPM", "Y_PPM", "Z_PPM", "A_PPM"];

pub(super) fn is_header(line: &str) -> bool {
    line.trim_start().starts_with("VARS") && line.split_whitespace().any(|word| word == AXES[0])
}

pub(super) fn read(text: &str, list: &mut ShiftList) -> Result<(), Fault> {
    let mut rows = words(text).skip_while(|row| row.1[0] != "VARS");
    let (line, header) = rows.next().unwrap_or_default();
    let place = |name: &str| header.iter().skip(1).position(|own| *own == name);
    let assignment = place("ASS")
        .ok_or((Some(line), Cause::Unsupported("the peaks have no assignments: there is no column ASS")))?;
    let axes: Vec<_> = AXES.into_iter().filter_map(place).collect();
    let peak = |(line, words): (u64, Vec<_>)| match words.len() + 1 == header.len() {
        true => Ok(Peak::labelled(line, words[assignment], axes.iter().map(|&axis| words[axis]).collect())),
        false => Err((Some(line), Cause::damaged("the row does not have a value for each name in VARS"))),
    };
    let is_remark = |word: &str| ["FORMAT", "NULL", "REMARK", "DATA", "#"].iter().any(|start| word.starts_with(start));
    peaks::add(rows.filter(|row| !is_remark(row.1[0])).map(peak), list)
}
