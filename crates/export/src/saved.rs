//! Reads back a table of shifts, and the file of every frame's shifts that was written with it.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use nmr_formats::table::{Cells, Table};
use nmr_predict::{Error, Estimate, Prediction, Row, Sample, Shift, Site};

use crate::table::{SITE_COLUMNS, io_error};

/// A table of shifts from a file.
#[derive(Debug)]
pub struct SavedTable {
    /// Its shifts and error bars.
    pub prediction: Prediction,
    /// The atoms in the file's order, which is that of a NumPy file's columns.
    sites: Vec<Site>,
}

fn site([chain, number, insertion, name, atom]: [&str; 5]) -> Option<Site> {
    // An apostrophe keeps a spreadsheet from running a name as a formula.
    Site::labelled(chain.trim_start_matches('\''), number.parse().ok()?, insertion, name, atom)
}

fn invalid(cause: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, cause.into())
}

impl SavedTable {
    /// Reads a table in CSV or TSV, which was predicted for `sample`.
    /// # Errors
    /// Fails if the file cannot be read, or is no such table.
    pub fn read(path: &Path, sample: Sample) -> Result<Self, Error> {
        let table = Table::read(path, &["residue_number", "residue_name", "atom", "shift", "sigma"])?;
        let row = |cells: Cells| {
            let site =
                site(SITE_COLUMNS.map(|name| cells.text(name))).ok_or_else(|| cells.error("this is no residue"))?;
            let (shift, sigma) = (Shift(cells.number("shift")?), cells.number("sigma")?);
            if sigma > 0.0 {
                Ok(Row::new(site, 0, Estimate { shift, sigma }))
            } else {
                Err(cells.error("sigma is not above 0"))
            }
        };
        let rows = table.rows().map(row).collect::<Result<Vec<_>, _>>()?;
        let sites = rows.iter().map(|row| row.site.clone()).collect();
        Ok(Self { prediction: Prediction::of_rows(&path.display().to_string(), rows, Vec::new(), sample)?, sites })
    }

    /// Shows `visit` each frame of a [`PerFrameFile`](crate::PerFrameFile): its number, and a shift or NaN for each row
    /// of the prediction. The frames of a NumPy file are numbered from 0.
    /// # Errors
    /// Fails if the file cannot be read, is damaged, or does not belong to the table.
    pub fn frames(&self, path: &Path, visit: impl FnMut(usize, &[f64])) -> Result<(), Error> {
        let rows: HashMap<_, _> = self.prediction.sites().into_iter().zip(0..).collect();
        let is_numpy = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("npy"));
        let read = |file| match is_numpy {
            true => read_numpy(BufReader::new(file), &Vec::from_iter(self.sites.iter().map(|site| rows[site])), visit),
            false => read_csv(file, &rows, visit),
        };
        File::open(path).and_then(read).map_err(|cause| Error::Io { path: path.into(), cause })
    }
}

/// `rows` has the row of each column.
fn read_numpy(mut file: impl Read, rows: &[usize], mut visit: impl FnMut(usize, &[f64])) -> io::Result<()> {
    let mut start = [0; 10];
    file.read_exact(&mut start)?;
    let mut header = vec![0; u16::from_le_bytes([start[8], start[9]]).into()];
    let is_numpy = start.starts_with(b"\x93NUMPY\x01") && file.read_exact(&mut header).is_ok();
    let header = String::from_utf8_lossy(&header).replace(' ', "");
    let shape = header.split_once("'shape':(").and_then(|own| own.1.split_once(')')?.0.split_once(','));
    let shape = shape.and_then(|(frames, columns)| Some([frames.parse().ok()?, columns.parse().ok()?]));
    let width = [("'<f4'", 4), ("'<f8'", 8)].into_iter().find(|own| header.contains(own.0)).map(|own| own.1);
    let (Some([frames, columns]), Some(width), true) =
        (shape, width, is_numpy && header.contains("'fortran_order':False"))
    else {
        return Err(invalid("this is no NumPy array of floats with a row for each frame"));
    };
    if columns != rows.len() {
        return Err(invalid(format!("it has {columns} columns, but the table has {} rows", rows.len())));
    }
    let (mut bytes, mut values) = (vec![0; columns * width], vec![f64::NAN; columns]);
    for frame in 0..frames {
        file.read_exact(&mut bytes).map_err(|_| invalid(format!("it is cut short in frame {frame}")))?;
        match width {
            4 => rows
                .iter()
                .zip(bytes.as_chunks().0)
                .for_each(|(&row, &own)| values[row] = f32::from_le_bytes(own).into()),
            _ => rows.iter().zip(bytes.as_chunks().0).for_each(|(&row, &own)| values[row] = f64::from_le_bytes(own)),
        }
        visit(frame, &values);
    }
    Ok(())
}

fn read_csv(file: File, rows: &HashMap<&Site, usize>, mut visit: impl FnMut(usize, &[f64])) -> io::Result<()> {
    let mut reader = csv::Reader::from_reader(file);
    if !reader.headers().map_err(io_error)?.iter().eq(SITE_COLUMNS.into_iter().chain(["shift", "frame"])) {
        return Err(invalid("it does not have the columns of a file of every frame's shifts"));
    }
    let (mut record, mut current, mut values) = (csv::StringRecord::new(), None, vec![f64::NAN; rows.len()]);
    while reader.read_record(&mut record).map_err(io_error)? {
        let fault = |cause| invalid(format!("line {}: {cause}", record.position().map_or(0, csv::Position::line)));
        let frame: usize = record[6].parse().map_err(|_| fault("the frame has no number"))?;
        if let Some(done) = current.replace(frame).filter(|&done| done != frame) {
            if frame < done {
                return Err(fault("the frames are not in order"));
            }
            visit(done, &values);
            values.fill(f64::NAN);
        }
        // A table may have been cut down to some of its atoms.
        if let Some(&row) = site(std::array::from_fn(|k| &record[k])).and_then(|site| rows.get(&site)) {
            values[row] = if record[5].is_empty() {
                f64::NAN
            } else {
                record[5].parse().map_err(|_| fault("the shift is no number"))?
            };
        }
    }
    current.into_iter().for_each(|last| visit(last, &values));
    Ok(())
}
