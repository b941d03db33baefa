//! Predicts shifts.

use candle_nn::VarBuilder;
use nmr_graph::{Featuriser, ModelBatch};
use nmr_inputs::FittedInputs;
use nmr_molecule::{Conformation, Flag, Flags, Protein, Sample, Topology, View};
use nmr_sample::{Corrector, sigma_of_mean};
use nmr_shift::{Estimate, Fitted, Labels, Prepared, ShiftConfig, ShiftModel};
use nmr_units::Shift;
use rayon::prelude::*;

use crate::network::{LabelledFrame, Mean, Network, Part, Values};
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
    pub(crate) labels: Labels,
    /// The atoms that the network computes, in ascending order: those with rows, and all that share their peaks.
    computed: Vec<usize>,
    /// For each row, the places among those of the atoms that exchange faster than a spectrometer can tell.
    pub(crate) peaks: Vec<Box<[u32]>>,
    /// Present on the CPU.
    prepared: Option<Prepared>,
    pub(crate) corrector: Corrector,
}

impl Plan {
    pub(crate) fn on_cpu(&self) -> candle_core::Result<&Prepared> {
        self.prepared.as_ref().ok_or_else(|| candle_core::Error::msg("the model is not on the CPU"))
    }
}

impl Network for ShiftModel {
    const WIDTH: usize = 3;
    type Plan = Plan;
    type Row = Row;

    fn row(
        Mean { site, residue, numbers, spread, frames, flags, position, support, .. }: Mean,
        _: Option<&Row>,
    ) -> Row {
        let (sigma, frame_sigmas) = (sigma_of_mean(numbers[1], numbers[2], spread), [numbers[1], numbers[2]]);
        let row = Row::new(site, residue, Estimate { shift: Shift(numbers[0]), sigma });
        Row { frame_sigmas, spread, frames, flags, position, support, ..row }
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

    fn view(&self) -> View {
        self.fitted().view()
    }

    fn plan(
        &self,
        protein: &Protein,
        sample: Sample,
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
        let corrector = Corrector::new(protein, self.fitted().corrections.map(|_| sample), &computed);
        Ok((Plan { labels, computed, peaks, prepared, corrector }, atoms))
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
        let (batch, atoms) = ModelBatch::join(batches.into_iter().map(|batch| (batch, &computed[..])));
        let shifts = match prepared {
            Some(prepared) => self.predict_prepared(labels, prepared, batch)?,
            None => self.predict(&labels.repeated(frames.len())?, batch, &atoms)?,
        };
        Ok(shifts.chunks(computed.len()).zip(&conformations).map(|(shifts, own)| peaks(part, shifts, own)).collect())
    }
}

/// Each row is the corrected mean of the atoms that share its peak, and has all of their flags.
fn peaks(
    Part { protein, plan, atoms, .. }: &Part<Plan>,
    estimates: &[Estimate],
    conformation: &Conformation,
) -> Values {
    let (mut values, spoiled) =
        (Values::of(protein.topology(), conformation), conformation.spoiled(protein.topology()));
    let corrections = plan.corrector.corrections(protein, conformation);
    for (&atom, peak) in atoms.iter().zip(&plan.peaks) {
        let mut shared = Flags::default();
        let mut members = peak.iter().map(|&place| plan.computed[place as usize]);
        members.clone().for_each(|member| shared |= conformation.flags[member]);
        if plan.labels.rows.untrained[protein.topology().atoms()[atom].residue] {
            shared |= Flag::UntrainedState;
        }
        let (widening, mut numbers) = (widening(shared), [0.0; ShiftModel::WIDTH]);
        for (estimate, correction) in peak.iter().map(|&k| (estimates[k as usize], corrections[k as usize])) {
            let Estimate { shift, sigma } = correction.apply(Estimate { sigma: widening * estimate.sigma, ..estimate });
            let own = [shift.0, sigma, correction.least * sigma];
            numbers = std::array::from_fn(|k| numbers[k] + own[k] / peak.len() as f64);
            if correction.is_paramagnetic {
                shared |= Flag::Paramagnetic;
            }
        }
        values.push(numbers, shared, members.any(|member| spoiled[member]));
        values.positions.push(conformation.positions[atom]);
    }
    values
}
