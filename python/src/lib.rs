//! The native part of the Python package. Arrays cross as the bytes of 64-bit floats, and `_native.pyi` has the types.

mod memory;
mod request;
mod table;
mod worker;

use std::io;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// An `OSError` of the right kind for a file that cannot be read, and otherwise a `ValueError`.
fn exception(error: nmr_predict::Error) -> PyErr {
    match error.io_kind() {
        Some(kind) => io::Error::new(kind, error.to_string()).into(),
        None => PyValueError::new_err(error.to_string()),
    }
}

fn to_bytes(values: impl IntoIterator<Item = f64>) -> Vec<u8> {
    values.into_iter().flat_map(f64::to_ne_bytes).collect()
}

fn from_bytes(bytes: &[u8]) -> Vec<f64> {
    bytes.as_chunks().0.iter().copied().map(f64::from_ne_bytes).collect()
}

#[pymodule]
mod _native {
    use std::ffi::OsString;

    use nmr_predict::{Flag, Frame, Shielding};
    use pyo3::prelude::*;

    use crate::memory::Memory;
    use crate::request::{Files, Request};
    use crate::table::Table;
    use crate::{exception, from_bytes, to_bytes, worker};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const TENSOR_COLUMNS: [&str; 7] = nmr_predict::TENSOR_COLUMNS;
    #[pymodule_export]
    const DESCRIPTION_COLUMNS: [&str; 16] = nmr_predict::DESCRIPTION_COLUMNS;

    #[pymodule_init]
    fn init(module: &Bound<PyModule>) -> PyResult<()> {
        module.add("FLAGS", Flag::ALL.map(Flag::name))
    }

    #[pyfunction]
    fn main(py: Python, words: Vec<OsString>) -> u8 {
        py.detach(|| nmr_cli::main(words))
    }

    #[pyfunction]
    fn predict_files(py: Python, request: Request, files: Files) -> PyResult<Table> {
        worker::predict(py, request, move |_| files.input().open(), || Ok(None))
    }

    #[pyfunction]
    fn predict_memory(py: Python, request: Request, memory: Memory) -> PyResult<Table> {
        let (open, next) = memory.split();
        worker::predict(py, request, open, next)
    }

    /// The number of frames in the trajectories, and the warnings of files that are cut.
    #[pyfunction]
    fn count_frames(py: Python, mut files: Files) -> PyResult<(usize, Vec<String>)> {
        let mut count = || {
            let total = files.input().open()?.total().unwrap_or_default();
            files.frames.0 = total;
            let mut rest = files.input().open()?;
            rest.next_frame()?;
            Ok((total, rest.cuts().iter().map(ToString::to_string).collect()))
        };
        py.detach(&mut count).map_err(exception)
    }

    /// Calls `visit` with the positions and box of the reference frame, and then with those of each selected one.
    #[pyfunction]
    fn visit_frames(py: Python, files: Files, visit: Bound<PyAny>) -> PyResult<()> {
        let mut stream = py.detach(|| files.input().open()).map_err(exception)?;
        let mut next = Some(stream.reference.clone());
        while let Some(Frame { positions, cell }) = next {
            let points = positions.into_iter().chain(cell.iter().flat_map(|cell| cell.vectors()));
            visit.call1((to_bytes(points.flat_map(|point| point.to_array())),))?;
            next = py.detach(|| stream.next_frame()).map_err(exception)?.map(|own| own.1);
        }
        Ok(())
    }

    /// Whether a structure's cell is a simulation's box, and not a crystal's.
    #[pyfunction]
    fn is_periodic(py: Python, files: Files) -> PyResult<bool> {
        Ok(py.detach(|| files.input().open()).map_err(exception)?.reference.cell.is_some())
    }

    /// From the six components of each tensor.
    #[pyfunction]
    fn describe(tensors: &[u8]) -> Vec<u8> {
        to_bytes(from_bytes(tensors).as_chunks().0.iter().flat_map(|&own| nmr_predict::describe(Shielding(own))))
    }
}
