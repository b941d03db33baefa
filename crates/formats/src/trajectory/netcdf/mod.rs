//! Trajectories and restart files that follow Amber's NetCDF convention.

mod header;

use nmr_molecule::{Cell, DVec3, Frame};

use super::binary::{Decoder, box_numbers};
use super::input::{Input, Real};
use crate::{Cause, field, limits};
use header::{Header, Kind, Variable};

pub(super) struct Netcdf {
    atoms: usize,
    coordinates: Vectors,
    /// The lengths and the angles.
    cell: Option<[Vectors; 2]>,
    /// The bytes from one frame to the next.
    stride: u64,
    frames: u64,
    /// Whether a frame after those was begun or promised.
    cut: bool,
    next: u64,
}

/// Where the first frame keeps a variable's triples.
struct Vectors {
    start: u64,
    real: Real,
    scale: f64,
}

impl Vectors {
    fn new(variable: &Variable, shape: &[u32], unit: &str) -> Result<Self, Cause> {
        let name = String::from_utf8_lossy(&variable.name);
        let scale = variable.attributes.scale_factor;
        if variable.attributes.units.as_ref().is_some_and(|units| !field::mentions(units, unit)) {
            return Err(Cause::damaged(format!("the unit of {name} is not {unit}, as Amber's convention has it")));
        }
        match variable.kind {
            Kind::Real(real) if variable.shape == shape && scale.is_normal() => {
                Ok(Self { start: variable.start, real, scale })
            }
            _ => Err(Cause::damaged(format!("the shape, type or scale of {name} breaks Amber's convention"))),
        }
    }

    fn read(&self, input: &mut Input, offset: u64, count: usize) -> Result<Vec<DVec3>, Cause> {
        input.seek(self.start.saturating_add(offset))?;
        input.vectors(count, self.real, self.scale)
    }
}

/// `outer` is the frame dimension, which a restart file does not have.
fn find_cell(header: &Header, outer: &[u32]) -> Result<Option<[Vectors; 2]>, Cause> {
    let shape = [outer, &[3]].concat();
    match (header.variable("cell_lengths"), header.variable("cell_angles")) {
        (Some(lengths), Some(angles)) => {
            Ok(Some([Vectors::new(lengths, &shape, "angstrom")?, Vectors::new(angles, &shape, "degree")?]))
        }
        (None, None) => Ok(None),
        _ => Err(Cause::damaged("the cell has lengths or angles, but not both")),
    }
}

/// The stride, the number of whole frames, and whether another was begun or promised.
fn count_frames(header: &Header, length: u64) -> Result<(u64, u64, bool), Cause> {
    let (start, stride) = header.record_layout()?;
    let stored = length.saturating_sub(start);
    let whole = stored / stride;
    let frames = match header.records {
        // A record is filled with placeholders first and counted last, so one uncounted record may be half written.
        Some(stated) if whole == stated + 1 => stated,
        _ => whole,
    };
    Ok((stride, frames, stored > frames * stride || header.records.is_some_and(|stated| stated > frames)))
}

impl Netcdf {
    /// Counts off a frame, and gives its distance in bytes from the first.
    fn advance(&mut self) -> Result<Option<u64>, Cause> {
        if self.next == self.frames {
            return if self.cut { Err(Cause::Truncated("its first frame")) } else { Ok(None) };
        }
        self.next += 1;
        Ok(Some((self.next - 1) * self.stride))
    }

    fn read_cell(&self, input: &mut Input, offset: u64) -> Result<Option<Cell>, Cause> {
        let Some([lengths, angles]) = &self.cell else { return Ok(None) };
        let mut triple = |vectors: &Vectors| box_numbers(vectors.read(input, offset, 1)?[0]).map(<[f64; 3]>::from);
        Ok(Cell::from_parameters(triple(lengths)?, triple(angles)?))
    }
}

impl Decoder for Netcdf {
    fn open(input: &mut Input) -> Result<Self, Cause> {
        let header = Header::read(input)?;
        let variable = header.variable("coordinates").ok_or(Cause::NoFrames)?;
        let (&[0, atoms, 3] | &[atoms @ (1..), 3]) = variable.shape.as_slice() else {
            return Err(Cause::damaged("the shape of coordinates breaks Amber's convention"));
        };
        let (outer, (stride, frames, cut)): (&[u32], _) = match variable.is_in_records() {
            true => (&[0], count_frames(&header, input.length())?),
            false => (&[], (0, 1, false)),
        };
        let atoms = limits::atom_count(atoms as usize)?;
        let coordinates = Vectors::new(variable, &variable.shape, "angstrom")?;
        Ok(Self { atoms, coordinates, cell: find_cell(&header, outer)?, stride, frames, cut, next: 0 })
    }

    fn atoms(&self) -> usize {
        self.atoms
    }

    fn read(&mut self, input: &mut Input) -> Result<Option<Frame>, Cause> {
        let Some(offset) = self.advance()? else { return Ok(None) };
        let positions = self.coordinates.read(input, offset, self.atoms)?;
        Ok(Some(Frame { positions, cell: self.read_cell(input, offset)? }))
    }

    fn skip(&mut self, _input: &mut Input) -> Result<Option<()>, Cause> {
        Ok(self.advance()?.map(drop))
    }

    fn moved_to(&mut self, frame: usize) {
        self.next = self.frames.min(frame as u64);
    }
}
