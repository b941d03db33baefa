//! The libraries' errors as Python's exceptions.

use std::io;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// An `OSError` of the right kind for a file that cannot be read or written, and otherwise a `ValueError`.
pub fn exception(error: impl Into<anyhow::Error>) -> PyErr {
    let error = error.into();
    with_message(&error, format!("{error:#}"))
}

pub fn with_message(error: &anyhow::Error, message: String) -> PyErr {
    let of_file = || match error.downcast_ref::<nmr_formats::Error>()? {
        nmr_formats::Error { cause: nmr_formats::Cause::Io(cause), .. } => Some(cause.kind()),
        _ => None,
    };
    let of_output = || error.downcast_ref().map(io::Error::kind).filter(|&kind| kind != io::ErrorKind::InvalidInput);
    match of_prediction(error).and_then(nmr_predict::Error::io_kind).or_else(of_file).or_else(of_output) {
        Some(kind) => io::Error::new(kind, message).into(),
        None => PyValueError::new_err(message),
    }
}

/// The error of a prediction, if it is one.
pub fn of_prediction(error: &anyhow::Error) -> Option<&nmr_predict::Error> {
    match error.downcast_ref() {
        Some(nmr_compare::Error::Prediction(cause)) => Some(cause),
        _ => error.downcast_ref(),
    }
}
