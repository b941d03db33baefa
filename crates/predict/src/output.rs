//! Writes tables of shifts.

use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use nmr_checkpoint::Replacement;

use crate::{Error, FrameShifts, Prediction, Row, Site};

const SITE_COLUMNS: [&str; 5] = ["chain", "residue_number", "insertion_code", "residue_name", "atom"];
/// The length of a NumPy header with room for any shape.
const NPY_HEADER: usize = 128;

/// Writes a prediction as CSV.
pub fn write_csv(prediction: &Prediction, output: impl Write) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(output);
    writer.write_record(SITE_COLUMNS.iter().chain(&["shift", "spread", "frames", "flags"])).map_err(io_error)?;
    for Row { site, shift, spread, frames, flags } in &prediction.rows {
        let values = [shift.to_string(), format!("{spread:.3}"), frames.to_string(), flags.to_string()];
        writer.write_record(site_cells(site).into_iter().chain(values)).map_err(io_error)?;
    }
    writer.flush()
}

/// Keeps the kind of an error, by which a caller knows a closed pipe.
fn io_error(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    }
}

fn site_cells(Site { residue, residue_name, atom }: &Site) -> [String; 5] {
    let insertion = residue.insertion.map(String::from).unwrap_or_default();
    [inert(&residue.chain), residue.number.to_string(), inert(&insertion), (*residue_name).into(), atom.to_string()]
}

/// A file's own text, with an apostrophe before it where a spreadsheet would run it as a formula.
fn inert(text: &str) -> String {
    if text.len() > 1 && text.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{text}") } else { text.into() }
}

/// A file of every frame's shifts, which replaces an older one only once it is complete.
///
/// A `.csv` file has a row for each frame and atom. A `.npy` file holds 32-bit floats, with a row for each frame and
/// a column for each row of the averaged table.
#[derive(Debug)]
pub struct PerFrameFile {
    path: PathBuf,
    layout: Layout,
}

#[derive(Debug)]
enum Layout {
    Csv(Box<csv::Writer<Replacement>>),
    Npy { file: Replacement, sites: Vec<Site>, frames: usize },
}

impl PerFrameFile {
    /// Starts a file in the format that its extension names.
    pub fn create(path: &Path) -> Result<Self, Error> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let start = || -> io::Result<_> {
            let mut file = Replacement::new(path)?;
            if extension == "npy" {
                file.write_all(&npy_header(0, 0))?;
                return Ok(Layout::Npy { file, sites: Vec::new(), frames: 0 });
            }
            let mut writer = csv::Writer::from_writer(file);
            writer.write_record(SITE_COLUMNS.iter().chain(&["shift", "frame"]))?;
            Ok(Layout::Csv(Box::new(writer)))
        };
        if extension != "csv" && extension != "npy" {
            return Err(Error::PerFrameFormat(path.into()));
        }
        Ok(Self { path: path.into(), layout: start().map_err(|cause| Error::Io { path: path.into(), cause })? })
    }

    /// Appends a frame.
    pub fn write(&mut self, frame: FrameShifts) -> Result<(), Error> {
        let written = match &mut self.layout {
            Layout::Csv(writer) => frame.sites.iter().zip(frame.shifts).try_for_each(|(site, shift)| {
                let cells = site_cells(site).into_iter().chain([shift.to_string(), frame.index.to_string()]);
                writer.write_record(cells).map_err(io_error)
            }),
            Layout::Npy { file, sites, frames } => {
                if *frames == 0 {
                    *sites = frame.sites.to_vec();
                } else if sites != frame.sites {
                    return Err(Error::DifferentSites(frame.place.into()));
                }
                *frames += 1;
                frame.shifts.iter().try_for_each(|shift| file.write_all(&(shift.0 as f32).to_le_bytes()))
            }
        };
        written.map_err(|cause| Error::Io { path: self.path.clone(), cause })
    }

    /// Puts the file in place.
    pub fn finish(self) -> Result<(), Error> {
        let finish = || match self.layout {
            Layout::Csv(writer) => writer.into_inner().map_err(csv::IntoInnerError::into_error)?.commit(),
            Layout::Npy { mut file, sites, frames } => {
                file.seek(SeekFrom::Start(0))?;
                file.write_all(&npy_header(frames, sites.len()))?;
                file.commit()
            }
        };
        finish().map_err(|cause| Error::Io { path: self.path, cause })
    }
}

/// Version 1.0 of NumPy's format.
fn npy_header(rows: usize, columns: usize) -> Vec<u8> {
    let description = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({rows}, {columns})}}");
    let text = format!("{description:<width$}\n", width = NPY_HEADER - 11);
    [b"\x93NUMPY\x01\x00", &(text.len() as u16).to_le_bytes()[..], text.as_bytes()].concat()
}
