//! Tables of text as people and spreadsheets save them.
//!
//! The header is the first row that has the wanted columns, so a title may stand above it. Cells are separated by
//! commas, semicolons or tabs. Letter case, spaces around cells and empty rows do not matter.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use csv::{ReaderBuilder, StringRecord, Trim};

use crate::source::{contents, decoded};
use crate::{Cause, Place};

/// A fault in a table, with its file and line.
#[derive(Debug, thiserror::Error)]
#[error("{}{}: {cause}", path.display(), line.map(|line| format!(", line {line}")).unwrap_or_default())]
pub struct Error {
    path: PathBuf,
    line: Option<u64>,
    cause: String,
}

impl Error {
    /// A fault of the file as a whole, or of one line.
    pub(crate) fn new(path: &Path, line: Option<u64>, cause: impl Display) -> Self {
        Self { path: path.into(), line, cause: cause.to_string() }
    }

    pub(crate) fn into_parts(self) -> (Option<u64>, Cause) {
        (self.line, Cause::Damaged(self.cause))
    }

    pub(crate) fn into_file_error(self) -> crate::Error {
        crate::Error::new(&self.path.display().to_string(), self.line.map(Place::Line), Cause::Damaged(self.cause))
    }
}

/// The rows under a header.
#[derive(Debug)]
pub struct Table {
    path: PathBuf,
    /// The header's cells as they are written.
    headers: Vec<String>,
    columns: Vec<String>,
    records: Vec<StringRecord>,
}

/// One row of a [`Table`].
#[derive(Clone, Copy, Debug)]
pub struct Cells<'a> {
    table: &'a Table,
    record: &'a StringRecord,
}

impl Table {
    /// Reads a table that has at least these columns, which are named in lower case with underscores.
    /// # Errors
    /// Fails if the file cannot be read, or lacks a column that is wanted.
    pub fn read(path: &Path, wanted: &[&str]) -> Result<Self, Error> {
        Self::from_text(path, &read_text(path)?, wanted)
    }

    pub(crate) fn from_text(path: &Path, text: &str, wanted: &[&str]) -> Result<Self, Error> {
        Self::parse(path, text, wanted)?
            .ok_or_else(|| Error::new(path, None, format!("no header row has the columns {}", wanted.join(", "))))
    }

    /// As [`Self::read`], from the file's text. It gives `None` if no row is the header.
    pub(crate) fn parse(path: &Path, text: &str, wanted: &[&str]) -> Result<Option<Self>, Error> {
        Self::parse_where(path, text, |columns| wanted.iter().all(|name| columns.iter().any(|column| column == name)))
    }

    /// The header is the first row whose names pass the test.
    pub(crate) fn parse_where(
        path: &Path,
        text: &str,
        is_header: impl Fn(&[String]) -> bool,
    ) -> Result<Option<Self>, Error> {
        let names = |record: &StringRecord| -> Vec<_> {
            record.iter().map(|name| name.to_lowercase().replace([' ', '-'], "_")).collect()
        };
        for delimiter in *b";\t," {
            let mut builder = ReaderBuilder::new();
            builder.delimiter(delimiter).has_headers(false).flexible(true).trim(Trim::All).comment(Some(b'#'));
            let mut records = builder.from_reader(text.as_bytes()).into_records().map_while(Result::ok);
            let Some(header) = records.find(|record| is_header(&names(record))) else { continue };
            let (headers, columns) = (header.iter().map(String::from).collect(), names(&header));
            let records = records.filter(|record| record.iter().any(|cell| !cell.is_empty())).collect();
            let table = Self { path: path.into(), headers, columns, records };
            if let Some(row) =
                table.rows().find(|row| row.record.iter().skip(table.columns.len()).any(|cell| !cell.is_empty()))
            {
                return Err(row.error("there are more cells than the header has; is a decimal comma unquoted?"));
            }
            return Ok(Some(table));
        }
        Ok(None)
    }

    pub(crate) fn columns(&self) -> &[String] {
        &self.columns
    }

    pub(crate) fn headers(&self) -> &[String] {
        &self.headers
    }

    /// The rows that are not empty.
    pub fn rows(&self) -> impl Iterator<Item = Cells<'_>> {
        self.records.iter().map(|record| Cells { table: self, record })
    }
}

impl<'a> Cells<'a> {
    /// A cell's text. It is empty where the table lacks the column.
    pub fn text(self, column: &str) -> &'a str {
        self.at(self.table.columns.iter().position(|name| name == column))
    }

    /// The text in a column that is counted from 0. It is empty where there is none.
    pub(crate) fn at(self, column: impl Into<Option<usize>>) -> &'a str {
        column.into().and_then(|column| self.record.get(column)).unwrap_or_default()
    }

    pub(crate) fn width(self) -> usize {
        self.record.len()
    }

    /// A cell's text, which must not be empty.
    /// # Errors
    /// Fails if the cell is empty.
    pub fn required(self, column: &str) -> Result<&'a str, Error> {
        Some(self.text(column)).filter(|text| !text.is_empty()).ok_or_else(|| self.error(format!("{column} is empty")))
    }

    /// A cell's finite number.
    /// # Errors
    /// Fails if the cell holds no finite number.
    pub fn number(self, column: &str) -> Result<f64, Error> {
        let text = self.required(column)?;
        number(text).ok_or_else(|| self.error(format!("{column} is {text:?}, which is not a number")))
    }

    /// A cell's finite number, or `None` if it is empty.
    /// # Errors
    /// Fails if the cell holds something else than a finite number.
    pub fn optional_number(self, column: &str) -> Result<Option<f64>, Error> {
        (!self.text(column).is_empty()).then(|| self.number(column)).transpose()
    }

    pub(crate) fn line(self) -> u64 {
        self.record.position().map_or(0, csv::Position::line)
    }

    /// A fault of this row.
    pub fn error(self, cause: impl Display) -> Error {
        Error::new(&self.table.path, Some(self.line()), cause)
    }
}

pub(crate) fn read_text(path: &Path) -> Result<String, Error> {
    let file = std::fs::File::open(path).map_err(|cause| Error::new(path, None, cause))?;
    Ok(decoded(&contents(Box::new(file)).map_err(|cause| Error::new(path, None, cause))?))
}

/// A table whose cells are set apart by blanks, with tabs in their place. What is in brackets stays with its header.
pub(crate) fn with_tabs(text: &str) -> String {
    let tabbed =
        |line: &str| line.split_whitespace().collect::<Vec<_>>().join("\t").replace("\t(", "(").replace("\t[", "[");
    text.lines().map(|line| tabbed(line) + "\n").collect()
}

/// A finite number with a decimal point or comma, and either minus sign.
pub(crate) fn number(text: &str) -> Option<f64> {
    text.replace(',', ".").replace('−', "-").parse().ok().filter(|value: &f64| value.is_finite())
}

/// A file's own text, with an apostrophe before it where a spreadsheet would run it as a formula.
pub fn inert(text: &str) -> String {
    if text.len() > 1 && text.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{text}") } else { text.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shifts(text: &str) -> Result<Vec<f64>, Error> {
        let table = Table::parse(Path::new("t.csv"), text, &["atom_name", "shift"])?.unwrap();
        table.rows().map(|row| row.number("shift")).collect()
    }

    #[test]
    fn a_spreadsheets_table_reads_as_a_clean_one() {
        for text in [
            "atom_name,shift\nH,8.25\nHB,-0.5\n",
            "\u{feff}Ubiquitin, pH 7;\r\n\r\nAtom Name; SHIFT\r\nH;8,25\r\n;\r\nHB; −0,5\r\n",
            "# exported\nshift\tatom_name\t\n\"8.25\"\tH\t\n-5e-1\tHB",
        ] {
            assert_eq!(shifts(text).unwrap(), [8.25, -0.5], "{text:?}");
        }
    }

    #[test]
    fn a_fault_names_its_line() {
        let message = |text| shifts(text).unwrap_err().to_string();
        assert_eq!(message("atom_name,shift\nH,8\nN,nan\n"), "t.csv, line 3: shift is \"nan\", which is not a number");
        assert!(message("atom_name,shift\nH,8,25\n").starts_with("t.csv, line 2: there are more cells"));
    }
}
