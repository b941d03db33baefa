//! The XTC format of GROMACS: frames of XDR numbers in nm, with the positions rounded and packed.

mod bits;
mod packing;

use nmr_molecule::{Cell, DVec3, Frame};

use super::binary::{Decoder, gromacs_box, same_atoms};
use super::input::{Input, Real};
use crate::units::ANGSTROMS_PER_NM;
use crate::{Cause, limits};
use packing::Packing;

const MAGIC: u32 = 1995;
/// GROMACS 2023 added this variant, whose byte count has 64 bits.
const LONG_MAGIC: u32 = 2023;
/// Frames with no more atoms than this hold plain numbers.
const MOST_UNPACKED: usize = 9;
/// Three whole integers, a flag and a run length. A larger byte count is damage, and must not pass for a cut file.
const MOST_BYTES_AN_ATOM: u64 = 13;

pub(super) struct Xtc {
    atoms: usize,
}

/// How the positions after a frame's header are stored.
enum Body {
    Plain,
    Packed { packing: Packing, steps_per_nm: f64, bytes: u64 },
}

impl Xtc {
    fn read_header(&self, input: &mut Input) -> Result<(Option<Cell>, Body), Cause> {
        let magic = input.u32()?;
        if magic != MAGIC && magic != LONG_MAGIC {
            return Err(Cause::damaged("no XTC frame starts here"));
        }
        let [atoms, _step, _time] = input.u32s()?;
        same_atoms(atoms, self.atoms)?;
        let cell = gromacs_box(input, Real::Single)?;
        same_atoms(input.u32()?, self.atoms)?;
        if self.atoms <= MOST_UNPACKED {
            return Ok((cell, Body::Plain));
        }
        let steps_per_nm = input.real(Real::Single)?;
        let packing =
            Packing::new(input.u32s()?.map(u32::cast_signed), input.u32s()?.map(u32::cast_signed), input.u32()?)?;
        let bytes = if magic == LONG_MAGIC { input.u64()? } else { input.u32()?.into() };
        if !steps_per_nm.is_finite() || steps_per_nm <= 0.0 || bytes > MOST_BYTES_AN_ATOM * self.atoms as u64 {
            return Err(Cause::damaged("the frame states an impossible precision or size"));
        }
        Ok((cell, Body::Packed { packing, steps_per_nm, bytes }))
    }
}

impl Decoder for Xtc {
    fn open(input: &mut Input) -> Result<Self, Cause> {
        let [_magic, atoms] = input.u32s()?;
        input.seek(0)?;
        Ok(Self { atoms: limits::atom_count(atoms as usize)? })
    }

    fn atoms(&self) -> usize {
        self.atoms
    }

    fn read(&mut self, input: &mut Input) -> Result<Option<Frame>, Cause> {
        if input.at_end() {
            return Ok(None);
        }
        let (cell, body) = self.read_header(input)?;
        let positions = match body {
            Body::Plain => input.vectors(self.atoms, Real::Single, ANGSTROMS_PER_NM)?,
            Body::Packed { packing, steps_per_nm, bytes } => {
                let data = &input.bytes(bytes.next_multiple_of(4))?[..bytes as usize];
                let points = packing.unpack(data, self.atoms)?;
                let scale = ANGSTROMS_PER_NM / steps_per_nm;
                points.into_iter().map(|point| DVec3::from_array(point.map(|steps| steps as f64 * scale))).collect()
            }
        };
        Ok(Some(Frame { positions, cell }))
    }

    fn skip(&mut self, input: &mut Input) -> Result<Option<()>, Cause> {
        if input.at_end() {
            return Ok(None);
        }
        let bytes = match self.read_header(input)?.1 {
            Body::Plain => 12 * self.atoms as u64,
            Body::Packed { bytes, .. } => bytes.next_multiple_of(4),
        };
        input.skip(bytes).map(Some)
    }
}
