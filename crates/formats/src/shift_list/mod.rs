//! Lists of measured shifts: the formats of the BMRB, of assignment programs and of spreadsheets, told apart by
//! their content.

mod axes;
mod ccpn;
mod header;
mod label;
mod list;
mod nmrpipe;
mod nmrview;
mod numbered;
mod peaks;
mod sparky;
mod spreadsheet;
mod star;
mod talos;
mod workbook;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use list::Fault;
pub use list::{Conditions, ListedShift, ShiftList};

use crate::source::{contents, decoded};
use crate::{Cause, Error, Place};

impl ShiftList {
    /// Reads a file, plain or compressed.
    /// # Errors
    /// Fails if the file cannot be read, is damaged or ambiguous, or holds no shifts.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let name = path.display().to_string();
        Self::from_reader(&name, File::open(path).map_err(|cause| Error::new(&name, None, cause))?)
    }

    /// Does the same as [`Self::read`] for any stream. Messages call it `name`.
    /// # Errors
    /// Fails as [`Self::read`] does.
    pub fn from_reader(name: &str, reader: impl Read + Send + 'static) -> Result<Self, Error> {
        let mut list = Self { name: name.into(), ..Self::default() };
        let parsed = contents(Box::new(reader)).map_err(|cause| (None, cause)).and_then(|bytes| list.parse(bytes));
        parsed.map_err(|(line, cause)| Error::new(name, line.map(Place::Line), cause))?;
        match list.shifts.is_empty() {
            true => Err(Error::new(name, None, Cause::damaged("the file holds no assigned chemical shift"))),
            false => Ok(list),
        }
    }

    fn parse(&mut self, bytes: Vec<u8>) -> Result<(), Fault> {
        if workbook::is_workbook(&bytes) {
            return workbook::read(bytes, self);
        }
        let text = decoded(&bytes);
        let has_line = |test: fn(&str) -> bool| text.lines().any(test);
        if has_line(|line| line.split_whitespace().next() == Some("loop_")) {
            star::read(text, self)
        } else if has_line(nmrpipe::is_header) {
            nmrpipe::read(&text, self)
        } else if has_line(|line| line.split_whitespace().next() == Some("VARS")) {
            talos::read(&text, self)
        } else if has_line(nmrview::is_header) {
            nmrview::read(&text, self)
        } else if text.trim_start().starts_with(sparky::SAVE_FILE) {
            sparky::read_saved(&text, self)
        } else if has_line(sparky::is_header) || sparky::lacks_header(&text) {
            sparky::read(&text, self)
        } else if numbered::is_list(&text) {
            numbered::read(&text, self)
        } else {
            spreadsheet::read(&text, self)
        }
    }
}
