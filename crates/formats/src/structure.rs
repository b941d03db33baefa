//! Reading a structure or topology of any format.

use std::io::Read;

use nmr_molecule::{Frame, Listing};

use crate::lines::Lines;
use crate::models::{ModelReader, Records};
use crate::{Cause, Error, Format, Models, Source, gro, mmcif, pdb, prmtop, psf, source};

/// The first model of a file, and a way to the others.
#[derive(Debug)]
pub struct Structure {
    /// The atoms of the first model.
    pub listing: Listing,
    /// Their coordinates; `None` for PSF and prmtop.
    pub frame: Option<Frame>,
    /// The second and later models.
    pub later_models: Models,
}

/// Reads a PDB, mmCIF, GRO, PSF or prmtop file, plain or gzipped.
pub fn read_structure(source: &Source) -> Result<Structure, Error> {
    let file = source.to_string();
    read_structure_from(&file, source.open().map_err(|cause| Error::new(&file, None, cause))?)
}

/// As [`read_structure`], from any stream. Messages call it `file`.
pub fn read_structure_from(file: &str, stream: impl Read + Send + 'static) -> Result<Structure, Error> {
    let (format, lines) = source::open_text(Box::new(stream)).map_err(|cause| Error::new(file, None, cause))?;
    read_text(file, format, lines)
}

pub(crate) fn read_text(file: &str, format: Format, lines: Lines) -> Result<Structure, Error> {
    match format {
        Format::Pdb => with_models(file, pdb::Reader::default(), lines),
        Format::Mmcif => with_models(file, mmcif::Reader::default(), lines),
        Format::Gro => with_models(file, gro::Reader::default(), lines),
        Format::Psf => topology(file, psf::read, lines),
        Format::Prmtop => topology(file, prmtop::read, lines),
        Format::Xtc | Format::Trr | Format::Dcd | Format::Netcdf => {
            Err(Error::new(file, None, Cause::NotAStructure(format)))
        }
    }
}

fn with_models(file: &str, reader: impl ModelReader + 'static, lines: Lines) -> Result<Structure, Error> {
    let (Records { listing, frame }, later_models) = Models::start(file, Box::new(reader), lines)?;
    Ok(Structure { listing, frame: Some(frame), later_models })
}

fn topology(file: &str, read: fn(&mut Lines) -> Result<Listing, Cause>, mut lines: Lines) -> Result<Structure, Error> {
    let listing = read(&mut lines).map_err(|cause| Error::new(file, lines.place(), cause))?;
    if listing.atoms.is_empty() {
        return Err(Error::new(file, None, Cause::NoAtoms));
    }
    Ok(Structure { listing, frame: None, later_models: Models::default() })
}
