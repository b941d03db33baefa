//! The tables as JSON.

use std::io::{self, Write};

use nmr_predict::{Flag, Flags, Prediction, Row, Site, TENSOR_COLUMNS, TensorPrediction, TensorRow, tensor_numbers};
use serde_json::{Value, json};

use crate::{DESCRIPTION_COLUMNS, PROGRAM, describe};

pub(crate) fn write_shifts(prediction: &Prediction, secondary: bool, output: &mut impl Write) -> io::Result<()> {
    let rows = prediction.rows.iter().map(|row @ Row { site, shift, sigma, spread, frames, flags, .. }| {
        let mut object = row_of(site, *spread, *frames, *flags);
        (object["shift"], object["sigma"]) = (rounded(shift.0, 3), rounded(*sigma, 3));
        if secondary {
            object["secondary"] = prediction.secondary(row).map_or(Value::Null, |value| rounded(value, 3));
        }
        object
    });
    write("shifts", rows, prediction.frames, prediction.warnings(), output)
}

pub(crate) fn write_tensors(prediction: &TensorPrediction, output: &mut impl Write) -> io::Result<()> {
    let rows = prediction.rows.iter().map(|TensorRow { site, tensor, position, file_atom, spread, frames, flags }| {
        let mut object = row_of(site, *spread, *frames, *flags);
        let names = TENSOR_COLUMNS.into_iter().chain(DESCRIPTION_COLUMNS).chain(["x", "y", "z"]);
        for (name, value) in names.zip(tensor_numbers(*tensor).into_iter().chain(describe(*tensor)).chain(*position)) {
            object[name] = rounded(value, if name.starts_with("axis") { 5 } else { 3 });
        }
        object["file_atom"] = json!(file_atom.as_deref().unwrap_or_default());
        object
    });
    write("tensors", rows, prediction.frames, prediction.warnings(), output)
}

fn rounded(value: f64, decimals: usize) -> Value {
    json!(format!("{value:.decimals$}").parse::<f64>().ok())
}

/// The columns that both tables have.
fn row_of(site: &Site, spread: f64, frames: usize, flags: Flags) -> Value {
    json!({
        "chain": site.residue.chain.as_str(),
        "residue_number": site.residue.number,
        "insertion_code": site.residue.insertion.map(String::from).unwrap_or_default(),
        "residue_name": site.residue_name,
        "atom": site.atom.as_str(),
        "spread": rounded(spread, 3),
        "frames": frames,
        "flags": flags.iter().map(Flag::name).collect::<Vec<_>>(),
    })
}

/// With a line for each row.
fn write(
    key: &str,
    rows: impl Iterator<Item = Value>,
    frames: usize,
    warnings: Vec<String>,
    output: &mut impl Write,
) -> io::Result<()> {
    write!(output, r#"{{"program":{},"frames":{frames},"warnings":{},"{key}":["#, json!(PROGRAM), json!(warnings))?;
    for (index, row) in rows.enumerate() {
        write!(output, "{}\n{row}", if index > 0 { "," } else { "" })?;
    }
    writeln!(output, "\n]}}")
}
