//! Predicts shifts.

use nmr_graph::{Featuriser, Producer};
use nmr_molecule::{Conformation, Flag, Flags, Protein, Topology};
use nmr_shift::{Estimate, Labels, Prepared, ShiftModel};
use nmr_units::Shift;
use rayon::prelude::*;

use crate::average::Mean;
use crate::network::{Network, Part, Shot, Values, join};
use crate::run::{Observed, run};
use crate::widening::widening;
use crate::{Device, Error, Input, Model, Options, Prediction, Row, Site, Stream};

/// The shifts of one frame.
#[derive(Clone, Copy, Debug)]
pub struct FrameShifts<'a> {
    /// The frame's number, from 0.
    pub index: usize,
    /// How many frames will be predicted, where that is known.
    pub total: Option<usize>,
    /// The atoms.
    pub sites: &'a [Site],
    /// One for each site. It is NaN for an atom that is left out of this frame.
    pub shifts: &'a [Shift],
}

impl Model {
    /// Predicts each frame and averages the shifts.
    pub fn predict(&self, input: &Input, options: &Options) -> Result<Prediction, Error> {
        self.predict_frames(input.open()?, options, |_| Ok(()))
    }

    /// As [`Self::predict`], and shows each frame's shifts to `observe`, in order. An error from it ends the run.
    pub fn predict_frames(
        &self,
        stream: Stream,
        options: &Options,
        mut observe: impl FnMut(FrameShifts) -> Result<(), Error>,
    ) -> Result<Prediction, Error> {
        let outcome = run(self.network(), stream, options, |Observed { index, total, sites, numbers }| {
            observe(FrameShifts {
                index,
                total,
                sites,
                shifts: &numbers.iter().step_by(ShiftModel::WIDTH).copied().map(Shift).collect::<Vec<_>>(),
            })
        })?;
        let row = |Mean { site, residue, numbers, spread, frames, flags, .. }| Row {
            site,
            residue,
            shift: Shift(numbers[0]),
            sigma: numbers[1],
            spread,
            frames,
            flags,
        };
        let rows = outcome.means.into_iter().map(row).collect();
        Ok(Prediction {
            rows,
            sequence: outcome.sequence,
            ph: options.ph.value(),
            frames: outcome.frames,
            notes: outcome.notes,
            cuts: outcome.cuts,
        })
    }
}

pub(crate) struct Plan {
    labels: Labels,
    /// The atoms that the network computes, in ascending order: those with rows, and all that share their peaks.
    computed: Vec<usize>,
    /// For each row, the places among those of the atoms that exchange faster than a spectrometer can tell.
    peaks: Vec<Box<[u32]>>,
    /// Present on the CPU.
    prepared: Option<Prepared>,
}

impl Network for ShiftModel {
    const WIDTH: usize = 2;
    type Plan = Plan;

    fn featuriser(&self, topology: &Topology) -> Featuriser {
        self.config().featuriser(topology)
    }

    fn producers(&self) -> &[Producer] {
        &self.fitted().inputs.producers
    }

    fn device(&self) -> &Device {
        self.device()
    }

    fn plan(&self, protein: &Protein, _: Shot, wanted: impl Fn(usize) -> bool) -> Result<(Plan, Vec<usize>), Error> {
        let (topology, labels) = (protein.topology(), self.fitted().labels(protein.topology())?);
        let mut computed = self.fitted().predicted_atoms(&labels);
        computed.retain(|&atom| topology.equivalents(atom).any(&wanted));
        let atoms: Vec<_> = computed.iter().copied().filter(|&atom| wanted(atom)).collect();
        let peak = |&atom: &usize| {
            topology.equivalents(atom).filter_map(|k| Some(computed.binary_search(&k).ok()? as u32)).collect()
        };
        let peaks = atoms.iter().map(peak).collect();
        let prepared = (!self.device().joins_frames() && !atoms.is_empty())
            .then(|| self.prepare(&labels, &computed))
            .transpose()?;
        Ok((Plan { labels, computed, peaks, prepared }, atoms))
    }

    fn predict(&self, part: &Part<Plan>, _: &Plan, frames: &[Shot]) -> Result<Vec<Values>, Error> {
        let Plan { labels, computed, prepared, .. } = &part.plan;
        let measure = |&Shot { frame, place }: &Shot| -> Result<_, Error> {
            let conformation = part.protein.conformation(frame).map_err(Error::molecule(place))?;
            let extras = part.supplied.at(part.protein.topology(), &conformation.positions, false)?;
            Ok((part.featuriser.batch_with(&conformation.positions, self.config().graph(), extras), conformation))
        };
        let measured: Vec<_> = frames.par_iter().map(measure).collect();
        let (batches, conformations): (Vec<_>, Vec<_>) = measured.into_iter().collect::<Result<_, _>>()?;
        let Some((batch, atoms)) = join(batches.into_iter().map(|batch| (batch, &computed[..]))) else {
            return Ok(Vec::new());
        };
        let shifts = match prepared {
            Some(prepared) => self.predict_prepared(labels, prepared, batch)?,
            None => self.predict(&labels.repeated(frames.len())?, batch, &atoms)?,
        };
        Ok(shifts.chunks(computed.len()).zip(&conformations).map(|(shifts, own)| peaks(part, shifts, own)).collect())
    }
}

/// Each row is the mean of the atoms that share its peak, and has all of their flags.
fn peaks(
    Part { protein, plan, atoms, .. }: &Part<Plan>,
    estimates: &[Estimate],
    conformation: &Conformation,
) -> Values {
    let (mut values, spoiled) =
        (Values::of(protein.topology(), conformation), conformation.spoiled(protein.topology()));
    for (&atom, peak) in atoms.iter().zip(&plan.peaks) {
        let mut shared = Flags::default();
        let mut members = peak.iter().map(|&place| plan.computed[place as usize]);
        members.clone().for_each(|member| shared |= conformation.flags[member]);
        if plan.labels.untrained[protein.topology().atoms()[atom].residue] {
            shared |= Flag::UntrainedState;
        }
        let mean = |value: fn(Estimate) -> f64| {
            peak.iter().map(|&place| value(estimates[place as usize])).sum::<f64>() / peak.len() as f64
        };
        let numbers = [mean(|own| own.shift.0), mean(|own| own.sigma) * widening(shared)];
        values.push(numbers, shared, members.any(|member| spoiled[member]));
    }
    values
}
