//! Measured shifts as a force on a structure.

use nmr_predict::{Frame, Stream};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::bytes::to_bytes;
use crate::error::exception;
use crate::measured::List;
use crate::memory::{Coordinates, Memory};
use crate::request::{Files, Request};

#[derive(FromPyObject)]
enum Structure<'py> {
    Memory(Memory<'py>),
    Files(Files),
}

/// An atom's chain, residue number, insertion code, residue name and name.
type Label = (String, i32, String, String, String);

#[pyclass(frozen)]
pub struct Restraint {
    own: nmr_compare::Restraint,
    pool: rayon::ThreadPool,
}

#[pymethods]
impl Restraint {
    #[new]
    fn new(py: Python, request: Request, structure: Structure, list: &List) -> PyResult<Self> {
        let stream: Stream = match structure {
            Structure::Memory(memory) => memory.first_frame()?,
            Structure::Files(files) => files.input().open().map_err(exception)?,
        };
        let (options, pool) =
            (request.options()?, rayon::ThreadPoolBuilder::new().num_threads(request.threads).build());
        let pool = pool.map_err(|cause| PyRuntimeError::new_err(cause.to_string()))?;
        let prepare = || nmr_compare::Restraint::new(&request.model()?, stream, &list.0, &options);
        Ok(Self { own: py.detach(|| pool.install(prepare)).map_err(exception)?, pool })
    }

    /// The atoms, their positions, the number of shifts that count, and what the user should know.
    fn describe(&self) -> (Vec<Label>, Vec<u8>, usize, Vec<String>) {
        let ((listing, frame), nmr_compare::Restraint { prediction, comparison, .. }) =
            (self.own.structure(), &self.own);
        let label = |atom: &nmr_predict::ListedAtom| {
            let (id, code) = (&atom.residue, atom.residue.insertion.map(String::from).unwrap_or_default());
            (id.chain.to_string(), id.number, code, atom.residue_name.to_string(), atom.name.to_string())
        };
        let findings = comparison.findings.iter().map(ToString::to_string).collect();
        let remarks = [prediction.warnings(), comparison.matching.omissions(), findings].concat();
        let positions = to_bytes(frame.positions.iter().flat_map(|own| own.to_array()));
        (listing.atoms.iter().map(label).collect(), positions, self.own.peaks(), remarks)
    }

    /// The energy, and each replica's forces. One with no box has that of the structure.
    fn evaluate(&self, py: Python, replicas: Vec<Coordinates>) -> PyResult<(f64, Vec<u8>)> {
        let boxed = |frame: Frame| Frame { cell: frame.cell.or(self.own.structure().1.cell), ..frame };
        let replicas: Vec<_> = replicas.into_iter().map(|own| boxed(own.numbered().1)).collect();
        let (energy, forces) = py.detach(|| self.pool.install(|| self.own.evaluate(&replicas))).map_err(exception)?;
        Ok((energy, to_bytes(forces.iter().flatten().flat_map(|own| own.to_array()))))
    }
}
