//! A table that Python hands back, to be written, shown or compared.

use std::collections::HashMap;
use std::path::PathBuf;

use nmr_compare::{Models, Report, tensor_page};
use nmr_export::{Format, SUMMARY_COLUMNS, TensorFormat, summary_of};
use nmr_predict::{
    Estimate, Flags, Moments, Prediction, Row, Sampling, Shielding, Shift, Site, Support, TensorPrediction, TensorRow,
};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::error::exception;

/// Its site, its flags, its frames, spread and standard error, and then the numbers of its kind of table.
#[derive(FromPyObject)]
pub struct Cells<T>((String, i32, String, String, String), String, (usize, f64, f64), T);

impl<T> Cells<T> {
    fn site(&self) -> PyResult<Site> {
        let (chain, number, insertion, name, atom) = &self.0;
        Site::labelled(chain, *number, insertion, name, atom)
            .ok_or_else(|| PyValueError::new_err(format!("{name} is no amino acid")))
    }

    fn support(&self) -> Support {
        let standard_error = Some(self.2.2).filter(|own| own.is_finite());
        Support { sampling: Sampling { standard_error, ..Sampling::default() }, ..Support::default() }
    }
}

/// A prediction of shifts, with those of its models if they are to be ranked.
#[pyclass(frozen)]
pub struct Predicted {
    pub prediction: Prediction,
    pub models: Models,
    /// For a table that was handed back, the place that each row had there.
    #[pyo3(get)]
    pub order: Vec<usize>,
}

#[pymethods]
impl Predicted {
    /// Each row has its shift, its error bar and the share that it borrowed, or NaN.
    #[new]
    fn new(rows: Vec<Cells<[f64; 3]>>, molecule: &str) -> PyResult<Self> {
        let row = |cells @ &Cells(_, ref flags, (frames, spread, _), [shift, sigma, share]): &Cells<[f64; 3]>| {
            let mut row = Row::new(cells.site()?, 0, Estimate { shift: Shift(shift), sigma });
            if !(shift.is_finite() && sigma.is_finite() && sigma > 0.0) {
                return Err(PyValueError::new_err(format!(
                    "{} {} has no shift or no error bar",
                    row.site.residue, row.site.atom
                )));
            }
            row.borrowed.share = share.max(0.0);
            Ok(Row { frames, spread, flags: Flags::named(flags), support: cells.support(), ..row })
        };
        let (sequence, sample) = serde_json::from_str(molecule).unwrap_or_default();
        let mut prediction =
            Prediction::of_rows("the table", rows.iter().map(row).collect::<PyResult<_>>()?, sequence, sample)
                .map_err(exception)?;
        prediction.references.extend(rows.iter().any(|own| own.3[2] >= 0.0).then(|| "borrowed from references".into()));
        let places =
            rows.iter().zip(0..).map(|(own, place)| Ok((own.site()?, place))).collect::<PyResult<HashMap<_, _>>>()?;
        let order = prediction.rows.iter().map(|row| places[&row.site]).collect();
        Ok(Self { prediction, models: Models::default(), order })
    }

    /// Gives a warning if the format leaves atoms out.
    pub fn write(&self, path: PathBuf, format: Option<&str>, secondary: bool) -> PyResult<Vec<String>> {
        write(&self.prediction, path, format, secondary)
    }

    fn page(&self, structure: &str) -> String {
        Report { structure, prediction: &self.prediction, measured: None, ranking: &[] }.to_html()
    }
}

/// Gives a warning if the format leaves atoms out.
pub fn write(prediction: &Prediction, path: PathBuf, format: Option<&str>, secondary: bool) -> PyResult<Vec<String>> {
    let format: Format = format.map_or(Ok(Format::of_path(&path)), str::parse).map_err(PyValueError::new_err)?;
    let endings: Vec<_> = Format::endings().collect();
    nmr_cli::save(&path, &endings, |file| format.write(prediction, secondary, file)).map_err(exception)?;
    Ok(Vec::from_iter(format.omission()))
}

/// A row's tensor, its position, its name in the file, and the columns of its summary.
type TensorCells = Cells<([f64; 6], [f64; 3], String, [f64; SUMMARY_COLUMNS.len()])>;

/// A prediction of tensors.
#[pyclass(frozen)]
pub struct Tensors(TensorPrediction);

#[pymethods]
impl Tensors {
    #[new]
    fn new(rows: Vec<TensorCells>) -> PyResult<Self> {
        let row =
            |cells @ &Cells(_, ref flags, (frames, spread, _), (tensor, position, ref name, summary)): &TensorCells| {
                Ok(TensorRow {
                    site: cells.site()?,
                    tensor: Shielding(tensor),
                    position,
                    file_atom: (!name.is_empty()).then(|| name.into()),
                    spread,
                    frames,
                    flags: Flags::named(flags),
                    support: cells.support(),
                    summary: summary_of(summary),
                    moments: Moments([f64::NAN; Moments::COUNT]),
                })
            };
        let rows = rows.iter().map(row).collect::<PyResult<Vec<_>>>()?;
        let frames = rows.iter().map(|row| row.frames).max().unwrap_or(1);
        Ok(Self(Prediction { frames, ..Prediction::new(rows, Vec::new(), Default::default()) }))
    }

    /// Gives a warning if the format leaves atoms out.
    fn write(&self, path: PathBuf) -> PyResult<Vec<&'static str>> {
        let (format, endings) = (TensorFormat::of_path(&path), Vec::from_iter(TensorFormat::endings()));
        nmr_cli::save(&path, &endings, |file| format.write(&self.0, file)).map_err(exception)?;
        Ok(Vec::from_iter(format.omission().filter(|_| self.0.rows.iter().any(|row| row.summary.shift.is_none()))))
    }

    fn page(&self, structure: &str) -> String {
        tensor_page(structure, &self.0)
    }
}
