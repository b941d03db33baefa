//! Writes every frame's values.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use nmr_checkpoint::Replacement;
use nmr_predict::{Error, FrameValues, Site};

use crate::FrameArray;
use crate::table::{SITE_COLUMNS, io_error, ppm, site_cells};

/// The length of a NumPy header with room for any shape.
const NPY_HEADER: usize = 128;

/// A file of every frame's shifts or tensors, which replaces an older one only once it is complete.
///
/// A `.csv` file has a row for each frame and atom. A `.npy` file holds 32-bit floats, with a row for each frame and
/// a column for each row of the averaged table. For tensors, a third axis has the table's seven values from
/// `isotropic` to `zz`. An atom that is left out of a frame has empty cells, or NaN.
#[derive(Debug)]
pub struct PerFrameFile {
    path: PathBuf,
    /// The values of each site.
    width: usize,
    layout: Layout,
}

#[derive(Debug)]
enum Layout {
    Csv(Box<csv::Writer<Replacement>>),
    Npy(FrameArray<File>),
}

impl PerFrameFile {
    /// Starts a file with these columns for each atom, in the format that its extension names.
    /// # Errors
    /// Fails if the extension is neither `csv` nor `npy`, or the folder cannot be written to.
    pub fn create(path: &Path, columns: &[&str]) -> Result<Self, Error> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let start = || -> io::Result<_> {
            if extension == "npy" {
                // The output's own folder has room for it, which the system's temporary one may not.
                let store = tempfile::tempfile_in(std::path::absolute(path)?.with_file_name(""))?;
                return Ok(Layout::Npy(FrameArray::new(store, columns.len())));
            } else if extension != "csv" {
                return Err(io::Error::other("per-frame output is written to a file that ends in .csv or .npy"));
            }
            let mut writer = csv::Writer::from_writer(Replacement::new(path)?);
            writer.write_record(SITE_COLUMNS.iter().chain(columns).chain(&["frame"]))?;
            Ok(Layout::Csv(Box::new(writer)))
        };
        let layout = start().map_err(|cause| Error::Io { path: path.into(), cause })?;
        Ok(Self { path: path.into(), width: columns.len(), layout })
    }

    /// Appends a frame.
    /// # Errors
    /// Fails if the file cannot be written.
    pub fn write(&mut self, FrameValues { index, sites, values, .. }: FrameValues) -> Result<(), Error> {
        let written = match &mut self.layout {
            Layout::Csv(writer) => sites.iter().zip(values.chunks(self.width)).try_for_each(|(site, values)| {
                let values = values.iter().map(|&value| if value.is_nan() { String::new() } else { ppm(value) });
                let cells = site_cells(site).into_iter().chain(values).chain([index.to_string()]);
                writer.write_record(cells).map_err(io_error)
            }),
            Layout::Npy(array) => array.push(sites, values.iter().copied()),
        };
        written.map_err(|cause| Error::Io { path: self.path.clone(), cause })
    }

    /// Puts the file in place. `sites` are those of the averaged table.
    /// # Errors
    /// Fails if the file cannot be written. An older one is then untouched.
    pub fn finish(self, sites: &[&Site]) -> Result<(), Error> {
        let finish = || match self.layout {
            Layout::Csv(writer) => writer.into_inner().map_err(csv::IntoInnerError::into_error)?.commit(),
            Layout::Npy(array) => {
                let mut file = Replacement::new(&self.path)?;
                file.write_all(&npy_header(array.frames(), sites.len(), self.width))?;
                array.replay(sites, |row| {
                    row.iter().try_for_each(|&value| file.write_all(&(value as f32).to_le_bytes()))
                })?;
                file.commit()
            }
        };
        finish().map_err(|cause| Error::Io { path: self.path.clone(), cause })
    }
}

/// Version 1.0 of NumPy's format.
fn npy_header(rows: usize, columns: usize, width: usize) -> Vec<u8> {
    let depth = if width > 1 { format!(", {width}") } else { String::new() };
    let description = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({rows}, {columns}{depth})}}");
    let text = format!("{description:<width$}\n", width = NPY_HEADER - 11);
    [b"\x93NUMPY\x01\x00", &(text.len() as u16).to_le_bytes()[..], text.as_bytes()].concat()
}
