//! Measured shifts: their lists, the comparison with them, and reweighting to them.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use nmr_compare::{Contest, Report, ShiftList, Winner, corrected_list, take_conditions, to_json};
use nmr_predict::{Sample, Weights};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::bytes::{from_bytes, to_bytes};
use crate::error::exception;
use crate::predicted::{Predicted, write};

#[pyclass(frozen, from_py_object)]
#[derive(Clone)]
pub struct List(pub ShiftList);

#[pymethods]
impl List {
    /// From a file, or from `text` under that name. `number` chooses one of its lists.
    #[new]
    fn new(path: PathBuf, text: Option<String>, number: Option<usize>) -> PyResult<Self> {
        let of_text = |text| ShiftList::from_reader(&path.to_string_lossy(), Cursor::new(text));
        let mut list = text.map_or_else(|| ShiftList::read(&path), of_text).map_err(exception)?;
        number.map(|number| list.keep(number)).transpose().map_err(exception)?;
        Ok(Self(list))
    }

    /// The pH and the temperature that it states, where they are `open`, and the lines that say so.
    fn conditions(&self, open: [bool; 2]) -> (Option<f64>, Option<f64>, Vec<String>) {
        let (stated, lines) = (self.0.stated_conditions(), take_conditions(&self.0, &mut Sample::default(), open));
        (stated.ph.filter(|_| open[0]), stated.temperature.filter(|_| open[1]), lines)
    }
}

#[pyclass(frozen)]
pub struct Compared {
    list: ShiftList,
    winner: Winner,
}

#[pymethods]
impl Compared {
    #[new]
    fn new(py: Python, entries: Vec<(String, Py<Predicted>)>, list: &List) -> PyResult<Self> {
        let list = list.0.clone();
        let winner = py.detach(|| {
            let mut contest = Contest::new(&list);
            for (name, entry) in &entries {
                let Predicted { prediction, models, .. } = entry.get();
                contest
                    .enter(name, prediction.clone(), models)
                    .map_err(|error| exception(anyhow::Error::from(error).context(name.clone())))?;
            }
            contest.finish().map_err(exception)?.ok_or_else(|| PyValueError::new_err("there is nothing to compare"))
        })?;
        Ok(Self { list, winner })
    }

    fn json(&self) -> String {
        let Winner { name, prediction, comparison, ranking, .. } = &self.winner;
        to_json(name, prediction, comparison, ranking).to_string()
    }

    fn page(&self) -> String {
        let Winner { name: structure, prediction, comparison, ranking, .. } = &self.winner;
        Report { structure, prediction, measured: Some((&self.list.name, comparison)), ranking }.to_html()
    }

    /// Gives a line for each change and omission.
    fn write_corrected(&self, path: PathBuf, format: Option<&str>) -> PyResult<Vec<String>> {
        let (table, lines) =
            corrected_list(&self.list, &self.winner.prediction, &self.winner.comparison).map_err(exception)?;
        Ok([lines, write(&table, path, format, false)?].concat())
    }
}

#[pyclass]
pub struct Reweighter {
    own: Option<nmr_compare::Reweighter>,
    rows: usize,
}

#[pymethods]
impl Reweighter {
    #[new]
    fn new(mean: &Predicted, list: &List) -> PyResult<Self> {
        let own = nmr_compare::Reweighter::new(&mean.prediction, &list.0).map_err(exception)?;
        Ok(Self { own: Some(own), rows: mean.prediction.rows.len() })
    }

    /// Adds the frames with these numbers.
    fn push(&mut self, numbers: Vec<usize>, shifts: &[u8]) {
        for (number, shifts) in numbers.into_iter().zip(from_bytes(shifts).chunks(self.rows)) {
            self.own.iter_mut().for_each(|own| own.push(number, shifts));
        }
    }

    /// Gives the summary as JSON, and the weights. It also writes BME's two tables if they have paths.
    fn finish(
        &mut self,
        py: Python,
        prior: Option<Vec<f64>>,
        theta: Option<f64>,
        tables: Option<[PathBuf; 2]>,
    ) -> PyResult<(String, Vec<u8>)> {
        let own = self.own.take().ok_or_else(|| PyValueError::new_err("it has finished already"))?;
        let work = || -> anyhow::Result<_> {
            let prior = prior.map(|values| Weights::new(Path::new("weights"), values)).transpose()?;
            // A pool of its own lets a forked process reweight too.
            let result = rayon::ThreadPoolBuilder::new().build()?.install(|| own.finish(prior.as_ref(), theta))?;
            if let Some([measured, calculated]) = &tables {
                nmr_cli::save(measured, &[], |file| result.write_measured(file))?;
                nmr_cli::save(calculated, &[], |file| result.write_calculated(file))?;
            }
            Ok((serde_json::to_string(&result)?, to_bytes(result.weights)))
        };
        py.detach(work).map_err(exception)
    }
}
