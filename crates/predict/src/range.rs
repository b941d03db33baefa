//! A selection of frames.

use std::fmt;
use std::num::NonZeroUsize;
use std::str::FromStr;

/// Frames as in a Python slice: counted from 0, with `stop` left out. The default is every frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameRange {
    /// The first frame.
    pub start: usize,
    /// The frame to stop before.
    pub stop: Option<usize>,
    /// The distance between frames.
    pub step: NonZeroUsize,
}

impl Default for FrameRange {
    fn default() -> Self {
        Self { start: 0, stop: None, step: NonZeroUsize::MIN }
    }
}

impl FrameRange {
    pub(crate) fn is_past(&self, frame: usize) -> bool {
        self.stop.is_some_and(|stop| frame >= stop)
    }

    pub(crate) fn contains(&self, frame: usize) -> bool {
        frame >= self.start && !self.is_past(frame) && (frame - self.start) % self.step == 0
    }
}

impl FromStr for FrameRange {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = |part: &str| match part.trim() {
            "" => Ok(None),
            part => part.parse().map(Some).map_err(|_| format!("{part:?} is not a whole number from 0 up")),
        };
        let (start, stop, step) = match text.split(':').map(number).collect::<Result<Vec<_>, _>>()?[..] {
            [start, stop] => (start, stop, None),
            [start, stop, step] => (start, stop, step),
            _ => return Err("write START:STOP or START:STOP:STEP, such as 0:1 for the first frame or ::10".into()),
        };
        Ok(Self { start: start.unwrap_or(0), stop, step: NonZeroUsize::new(step.unwrap_or(1)).ok_or("the step is 0")? })
    }
}

impl fmt::Display for FrameRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.start, self.stop.map(|stop| stop.to_string()).unwrap_or_default(), self.step)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn selects_as_a_python_slice() {
        let select =
            |text: &str| (0..10).filter(|&k| text.parse::<FrameRange>().unwrap().contains(k)).collect::<Vec<_>>();
        assert_eq!(select("2:8:3"), [2, 5]);
        assert_eq!(select("::4"), [0, 4, 8]);
        assert_eq!(select("8:"), [8, 9]);
        assert_eq!(select(":2"), [0, 1]);
    }

    #[test]
    fn refuses_what_is_ambiguous_or_unsupported() {
        for text in ["5", "-3:", "::0", "1:2:3:4", "a:b"] {
            assert!(text.parse::<FrameRange>().is_err(), "{text}");
        }
    }
}
