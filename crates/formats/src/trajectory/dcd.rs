//! The DCD format of CHARMM, NAMD and OpenMM: Fortran records in Å, in the writer's byte order.
//!
//! The header's frame count is ignored: a run that stops early, or is appended to, leaves it wrong.

use nmr_molecule::{Cell, DVec3, Frame};

use super::binary::{Decoder, box_numbers};
use super::input::{Input, Real};
use crate::{Cause, limits};

/// Places among the header's 20 integers.
const FIXED_ATOMS: usize = 8;
const HAS_CELL: usize = 10;
const HAS_FOURTH_DIMENSION: usize = 11;
const HAS_CHARGES: usize = 12;
const VERSION: usize = 19;

const HEADER_BYTES: u64 = 84;
const CELL_BYTES: u64 = 48;
/// NAMD, VMD, OpenMM and MDAnalysis all claim to be this version of CHARMM.
const BORROWED_VERSION: u32 = 24;
/// No reduced cell has an angle this sharp, in degrees.
const SHARPEST_ANGLE: f64 = 45.0;

pub(super) struct Dcd {
    records: Records,
    atoms: usize,
    version: u32,
    has_cell: bool,
    has_fourth_dimension: bool,
    has_charges: bool,
    /// Where some atoms are fixed: the others, which alone are in the second and later frames.
    free_atoms: Option<Vec<usize>>,
    /// The first frame, kept only where some atoms are fixed.
    first_positions: Option<Vec<DVec3>>,
}

/// A Fortran record has its length before and after it, in 8 bytes for some 64-bit builds of CHARMM.
#[derive(Clone, Copy)]
struct Records {
    long_markers: bool,
}

impl Records {
    /// Finds the byte order and the markers' width from the length of the first record.
    fn detect(input: &mut Input) -> Result<Self, Cause> {
        let start = input.bytes(8)?;
        let (little_endian, long_markers) = (start[0] != 0, start[4..7] == [0; 3]);
        input.little_endian = little_endian;
        input.seek(0)?;
        Ok(Self { long_markers })
    }

    fn marker(self, input: &mut Input) -> Result<u64, Cause> {
        if self.long_markers { input.u64() } else { input.u32().map(u64::from) }
    }

    fn expect_marker(self, input: &mut Input, bytes: u64) -> Result<(), Cause> {
        match self.marker(input)? {
            found if found == bytes => Ok(()),
            found => Err(Cause::damaged(format!("a record is marked as {found} bytes, where {bytes} belong"))),
        }
    }

    fn read<T>(self, input: &mut Input, bytes: u64, body: impl Fn(&mut Input) -> Result<T, Cause>) -> Result<T, Cause> {
        self.expect_marker(input, bytes)?;
        let value = body(input)?;
        self.expect_marker(input, bytes)?;
        Ok(value)
    }

    fn skip(self, input: &mut Input, bytes: u64) -> Result<(), Cause> {
        self.read(input, bytes, |input| input.skip(bytes))
    }

    fn skip_title(self, input: &mut Input) -> Result<(), Cause> {
        let bytes = self.marker(input)?;
        input.skip(bytes)?;
        if self.marker(input)? == bytes {
            return Ok(());
        }
        // Old versions of MDAnalysis mark two lines of 80 bytes, and write three.
        input.skip(80 - 4)?;
        self.expect_marker(input, bytes)
    }
}

fn read_controls(input: &mut Input) -> Result<[u32; 20], Cause> {
    match input.bytes(4)? {
        b"CORD" => input.u32s(),
        b"VELD" => Err(Cause::Unsupported("this DCD file holds velocities, not coordinates")),
        _ => Err(Cause::UnknownFormat),
    }
}

fn read_free_atoms(input: &mut Input, records: Records, atoms: usize, fixed: usize) -> Result<Vec<usize>, Cause> {
    let damaged = || Cause::damaged("the list of atoms that are not fixed is damaged");
    let count = atoms.checked_sub(fixed).filter(|&count| count > 0).ok_or_else(damaged)?;
    let index = |input: &mut Input| (input.u32()? as usize).checked_sub(1).filter(|&k| k < atoms).ok_or_else(damaged);
    let free: Vec<_> = records.read(input, 4 * count as u64, |input| (0..count).map(|_| index(input)).collect())?;
    if free.is_sorted_by(|a, b| a < b) { Ok(free) } else { Err(damaged()) }
}

impl Dcd {
    /// How many atoms the next frame holds.
    fn stored_atoms(&self) -> usize {
        self.free_atoms.as_ref().filter(|_| self.first_positions.is_some()).map_or(self.atoms, Vec::len)
    }

    fn skip_extras(&self, input: &mut Input) -> Result<(), Cause> {
        if self.has_fourth_dimension {
            self.records.skip(input, 4 * self.stored_atoms() as u64)?;
        }
        if self.has_charges {
            self.records.skip(input, 4 * self.stored_atoms() as u64)?;
        }
        Ok(())
    }

    fn read_cell(&self, input: &mut Input) -> Result<Option<Cell>, Cause> {
        let mut three = || box_numbers(input.vector(Real::Double, 1.0)?).map(<[f64; 3]>::from);
        let ([a, ab, b], [ac, bc, c]) = (three()?, three()?);
        let between = [bc, ac, ab];
        let sharpest = if self.version > BORROWED_VERSION { SHARPEST_ANGLE } else { 1.0 };
        Ok(if between.iter().all(|value| value.abs() <= 1.0) {
            // NAMD from 2.6 on, VMD and OpenMM write cosines.
            Cell::from_parameters([a, b, c], between.map(|cosine| cosine.acos().to_degrees()))
        } else if between.iter().all(|value| (sharpest..180.0).contains(value)) {
            // Older NAMD and CHARMM write degrees.
            Cell::from_parameters([a, b, c], between)
        } else {
            // Newer CHARMM writes half of a symmetric matrix whose rows are the edges.
            Cell::from_vectors([DVec3::new(a, ab, ac), DVec3::new(ab, b, bc), DVec3::new(ac, bc, c)])
        })
    }

    fn with_fixed_atoms(&mut self, stored: Vec<DVec3>) -> Vec<DVec3> {
        let Some(free) = &self.free_atoms else { return stored };
        let Some(first) = &self.first_positions else { return self.first_positions.insert(stored).clone() };
        let mut positions = first.clone();
        for (&index, position) in free.iter().zip(stored) {
            positions[index] = position;
        }
        positions
    }
}

impl Decoder for Dcd {
    fn open(input: &mut Input) -> Result<Self, Cause> {
        let records = Records::detect(input)?;
        let controls = records.read(input, HEADER_BYTES, read_controls)?;
        records.skip_title(input)?;
        let atoms = limits::atom_count(records.read(input, 4, Input::u32)? as usize)?;
        let fixed = controls[FIXED_ATOMS] as usize;
        // X-PLOR has version 0 and no flags: its time step takes their place.
        let flag = |place: usize| controls[VERSION] != 0 && controls[place] != 0;
        Ok(Self {
            records,
            atoms,
            version: controls[VERSION],
            has_cell: flag(HAS_CELL),
            has_fourth_dimension: flag(HAS_FOURTH_DIMENSION),
            has_charges: flag(HAS_CHARGES),
            free_atoms: (fixed > 0).then(|| read_free_atoms(input, records, atoms, fixed)).transpose()?,
            first_positions: None,
        })
    }

    fn atoms(&self) -> usize {
        self.atoms
    }

    fn read(&mut self, input: &mut Input) -> Result<Option<Frame>, Cause> {
        if input.at_end() {
            return Ok(None);
        }
        let cell =
            if self.has_cell { self.records.read(input, CELL_BYTES, |input| self.read_cell(input))? } else { None };
        let count = self.stored_atoms();
        let mut axis = || self.records.read(input, 4 * count as u64, |input| input.reals(count, Real::Single));
        let (x, y, z) = (axis()?, axis()?, axis()?);
        self.skip_extras(input)?;
        let stored = (0..count).map(|k| DVec3::new(x[k], y[k], z[k])).collect();
        Ok(Some(Frame { positions: self.with_fixed_atoms(stored), cell }))
    }

    fn skip(&mut self, input: &mut Input) -> Result<Option<()>, Cause> {
        if input.at_end() || (self.free_atoms.is_some() && self.first_positions.is_none()) {
            return Ok(self.read(input)?.map(drop));
        }
        if self.has_cell {
            self.records.skip(input, CELL_BYTES)?;
        }
        for _axis in 0..3 {
            self.records.skip(input, 4 * self.stored_atoms() as u64)?;
        }
        self.skip_extras(input).map(Some)
    }
}
