//! Numbered lines of bytes, within the limits.

use std::io::{self, BufRead, BufReader, Read};

use crate::{Cause, Place, limits};

pub(crate) type Stream = Box<dyn Read + Send>;

/// Only a decompressor reports an early end as a failure; files and pipes just end.
pub(crate) fn stream_failure(error: io::Error) -> Cause {
    if error.kind() == io::ErrorKind::UnexpectedEof { Cause::CutPacking } else { Cause::Io(error) }
}

/// A cursor over lines. They stay bytes, because remarks come in any encoding.
pub(crate) struct Lines {
    reader: BufReader<Stream>,
    line: Vec<u8>,
    number: u64,
    terminated: bool,
    held: bool,
    model_bytes: usize,
    model_lines: usize,
}

impl Lines {
    pub fn new(reader: BufReader<Stream>) -> Self {
        Self { reader, line: Vec::new(), number: 0, terminated: true, held: false, model_bytes: 0, model_lines: 0 }
    }

    /// Moves to the next line; false at the end of the file.
    pub fn advance(&mut self) -> Result<bool, Cause> {
        if std::mem::take(&mut self.held) {
            return Ok(true);
        }
        self.line.clear();
        let mut capped = self.reader.by_ref().take(limits::LINE_BYTES as u64 + 1);
        let length = capped.read_until(b'\n', &mut self.line).map_err(stream_failure)?;
        if length == 0 {
            return Ok(false);
        }
        self.number += 1;
        self.count(length)?;
        self.terminated = self.line.pop_if(|byte| *byte == b'\n').is_some();
        while self.line.pop_if(|byte| *byte == b'\r').is_some() {}
        if self.line.contains(&0) {
            return Err(Cause::damaged("the text is damaged: it holds zero bytes"));
        }
        Ok(true)
    }

    fn count(&mut self, length: usize) -> Result<(), Cause> {
        limits::at_most(length, limits::LINE_BYTES, "bytes in a line")?;
        self.model_bytes = limits::at_most(self.model_bytes + length, limits::MODEL_BYTES, "unpacked bytes a model")?;
        self.model_lines = limits::at_most(self.model_lines + 1, limits::MODEL_LINES, "lines a model")?;
        Ok(())
    }

    /// Moves to a line that must be there and be whole, as a part of `what`.
    pub fn require(&mut self, what: &'static str) -> Result<&[u8], Cause> {
        if self.advance()? && self.terminated { Ok(&self.line) } else { Err(Cause::Truncated(what)) }
    }

    /// Makes the next `advance` stay on this line.
    pub fn hold(&mut self) {
        self.held = true;
    }

    /// Starts the allowance of text for a new model.
    pub fn start_model(&mut self) {
        (self.model_bytes, self.model_lines) = (0, 0);
    }

    /// The current line, without its ending.
    pub fn text(&self) -> &[u8] {
        &self.line
    }

    /// Whether the latest line had an ending. The last line of a cut file has none.
    pub fn is_terminated(&self) -> bool {
        self.terminated
    }

    /// The current line's number, as an atom record keeps it.
    pub fn number(&self) -> Option<u32> {
        self.number.try_into().ok()
    }

    pub fn place(&self) -> Option<Place> {
        (self.number > 0).then_some(Place::Line(self.number))
    }
}
