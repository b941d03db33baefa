//! Residue numbers that outgrow the four columns of a PDB file.

use crate::{Cause, field};

/// The first number that four decimal digits cannot hold.
const OVERFLOW: i32 = 10_000;

/// The number in columns 23 to 26 of a residue that comes after the one numbered `previous`.
///
/// The schemes overlap: `2710` may be 10000, and `A010` may be 10016 or 10036. The one that counts on from
/// `previous` is taken, and failing that the first that fits.
pub(super) fn residue_number(text: &[u8], previous: i32) -> Result<i32, Cause> {
    let next = previous.saturating_add(1);
    // CHARMM and other Fortran programs fill the field with stars.
    if text == b"****" {
        return Ok(next.max(OVERFLOW));
    }
    let decimal = field::parse(text);
    if let Some(number) = decimal.filter(|_| next < OVERFLOW) {
        return Ok(number);
    }
    let readings = [decimal, hybrid_36(text), vmd_hexadecimal(text), openmm_hexadecimal(text)];
    let continuing = readings.contains(&Some(next)).then_some(next);
    continuing.or(readings.into_iter().flatten().next()).ok_or_else(|| field::not_a_number(text, "the residue number"))
}

fn four_digits(text: &[u8], radix: u32) -> Option<i32> {
    i32::from_str_radix(str::from_utf8(text).ok().filter(|text| text.len() == 4)?, radix).ok()
}

/// Phenix, gemmi and ProDy count on from `A000` to `ZZZZ`, then from `a000`.
fn hybrid_36(text: &[u8]) -> Option<i32> {
    const LEADING: i32 = 36 * 36 * 36;
    let value = four_digits(text, 36)? - 10 * LEADING + OVERFLOW;
    match text.first()? {
        b'A'..=b'Z' => Some(value),
        b'a'..=b'z' => Some(value + 26 * LEADING),
        _ => None,
    }
}

/// VMD writes the number itself, so 10000 is `2710`.
fn vmd_hexadecimal(text: &[u8]) -> Option<i32> {
    four_digits(text, 16).filter(|&value| value >= OVERFLOW)
}

/// OpenMM counts on from `A000` in hexadecimal.
fn openmm_hexadecimal(text: &[u8]) -> Option<i32> {
    four_digits(text, 16).filter(|&value| value >= 0xA000).map(|value| value - 0xA000 + OVERFLOW)
}
