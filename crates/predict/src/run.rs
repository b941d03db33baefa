//! Predicts every selected frame, across threads, and averages the values.

use nmr_extras::InputFiles;
use nmr_formats::Cut;
use nmr_molecule::{Monomer, Note};
use rayon::prelude::*;

use crate::average::{Average, Mean};
use crate::frames::Selected;
use crate::network::{Network, Shot, Values};
use crate::system::System;
use crate::{Error, Options, Site, Stream, Weights};

/// Frames are predicted side by side, or as one graph, only while they hold fewer atoms than this in all, which bounds
/// the memory. A larger frame keeps every thread busy by itself.
const ATOMS_AT_ONCE: usize = 80_000;
/// The most frames that wait for each thread. With more, less time is lost where one group ends and the next starts.
const FRAMES_PER_THREAD: usize = 8;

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
    stream: Stream,
    options: &Options,
    observe: impl FnMut(Observed) -> Result<(), Error>,
) -> Result<Outcome, Error> {
    let arguments = stream.feature_arguments(options);
    average(network, stream, options, observe).map_err(|error| error.with_remedy(&arguments))
}

fn average<N: Network>(
    network: &N,
    Stream { listing, reference, place, mut frames, weights, extras, .. }: Stream,
    options: &Options,
    mut observe: impl FnMut(Observed) -> Result<(), Error>,
) -> Result<Outcome, Error> {
    let system = System::new(network, listing, Shot { frame: &reference, place: &place }, &extras, options)?;
    let most =
        if network.device().joins_frames() { usize::MAX } else { FRAMES_PER_THREAD * rayon::current_num_threads() };
    let at_once = (ATOMS_AT_ONCE / system.atoms()).clamp(1, most);
    let (mut average, mut used) = (Average::new(&system), 0);
    frames.total.filter(|&total| total > 0).map_or(Ok(()), |total| check_weights(weights.as_ref(), total))?;
    let total = frames.total;
    let mut read = || std::iter::from_fn(|| frames.next().transpose()).take(at_once).collect::<Result<Vec<_>, _>>();
    let mut group = read()?;
    while !group.is_empty() {
        // The next frames are read while these are predicted.
        let (next, results) = rayon::join(&mut read, || predict_group(network, &system, group, &extras, options));
        for Predicted { index, place, system: own, values } in results? {
            let weight = match &weights {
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
        return Err(frames.none_selected());
    }
    check_weights(weights.as_ref(), used)?;
    Ok(Outcome {
        means: average.into_means(),
        sequence: system.sequence,
        frames: used,
        notes: system.notes,
        cuts: frames.cuts,
    })
}

fn predict_group<N: Network>(
    network: &N,
    first: &System<N>,
    group: Vec<Selected>,
    extras: &InputFiles,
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
        let shot = Shot { frame: &model.frame, place: &place };
        let system = model.listing.map(|listing| System::new(network, listing, shot, extras, options)).transpose()?;
        if system.as_ref().is_some_and(|system| !system.has_same_atoms(first)) {
            return Err(Error::DifferentModel(place));
        }
        let values = system.as_ref().unwrap_or(first).predict(network, first, &[shot])?.remove(0);
        Ok(Predicted { index, place, system, values })
    };
    // In two steps, so that the error is that of the earliest frame on any number of threads.
    group.into_par_iter().with_max_len(1).map(predict).collect::<Vec<_>>().into_iter().collect()
}

fn check_weights(weights: Option<&Weights>, frames: usize) -> Result<(), Error> {
    let wrong = weights.filter(|weights| weights.values().len() != frames);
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
