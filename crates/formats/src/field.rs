//! Names and numbers from the fields of a line.

use std::ops::Range;
use std::str::FromStr;

use nmr_molecule::{DVec3, SmolStr};

use crate::{Cause, limits};

/// The most bytes of a field that a message shows.
const SHOWN_BYTES: usize = 40;

/// The trimmed bytes in these columns, counted from 0, as far as the line reaches.
pub(crate) fn columns(line: &[u8], range: Range<usize>) -> &[u8] {
    line[range.start.min(line.len())..range.end.min(line.len())].trim_ascii()
}

/// The parts of a line between blanks.
pub(crate) fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

pub(crate) fn name(field: &[u8]) -> SmolStr {
    match str::from_utf8(field) {
        Ok(text) => SmolStr::new(text),
        Err(_) => SmolStr::new(String::from_utf8_lossy(field)),
    }
}

/// Passes a field of free width that is short enough to keep.
pub(crate) fn within_limit(field: &[u8]) -> Result<&[u8], Cause> {
    limits::at_most(field.len(), limits::NAME_BYTES, "bytes in a name or number").map(|_| field)
}

/// A one-letter code, where the field has one.
pub(crate) fn letter(field: &[u8]) -> Option<char> {
    field.first().map(|&byte| char::from(byte))
}

pub(crate) fn parse<T: FromStr>(field: &[u8]) -> Option<T> {
    str::from_utf8(field).ok()?.parse().ok()
}

/// A number that must be there.
pub(crate) fn number<T: FromStr>(field: &[u8], what: &'static str) -> Result<T, Cause> {
    parse(field).ok_or_else(|| not_a_number(field, what))
}

pub(crate) fn not_a_number(field: &[u8], what: &'static str) -> Cause {
    Cause::Number { what, text: String::from_utf8_lossy(columns(field, 0..SHOWN_BYTES)).into_owned() }
}

pub(crate) fn position([x, y, z]: [&[u8]; 3]) -> Result<DVec3, Cause> {
    Ok(DVec3::new(number(x, "the x coordinate")?, number(y, "the y coordinate")?, number(z, "the z coordinate")?))
}

/// A residue number with its insertion code joined on, as CHARMM writes `52A`.
pub(crate) fn residue_number(field: &[u8]) -> Result<(i32, Option<char>), Cause> {
    let (digits, insertion) = match field {
        [digits @ .., code] if code.is_ascii_alphabetic() => (digits, Some(char::from(*code))),
        _ => (field, None),
    };
    Ok((parse(digits).ok_or_else(|| not_a_number(field, "the residue number"))?, insertion))
}

/// How many characters follow a number's point, if it has one.
pub(crate) fn decimals(field: &[u8]) -> Option<usize> {
    field.iter().rev().position(|&byte| byte == b'.')
}

/// An occupancy or B-factor. VMD and PLUMED users keep their own data there, which may overflow the columns.
pub(crate) fn optional_number(field: &[u8]) -> Option<f32> {
    parse(field).filter(|value: &f32| value.is_finite())
}

/// Whether `text` holds `phrase`, in either case.
pub(crate) fn mentions(text: &[u8], phrase: &str) -> bool {
    text.windows(phrase.len()).any(|window| window.eq_ignore_ascii_case(phrase.as_bytes()))
}
