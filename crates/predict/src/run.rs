//! Predicts every selected frame, across threads, and averages the values.

use std::path::PathBuf;

use nmr_formats::{Cut, Source, Structure, Trajectory, read_structure};
use nmr_molecule::{Conformation, Frame, Monomer, Note, Protein};
use rayon::prelude::*;

use crate::average::{Average, Mean};
use crate::frames::{Frames, Selected};
use crate::network::{Network, Shot, Values};
use crate::system::{System, prepare};
use crate::{AtomSelection, Error, FrameRange, Site, Weights};

/// Frames are predicted side by side, or as one graph, only while they hold fewer atoms than this in all, which bounds
/// the memory. A larger frame keeps every thread busy by itself.
const ATOMS_AT_ONCE: usize = 80_000;
/// The most frames that wait for each thread. With more, less time is lost where one group ends and the next starts.
const FRAMES_PER_THREAD: usize = 8;

/// The files to predict from.
#[derive(Clone, Debug)]
pub struct Input {
    /// A structure or an ensemble, or the topology of `trajectories`.
    pub structure: Source,
    /// Read one after another. Where there are any, the structure's own models are not predicted.
    pub trajectories: Vec<PathBuf>,
    /// The frames to use, counted through all of the files.
    pub frames: FrameRange,
    /// Without them, all frames count the same.
    pub weights: Option<Weights>,
}

impl Input {
    /// Every model of one file.
    pub fn structure(structure: Source) -> Self {
        Self { structure, trajectories: Vec::new(), frames: FrameRange::default(), weights: None }
    }

    /// The proteins that a prediction sees, in the order of its sequence, and their first conformations.
    pub fn prepared(&self, options: &Options) -> Result<Vec<(Protein, Conformation)>, Error> {
        let Structure { listing, frame, .. } = read_structure(&self.structure)?;
        let (frame, place) = self.first_frame(frame)?;
        let complete = |protein: Protein| protein.conformation(&frame).map(|conformation| (protein, conformation));
        let proteins = prepare(listing.into(), &frame, options);
        proteins.and_then(|proteins| proteins.into_iter().map(complete).collect()).map_err(Error::molecule(&place))
    }

    /// The structure's own frame, or else the trajectory's first, and what messages call it.
    fn first_frame(&self, own: Option<Frame>) -> Result<(Frame, String), Error> {
        let name = self.structure.to_string();
        let (frame, place) = match (own, self.trajectories.first()) {
            (None, Some(file)) => (Trajectory::open(file)?.next_frame()?, format!("{name} with {}", file.display())),
            (own, _) => (own, name.clone()),
        };
        Ok((frame.ok_or(Error::NoCoordinates(name))?, place))
    }
}

/// The choices that the files leave open.
#[derive(Clone, Debug)]
pub struct Options {
    /// Decides the protonation that neither the file's hydrogens nor its residue names give.
    pub ph: f64,
    /// The chains that get rows. All do if it is empty.
    pub chains: Vec<String>,
    /// Whether to drop every chain but `chains`. If that is empty, each chain is predicted alone.
    pub isolate: bool,
    /// The atoms that get rows. Work that only the others need is skipped.
    pub atoms: AtomSelection,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            ph: nmr_molecule::Preparation::default().ph,
            chains: Vec::new(),
            isolate: false,
            atoms: AtomSelection::default(),
        }
    }
}

/// The values of one frame.
pub(crate) struct Observed<'a> {
    pub index: usize,
    pub total: Option<usize>,
    pub place: &'a str,
    pub sites: &'a [Site],
    pub numbers: &'a [f64],
}

pub(crate) struct Outcome {
    pub means: Vec<Mean>,
    pub sequence: Vec<Monomer>,
    pub frames: usize,
    pub notes: Vec<Note>,
    pub cuts: Vec<Cut>,
}

/// Shows each frame to `observe`, in order. An error from it ends the run.
pub(crate) fn run<N: Network>(
    network: &N,
    input: &Input,
    options: &Options,
    mut observe: impl FnMut(Observed) -> Result<(), Error>,
) -> Result<Outcome, Error> {
    let (system, mut frames) = open_input(network, input, options)?;
    let most =
        if network.device().joins_frames() { usize::MAX } else { FRAMES_PER_THREAD * rayon::current_num_threads() };
    let at_once = (ATOMS_AT_ONCE / system.atoms()).clamp(1, most);
    let (mut average, mut used) = (Average::new(&system), 0);
    frames.total.filter(|&total| total > 0).map_or(Ok(()), |total| check_weights(input, total))?;
    let total = frames.total;
    let mut read = || std::iter::from_fn(|| frames.next().transpose()).take(at_once).collect::<Result<Vec<_>, _>>();
    let mut group = read()?;
    while !group.is_empty() {
        // The next frames are read while these are predicted.
        let (next, results) = rayon::join(&mut read, || predict_group(network, &system, group, options));
        for Predicted { index, place, system: own, values } in results? {
            let weight = match &input.weights {
                Some(weights) => *weights.values().get(used).ok_or_else(|| miscount(weights, "more".into()))?,
                None => 1.0,
            };
            average.add(own.as_ref(), &values, weight);
            observe(Observed {
                total,
                index,
                place: &place,
                sites: &own.as_ref().unwrap_or(&system).sites,
                numbers: &values.numbers,
            })?;
            used += 1;
        }
        group = next?;
    }
    if used == 0 {
        let file = input.trajectories.first().map_or(input.structure.to_string(), |path| path.display().to_string());
        return Err(Error::NoFrames { file, range: input.frames, available: frames.passed });
    }
    check_weights(input, used)?;
    Ok(Outcome {
        means: average.into_means(),
        sequence: system.sequence,
        frames: used,
        notes: system.notes,
        cuts: frames.cuts,
    })
}

fn open_input<N: Network>(network: &N, input: &Input, options: &Options) -> Result<(System<N>, Frames), Error> {
    let name = input.structure.to_string();
    let Structure { listing, frame, later_models } = read_structure(&input.structure)?;
    if input.trajectories.is_empty() {
        let (frame, _) = input.first_frame(frame)?;
        let system = System::new(network, listing, &frame, options, &name)?;
        return Ok((system, Frames::of_models(name, frame, later_models, input.frames)));
    }
    let frames = Frames::of_trajectories(&input.trajectories, &name, listing.atoms.len(), input.frames)?;
    let (frame, place) = input.first_frame(frame)?;
    Ok((System::new(network, listing, &frame, options, &place)?, frames))
}

fn predict_group<N: Network>(
    network: &N,
    first: &System<N>,
    group: Vec<Selected>,
    options: &Options,
) -> Result<Vec<Predicted<N>>, Error> {
    if network.device().joins_frames() && group.iter().all(|frame| frame.model.listing.is_none()) {
        let shots: Vec<_> =
            group.iter().map(|Selected { place, model, .. }| Shot { frame: &model.frame, place }).collect();
        let values = first.predict(network, first, &shots)?;
        let predicted = |(Selected { index, place, .. }, values)| Predicted { index, place, system: None, values };
        return Ok(group.into_iter().zip(values).map(predicted).collect());
    }
    let predict = |Selected { index, place, model }| {
        let system =
            model.listing.map(|listing| System::new(network, listing, &model.frame, options, &place)).transpose()?;
        if system.as_ref().is_some_and(|system| !system.has_same_atoms(first)) {
            return Err(Error::DifferentModel(place));
        }
        let values = system
            .as_ref()
            .unwrap_or(first)
            .predict(network, first, &[Shot { frame: &model.frame, place: &place }])?
            .remove(0);
        Ok(Predicted { index, place, system, values })
    };
    // In two steps, so that the error is that of the earliest frame on any number of threads.
    group.into_par_iter().with_max_len(1).map(predict).collect::<Vec<_>>().into_iter().collect()
}

fn check_weights(input: &Input, frames: usize) -> Result<(), Error> {
    let wrong = input.weights.as_ref().filter(|weights| weights.values().len() != frames);
    wrong.map_or(Ok(()), |weights| Err(miscount(weights, frames.to_string())))
}

fn miscount(weights: &Weights, frames: String) -> Error {
    Error::WeightCount { file: weights.name().into(), weights: weights.values().len(), frames }
}

struct Predicted<N: Network> {
    index: usize,
    place: String,
    /// Its own system, for a model whose waters, ligands or hydrogens differ from the first's.
    system: Option<System<N>>,
    values: Values,
}
