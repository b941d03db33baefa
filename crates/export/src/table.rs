//! Writes tables of shifts and tensors.

use std::io::{self, Write};

use nmr_formats::table::inert;
use nmr_predict::{AnyRow, Prediction, Row, Site, TENSOR_COLUMNS, TensorPrediction, TensorRow, tensor_numbers};

use crate::{DESCRIPTION_COLUMNS, SUMMARY_COLUMNS, describe, summarise};

pub(crate) const SITE_COLUMNS: [&str; 5] = ["chain", "residue_number", "insertion_code", "residue_name", "atom"];

pub(crate) fn write_table(
    prediction: &Prediction,
    secondary: bool,
    delimiter: u8,
    output: impl Write,
) -> io::Result<()> {
    let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(output);
    let (has_references, kept) = (!prediction.references.is_empty(), if prediction.is_measured { 1 } else { 6 });
    let columns = ["shift", "sigma", "spread", "frames", "flags", "standard_error"].into_iter().take(kept);
    let columns = columns.chain(has_references.then_some("borrowed")).chain(secondary.then_some("secondary"));
    writer.write_record(SITE_COLUMNS.into_iter().chain(columns)).map_err(io_error)?;
    for row @ Row { site, shift, sigma, spread, frames, flags, .. } in &prediction.rows {
        let values =
            [shift.to_string(), ppm(*sigma), ppm(*spread), frames.to_string(), flags.to_string(), standard_error(row)];
        let values = values.into_iter().take(kept).chain(has_references.then(|| format!("{:.2}", row.borrowed.share)));
        let secondary = secondary.then(|| prediction.secondary(row).map(ppm).unwrap_or_default());
        writer.write_record(site_cells(site).into_iter().chain(values).chain(secondary)).map_err(io_error)?;
    }
    writer.flush()
}

pub(crate) fn write_tensor_table(prediction: &TensorPrediction, delimiter: u8, output: impl Write) -> io::Result<()> {
    let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(output);
    let rest = ["x", "y", "z", "file_atom", "spread", "frames", "flags", "standard_error"];
    writer
        .write_record([&SITE_COLUMNS[..], &TENSOR_COLUMNS, &DESCRIPTION_COLUMNS, &rest, &SUMMARY_COLUMNS].concat())
        .map_err(io_error)?;
    for row @ TensorRow { site, tensor, position, file_atom, spread, frames, flags, .. } in &prediction.rows {
        let description = describe(*tensor);
        let (shape, axes) = description.split_at(7);
        let described = tensor_numbers(*tensor).into_iter().chain(shape.iter().copied()).map(ppm);
        let axes = axes.iter().map(|value| format!("{value:.5}"));
        let position = position.map(|value| format!("{value:.3}"));
        let rest =
            [inert(file_atom.as_deref().unwrap_or_default()), ppm(*spread), frames.to_string(), flags.to_string()];
        let cells = site_cells(site)
            .into_iter()
            .chain(described)
            .chain(axes)
            .chain(position)
            .chain(rest)
            .chain([standard_error(row)])
            .chain(
                summarise(*tensor, &row.summary)
                    .into_iter()
                    .map(|own| if own.is_nan() { String::new() } else { ppm(own) }),
            );
        writer.write_record(cells).map_err(io_error)?;
    }
    writer.flush()
}

fn standard_error(row: &impl AnyRow) -> String {
    row.support().sampling.standard_error.map(|error| format!("{error:.4}")).unwrap_or_default()
}

pub(crate) fn ppm(value: f64) -> String {
    format!("{value:.3}")
}

/// Keeps the kind of an error, by which a caller knows a closed pipe.
pub(crate) fn io_error(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    }
}

pub(crate) fn site_cells(Site { residue, residue_name, atom }: &Site) -> [String; 5] {
    let insertion = residue.insertion.map(String::from).unwrap_or_default();
    [inert(&residue.chain), residue.number.to_string(), inert(&insertion), (*residue_name).into(), atom.to_string()]
}
