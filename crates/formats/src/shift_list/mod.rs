//! Lists of measured shifts: NMR-STAR 2.1 and 3, NEF, TALOS, Sparky and CSV, told apart by their content.

mod axes;
mod header;
mod label;
mod list;
mod sparky;
mod spreadsheet;
mod star;
mod talos;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use list::Fault;
pub use list::{Conditions, ListedShift, ShiftList};

use crate::source::unpack;
use crate::{Cause, Error, Place, limits};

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
        let parsed = text_of(reader).and_then(|text| list.parse(text));
        parsed.map_err(|(line, cause)| Error::new(name, line.map(Place::Line), cause))?;
        match list.shifts.is_empty() {
            true => Err(Error::new(name, None, Cause::damaged("the file holds no assigned chemical shift"))),
            false => Ok(list),
        }
    }

    fn parse(&mut self, text: String) -> Result<(), Fault> {
        let has_line = |test: fn(&str) -> bool| text.lines().any(test);
        if has_line(|line| line.split_whitespace().next() == Some("loop_")) {
            star::read(text, self)
        } else if has_line(|line| line.split_whitespace().next() == Some("VARS")) {
            talos::read(&text, self)
        } else if has_line(sparky::is_header) {
            sparky::read(&text, self)
        } else {
            spreadsheet::read(&text, self)
        }
    }
}

fn text_of(reader: impl Read + Send + 'static) -> Result<String, Fault> {
    let (mut text, (_, mut lines)) = (String::new(), unpack(Box::new(reader)).map_err(|cause| (None, cause))?);
    while lines.advance().map_err(|cause| (lines.number().map(u64::from), cause))? {
        text.push_str(&String::from_utf8_lossy(lines.text()).replace('\r', "\n"));
        text.extend(lines.is_terminated().then_some('\n'));
        limits::at_most(text.len(), limits::LIST_BYTES, "bytes in a shift list").map_err(|cause| (None, cause))?;
    }
    Ok(text)
}
