//! The tables as JSON.

use std::io::{self, Write};

use nmr_predict::{
    AnyRow, Flag, Prediction, Row, Support, TENSOR_COLUMNS, TensorPrediction, TensorRow, tensor_numbers,
};
use serde_json::{Value, json};

use crate::{DESCRIPTION_COLUMNS, PROGRAM, SUMMARY_COLUMNS, describe, summarise};

pub(crate) fn write_shifts(prediction: &Prediction, secondary: bool, output: &mut impl Write) -> io::Result<()> {
    let rows = prediction.rows.iter().map(|row @ Row { shift, sigma, spread, frames, .. }| {
        let mut object = row_of(row, (!prediction.is_measured).then_some((*spread, *frames)));
        object["shift"] = rounded(shift.0, 3);
        if !prediction.is_measured {
            object["sigma"] = rounded(*sigma, 3);
        }
        if !prediction.references.is_empty() {
            object["borrowed"] = rounded(row.borrowed.share, 2);
        }
        if secondary {
            object["secondary"] = prediction.secondary(row).map_or(Value::Null, |value| rounded(value, 3));
        }
        object
    });
    write("shifts", rows, prediction, output)
}

pub(crate) fn write_tensors(prediction: &TensorPrediction, output: &mut impl Write) -> io::Result<()> {
    let rows = prediction.rows.iter().map(|row @ TensorRow { tensor, position, file_atom, spread, frames, .. }| {
        let mut object = row_of(row, Some((*spread, *frames)));
        let names = TENSOR_COLUMNS.into_iter().chain(DESCRIPTION_COLUMNS).chain(["x", "y", "z"]);
        for (name, value) in names.zip(tensor_numbers(*tensor).into_iter().chain(describe(*tensor)).chain(*position)) {
            object[name] = rounded(value, if name.starts_with("axis") { 5 } else { 3 });
        }
        for (name, value) in SUMMARY_COLUMNS.into_iter().zip(summarise(*tensor, &row.summary)) {
            object[name] = rounded(value, 3);
        }
        object["file_atom"] = json!(file_atom.as_deref().unwrap_or_default());
        object
    });
    write("tensors", rows, prediction, output)
}

fn rounded(value: f64, decimals: usize) -> Value {
    json!(format!("{value:.decimals$}").parse::<f64>().ok())
}

/// The columns that both tables have. A measured shift has no spread and frames.
fn row_of(row: &impl AnyRow, spread_and_frames: Option<(f64, usize)>) -> Value {
    let ((site, flags), Support { flag_shares, sampling, .. }) = (row.site_and_flags(), row.support());
    let mut object = json!({
        "chain": site.residue.chain.as_str(),
        "residue_number": site.residue.number,
        "insertion_code": site.residue.insertion.map(String::from).unwrap_or_default(),
        "residue_name": site.residue_name,
        "atom": site.atom.as_str(),
    });
    if let Some((spread, frames)) = spread_and_frames {
        (object["spread"], object["frames"]) = (rounded(spread, 3), json!(frames));
        object["flags"] = flags.iter().map(Flag::name).collect();
        object["flag_shares"] = flag_shares.iter().map(|&(flag, share)| (flag.name(), rounded(share, 6))).collect();
        object["standard_error"] = sampling.standard_error.map_or(Value::Null, |error| rounded(error, 4));
    }
    object
}

/// With a line for each row.
fn write(
    key: &str,
    rows: impl Iterator<Item = Value>,
    prediction: &Prediction<impl AnyRow>,
    output: &mut impl Write,
) -> io::Result<()> {
    let (frames, effective) = (prediction.frames, rounded(prediction.effective_frames(), 1));
    let drifting = Value::from_iter(prediction.drifting().into_iter().map(ToString::to_string));
    write!(output, r#"{{"program":{},"frames":{frames},"effective_frames":{effective},"#, json!(PROGRAM))?;
    write!(output, r#""drifting":{drifting},"warnings":{},"{key}":["#, json!(prediction.warnings()))?;
    for (index, row) in rows.enumerate() {
        write!(output, "{}\n{row}", if index > 0 { "," } else { "" })?;
    }
    writeln!(output, "\n]}}")
}
