//! Predicts shifts.

use candle_nn::VarBuilder;
use nmr_graph::Featuriser;
use nmr_inputs::FittedInputs;
use nmr_molecule::{Conformation, Flag, Flags, Protein, Topology};
use nmr_shift::{Estimate, Fitted, Labels, Prepared, ShiftConfig, ShiftModel};
use nmr_units::Shift;
use rayon::prelude::*;

use crate::network::{LabelledFrame, Mean, Network, Part, Values, join};
use crate::widening::widening;
use crate::{Device, Error, Head, Provenance, Row, Trained};

/// A trained shift model.
pub type Model = Trained<ShiftModel>;

impl Head for ShiftModel {
    const KIND: &str = "shift model";
    const FRAME_COLUMNS: &[&str] = &["shift"];
    type Config = ShiftConfig;
    type Fitted = Fitted;
    type Provenance = Provenance;
    const BUILD: fn(&Device, ShiftConfig, Fitted, VarBuilder) -> candle_core::Result<Self> = Self::on;
}

pub struct Plan {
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
    type Row = Row;

    fn row(Mean { site, residue, numbers, spread, frames, flags, .. }: Mean) -> Row {
        Row { site, residue, shift: Shift(numbers[0]), sigma: numbers[1], spread, frames, flags }
    }

    fn frame_values(numbers: &[f64]) -> impl IntoIterator<Item = f64> {
        [numbers[0]]
    }

    fn featuriser(&self, topology: &Topology) -> Featuriser {
        self.config().featuriser(topology)
    }

    fn inputs(&self) -> &FittedInputs {
        &self.fitted().inputs
    }

    fn device(&self) -> &Device {
        self.device()
    }

    fn plan(
        &self,
        protein: &Protein,
        _: LabelledFrame,
        wanted: impl Fn(usize) -> bool,
    ) -> Result<(Plan, Vec<usize>), Error> {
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

    fn predict(&self, part: &Part<Plan>, _: &Plan, frames: &[LabelledFrame]) -> Result<Vec<Values>, Error> {
        let Plan { labels, computed, prepared, .. } = &part.plan;
        let measure = |&LabelledFrame { frame, place }: &LabelledFrame| -> Result<_, Error> {
            let conformation = part.protein.conformation(frame).map_err(Error::molecule(place))?;
            let extras = part.supplied.at(part.protein.topology(), &conformation.positions, false)?;
            Ok((part.featuriser.batch_with(&conformation, self.config().graph(), extras), conformation))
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
        if plan.labels.rows.untrained[protein.topology().atoms()[atom].residue] {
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
