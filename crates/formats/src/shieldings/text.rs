//! The lines of a program's output, and the numbers in them.

use crate::{Cause, Error, Place, limits, table};

pub(super) const NO_TENSORS: Cause = Cause::Unsupported("the file holds no shielding tensors");

/// A file's lines. They are counted from 0 here, and from 1 in messages.
#[derive(Clone, Copy)]
pub(super) struct Text<'a> {
    pub name: &'a str,
    pub lines: &'a [String],
}

impl<'a> Text<'a> {
    pub fn error(self, line: Option<usize>, cause: Cause) -> Error {
        Error::new(self.name, line.map(|line| Place::Line(line as u64 + 1)), cause)
    }

    /// The last line that holds `marker`.
    pub fn last(self, marker: &str) -> Option<usize> {
        self.lines.iter().rposition(|line| line.contains(marker))
    }

    pub fn before(self, line: usize) -> Self {
        Self { lines: &self.lines[..line], ..self }
    }

    /// Refuses a file that lacks a sign of its proper end after line `after`.
    pub fn require_end(self, marker: &str, after: usize) -> Result<(), Error> {
        let ended = self.last(marker).is_some_and(|line| line > after);
        ended.then_some(()).ok_or_else(|| {
            self.error(None, Cause::damaged(format!("the job failed, or the file is cut short: {marker:?} is missing")))
        })
    }

    /// The words of a line. There are none past the end.
    pub fn words(self, line: usize) -> Vec<&'a str> {
        self.lines.get(line).map_or_else(Vec::new, |line| line.split_whitespace().collect())
    }

    /// `N` numbers from the front of `words`, which come from this line.
    pub fn numbers<const N: usize>(
        self,
        line: usize,
        words: impl IntoIterator<Item = &'a str>,
    ) -> Result<[f64; N], Error> {
        let (mut words, mut numbers) = (words.into_iter(), [0.0; N]);
        for number in &mut numbers {
            let word = words.next().unwrap_or_default();
            let fault =
                || self.error(Some(line), Cause::Number { what: "a coordinate or shielding", text: word.into() });
            *number = table::number(word).filter(|value| value.abs() <= limits::COORDINATE).ok_or_else(fault)?;
        }
        Ok(numbers)
    }

    pub fn unknown_atom(self, line: usize) -> Error {
        self.error(Some(line), Cause::damaged("this tensor belongs to no atom of the coordinates"))
    }
}
