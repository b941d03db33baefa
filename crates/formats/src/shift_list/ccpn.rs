//! The tables of peaks that CcpNmr Analysis exports.

use super::list::Fault;
use super::peaks::{self, Peak, dotted};
use super::{ListedShift, ShiftList};
use crate::table::{Cells, Table};

/// For each axis, the columns of its assignment and its position.
fn axes(columns: &[String]) -> Vec<[usize; 2]> {
    let place = |name: String| columns.iter().position(|column| *column == name);
    let axis =
        |k| Some([place(format!("assign_f{k}"))?, place(format!("position_f{k}")).or(place(format!("pos_f{k}")))?]);
    (1..).map_while(axis).collect()
}

pub(super) fn is_header(columns: &[String]) -> bool {
    !axes(columns).is_empty()
}

/// The atom of `2GlnH` or `A2GlnH`, as version 2 writes it.
fn joined(line: u64, text: &str) -> Option<ListedShift> {
    let (chain, rest) = text.split_at(text.find(|c: char| !c.is_ascii_alphabetic())?);
    let (number, rest) = rest.split_at(rest.find(|c: char| c.is_ascii_alphabetic())?);
    let (name, atom) =
        rest.split_at_checked(3).filter(|own| !own.1.is_empty() && !own.1.contains(['/', ',', ' ', '[']))?;
    Some(ListedShift { chain: chain.into(), ..ListedShift::new(line, (number.trim().parse().ok()?, None), name, atom) })
}

pub(super) fn read(table: &Table, list: &mut ShiftList) -> Result<(), Fault> {
    let axes = axes(table.columns());
    let atom =
        |row: Cells, column: usize| dotted(row.line(), row.at(column)).or_else(|| joined(row.line(), row.at(column)));
    let peaks = table.rows().map(|row| {
        let (atoms, values) =
            axes.iter().map(|&[assignment, position]| (atom(row, assignment), row.at(position))).unzip();
        Ok(Peak { line: row.line(), atoms, values })
    });
    peaks::add(peaks, list)
}
