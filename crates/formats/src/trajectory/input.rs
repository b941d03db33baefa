//! Reading binary numbers from a file of known length.

use std::io::{BufReader, Read, Seek, SeekFrom};

use nmr_molecule::DVec3;

use crate::Cause;

pub(super) trait Seekable: Read + Seek + Send {}

impl<T: Read + Seek + Send> Seekable for T {}

/// The width of a floating-point number.
#[derive(Clone, Copy)]
pub(super) enum Real {
    Single,
    Double,
}

impl Real {
    pub fn bytes(self) -> u64 {
        match self {
            Self::Single => 4,
            Self::Double => 8,
        }
    }
}

/// A file's bytes. Every size is compared with what is left before anything is allocated for it.
///
/// The length is taken once, so a file that a simulation is still writing is read as it stood then.
pub(super) struct Input {
    reader: BufReader<Box<dyn Seekable>>,
    position: u64,
    length: u64,
    buffer: Vec<u8>,
    /// XDR and NetCDF are big-endian. Only DCD may be otherwise.
    pub little_endian: bool,
}

impl Input {
    pub fn new(mut stream: Box<dyn Seekable>) -> Result<Self, Cause> {
        let length = stream.seek(SeekFrom::End(0))?;
        stream.rewind()?;
        Ok(Self { reader: BufReader::new(stream), position: 0, length, buffer: Vec::new(), little_endian: false })
    }

    pub fn length(&self) -> u64 {
        self.length
    }

    pub fn position(&self) -> u64 {
        self.position
    }

    pub fn at_end(&self) -> bool {
        self.position == self.length
    }

    /// The position after `count` more bytes, if the file has them.
    fn ahead(&self, count: u64) -> Result<u64, Cause> {
        self.within(self.position.saturating_add(count))
    }

    fn within(&self, position: u64) -> Result<u64, Cause> {
        if position <= self.length { Ok(position) } else { Err(Cause::Truncated("its header or first frame")) }
    }

    pub fn seek(&mut self, position: u64) -> Result<(), Cause> {
        self.reader.seek_relative(self.within(position)?.wrapping_sub(self.position).cast_signed())?;
        self.position = position;
        Ok(())
    }

    pub fn skip(&mut self, count: u64) -> Result<(), Cause> {
        self.seek(self.ahead(count)?)
    }

    pub fn bytes(&mut self, count: u64) -> Result<&[u8], Cause> {
        self.position = self.ahead(count)?;
        self.buffer.resize(count as usize, 0);
        self.reader.read_exact(&mut self.buffer)?;
        Ok(&self.buffer)
    }

    /// The bytes of one number, the most significant first.
    fn word<const N: usize>(&mut self) -> Result<[u8; N], Cause> {
        self.position = self.ahead(N as u64)?;
        let mut word = [0; N];
        self.reader.read_exact(&mut word)?;
        if self.little_endian {
            word.reverse();
        }
        Ok(word)
    }

    pub fn u32(&mut self) -> Result<u32, Cause> {
        self.word().map(u32::from_be_bytes)
    }

    pub fn u64(&mut self) -> Result<u64, Cause> {
        self.word().map(u64::from_be_bytes)
    }

    pub fn u32s<const N: usize>(&mut self) -> Result<[u32; N], Cause> {
        let mut values = [0; N];
        for value in &mut values {
            *value = self.u32()?;
        }
        Ok(values)
    }

    pub fn real(&mut self, real: Real) -> Result<f64, Cause> {
        match real {
            Real::Single => self.word().map(|word| f32::from_be_bytes(word).into()),
            Real::Double => self.word().map(f64::from_be_bytes),
        }
    }

    pub fn reals(&mut self, count: usize, real: Real) -> Result<Vec<f64>, Cause> {
        let little_endian = self.little_endian;
        let bytes = self.bytes(count as u64 * real.bytes())?;
        Ok(match (real, little_endian) {
            (Real::Single, true) => convert(bytes, |word| f32::from_le_bytes(word).into()),
            (Real::Single, false) => convert(bytes, |word| f32::from_be_bytes(word).into()),
            (Real::Double, true) => convert(bytes, f64::from_le_bytes),
            (Real::Double, false) => convert(bytes, f64::from_be_bytes),
        })
    }

    pub fn vector(&mut self, real: Real, scale: f64) -> Result<DVec3, Cause> {
        Ok(DVec3::new(self.real(real)?, self.real(real)?, self.real(real)?) * scale)
    }

    pub fn vectors(&mut self, count: usize, real: Real, scale: f64) -> Result<Vec<DVec3>, Cause> {
        Ok(self.reals(3 * count, real)?.as_chunks().0.iter().map(|&xyz| DVec3::from_array(xyz) * scale).collect())
    }
}

fn convert<const N: usize>(bytes: &[u8], number: impl Fn([u8; N]) -> f64) -> Vec<f64> {
    bytes.as_chunks().0.iter().map(|&word| number(word)).collect()
}
