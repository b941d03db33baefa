//! The TRR format of GROMACS: frames of XDR numbers in nm, each with its own choice of blocks.

use std::io::{self, Write};

use nmr_molecule::Frame;

use super::binary::{Decoder, gromacs_box, same_atoms};
use super::input::{Input, Real};
use crate::units::ANGSTROMS_PER_NM;
use crate::{Cause, limits};

/// The magic number, then the length of the version text with and without its closing zero.
const START: [u32; 3] = [1993, 13, 12];

/// Appends a frame to a TRR file, in double precision.
/// # Errors
/// Fails if `output` does.
pub fn write_trr_frame(frame: &Frame, mut output: impl Write) -> io::Result<()> {
    let (cell, atoms) = (frame.cell.map(|cell| cell.vectors()), frame.positions.len() as u32);
    let sizes = [0, 0, if cell.is_some() { 72 } else { 0 }, 0, 0, 0, 0, 24 * atoms, 0, 0, atoms, 0, 0];
    let mut bytes: Vec<_> = START.into_iter().flat_map(u32::to_be_bytes).chain(*b"GMX_trn_file").collect();
    // The time and lambda are 0.
    bytes.extend(sizes.into_iter().flat_map(u32::to_be_bytes).chain([0; 16]));
    let vectors = cell.iter().flatten().chain(&frame.positions);
    bytes.extend(vectors.flat_map(|vector| (vector / ANGSTROMS_PER_NM).to_array()).flat_map(f64::to_be_bytes));
    output.write_all(&bytes)
}

pub(super) struct Trr {
    atoms: usize,
}

/// A frame's header. Sizes are in bytes.
struct Header {
    atoms: u32,
    real: Real,
    has_box: bool,
    /// The virial and the pressure.
    before_positions: u64,
    positions: u64,
    /// The velocities and the forces.
    after_positions: u64,
}

impl Header {
    fn read(input: &mut Input) -> Result<Self, Cause> {
        if input.u32s()? != START {
            return Err(Cause::damaged("no TRR frame starts here"));
        }
        input.skip(START[2].into())?;
        let [record, energies, cell, virial, pressure, topology, symmetry, x, v, f, atoms, _step, _terms] =
            input.u32s()?;
        let fits = |real: &Real| {
            let holds = |size: u32, numbers: u64| size == 0 || u64::from(size) == numbers * real.bytes();
            [cell, virial, pressure].iter().all(|&size| holds(size, 9))
                && [x, v, f].iter().all(|&size| holds(size, 3 * u64::from(atoms)))
        };
        let real = [Real::Single, Real::Double].into_iter().find(fits);
        let real = real.filter(|_| [record, energies, topology, symmetry] == [0; 4]);
        let real = real.ok_or_else(|| Cause::damaged("the frame's block sizes do not fit its atom count"))?;
        // The time and lambda.
        input.skip(2 * real.bytes())?;
        let (before_positions, after_positions) = (u64::from(virial + pressure), u64::from(v) + u64::from(f));
        Ok(Self { atoms, real, has_box: cell != 0, before_positions, positions: x.into(), after_positions })
    }

    fn skip_body(&self, input: &mut Input) -> Result<(), Cause> {
        let cell = if self.has_box { 9 * self.real.bytes() } else { 0 };
        input.skip(cell + self.before_positions + self.positions + self.after_positions)
    }
}

impl Trr {
    /// The header of the next frame with positions. GROMACS may write velocities or forces more often than those.
    fn next_header(&self, input: &mut Input) -> Result<Option<Header>, Cause> {
        while !input.at_end() {
            let header = Header::read(input)?;
            same_atoms(header.atoms, self.atoms)?;
            if header.positions > 0 {
                return Ok(Some(header));
            }
            header.skip_body(input)?;
        }
        Ok(None)
    }
}

impl Decoder for Trr {
    fn open(input: &mut Input) -> Result<Self, Cause> {
        let atoms = limits::atom_count(Header::read(input)?.atoms as usize)?;
        input.seek(0)?;
        Ok(Self { atoms })
    }

    fn atoms(&self) -> usize {
        self.atoms
    }

    fn read(&mut self, input: &mut Input) -> Result<Option<Frame>, Cause> {
        let Some(header) = self.next_header(input)? else { return Ok(None) };
        let cell = if header.has_box { gromacs_box(input, header.real)? } else { None };
        input.skip(header.before_positions)?;
        let positions = input.vectors(self.atoms, header.real, ANGSTROMS_PER_NM)?;
        input.skip(header.after_positions)?;
        Ok(Some(Frame { positions, cell }))
    }

    fn skip(&mut self, input: &mut Input) -> Result<Option<()>, Cause> {
        self.next_header(input)?.map(|header| header.skip_body(input)).transpose()
    }
}
