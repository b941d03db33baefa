//! The ways that programs depart from the columns of an ATOM record.

use nmr_molecule::{DVec3, ListedAtom, ResidueId, SmolStr};

use crate::field::{self, columns, words};
use crate::{Cause, element};

/// The most characters that a chain's name may push the later columns by.
const LONGEST_PUSH: usize = 16;

/// How a model's records are laid out. Its first record decides, so that damage to a later one is not taken for this.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Layout {
    Standard,
    /// PQR: a charge and a radius follow the coordinates, and a residue's name may start one column early.
    Charges,
    /// PQR with blanks between all fields, and no fixed columns.
    Words,
    /// PDBQT: a charge and AutoDock's atom type take the place of the segment and the element.
    AutoDock,
}

impl Layout {
    pub fn of(line: &[u8]) -> Self {
        let is_charge = |word: &[u8]| field::decimals(word) >= Some(3) && field::parse::<f64>(word).is_some();
        let after = |column: usize| words(line.get(column..).unwrap_or_default());
        if !has_points_at(line, 0) {
            if pushed_by(line).is_none() && from_words(line).is_ok() { Self::Words } else { Self::Standard }
        } else if line.get(63) != Some(&b'.') && after(54).next().is_some_and(is_charge) {
            Self::Charges
        } else if line.get(72) == Some(&b'.') && is_charge(columns(line, 66..76)) {
            Self::AutoDock
        } else {
            Self::Standard
        }
    }
}

/// Whether the coordinates' decimal points stand this far to the right of their columns.
fn has_points_at(line: &[u8], push: usize) -> bool {
    [34, 42, 50].iter().all(|column| line.get(column + push) == Some(&b'.'))
}

/// How far a long chain name has pushed the later columns. Boltz writes such a name in full.
pub(super) fn pushed_by(line: &[u8]) -> Option<usize> {
    let push = (0..=LONGEST_PUSH).find(|&push| has_points_at(line, push)).filter(|&push| push > 0)?;
    let is_long_number = line[22..26 + push].iter().all(u8::is_ascii_digit);
    (line[20] == b' ' && line[21..22 + push].iter().all(u8::is_ascii_graphic) && !is_long_number).then_some(push)
}

/// A record of [`Layout::Words`]: serial number, atom, residue, any chain, number, x, y, z, charge and radius.
pub(super) fn from_words(line: &[u8]) -> Result<(ListedAtom, DVec3), Cause> {
    let name_length = line.iter().take_while(|byte| byte.is_ascii_uppercase()).count();
    let fields = words(&line[name_length..]).take(11).map(field::within_limit).collect::<Result<Vec<_>, _>>()?;
    let first_number = fields.iter().position(|word| word.contains(&b'.')).unwrap_or_default();
    let (name, residue_name, chain, number, xyz) = match fields.split_at(first_number) {
        (&[_, name, residue, chain, number], &[x, y, z, _, _, ..]) => (name, residue, chain, number, [x, y, z]),
        // A chain and a number of four digits touch.
        (&[_, name, residue, label], &[x, y, z, _, _, ..]) => {
            let (chain, number) = label.split_at(usize::from(label[0].is_ascii_alphabetic()));
            (name, residue, chain, number, [x, y, z])
        }
        _ => return Err(Cause::damaged("the PQR record lacks a name, a coordinate, its charge or its radius")),
    };
    let (number, insertion) = field::residue_number(number)?;
    let residue = ResidueId { chain: field::name(chain), number, insertion, ..ResidueId::default() };
    let atom =
        ListedAtom { name: field::name(name), residue_name: field::name(residue_name), residue, ..Default::default() };
    Ok((atom, field::position(xyz)?))
}

/// The element of one of AutoDock's atom types.
pub(super) fn autodock_element(atom_type: &[u8]) -> SmolStr {
    match atom_type {
        b"A" => "C".into(),
        b"HD" | b"HS" | b"NA" | b"NS" | b"OA" | b"OS" | b"SA" => element::from_symbol(&atom_type[..1]),
        symbol => element::from_symbol(symbol),
    }
}
