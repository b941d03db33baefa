//! The `%FLAG` sections of a prmtop file, each a list of fixed-width fields.

use std::collections::HashMap;

use nmr_molecule::SmolStr;

use crate::field::{self, columns};
use crate::lines::Lines;
use crate::{Cause, limits};

const NAME_SECTIONS: [&str; 4] = ["ATOM_NAME", "RESIDUE_LABEL", "RESIDUE_CHAINID", "RESIDUE_ICODE"];
const INTEGER_SECTIONS: [&str; 6] =
    ["POINTERS", "ATOMIC_NUMBER", "RESIDUE_POINTER", "RESIDUE_NUMBER", "BONDS_INC_HYDROGEN", "BONDS_WITHOUT_HYDROGEN"];

/// The sections that name atoms and bonds.
#[derive(Default)]
pub(super) struct Sections {
    /// Each line is filled up with blank names, since a blank chain may be written as nothing.
    pub names: HashMap<&'static str, Vec<SmolStr>>,
    pub integers: HashMap<&'static str, Vec<i32>>,
}

impl Sections {
    pub fn read(lines: &mut Lines) -> Result<Self, Cause> {
        let mut sections = Self::default();
        while lines.advance()? {
            let Some(flag) = lines.text().strip_prefix(b"%FLAG").map(<[u8]>::trim_ascii) else { continue };
            let among = |flags: &[&'static str]| flags.iter().copied().find(|name| name.as_bytes() == flag);
            let repeated = if let Some(flag) = among(&NAME_SECTIONS) {
                sections.names.insert(flag, read_names(lines)?).is_some()
            } else if let Some(flag) = among(&INTEGER_SECTIONS) {
                sections.integers.insert(flag, read_integers(lines)?).is_some()
            } else {
                false
            };
            if repeated {
                return Err(Cause::damaged("the section above comes twice"));
            }
        }
        if lines.is_terminated() { Ok(sections) } else { Err(Cause::Truncated("a section")) }
    }
}

/// A Fortran format such as `20a4` or `10I8`.
struct Layout {
    per_line: usize,
    width: usize,
}

impl Layout {
    fn read(lines: &mut Lines) -> Result<Self, Cause> {
        while lines.require("a section")?.starts_with(b"%COMMENT") {}
        Self::parse(lines.text()).ok_or_else(|| Cause::damaged("a %FORMAT such as (20a4) or (10I8) must be here"))
    }

    fn parse(line: &[u8]) -> Option<Self> {
        let format = line.strip_prefix(b"%FORMAT")?.trim_ascii().strip_prefix(b"(")?.strip_suffix(b")")?;
        let letter = format.iter().position(u8::is_ascii_alphabetic)?;
        let per_line = field::parse(&format[..letter]).filter(|count| (1..=limits::COLUMNS).contains(count))?;
        let width = field::parse(&format[letter + 1..]).filter(|width| (1..=limits::NAME_BYTES).contains(width))?;
        Some(Self { per_line, width })
    }
}

/// Moves to the section's next line of data.
fn next_row(lines: &mut Lines) -> Result<bool, Cause> {
    if !lines.advance()? {
        return Ok(false);
    }
    if !lines.is_terminated() {
        return Err(Cause::Truncated("a section"));
    }
    let ended = lines.text().starts_with(b"%");
    if ended {
        lines.hold();
    }
    Ok(!ended)
}

fn read_names(lines: &mut Lines) -> Result<Vec<SmolStr>, Cause> {
    let Layout { per_line, width } = Layout::read(lines)?;
    let mut names = Vec::new();
    while next_row(lines)? {
        limits::atom_count(names.len())?;
        names.extend((0..per_line).map(|k| field::name(columns(lines.text(), k * width..(k + 1) * width))));
    }
    Ok(names)
}

fn read_integers(lines: &mut Lines) -> Result<Vec<i32>, Cause> {
    let width = Layout::read(lines)?.width;
    let mut integers = Vec::new();
    while next_row(lines)? {
        for text in lines.text().trim_ascii_end().chunks(width) {
            integers.push(field::number(text.trim_ascii(), "a field")?);
        }
        limits::at_most(integers.len() / 3, limits::BONDS, "bonds")?;
    }
    Ok(integers)
}
