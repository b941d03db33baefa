//! Predicts shifts.

use nmr_formats::Cut;
use nmr_inputs::EncoderSettings;
use nmr_molecule::{Flag, Flags, Frame, Note, Protein};
use nmr_shift::{Labels, ShiftModel};
use nmr_units::Shift;

use crate::average::Mean;
use crate::network::{Network, Part, Values};
use crate::run::{Observed, run};
use crate::{Error, Input, Model, Options, Site, summary};

/// One atom's result.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// The atom.
    pub site: Site,
    /// The mean over frames.
    pub shift: Shift,
    /// The standard deviation over frames, in ppm. It is not an error bar.
    pub spread: f64,
    /// How many frames counted.
    pub frames: usize,
    /// The reasons for caution in any of those frames.
    pub flags: Flags,
}

/// A table of shifts, and what the user should know about it.
#[derive(Clone, Debug)]
pub struct Prediction {
    /// In the order of the file's residues.
    pub rows: Vec<Row>,
    /// How many frames were predicted.
    pub frames: usize,
    /// What preparation left out or decided.
    pub notes: Vec<Note>,
    /// The files whose last frame was incomplete.
    pub cuts: Vec<Cut>,
}

/// The shifts of one frame.
#[derive(Clone, Copy, Debug)]
pub struct FrameShifts<'a> {
    /// The frame's number, from 0.
    pub index: usize,
    /// How many frames will be predicted, where that is known.
    pub total: Option<usize>,
    /// Its file and number there, for messages.
    pub place: &'a str,
    /// The atoms.
    pub sites: &'a [Site],
    /// One for each site.
    pub shifts: &'a [Shift],
}

impl Prediction {
    /// All that the user should be told, a line each: cut files, notes, and the residues that carry each flag.
    pub fn warnings(&self) -> Vec<String> {
        summary::warnings(&self.cuts, &self.notes, self.rows.iter().map(|row| (&row.site, row.flags)))
    }
}

impl Model {
    /// Predicts each frame and averages the shifts.
    pub fn predict(&self, input: &Input, options: &Options) -> Result<Prediction, Error> {
        self.predict_frames(input, options, |_| Ok(()))
    }

    /// As [`Self::predict`], and shows each frame's shifts to `observe`, in order. An error from it ends the run.
    pub fn predict_frames(
        &self,
        input: &Input,
        options: &Options,
        mut observe: impl FnMut(FrameShifts) -> Result<(), Error>,
    ) -> Result<Prediction, Error> {
        let outcome = run(&self.network, input, options, |Observed { index, total, place, sites, numbers }| {
            observe(FrameShifts {
                index,
                total,
                place,
                sites,
                shifts: &numbers.iter().copied().map(Shift).collect::<Vec<_>>(),
            })
        })?;
        let row = |Mean { site, numbers, spread, frames, flags, .. }| Row {
            site,
            shift: Shift(numbers[0]),
            spread,
            frames,
            flags,
        };
        let rows = outcome.means.into_iter().map(row).collect();
        Ok(Prediction { rows, frames: outcome.frames, notes: outcome.notes, cuts: outcome.cuts })
    }
}

impl Network for ShiftModel {
    const WIDTH: usize = 1;
    type Plan = Labels;

    fn encoder(&self) -> EncoderSettings {
        self.config().encoder()
    }

    fn plan(&self, protein: &Protein, _: &Frame, _: &str) -> Result<(Labels, Vec<usize>), Error> {
        let labels = self.fitted().labels(protein.topology())?;
        let atoms = self.fitted().predicted_atoms(&labels);
        Ok((labels, atoms))
    }

    fn predict(&self, part: &Part<Labels>, _: &Labels, frame: &Frame, place: &str) -> Result<Values, Error> {
        let Part { protein, featuriser, plan: labels, atoms } = part;
        let conformation = protein.conformation(frame).map_err(Error::molecule(place))?;
        let predicted =
            self.predict(labels, featuriser.batch(&conformation.positions, self.config().graph()), atoms)?;
        let (topology, mut values) = (protein.topology(), Values::default());
        for &atom in atoms {
            // Atoms that exchange faster than a spectrometer can tell share one peak, and so each other's flags.
            let (mut sum, mut count, mut shared) = (0.0, 0.0, Flags::default());
            for (row, equivalent) in topology.equivalents(atom).filter_map(|k| Some((atoms.binary_search(&k).ok()?, k)))
            {
                (sum, count) = (sum + predicted[row].0, count + 1.0);
                shared |= conformation.flags[equivalent];
            }
            if labels.untrained[topology.atoms()[atom].residue] {
                shared |= Flag::UntrainedState;
            }
            values.numbers.push(sum / count);
            values.flags.push(shared);
        }
        Ok(values)
    }
}
