//! The selected frames, from a file's models, from trajectories or from memory.

use std::collections::VecDeque;
use std::path::PathBuf;

use nmr_formats::{Cut, Model, Models, Trajectory};
use nmr_molecule::Frame;

use crate::{Error, FrameRange};

/// A frame that is to be predicted.
pub(crate) struct Selected {
    /// Its number in the whole stream, from 0.
    pub index: usize,
    /// Its file and number there, for messages.
    pub place: String,
    pub model: Model,
}

enum Reader {
    Models { first: Option<Frame>, later: Box<Models> },
    Trajectories { waiting: VecDeque<PathBuf>, open: Option<(String, Trajectory)>, first_index: usize },
    Memory(Box<dyn Iterator<Item = (usize, Frame)> + Send>),
}

/// What became of the next frame.
enum Passed {
    Read(Box<Selected>),
    Skipped,
}

pub(crate) struct Frames {
    /// What messages call them.
    name: String,
    reader: Reader,
    range: FrameRange,
    /// How many frames have been read or skipped.
    passed: usize,
    /// How many frames are selected, where that can be known beforehand.
    pub total: Option<usize>,
    pub cuts: Vec<Cut>,
}

impl Frames {
    fn new(name: String, reader: Reader, range: FrameRange, total: Option<usize>) -> Self {
        Self { name, reader, range, passed: 0, total, cuts: Vec::new() }
    }

    pub(crate) fn of_models(file: String, first: Frame, later: Models, range: FrameRange) -> Self {
        Self::new(file, Reader::Models { first: Some(first), later: Box::new(later) }, range, None)
    }

    pub(crate) fn of_memory(name: String, frames: impl Iterator<Item = (usize, Frame)> + Send + 'static) -> Self {
        Self::new(name, Reader::Memory(Box::new(frames)), FrameRange::default(), None)
    }

    /// Skims every file now, so that a mismatch or damage in the last does not surface hours later.
    pub(crate) fn of_trajectories(
        paths: &[PathBuf],
        topology: &str,
        atoms: usize,
        range: FrameRange,
    ) -> Result<Self, Error> {
        let mut frames = 0;
        for path in paths {
            let mut trajectory = Trajectory::open(path)?;
            let found = trajectory.atoms();
            if found != atoms {
                let trajectory = path.display().to_string();
                return Err(Error::AtomCount { trajectory, found, topology: topology.into(), expected: atoms });
            }
            while !range.is_past(frames) && trajectory.skip_frame()? {
                frames += 1;
            }
        }
        let reader = Reader::Trajectories { waiting: paths.to_vec().into(), open: None, first_index: 0 };
        let total = Some((0..frames).filter(|&frame| range.contains(frame)).count());
        Ok(Self::new(paths.first().map(|path| path.display().to_string()).unwrap_or_default(), reader, range, total))
    }

    /// The error for a selection that turned out to be empty.
    pub(crate) fn none_selected(&self) -> Error {
        Error::NoFrames { file: self.name.clone(), range: self.range, available: self.passed }
    }

    pub(crate) fn next(&mut self) -> Result<Option<Selected>, Error> {
        while !self.range.is_past(self.passed) {
            let wanted = self.range.contains(self.passed);
            let Some(passed) = self.advance(wanted)? else { break };
            self.passed += 1;
            if wanted && let Passed::Read(selected) = passed {
                return Ok(Some(*selected));
            }
        }
        Ok(None)
    }

    /// Moves past one frame, unless there is none. A frame that is not `wanted` need not be read.
    fn advance(&mut self, wanted: bool) -> Result<Option<Passed>, Error> {
        let read = |index, place, model| Passed::Read(Selected { index, place, model }.into());
        let (name, index, plain) = (&self.name, self.passed, |frame| Model { listing: None, frame });
        match &mut self.reader {
            Reader::Memory(frames) => Ok(frames
                .next()
                .map(|(index, frame)| read(index, format!("{name}, frame {}", index + 1), plain(frame)))),
            Reader::Models { first, later } => {
                if let Some(frame) = first.take() {
                    return Ok(Some(read(index, name.clone(), plain(frame))));
                }
                let model = later.next().transpose()?;
                self.cuts = later.cut().cloned().into_iter().collect();
                Ok(model.map(|model| read(index, format!("{name}, model {}", index + 1), model)))
            }
            Reader::Trajectories { waiting, open, first_index } => loop {
                if let Some((file, trajectory)) = open {
                    let passed = if wanted {
                        let place = format!("{file}, frame {}", self.passed - *first_index + 1);
                        trajectory.next_frame()?.map(|frame| read(index, place, plain(frame)))
                    } else {
                        trajectory.skip_frame()?.then_some(Passed::Skipped)
                    };
                    if passed.is_some() {
                        return Ok(passed);
                    }
                    self.cuts.extend(trajectory.cut().cloned());
                    *open = None;
                }
                let Some(path) = waiting.pop_front() else { return Ok(None) };
                (*open, *first_index) = (Some((path.display().to_string(), Trajectory::open(&path)?)), self.passed);
            },
        }
    }
}
