//! Writes every frame's values.

use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use nmr_checkpoint::Replacement;

use crate::output::{SITE_COLUMNS, TENSOR_COLUMNS, io_error, ppm, site_cells, tensor_numbers};
use crate::{Error, FrameShifts, FrameTensors, Site};

/// The length of a NumPy header with room for any shape.
const NPY_HEADER: usize = 128;

/// A file of every frame's shifts or tensors, which replaces an older one only once it is complete.
///
/// A `.csv` file has a row for each frame and atom. A `.npy` file holds 32-bit floats, with a row for each frame and
/// a column for each row of the averaged table. For tensors, a third axis has the table's seven values from
/// `isotropic` to `zz`.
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
    Npy { file: Replacement, sites: Vec<Site>, frames: usize },
}

impl PerFrameFile {
    /// Starts a file of shifts, in the format that its extension names.
    pub fn create(path: &Path) -> Result<Self, Error> {
        Self::with_columns(path, &["shift"])
    }

    /// Starts a file of tensors, in the format that its extension names.
    pub fn create_for_tensors(path: &Path) -> Result<Self, Error> {
        Self::with_columns(path, &TENSOR_COLUMNS)
    }

    fn with_columns(path: &Path, columns: &[&str]) -> Result<Self, Error> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let start = || -> io::Result<_> {
            let mut file = Replacement::new(path)?;
            if extension == "npy" {
                file.write_all(&npy_header(0, 0, 1))?;
                return Ok(Layout::Npy { file, sites: Vec::new(), frames: 0 });
            }
            let mut writer = csv::Writer::from_writer(file);
            writer.write_record(SITE_COLUMNS.iter().chain(columns).chain(&["frame"]))?;
            Ok(Layout::Csv(Box::new(writer)))
        };
        if extension != "csv" && extension != "npy" {
            return Err(Error::PerFrameFormat(path.into()));
        }
        Ok(Self {
            path: path.into(),
            width: columns.len(),
            layout: start().map_err(|cause| Error::Io { path: path.into(), cause })?,
        })
    }

    /// Appends a frame to a file of shifts.
    pub fn write(&mut self, FrameShifts { index, place, sites, shifts, .. }: FrameShifts) -> Result<(), Error> {
        self.append(index, place, sites, shifts.iter().map(|shift| [shift.0]))
    }

    /// Appends a frame to a file of tensors.
    pub fn write_tensors(
        &mut self,
        FrameTensors { index, place, sites, tensors, .. }: FrameTensors,
    ) -> Result<(), Error> {
        self.append(index, place, sites, tensors.iter().copied().map(tensor_numbers))
    }

    fn append<const N: usize>(
        &mut self,
        index: usize,
        place: &str,
        own_sites: &[Site],
        values: impl Iterator<Item = [f64; N]>,
    ) -> Result<(), Error> {
        let written = match &mut self.layout {
            _ if N != self.width => Err(io::Error::other("shifts and tensors cannot share a file")),
            Layout::Csv(writer) => own_sites.iter().zip(values).try_for_each(|(site, values)| {
                let cells = site_cells(site).into_iter().chain(values.map(ppm)).chain([index.to_string()]);
                writer.write_record(cells).map_err(io_error)
            }),
            Layout::Npy { file, sites, frames } => {
                if *frames == 0 {
                    *sites = own_sites.to_vec();
                } else if sites != own_sites {
                    return Err(Error::DifferentSites(place.into()));
                }
                *frames += 1;
                values.flatten().try_for_each(|value| file.write_all(&(value as f32).to_le_bytes()))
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
                file.write_all(&npy_header(frames, sites.len(), self.width))?;
                file.commit()
            }
        };
        finish().map_err(|cause| Error::Io { path: self.path, cause })
    }
}

/// Version 1.0 of NumPy's format.
fn npy_header(rows: usize, columns: usize, width: usize) -> Vec<u8> {
    let depth = if width > 1 { format!(", {width}") } else { String::new() };
    let description = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({rows}, {columns}{depth})}}");
    let text = format!("{description:<width$}\n", width = NPY_HEADER - 11);
    [b"\x93NUMPY\x01\x00", &(text.len() as u16).to_le_bytes()[..], text.as_bytes()].concat()
}
