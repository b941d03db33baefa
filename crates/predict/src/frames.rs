//! One stream of the selected frames, from a file's models or from trajectories.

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
    Models { file: String, first: Option<Frame>, later: Box<Models> },
    Trajectories { waiting: VecDeque<PathBuf>, open: Option<(String, Trajectory)>, first_index: usize },
}

/// What became of the next frame.
enum Passed {
    Read(String, Box<Model>),
    Skipped,
}

pub(crate) struct Frames {
    reader: Reader,
    range: FrameRange,
    /// How many frames have been read or skipped.
    pub passed: usize,
    /// How many frames are selected, where that can be known beforehand.
    pub total: Option<usize>,
    pub cuts: Vec<Cut>,
}

impl Frames {
    pub(crate) fn of_models(file: String, first: Frame, later: Models, range: FrameRange) -> Self {
        Self {
            reader: Reader::Models { file, first: Some(first), later: Box::new(later) },
            range,
            passed: 0,
            total: None,
            cuts: Vec::new(),
        }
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
        Ok(Self { reader, range, passed: 0, total, cuts: Vec::new() })
    }

    pub(crate) fn next(&mut self) -> Result<Option<Selected>, Error> {
        while !self.range.is_past(self.passed) {
            let (index, wanted) = (self.passed, self.range.contains(self.passed));
            let Some(passed) = self.advance(wanted)? else { break };
            self.passed += 1;
            if wanted && let Passed::Read(place, model) = passed {
                return Ok(Some(Selected { index, place, model: *model }));
            }
        }
        Ok(None)
    }

    /// Moves past one frame, unless there is none. A frame that is not `wanted` need not be read.
    fn advance(&mut self, wanted: bool) -> Result<Option<Passed>, Error> {
        match &mut self.reader {
            Reader::Models { file, first, later } => {
                if let Some(frame) = first.take() {
                    return Ok(Some(Passed::Read(file.clone(), Model { listing: None, frame }.into())));
                }
                let model = later.next().transpose()?;
                self.cuts = later.cut().cloned().into_iter().collect();
                Ok(model.map(|model| Passed::Read(format!("{file}, model {}", self.passed + 1), model.into())))
            }
            Reader::Trajectories { waiting, open, first_index } => loop {
                if let Some((file, trajectory)) = open {
                    let passed = if wanted {
                        let place = format!("{file}, frame {}", self.passed - *first_index + 1);
                        trajectory.next_frame()?.map(|frame| Passed::Read(place, Model { listing: None, frame }.into()))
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
