//! The native part of the Python package. `_native.pyi` has its types.

mod bytes;
mod error;
mod measured;
mod memory;
mod predicted;
mod request;
mod restraint;
mod sampler;
mod table;
mod worker;

use pyo3::prelude::*;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pymodule]
mod _native {
    use std::ffi::OsString;
    use std::fs::File;
    use std::io::{BufWriter, Write};
    use std::num::NonZeroUsize;
    use std::path::PathBuf;

    use nmr_predict::{Flag, Frame, FrameRange, Moments, Position, Prediction, Sequences, Shielding, Stretch};
    use pyo3::prelude::*;

    use crate::bytes::{from_bytes, to_bytes};
    use crate::error::exception;
    #[pymodule_export]
    use crate::measured::{Compared, List, Reweighter};
    #[pymodule_export]
    use crate::memory::Header;
    use crate::memory::Memory;
    #[pymodule_export]
    use crate::predicted::{Predicted, Tensors};
    use crate::request::{Files, Request, Slice, Start};
    #[pymodule_export]
    use crate::restraint::Restraint;
    #[pymodule_export]
    use crate::sampler::Sampler;
    use crate::table::Table;
    use crate::worker;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const TENSOR_COLUMNS: [&str; 7] = nmr_predict::TENSOR_COLUMNS;
    #[pymodule_export]
    const DESCRIPTION_COLUMNS: [&str; 16] = nmr_export::DESCRIPTION_COLUMNS;
    #[pymodule_export]
    const SUMMARY_COLUMNS: [&str; 19] = nmr_export::SUMMARY_COLUMNS;
    #[pymodule_export]
    const COMMON_COLUMNS: [&str; 6] = crate::table::COMMON_COLUMNS;
    #[pymodule_export]
    const FLAG_SHARE: f64 = nmr_predict::FLAG_SHARE;

    #[pymodule_init]
    fn init(module: &Bound<PyModule>) -> PyResult<()> {
        module.add("FLAGS", Vec::from_iter(Flag::all().map(Flag::name)))
    }

    #[pyfunction]
    fn main(py: Python, words: Vec<OsString>) -> u8 {
        py.detach(|| nmr_cli::main(words))
    }

    #[pyfunction]
    fn predict_files(py: Python, request: Request, files: Files) -> PyResult<Table> {
        worker::predict(py, (request, Some(files.input())), move |_| files.input().open(), || Ok(None))
    }

    #[pyfunction]
    fn predict_memory(py: Python, request: Request, memory: Memory) -> PyResult<Table> {
        let (open, next) = memory.split();
        worker::predict(py, (request, None), open, next)
    }

    /// Of typed sequences, or else of a FASTA file or a structure, or else of a list's own chains.
    #[pyfunction]
    fn coil(request: Request, typed: Option<&str>, files: Option<Files>, list: Option<&List>) -> PyResult<Table> {
        let options = request.options()?;
        let predict = || -> anyhow::Result<_> {
            let input = files.map(|files| files.input());
            let name = input.as_ref().map_or("the sequence".into(), |input| input.structure.to_string());
            let read = || input.as_ref().map_or(Ok(None), |input| Sequences::read(&input.structure));
            Ok(match (typed.map_or_else(read, |text| Sequences::parse(&name, text).map(Some))?, &input, list) {
                (Some(sequences), ..) => Prediction::coil(&name, &sequences, &options)?,
                (None, Some(input), _) => Prediction::coil_of_structure(input, &options)?,
                (None, None, Some(List(list))) => nmr_compare::coil_of_list(list, &options)?,
                (None, None, None) => anyhow::bail!("there is no sequence"),
            })
        };
        Ok(request.table(predict().map_err(exception)?, Default::default()))
    }

    /// The selected frames in stretches of `size`, each with its start unless that is in a text file, and the warnings
    /// of files that are truncated.
    #[pyfunction]
    fn divide(py: Python, files: Files, size: NonZeroUsize) -> PyResult<(Vec<Chunk>, Vec<String>)> {
        let (stretches, truncations) = py.detach(|| files.input().divide(size)).map_err(exception)?;
        let chunk = |Stretch { frames: FrameRange { start, stop, step }, start: position }| {
            let numbers =
                |Position { file, earlier_frames, bookmark }| (file, earlier_frames, bookmark.frame, bookmark.offset);
            ((start, stop, step), position.map(numbers))
        };
        Ok((stretches.into_iter().map(chunk).collect(), truncations.iter().map(ToString::to_string).collect()))
    }

    type Chunk = (Slice, Option<Start>);

    /// Writes the selected frames as a TRR file.
    #[pyfunction]
    fn write_trr(py: Python, files: Files, path: PathBuf) -> PyResult<()> {
        let mut stream = py.detach(|| files.input().open()).map_err(exception)?;
        let mut file = BufWriter::new(File::create(path)?);
        while let Some((_, frame)) = py.detach(|| stream.next_frame()).map_err(exception)? {
            nmr_formats::write_trr_frame(&frame, &mut file)?;
            py.check_signals()?;
        }
        Ok(file.flush()?)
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

    /// A line, if the request's model was trained on the list.
    #[pyfunction]
    fn training_warning(request: Request, list: &List) -> PyResult<Vec<String>> {
        Ok(nmr_compare::training_warning(&list.0, &request.model().map_err(exception)?).into_iter().collect())
    }

    #[pyfunction]
    fn read_header(py: Python, path: PathBuf) -> Option<Header> {
        py.detach(|| Header::read(path))
    }

    /// From each row's two mean error bars and its spread.
    #[pyfunction]
    fn sigmas(rows: &[u8]) -> Vec<u8> {
        to_bytes(from_bytes(rows).as_chunks().0.iter().map(|&[a, b, spread]| nmr_predict::sigma_of_mean(a, b, spread)))
    }

    /// The description and the summary, from each row's tensor, position and moments.
    #[pyfunction]
    fn describe(rows: &[u8]) -> Vec<u8> {
        let columns = |&[xx, xy, xz, yy, yz, zz, _, _, _, ref moments @ ..]: &[f64; 9 + Moments::COUNT]| {
            let tensor = Shielding([xx, xy, xz, yy, yz, zz]);
            [nmr_export::describe(tensor), nmr_export::summarise(tensor, &Moments(*moments).summary(tensor))].concat()
        };
        to_bytes(from_bytes(rows).as_chunks().0.iter().flat_map(columns))
    }
}
