//! Excel's workbooks. Each sheet is read as the table that Excel would save of it.

use std::io::Cursor;

use calamine::{Data, Reader, Xlsx, XlsxError};

use super::list::Fault;
use super::{ListedShift, ShiftList, spreadsheet};
use crate::{Cause, limits};

const ZIP: &[u8] = b"PK\x03\x04";
const OLD_OFFICE: &[u8] = b"\xd0\xcf\x11\xe0";

pub(super) fn is_workbook(bytes: &[u8]) -> bool {
    bytes.starts_with(ZIP) || bytes.starts_with(OLD_OFFICE)
}

fn unreadable(cause: XlsxError) -> Fault {
    (None, Cause::damaged(format!("it cannot be read as a workbook; save it as .xlsx or .csv ({cause})")))
}

/// A sheet with tabs between its cells, and a line for each of its rows.
fn text_of(workbook: &mut Xlsx<Cursor<Vec<u8>>>, sheet: &str) -> Result<String, Fault> {
    let (mut text, mut place, mut cells) = (
        String::new(),
        (0, 0),
        match workbook.worksheet_cells_reader(sheet) {
            Err(XlsxError::NotAWorksheet(_)) => return Ok(String::new()),
            cells => cells.map_err(unreadable)?,
        },
    );
    while let Some(cell) = cells.next_cell().map_err(unreadable)? {
        let (value, (row, column)) = (Data::from(cell.get_value().clone()).to_string(), cell.get_position());
        if value.is_empty() {
            continue;
        }
        let (rows, columns) =
            (row.saturating_sub(place.0), column.saturating_sub(if row > place.0 { 0 } else { place.1 }));
        let length = text.len() + rows as usize + columns as usize + value.len();
        limits::at_most(length, limits::LIST_BYTES, "bytes in a sheet").map_err(|cause| (None, cause))?;
        text.extend([
            "\n".repeat(rows as usize),
            "\t".repeat(columns as usize),
            value.replace(['\t', '\r', '\n', '"'], " "),
        ]);
        place = (row, column);
    }
    Ok(text)
}

/// The sheets that hold shifts become lists, under their names.
pub(super) fn read(bytes: Vec<u8>, list: &mut ShiftList) -> Result<(), Fault> {
    let (mut workbook, mut refusal) = (Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?, None);
    for sheet in workbook.sheet_names() {
        let (mut own, earlier) = (ShiftList::default(), list.states.len());
        match spreadsheet::read(&text_of(&mut workbook, &sheet)?, &mut own) {
            Err(fault @ (None, Cause::Unsupported(_))) => refusal = Some(fault),
            Err((line, cause)) => return Err((line, Cause::damaged(format!("in the sheet {sheet}, {cause}")))),
            Ok(()) => {}
        }
        let state = |index: usize| own.states.get(index).map_or(sheet.clone(), |state| format!("{sheet}, {state}"));
        list.states.extend((0..own.count()).map(state));
        list.shifts.extend(own.shifts.into_iter().map(|shift| ListedShift { list: earlier + shift.list, ..shift }));
        list.unassigned.extend(own.unassigned);
        list.axes_reordered |= own.axes_reordered;
        limits::at_most(list.shifts.len(), limits::SHIFTS, "shifts").map_err(|cause| (None, cause))?;
    }
    refusal.filter(|_| list.shifts.is_empty()).map_or(Ok(()), Err)
}
