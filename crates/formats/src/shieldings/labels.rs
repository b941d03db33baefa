//! The tables that the DFT tool writes.

use std::path::Path;

use nmr_molecule::{DVec3, ResidueId, SmolStr};
use nmr_units::Shielding;

use super::{ShieldedAtoms, Shieldings, Text};
use crate::table::{self, Cells, Table};
use crate::{Cause, Error};

pub(super) const HASH: &str = "# heavy_atoms:";
const THEORY: &str = "# theory:";

/// A whole protein's atoms, with the hydrogen positions that their tensors were computed for.
#[derive(Clone, Debug, PartialEq)]
pub struct Labels {
    /// The CRC-32 of the heavy atoms' coordinates in the structure, as little-endian 32-bit counts of 0.001 Å, in the
    /// order of the rows.
    pub heavy_atoms: u32,
    /// One for each atom.
    pub rows: Vec<LabelRow>,
}

/// One atom of [`Labels`].
#[derive(Clone, Debug, PartialEq)]
pub struct LabelRow {
    /// Its residue, with no segment.
    pub residue: ResidueId,
    /// The name that `nmr shielding` gives it.
    pub atom: SmolStr,
    /// In the structure's frame, if the atom has a label.
    pub tensor: Option<Shielding>,
    /// A hydrogen's position in Å. Heavy atoms have none.
    pub position: Option<DVec3>,
    /// How far a heavy atom was moved from its place in the structure, in Å.
    pub step: DVec3,
}

pub(super) fn read(text: Text) -> Result<Shieldings, Error> {
    // A spreadsheet pads these lines with separators, and may quote them.
    let stated = |key| {
        let value = text.lines[text.last(key)?].split_once(key)?.1;
        Some(value.trim_matches([' ', ',', ';', '\t', '"']))
    };
    let hash = stated(HASH).and_then(|hash| u32::from_str_radix(hash, 16).ok());
    let heavy_atoms =
        hash.ok_or_else(|| text.error(text.last(HASH), Cause::damaged("the hash is not eight hexadecimal digits")))?;
    let rows = || {
        let wanted = ["chain", "residue_number", "atom", "xx", "xy", "xz", "yy", "yz", "zz", "x", "y", "z"];
        Table::from_text(Path::new(text.name), &text.lines.join("\n"), &wanted)?
            .rows()
            .map(row)
            .collect::<Result<Vec<_>, _>>()
    };
    let rows = rows().map_err(table::Error::into_file_error)?;
    let theory = stated(THEORY).unwrap_or("not stated").into();
    Ok(Shieldings { theory, atoms: ShieldedAtoms::Named(Labels { heavy_atoms, rows }) })
}

fn row(cells: Cells) -> Result<LabelRow, table::Error> {
    let number =
        cells.required("residue_number")?.parse().map_err(|_| cells.error("residue_number is not a whole number"))?;
    let insertion = cells.text("insertion_code").chars().next();
    Ok(LabelRow {
        residue: ResidueId { chain: cells.text("chain").into(), number, insertion, ..ResidueId::default() },
        atom: cells.required("atom")?.to_ascii_uppercase().into(),
        tensor: all_or_none(cells, ["xx", "xy", "xz", "yy", "yz", "zz"])?.map(Shielding),
        position: all_or_none(cells, ["x", "y", "z"])?.map(DVec3::from),
        step: all_or_none(cells, ["dx", "dy", "dz"])?.unwrap_or_default().into(),
    })
}

fn all_or_none<const N: usize>(cells: Cells, columns: [&str; N]) -> Result<Option<[f64; N]>, table::Error> {
    if columns.iter().all(|column| cells.text(column).is_empty()) {
        return Ok(None);
    }
    let mut values = [0.0; N];
    for (value, column) in values.iter_mut().zip(columns) {
        *value = cells.number(column)?;
    }
    Ok(Some(values))
}
