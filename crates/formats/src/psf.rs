//! The PSF topologies of CHARMM, NAMD and X-PLOR. They differ in column widths, so fields are split at blanks.

use nmr_molecule::{ListedAtom, Listing, ResidueId};

use crate::field::{self, words};
use crate::lines::Lines;
use crate::{Cause, limits};

/// The fewest blanks after an atom's number where its segment is blank: four columns and their two separators.
const BLANK_SEGMENT: &[u8] = b"      ";

pub(crate) fn read(lines: &mut Lines) -> Result<Listing, Cause> {
    let mut listing = Listing::default();
    let count = limits::atom_count(find_atom_count(lines)?)?;
    for serial in 1..=count {
        lines.require("the atoms")?;
        listing.atoms.push(read_atom(lines, serial, count)?);
    }
    // VMD writes an empty list where it knows no bonds, which does not mean that there are none.
    listing.bonds = Some(read_bonds(lines, count)?).filter(|bonds| !bonds.is_empty());
    // A gzip checksum is tested only at the end.
    while lines.advance()? {}
    Ok(listing)
}

/// The count in a line such as `3341 !NATOM`, if the line heads that section.
fn section_count(line: &[u8], section: &[u8]) -> Option<usize> {
    let (count, label) = line.split_at(line.iter().position(|&byte| byte == b'!')?);
    field::parse(count.trim_ascii()).filter(|_| label.starts_with(section))
}

fn find_atom_count(lines: &mut Lines) -> Result<usize, Cause> {
    loop {
        if let Some(count) = section_count(lines.require("the header")?, b"!NATOM") {
            return Ok(count);
        }
    }
}

fn read_atom(lines: &Lines, serial: usize, count: usize) -> Result<ListedAtom, Cause> {
    let line = lines.text().trim_ascii_start();
    let (first, rest) = line.split_at(line.iter().position(u8::is_ascii_whitespace).unwrap_or(line.len()));
    let missing = || Cause::damaged(format!("atom {serial} of {count} is missing or incomplete"));
    if field::parse(first) != Some(serial) {
        return Err(missing());
    }
    let mut fields = words(rest);
    let mut next = || field::within_limit(fields.next().ok_or_else(missing)?);
    let segment = if rest.starts_with(BLANK_SEGMENT) { b"" } else { next()? };
    let (number, insertion) = field::residue_number(next()?)?;
    let (residue_name, name, _atom_type) = (next()?, next()?, next()?);
    // These are unused, but text in their place shows that the fields have slipped.
    field::number::<f64>(next()?, "the charge")?;
    field::number::<f64>(next()?, "the mass")?;
    let (name, residue_name) = (field::name(name), field::name(residue_name));
    let residue = ResidueId { segment: field::name(segment), number, insertion, ..ResidueId::default() };
    Ok(ListedAtom { name, residue_name, residue, line: lines.number(), ..ListedAtom::default() })
}

fn read_bonds(lines: &mut Lines, atoms: usize) -> Result<Vec<[u32; 2]>, Cause> {
    // Scripts that need a PSF only for its names stop after the atoms.
    while lines.advance()? {
        if !lines.text().trim_ascii().is_empty() {
            lines.hold();
            return read_bond_section(lines, atoms);
        }
    }
    if lines.is_terminated() { Ok(Vec::new()) } else { Err(Cause::Truncated("the bonds")) }
}

fn read_bond_section(lines: &mut Lines, atoms: usize) -> Result<Vec<[u32; 2]>, Cause> {
    let count = section_count(lines.require("the bonds")?, b"!NBOND")
        .ok_or_else(|| Cause::damaged(format!("!NBOND does not follow the {atoms} atoms that the file states")))?;
    let count = limits::at_most(count, limits::BONDS, "bonds")?;
    let mut ends = Vec::new();
    while ends.len() < 2 * count {
        for word in words(lines.require("the bonds")?) {
            let serial: u32 = field::number(word, "an atom of a bond")?;
            if !(1..=atoms).contains(&(serial as usize)) {
                return Err(Cause::damaged(format!("a bond names atom {serial}, but there are {atoms}")));
            }
            ends.push(serial - 1);
        }
    }
    if ends.len() > 2 * count {
        return Err(Cause::damaged(format!("there are more bonds than the {count} that the file states")));
    }
    Ok(ends.as_chunks().0.to_vec())
}
