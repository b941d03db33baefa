//! The selected frames, from a file's models, from trajectories or from memory.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use nmr_formats::{Bookmark, Models, Trajectory, Truncation};
use nmr_molecule::{Frame, Listing};

use crate::{Error, FrameRange};

/// A frame that is to be predicted.
pub(crate) struct Selected {
    /// Its number in the whole stream, from 0.
    pub index: usize,
    /// Its file and number, for messages.
    pub place: String,
    /// Its atoms, where they are not those of the stream.
    pub listing: Option<Arc<Listing>>,
    pub frame: Frame,
    /// The index of its file where the files are replicas, and otherwise 0.
    pub replica: usize,
}

/// A place in some binary trajectories that reading can start from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// The index of the file.
    pub file: usize,
    /// The number of frames in the files before it.
    pub earlier_frames: usize,
    /// The place in that file.
    pub bookmark: Bookmark,
}

enum Reader {
    /// `listing` is that of the first model, once the stream has taken another's.
    Models {
        first: Option<Frame>,
        later: Box<Models>,
        listing: Option<Arc<Listing>>,
    },
    Trajectories(Trajectories),
    Memory(Box<dyn Iterator<Item = (usize, Frame)> + Send>),
}

/// Files that are read one after another.
struct Trajectories {
    paths: Vec<PathBuf>,
    topology: (String, Arc<Listing>),
    /// The index of the open file, and the number of frames before it.
    file: usize,
    earlier_frames: usize,
    open: Trajectory,
}

/// Opens a trajectory that has the atoms of a topology, which comes with its name.
pub(crate) fn open_trajectory(path: &Path, (name, listing): (&str, &Listing)) -> Result<Trajectory, Error> {
    let (mut trajectory, expected) = (Trajectory::open(path)?, listing.atoms.len());
    let found = trajectory.atoms();
    if found != expected {
        let trajectory = path.display().to_string();
        return Err(Error::AtomCount { trajectory, found, topology: name.into(), expected });
    }
    trajectory.follow(&listing.atoms)?;
    Ok(trajectory)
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
    pub range: FrameRange,
    /// Whether each file is a run of its own, which the range counts from the start of.
    pub replicas: bool,
    /// How many frames have been read or skipped.
    passed: usize,
    /// Selected frames that were read before their turn.
    ahead: VecDeque<Selected>,
    /// How many frames are selected, where that can be known beforehand.
    pub total: Option<usize>,
    pub truncations: Vec<Truncation>,
}

impl Frames {
    fn new(name: String, reader: Reader, range: FrameRange) -> Self {
        Self {
            name,
            reader,
            range,
            replicas: false,
            passed: 0,
            ahead: VecDeque::new(),
            total: None,
            truncations: Vec::new(),
        }
    }

    pub(crate) fn of_models(file: String, first: Frame, later: Models, range: FrameRange) -> Self {
        Self::new(file, Reader::Models { first: Some(first), later: Box::new(later), listing: None }, range)
    }

    pub(crate) fn of_memory(name: String, frames: impl Iterator<Item = (usize, Frame)> + Send + 'static) -> Self {
        Self::new(name, Reader::Memory(Box::new(frames)), FrameRange::default())
    }

    /// From the start of the files, or from a position in them. `topology` comes with its name.
    pub(crate) fn of_trajectories(
        paths: &[PathBuf],
        topology: (String, Arc<Listing>),
        range: FrameRange,
        start: Option<Position>,
    ) -> Result<Self, Error> {
        let (file, earlier_frames) = start.map_or((0, 0), |start| (start.file, start.earlier_frames));
        let path = paths.get(file).ok_or_else(|| Error::NoCoordinates(topology.0.clone()))?;
        let mut open = open_trajectory(path, (&topology.0, &topology.1))?;
        start.map(|start| open.resume(start.bookmark)).transpose()?;
        let reader = Reader::Trajectories(Trajectories { paths: paths.into(), topology, file, earlier_frames, open });
        let passed = earlier_frames + start.map_or(0, |start| start.bookmark.frame);
        Ok(Self { passed, ..Self::new(paths[0].display().to_string(), reader, range) })
    }

    /// Passes over all frames, and shows `visit` the number of each selected one and, in binary trajectories, its
    /// position.
    pub(crate) fn skim(&mut self, mut visit: impl FnMut(usize, Option<Position>)) -> Result<(), Error> {
        while !self.is_past() {
            let position = match &self.reader {
                &Reader::Trajectories(Trajectories { file, earlier_frames, ref open, .. }) => {
                    open.bookmark().map(|bookmark| Position { file, earlier_frames, bookmark })
                }
                _ => None,
            };
            let Some(_) = self.advance(false)? else { break };
            if self.range.contains(self.passed - self.first_counted()) {
                visit(self.passed, position);
            }
            self.passed += 1;
        }
        Ok(())
    }

    fn is_past(&self) -> bool {
        !self.replicas && self.range.is_past(self.passed)
    }

    /// The number in the whole stream of the frame that the range calls 0.
    fn first_counted(&self) -> usize {
        match &self.reader {
            Reader::Trajectories(files) if self.replicas => files.earlier_frames,
            _ => 0,
        }
    }

    /// The error for a selection that turned out to be empty.
    pub(crate) fn none_selected(&self) -> Error {
        Error::NoFrames { file: self.name.clone(), range: self.range, available: self.passed }
    }

    pub(crate) fn next(&mut self) -> Result<Option<Selected>, Error> {
        self.ahead.pop_front().map_or_else(|| self.read(), |selected| Ok(Some(selected)))
    }

    /// The selected frame that is `later` places after the next one.
    pub(crate) fn peek(&mut self, later: usize) -> Result<Option<&mut Selected>, Error> {
        while self.ahead.len() <= later
            && let Some(selected) = self.read()?
        {
            self.ahead.push_back(selected);
        }
        Ok(self.ahead.get_mut(later))
    }

    /// Makes the models that are yet to be read bring the first model's listing, which the stream no longer has.
    pub(crate) fn relist(&mut self, first: Arc<Listing>) {
        if let Reader::Models { listing, .. } = &mut self.reader {
            *listing = Some(first);
        }
    }

    fn read(&mut self) -> Result<Option<Selected>, Error> {
        while !self.is_past() {
            let Some(passed) = self.advance(true)? else { break };
            let wanted = self.range.contains(self.passed - self.first_counted());
            self.passed += 1;
            if wanted && let Passed::Read(selected) = passed {
                return Ok(Some(*selected));
            }
        }
        Ok(None)
    }

    /// Moves past one frame, unless there is none. It need be read only if it is selected and `reads` is set.
    fn advance(&mut self, reads: bool) -> Result<Option<Passed>, Error> {
        let selected = |index, place, listing, frame| Selected { index, place, listing, frame, replica: 0 };
        let read = |index, place, listing, frame| Passed::Read(selected(index, place, listing, frame).into());
        let (name, index) = (&self.name, self.passed);
        match &mut self.reader {
            Reader::Memory(frames) => {
                Ok(frames.next().map(|(index, frame)| read(index, format!("{name}, frame {index}"), None, frame)))
            }
            Reader::Models { first, later, listing } => {
                let place = format!("{name}, frame {index}");
                if let Some(frame) = first.take() {
                    return Ok(Some(read(index, place, None, frame)));
                }
                let model = later.next().transpose()?;
                self.truncations = later.truncation().cloned().into_iter().collect();
                Ok(model.map(|model| read(index, place, model.listing.map(Arc::new).or(listing.clone()), model.frame)))
            }
            Reader::Trajectories(Trajectories { paths, topology, file, earlier_frames, open }) => loop {
                let Some(path) = paths.get(*file) else { return Ok(None) };
                let (replica, first) = if self.replicas { (*file, *earlier_frames) } else { (0, 0) };
                let passed = if reads && self.range.contains(index - first) {
                    let mut place = format!("{}, frame {}", path.display(), index - *earlier_frames);
                    place.extend((*earlier_frames > 0).then(|| format!(" ({index} through all files)")));
                    open.next_frame()?
                        .map(|frame| Passed::Read(Selected { replica, ..selected(index, place, None, frame) }.into()))
                } else {
                    open.skip_frame()?.then_some(Passed::Skipped)
                };
                if passed.is_some() {
                    return Ok(passed);
                }
                self.truncations.extend(open.truncation().cloned());
                (*file, *earlier_frames) = (*file + 1, index);
                if let Some(path) = paths.get(*file) {
                    *open = open_trajectory(path, (&topology.0, &topology.1))?;
                }
            },
        }
    }
}
