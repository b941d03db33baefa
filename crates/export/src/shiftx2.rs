//! SHIFTX2's CSV.

use std::io::{self, Write};

use nmr_formats::table::inert;
use nmr_predict::Prediction;
use nmr_units::Shift;

use crate::chains::chains;
use crate::refusal::check_labels;
use crate::table::io_error;

pub(crate) fn write(prediction: &Prediction, output: &mut impl Write) -> io::Result<()> {
    check_labels("shiftx2", prediction, true)?;
    let (mut writer, first) = (csv::Writer::from_writer(output), usize::from(chains(prediction).len() == 1));
    writer.write_record(&["CHAIN", "NUM", "RES", "ATOMNAME", "SHIFT"][first..]).map_err(io_error)?;
    for row in &prediction.rows {
        let (residue, kind) = (&row.site.residue, prediction.sequence[row.residue].kind);
        // SHIFTX2 gives glycine an HA beside its HA2 and HA3.
        let twin =
            prediction.rows_of(row.residue).iter().find(|other| row.site.atom == "HA2" && other.site.atom == "HA3");
        let mean = twin.map(|twin| ("HA", Shift((row.shift.0 + twin.shift.0) / 2.0)));
        for (name, shift) in mean.into_iter().chain(prediction.shiftx2_name(row).map(|name| (name, row.shift))) {
            let (chain, number) = (inert(&residue.chain), residue.number.to_string());
            let cells = [chain, number, kind.letter().into(), name.into(), shift.to_string()];
            writer.write_record(&cells[first..]).map_err(io_error)?;
        }
    }
    writer.flush()
}
