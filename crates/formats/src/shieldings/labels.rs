//! The tables that the DFT tool writes.

use std::path::Path;

use nmr_molecule::{DVec3, ResidueId};
use nmr_units::Shielding;

use super::text::Text;
use super::{LabelRow, Labels, ShieldedAtoms, Shieldings};
use crate::table::{self, Cells, Table};
use crate::{Cause, Error};

pub(super) const HASH: &str = "# heavy_atoms:";
const THEORY: &str = "# theory:";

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
        let table = Table::from_text(Path::new(text.name), &text.lines.join("\n"), &wanted)?;
        table.rows().map(row).collect::<Result<Vec<_>, _>>()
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
