//! Predicts on threads that never touch Python, while the caller's thread hands them frames and watches for Ctrl-C.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};
use std::time::Duration;

use nmr_predict::{Error, Frame, Input, Stream};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::error::{exception, of_prediction, with_message};
use crate::request::Request;
use crate::table::Table;

/// The longest that a signal waits.
const PATIENCE: Duration = Duration::from_millis(50);

pub type Numbered = (usize, Frame);

enum Message {
    Wanted(Sender<Numbered>),
    Done(Box<PyResult<Table>>),
}

/// The frames that the caller's thread reads. They end if it has left.
pub struct Feed(Sender<Message>);

impl Iterator for Feed {
    type Item = Numbered;

    fn next(&mut self) -> Option<Numbered> {
        let (reply, frame) = channel();
        self.0.send(Message::Wanted(reply)).ok()?;
        frame.recv().ok()
    }
}

/// After an exception, the threads end by themselves with the frames that they hold. Each call has its own, so a forked
/// process can predict too.
pub fn predict(
    py: Python,
    (request, files): (Request, Option<Input>),
    open: impl FnOnce(Feed) -> Result<Stream, Error> + Send + 'static,
    mut next: impl FnMut() -> PyResult<Option<Numbered>>,
) -> PyResult<Table> {
    let (options, (sender, mut messages), waiting) = (request.options()?, channel(), Arc::new(()));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(request.threads).build();
    let (pool, caller) = (pool.map_err(|cause| PyRuntimeError::new_err(cause.to_string()))?, Arc::downgrade(&waiting));
    pool.spawn(move || {
        let work = || request.predict(open(Feed(sender.clone()))?, &options, || caller.strong_count() == 0);
        let result = match catch_unwind(AssertUnwindSafe(work)) {
            Ok(result) => result.map_err(|error: anyhow::Error| match of_prediction(&error) {
                Some(own) => with_message(&error, nmr_cli::with_advice(own, files.as_ref(), &options)),
                None => exception(error),
            }),
            Err(_) => Err(PyRuntimeError::new_err("the prediction failed, by a fault of this package")),
        };
        // The caller may have left.
        drop(sender.send(Message::Done(result.into())));
    });
    loop {
        let receiver = &mut messages;
        match py.detach(move || receiver.recv_timeout(PATIENCE)) {
            Ok(Message::Done(result)) => return *result,
            Ok(Message::Wanted(reply)) => next()?.into_iter().for_each(|frame| drop(reply.send(frame))),
            Err(_) => {}
        }
        py.check_signals()?;
    }
}
