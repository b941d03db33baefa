//! Predicts every selected frame, across threads, and averages the values.

use std::collections::HashMap;
use std::mem::discriminant;
use std::sync::Arc;

use nmr_molecule::{Listing, Note, Sample, View};
use nmr_shift::ShiftModel;
use rayon::prelude::*;

use crate::average::Average;
use crate::frames::Selected;
use crate::network::{LabelledFrame, Mean, Network, Values};
use crate::system::{Setup, System};
use crate::{AtomSelection, Error, FrameValues, InputFiles, Options, Prediction, Site, Stream, Weights};

/// Frames are predicted side by side, or as one graph, only while they hold fewer atoms than this in all, which bounds
/// the memory. A larger frame keeps every thread busy by itself.
const ATOMS_AT_ONCE: usize = 80_000;
/// The most frames that wait for each thread. With more, less time is lost where one group ends and the next starts.
const FRAMES_PER_THREAD: usize = 8;

/// Shows each frame to `observe`, in order. An error from it ends the run. The rows also get those of a shift model that
/// runs `alongside`.
pub(crate) fn run<N: Network>(
    network: &N,
    alongside: Option<&ShiftModel>,
    mut stream: Stream,
    options: &Options,
    mut observe: impl FnMut(FrameValues) -> Result<(), Error>,
) -> Result<Prediction<N::Row>, Error> {
    let consensus = stream.consensus()?;
    let Stream { listing, reference, place, mut frames, weights, extras, .. } = stream;
    let reference = LabelledFrame { frame: &reference, place: &place };
    let mut tally =
        Tally::new(Setup { network, extras: &extras, options, consensus: consensus.clone() }, &listing, reference)?;
    // A shift may go by the name of the atom's twin, so all atoms are predicted.
    let (all_atoms, none) = (Options { atoms: AtomSelection::default(), ..options.clone() }, InputFiles::default());
    let second =
        |network| Tally::new(Setup { network, extras: &none, options: &all_atoms, consensus }, &listing, reference);
    let mut second = alongside.map(second).transpose()?;
    let most =
        if network.device().joins_frames() { usize::MAX } else { FRAMES_PER_THREAD * rayon::current_num_threads() };
    let at_once = (ATOMS_AT_ONCE / tally.system.atoms()).clamp(1, most);
    let (mut used, mut broken_frames, mut first_broken) = (0, 0, None);
    frames.total.filter(|&total| total > 0).map_or(Ok(()), |total| check_weights(weights.as_ref(), total))?;
    let total = frames.total;
    let mut read = || std::iter::from_fn(|| frames.next().transpose()).take(at_once).collect::<Result<Vec<_>, _>>();
    let mut group = read()?;
    while !group.is_empty() {
        let predict = || (tally.predict(&listing, &group), second.as_ref().map(|own| own.predict(&listing, &group)));
        // The next frames are read while these are predicted.
        let (next, (results, shifts)) = rayon::join(&mut read, predict);
        let mut shifts = shifts.into_iter().flatten();
        for (Selected { index, place, replica, .. }, result) in group.iter().zip(results) {
            let weight = match &weights {
                Some(weights) => *weights.values().get(used).ok_or_else(|| miscount(weights, "more".into()))?,
                None => 1.0,
            };
            let Predicted { system: own, values } = tally.add(result, weight, *replica)?;
            second.as_mut().zip(shifts.next()).map(|(second, own)| second.add(own, weight, *replica)).transpose()?;
            if let Some(bond) = values.broken_bond.as_ref().filter(|_| weight > 0.0) {
                broken_frames += 1;
                first_broken.get_or_insert_with(|| format!("{place}, where {bond}"));
            }
            let sites = &own.as_ref().unwrap_or(&tally.system).sites;
            let values = &Vec::from_iter(values.numbers.chunks(N::WIDTH).flat_map(N::frame_values));
            observe(FrameValues { total, index: *index, sites, values })?;
            used += 1;
        }
        group = next?;
    }
    if used == 0 {
        return Err(frames.none_selected());
    }
    check_weights(weights.as_ref(), used)?;
    let Tally { average, mut notes, .. } = tally;
    let broken = |first| Note::BrokenBonds { frames: broken_frames, first, lost: average.without_values() };
    notes.extend(first_broken.map(broken));
    let (means, sequence, blocks) = average.finish();
    if means.is_empty() {
        return Err(Error::AllSpoiled(place));
    }
    second.iter().for_each(|own| add_new_kinds(&mut notes, &own.notes));
    let shifts = second.into_iter().flat_map(|own| own.average.finish().0).map(|mean| ShiftModel::row(mean, None));
    let shifts: HashMap<_, _> = shifts.map(|row| (row.site.clone(), row)).collect();
    let row = |mean: Mean| {
        let shift = shifts.get(&Site { atom: mean.names.handed.clone(), ..mean.site.clone() });
        N::row(mean, shift)
    };
    let (rows, mut sample) = (means.into_iter().map(row).collect(), options.sample);
    if alongside.map_or(network.view(), Network::view) != View::Standard {
        sample = Sample { ph: sample.ph, paramagnetic: sample.paramagnetic, ..Sample::default() };
        notes.extend((sample != options.sample).then_some(Note::ConditionsIgnored));
    }
    Ok(Prediction {
        frames: used,
        notes,
        truncations: frames.truncations,
        blocks,
        ..Prediction::new(rows, sequence, sample)
    })
}

/// One note of each kind is enough to show that later models need something that the first did not.
fn add_new_kinds(notes: &mut Vec<Note>, further: &[Note]) {
    for note in further {
        if notes.iter().all(|known| discriminant(known) != discriminant(note)) {
            notes.push(note.clone());
        }
    }
}

/// One network's results so far.
struct Tally<'a, N: Network> {
    setup: Setup<'a, N>,
    /// That of the reference.
    system: System<N>,
    average: Average,
    notes: Vec<Note>,
}

impl<'a, N: Network> Tally<'a, N> {
    fn new(setup: Setup<'a, N>, listing: &Arc<Listing>, reference: LabelledFrame) -> Result<Self, Error> {
        let system = System::new(&setup, listing.clone(), reference)?;
        Ok(Self { setup, average: Average::new(&system), notes: system.notes.clone(), system })
    }

    fn predict(&self, listing: &Arc<Listing>, group: &[Selected]) -> Vec<Result<Predicted<N>, Error>> {
        predict_group(&self.setup, (&self.system, listing), group)
    }

    fn add(&mut self, result: Result<Predicted<N>, Error>, weight: f64, replica: usize) -> Result<Predicted<N>, Error> {
        let predicted = match result {
            // A weight of 0 is how a user sets an unusable frame aside.
            Err(Error::Molecule { .. } | Error::DifferentModel(_) | Error::NotFinite(_)) if weight == 0.0 => {
                Predicted { system: None, values: Values::none(self.system.sites.len(), N::WIDTH) }
            }
            result => result?,
        };
        self.average.add(predicted.system.as_ref(), &predicted.values, weight, replica);
        predicted.system.iter().for_each(|own| add_new_kinds(&mut self.notes, &own.notes));
        Ok(predicted)
    }
}

/// `first` is the system of the reference, with its listing.
fn predict_group<N: Network>(
    setup: &Setup<N>,
    (first, listing): (&System<N>, &Arc<Listing>),
    group: &[Selected],
) -> Vec<Result<Predicted<N>, Error>> {
    fn labelled(Selected { place, frame, .. }: &Selected) -> LabelledFrame<'_> {
        LabelledFrame { frame, place }
    }
    let fits = |selected: &Selected| selected.listing.is_none() && first.fits(&selected.frame);
    // After an error, the frames go one by one, which shows whose it is.
    if setup.network.device().joins_frames()
        && group.iter().all(fits)
        && let Ok(values) = first.predict(setup.network, first, &group.iter().map(labelled).collect::<Vec<_>>())
    {
        return values.into_iter().map(|values| Ok(Predicted { system: None, values })).collect();
    }
    let predict = |selected: &Selected| {
        let own = || System::new(setup, selected.listing.as_ref().unwrap_or(listing).clone(), labelled(selected));
        let system = (!fits(selected)).then(own).transpose()?;
        if system.as_ref().is_some_and(|system| !system.has_same_residues(first)) {
            return Err(Error::DifferentModel(selected.place.clone()));
        }
        let values = system.as_ref().unwrap_or(first).predict(setup.network, first, &[labelled(selected)])?.remove(0);
        Ok(Predicted { system, values })
    };
    group.par_iter().with_max_len(1).map(predict).collect()
}

fn check_weights(weights: Option<&Weights>, frames: usize) -> Result<(), Error> {
    let wrong = weights.filter(|weights| weights.values().len() != frames);
    wrong.map_or(Ok(()), |weights| Err(miscount(weights, frames.to_string())))
}

fn miscount(weights: &Weights, frames: String) -> Error {
    Error::WeightCount { file: weights.name().into(), weights: weights.values().len(), frames }
}

struct Predicted<N: Network> {
    /// Its own system, for a frame whose listed atoms, disulfides or nearby groups differ from the reference's.
    system: Option<System<N>>,
    values: Values,
}
