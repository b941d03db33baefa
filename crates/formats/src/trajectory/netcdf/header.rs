//! The header of a NetCDF file, classic or with 64-bit offsets.

use crate::trajectory::input::{Input, Real};
use crate::{Cause, limits};

const DIMENSION_LIST: u32 = 10;
const VARIABLE_LIST: u32 = 11;
const ATTRIBUTE_LIST: u32 = 12;
/// The record count of a file that was written as a stream.
const STREAMING: u32 = u32::MAX;
/// NetCDF's own limit on a name.
const LONGEST_NAME: u32 = 256;

pub(super) struct Header {
    /// How many records the writer has finished, if it says.
    pub records: Option<u64>,
    pub variables: Vec<Variable>,
}

pub(super) struct Variable {
    pub name: Vec<u8>,
    /// Its dimensions. A first one of 0 is the unlimited dimension, along which the file has records.
    pub shape: Vec<u32>,
    pub kind: Kind,
    pub attributes: Attributes,
    /// Where its data, or its part of the first record, starts.
    pub start: u64,
}

pub(super) struct Attributes {
    pub scale_factor: f64,
    pub units: Option<Vec<u8>>,
}

/// A type of value.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    /// Characters, and integers of this many bytes.
    Integer(u64),
    Real(Real),
}

fn damaged() -> Cause {
    Cause::damaged("the NetCDF header is damaged")
}

impl Header {
    pub fn read(input: &mut Input) -> Result<Self, Cause> {
        let long_offsets = input.bytes(4)? == b"CDF\x02";
        let records = Some(input.u32()?).filter(|&count| count != STREAMING).map(u64::from);
        let dimensions = read_list(input, DIMENSION_LIST, |input| read_name(input).and_then(|_| input.u32()))?;
        Attributes::read(input)?;
        let variables = read_list(input, VARIABLE_LIST, |input| Variable::read(input, &dimensions, long_offsets))?;
        Ok(Self { records, variables })
    }

    pub fn variable(&self, name: &str) -> Option<&Variable> {
        self.variables.iter().find(|variable| variable.name == name.as_bytes())
    }

    /// Where the records start, and the bytes in each.
    pub fn record_layout(&self) -> Result<(u64, u64), Cause> {
        let mut members = self.variables.iter().filter(|variable| variable.is_in_records()).peekable();
        let start = members.peek().ok_or_else(damaged)?.start;
        // Each follows the one before. A wrong offset would give other numbers, or pass for a cut file.
        let end_of = |end: u64, next: &Variable| end.checked_add(next.bytes_a_record()?).filter(|_| next.start == end);
        let end = members.try_fold(start, end_of).filter(|&end| end > start).ok_or_else(damaged)?;
        Ok((start, end - start))
    }
}

impl Variable {
    fn read(input: &mut Input, dimensions: &[u32], long_offsets: bool) -> Result<Self, Cause> {
        let name = read_name(input)?;
        let shape = read_counted(input, |input| dimensions.get(input.u32()? as usize).copied().ok_or_else(damaged))?;
        let attributes = Attributes::read(input)?;
        let kind = Kind::read(input)?;
        // The stated size follows from the shape, and overflows where that is large.
        input.skip(4)?;
        let start = if long_offsets { input.u64()? } else { input.u32()?.into() };
        Ok(Self { name, shape, kind, attributes, start })
    }

    pub fn is_in_records(&self) -> bool {
        self.shape.first() == Some(&0)
    }

    fn bytes_a_record(&self) -> Option<u64> {
        let mut lengths = self.shape.iter().skip(1);
        lengths
            .try_fold(self.kind.bytes(), |bytes, &length| bytes.checked_mul(length.into()))?
            .checked_next_multiple_of(4)
    }
}

impl Attributes {
    fn read(input: &mut Input) -> Result<Self, Cause> {
        let mut attributes = Self { scale_factor: 1.0, units: None };
        read_list(input, ATTRIBUTE_LIST, |input| attributes.read_one(input))?;
        Ok(attributes)
    }

    fn read_one(&mut self, input: &mut Input) -> Result<(), Cause> {
        let (name, kind, count) = (read_name(input)?, Kind::read(input)?, input.u32()?);
        match (name.as_slice(), kind, count) {
            (b"scale_factor", Kind::Real(real), 1) => self.scale_factor = input.real(real)?,
            (b"scale_factor", ..) => return Err(Cause::damaged("a scale_factor is not one floating-point number")),
            (b"units", Kind::Integer(1), ..=LONGEST_NAME) => self.units = Some(read_padded(input, count)?),
            _ => input.skip((u64::from(count) * kind.bytes()).next_multiple_of(4))?,
        }
        Ok(())
    }
}

impl Kind {
    fn read(input: &mut Input) -> Result<Self, Cause> {
        match input.u32()? {
            1 | 2 => Ok(Self::Integer(1)),
            3 => Ok(Self::Integer(2)),
            4 => Ok(Self::Integer(4)),
            5 => Ok(Self::Real(Real::Single)),
            6 => Ok(Self::Real(Real::Double)),
            _ => Err(damaged()),
        }
    }

    fn bytes(self) -> u64 {
        match self {
            Self::Integer(bytes) => bytes,
            Self::Real(real) => real.bytes(),
        }
    }
}

/// An empty list may have the tag 0.
fn read_list<T>(
    input: &mut Input,
    tag: u32,
    entry: impl FnMut(&mut Input) -> Result<T, Cause>,
) -> Result<Vec<T>, Cause> {
    if [0, tag].contains(&input.u32()?) { read_counted(input, entry) } else { Err(damaged()) }
}

fn read_counted<T>(input: &mut Input, mut entry: impl FnMut(&mut Input) -> Result<T, Cause>) -> Result<Vec<T>, Cause> {
    let count = limits::at_most(input.u32()? as usize, limits::COLUMNS, "entries in a NetCDF header's list")?;
    (0..count).map(|_| entry(input)).collect()
}

fn read_name(input: &mut Input) -> Result<Vec<u8>, Cause> {
    match input.u32()? {
        length @ ..=LONGEST_NAME => read_padded(input, length),
        _ => Err(damaged()),
    }
}

fn read_padded(input: &mut Input, length: u32) -> Result<Vec<u8>, Cause> {
    Ok(input.bytes(u64::from(length).next_multiple_of(4))?[..length as usize].to_vec())
}
