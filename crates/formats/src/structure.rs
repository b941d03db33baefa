//! Reading a structure or topology of any format.

use std::io::Read;

use nmr_molecule::{Frame, Listing};

use crate::lines::Lines;
use crate::models::ModelReader;
use crate::records::Records;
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

/// Reads a PDB, mmCIF, GRO, PSF or prmtop file, plain or compressed.
///
/// Models that are the copies in an assembly, or the different molecules of joined files, are read as one.
/// # Errors
/// Fails if the file cannot be read, is damaged, or is in no format of a structure or topology.
pub fn read_structure(source: &Source) -> Result<Structure, Error> {
    let file = source.to_string();
    read_structure_from(&file, source.open().map_err(|cause| Error::new(&file, None, cause))?)
}

/// Reads a PDB or mmCIF file, with each model made into the header's assembly of this name.
/// # Errors
/// Fails as [`read_structure`] does, and if the header has no such assembly or that is too large.
pub fn read_assembly(source: &Source, name: &str) -> Result<Structure, Error> {
    let Structure { listing, frame, mut later_models } = read_structure(source)?;
    let first = Records { listing, frame: frame.unwrap_or_default(), ..Records::default() };
    let Records { listing, frame, .. } =
        later_models.assemble(first, name).map_err(|cause| Error::new(&source.to_string(), None, cause))?;
    Ok(Structure { listing, frame: Some(frame), later_models })
}

/// Does the same as [`read_structure`] for any stream. Messages call it `file`.
/// # Errors
/// Fails as [`read_structure`] does.
pub fn read_structure_from(file: &str, stream: impl Read + Send + 'static) -> Result<Structure, Error> {
    let (format, lines) = source::open_text(Box::new(stream)).map_err(|cause| Error::new(file, None, cause))?;
    match format {
        Format::Psf => topology(file, psf::read, lines),
        Format::Prmtop => topology(file, prmtop::read, lines),
        _ => {
            let (first, mut later_models) = read_models(file, format, lines)?;
            let Records { listing, frame, .. } = later_models.join_parts(first)?;
            Ok(Structure { listing, frame: Some(frame), later_models })
        }
    }
}

/// The first model of a text format that has coordinates, and the others.
pub(crate) fn read_models(file: &str, format: Format, lines: Lines) -> Result<(Records, Models), Error> {
    let reader: Box<dyn ModelReader> = match format {
        Format::Pdb => Box::new(pdb::Reader::default()),
        Format::Mmcif => Box::new(mmcif::Reader::default()),
        Format::Gro => Box::new(gro::Reader::default()),
        Format::Psf | Format::Prmtop => return Err(Error::new(file, None, Cause::NotATrajectory(format.name()))),
        Format::Xtc | Format::Trr | Format::Dcd | Format::Netcdf => {
            return Err(Error::new(file, None, Cause::NotAStructure(format.name())));
        }
    };
    Models::start(file, reader, lines)
}

fn topology(file: &str, read: fn(&mut Lines) -> Result<Listing, Cause>, mut lines: Lines) -> Result<Structure, Error> {
    let listing = read(&mut lines).map_err(|cause| Error::new(file, lines.place(), cause))?;
    if listing.atoms.is_empty() {
        return Err(Error::new(file, None, Cause::NoAtoms));
    }
    Ok(Structure { listing, frame: None, later_models: Models::default() })
}
