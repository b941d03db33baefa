//! SHIFTX2's CSV.

use std::io::{self, Write};

use super::{Format, chains};
use crate::Prediction;
use crate::output::{inert, io_error};

pub(super) fn write(prediction: &Prediction, output: &mut impl Write) -> io::Result<()> {
    Format::Shiftx2.check_labels(prediction, true)?;
    let (mut writer, first) = (csv::Writer::from_writer(output), usize::from(chains(prediction).len() == 1));
    writer.write_record(&["CHAIN", "NUM", "RES", "ATOMNAME", "SHIFT"][first..]).map_err(io_error)?;
    for row in &prediction.rows {
        let (residue, kind) = (&row.site.residue, prediction.sequence[row.residue].kind);
        if let Some(name) = prediction.shiftx2_name(row) {
            let cells = [
                inert(&residue.chain),
                residue.number.to_string(),
                kind.letter().into(),
                name.into(),
                row.shift.to_string(),
            ];
            writer.write_record(&cells[first..]).map_err(io_error)?;
        }
    }
    writer.flush()
}
