//! XTC's packing of points on an integer grid.
//!
//! Points come in groups: one in full, counted from the corner of the frame's bounding box, then a run of up to ten
//! as small steps from the point before. The length of a run and the size of a step hold until the stream changes them.

use super::bits::Bits;
use crate::Cause;

type Point = [i64; 3];

/// The fewest bits that a step takes.
const FEWEST_STEP_BITS: u32 = 9;

/// How many values each axis of a step has, for 9 bits a step and up: about the cube root of two to that power.
/// The format fixes the entries that stray from that, such as 5060 and 524287.
const STEP_RADICES: [u64; 64] = [
    8, 10, 12, 16, 20, 25, 32, 40, 50, 64, 80, 101, 128, 161, 203, 256, 322, 406, 512, 645, 812, 1024, 1290, 1625,
    2048, 2580, 3250, 4096, 5060, 6501, 8192, 10321, 13003, 16384, 20642, 26007, 32768, 41285, 52015, 65536, 82570,
    104031, 131072, 165140, 208063, 262144, 330280, 416127, 524287, 660561, 832255, 1048576, 1321122, 1664510, 2097152,
    2642245, 3329021, 4194304, 5284491, 6658042, 8388607, 10568983, 13316085, 16777216,
];

/// A box that is wider than this along any axis has its full points stored axis by axis.
const WIDEST_JOINED: u64 = 0xff_ffff;

/// The bounding box of a frame, and the bits of its first steps.
pub(super) struct Packing {
    corner: Point,
    widths: [u64; 3],
    /// The bits of a full point, where its axes are joined into one number.
    joined_bits: Option<u32>,
    step_bits: u32,
}

impl Packing {
    pub fn new(low: [i32; 3], high: [i32; 3], step_bits: u32) -> Result<Self, Cause> {
        if (0..3).any(|axis| low[axis] > high[axis]) {
            return Err(Cause::damaged("the frame's bounds are reversed"));
        }
        let widths = [0, 1, 2].map(|axis| u64::from(high[axis].abs_diff(low[axis])) + 1);
        let volume: u128 = widths.iter().map(|&width| u128::from(width)).product();
        let joined_bits = widths.iter().all(|&width| width <= WIDEST_JOINED).then(|| volume.ilog2() + 1);
        Ok(Self { corner: low.map(i64::from), widths, joined_bits, step_bits })
    }

    /// XTC has no checksum. Damage shows as a wrong count of points or bytes, or as a point outside the box.
    pub fn unpack(&self, data: &[u8], count: usize) -> Result<Vec<Point>, Cause> {
        let mut bits = Bits::new(data);
        self.read_groups(&mut bits, count)
            .filter(|points| points.len() == count && bits.is_spent() && points.iter().all(|point| self.holds(point)))
            .ok_or_else(|| Cause::damaged("the packed coordinates are damaged"))
    }

    fn read_groups(&self, bits: &mut Bits, count: usize) -> Option<Vec<Point>> {
        let mut points = Vec::new();
        let (mut run, mut step_bits) = (0, self.step_bits);
        while points.len() < count {
            let first = points.len();
            let mut point = self.read_full_point(bits)?;
            points.push(point);
            let mut next_step_bits = step_bits;
            if bits.take(1)? == 1 {
                let code = bits.take(5)? as u32;
                run = code / 3;
                next_step_bits = step_bits.checked_add(code % 3)?.checked_sub(1)?;
            }
            for _ in 0..run {
                point = read_step(bits, step_bits, point)?;
                points.push(point);
            }
            // The writer swaps a group's first two points, which puts a water's oxygen between its hydrogens.
            if run > 0 {
                points.swap(first, first + 1);
            }
            step_bits = next_step_bits;
        }
        Some(points)
    }

    fn read_full_point(&self, bits: &mut Bits) -> Option<Point> {
        let digits = match self.joined_bits {
            Some(count) => bits.take_digits(count, self.widths)?,
            None => {
                let mut along = |axis: usize| bits.take(self.widths[axis].ilog2() + 1);
                [along(0)?, along(1)?, along(2)?]
            }
        };
        Some([0, 1, 2].map(|axis| self.corner[axis] + digits[axis].cast_signed()))
    }

    fn holds(&self, point: &Point) -> bool {
        (0..3).all(|axis| (0..self.widths[axis].cast_signed()).contains(&(point[axis] - self.corner[axis])))
    }
}

fn read_step(bits: &mut Bits, step_bits: u32, from: Point) -> Option<Point> {
    let radix = *STEP_RADICES.get(step_bits.checked_sub(FEWEST_STEP_BITS)? as usize)?;
    let digits = bits.take_digits(step_bits, [radix; 3])?;
    Some([0, 1, 2].map(|axis| from[axis] + digits[axis].cast_signed() - (radix / 2).cast_signed()))
}
