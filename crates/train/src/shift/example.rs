//! One protein with its measured shifts, prepared once for training.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::OnceLock;

use nmr_compare::{Comparison, Matching, Observation, Peak, ShiftList};
use nmr_graph::Label;
use nmr_molecule::Sample;
use nmr_predict::{FrameRange, Input, Model, Options, Source};
use nmr_sample::{Correction, Corrector, Unknowns};
use nmr_shift::{Fitted, Labels, ShiftModel};
use nmr_units::{Estimate, Shift};

use super::score::omissions;
use super::structure::Structure;
use crate::Error;
use crate::corpus::Entry;

/// The shifts, in ppm, that a histidine ND1 can have in the state that the pH suggests. One outside shows that the
/// residue was in another state, which a network with no corrections is not told, so it is not fitted.
const HISTIDINE_RANGES: [(&str, Range<f64>); 2] = [("HIE:ND1", 180.0..270.0), ("HIP:ND1", 150.0..215.0)];

/// A protein with its measured shifts.
pub(crate) struct Example {
    pub structure: Structure,
    pub labels: Labels,
    /// The atoms that are fitted, in ascending order. The observations' outputs index this.
    pub atoms: Vec<usize>,
    pub observations: Vec<Observation>,
    pub omissions: Vec<String>,
    taught: OnceLock<Vec<f64>>,
    pub misfit: f64,
    /// For each output of a training example, how far it can be trusted once the sample is taken out.
    pub corrections: Vec<Correction>,
    /// For each of those, what its sample may still add.
    pub unknowns: Vec<Unknowns>,
}

impl Example {
    /// One with no shifts. `candidates` gives the atoms that may be predicted.
    pub fn unmeasured(
        entry: &Entry,
        structure: Structure,
        fitted: &Fitted,
        candidates: impl Fn(&Labels) -> Vec<usize>,
    ) -> Result<Self, Error> {
        let labels = fitted.labels(structure.protein.topology())?;
        let mut atoms = candidates(&labels);
        atoms.retain(|&atom| !structure.protein.is_stand_in(atom));
        let (observations, taught, corrections, unknowns) = Default::default();
        let (omissions, misfit) = (entry.unused.clone(), entry.misfit);
        Ok(Self { structure, labels, atoms, observations, omissions, taught, misfit, corrections, unknowns })
    }

    /// One with the entry's shifts. The `candidates` that have none are kept only if `keeps_all`.
    pub fn new(
        entry: &Entry,
        structure: Structure,
        fitted: &Fitted,
        candidates: impl Fn(&Labels) -> Vec<usize>,
        keeps_all: bool,
    ) -> Result<Self, Error> {
        let bare = Self::unmeasured(entry, structure, fitted, candidates)?;
        let (protein, topology) = (&bare.structure.protein, bare.structure.protein.topology());
        let atoms =
            bare.atoms.iter().map(|&atom| &topology.atoms()[atom]).map(|atom| (atom.residue, atom.name.as_str()));
        let matching = Matching::new(&ShiftList::read(entry.labels()?)?, protein.sequence(), atoms)?;
        let (omissions, mut observations) = (omissions(entry, &matching)?, matching.observations);
        let used: BTreeSet<_> =
            observations.iter().flat_map(|o| &o.peaks).flat_map(|peak| &peak.outputs).copied().collect();
        let used: Vec<_> = if keeps_all { (0..bare.atoms.len()).collect() } else { used.into_iter().collect() };
        for output in observations.iter_mut().flat_map(|o| &mut o.peaks).flat_map(|peak| &mut peak.outputs) {
            *output = used.partition_point(|earlier| earlier < output);
        }
        Ok(Self { atoms: used.iter().map(|&output| bare.atoms[output]).collect(), observations, omissions, ..bare })
    }

    /// Takes the effects of the entry's sample and hetero groups out of its shifts.
    pub fn take_out_sample(&mut self, entry: &Entry, fitted: &Fitted) {
        let Structure { protein, conformations, .. } = &self.structure;
        let corrector;
        (corrector, self.unknowns) =
            Corrector::for_training(protein, fitted.corrections.map(|_| entry.sample), &self.atoms);
        self.unknowns.iter_mut().filter(|_| !entry.is_deuterated).for_each(|own| own.deuteration = 0.0);
        let all: Vec<_> = conformations.iter().map(|own| corrector.corrections(protein, own)).collect();
        for peak in self.observations.iter_mut().flat_map(|observation| &mut observation.peaks) {
            // A shift that the network has no say in stays whole, so that its atom type is known to be measured.
            let offset = |own: &Vec<Correction>| peak.mean(|output| own[output].kept * own[output].offset);
            peak.shift -= all.iter().map(offset).sum::<f64>() / all.len() as f64;
        }
        self.corrections = all.into_iter().next().unwrap_or_default();
    }

    /// What a model predicts for each output at the default conditions, as the mean over its conformations.
    pub fn predicted(&self, model: &ShiftModel) -> Result<Vec<Estimate>, Error> {
        let Structure { protein, conformations, .. } = &self.structure;
        let corrector = Corrector::new(protein, model.fitted().corrections.map(|_| Sample::default()), &self.atoms);
        let mut means = vec![Estimate { shift: Shift(0.0), sigma: 0.0 }; self.atoms.len()];
        for conformation in conformations {
            let batch = self.structure.batch(conformation, model.config().graph());
            let estimates = model.predict(&self.labels, batch, &self.atoms)?.into_iter();
            for (mean, (estimate, correction)) in
                means.iter_mut().zip(estimates.zip(corrector.corrections(protein, conformation)))
            {
                let (Estimate { shift, sigma }, count) = (correction.apply(estimate), conformations.len() as f64);
                *mean = Estimate { shift: Shift(mean.shift.0 + shift.0 / count), sigma: mean.sigma + sigma / count };
            }
        }
        Ok(means)
    }

    /// The mean shift that `teachers` give each output in the first conformation, which is worked out once.
    pub fn taught(&self, teachers: &[Model]) -> Result<&[f64], Error> {
        if let Some(shifts) = self.taught.get() {
            return Ok(shifts);
        }
        let (topology, conformation) = (self.structure.protein.topology(), &self.structure.conformations[0]);
        let mut shifts = vec![0.0; self.atoms.len()];
        for teacher in teachers.iter().map(Model::network) {
            let batch = teacher.config().featuriser(topology).batch(conformation, teacher.config().graph());
            let estimates = teacher.predict(&teacher.fitted().labels(topology)?, batch, &self.atoms)?;
            shifts.iter_mut().zip(estimates).for_each(|(mean, own)| *mean += own.shift.0 / teachers.len() as f64);
        }
        Ok(self.taught.get_or_init(|| shifts))
    }

    /// The residue:atom pair of an output.
    pub fn pair(&self, output: usize) -> usize {
        self.labels.rows.pairs[self.atoms[output]] as usize
    }

    /// Takes out the roles that `judge` finds mirrored or out of register.
    pub fn screen(&mut self, entry: &Entry, judge: &Model) -> Result<(), Error> {
        let frames = FrameRange { stop: Some(1), ..FrameRange::default() };
        let input = Input { frames, ..Input::structure(Source::Path(entry.structure.clone())) };
        let list = entry.labels()?;
        let comparison = Comparison::new(&judge.predict(&input, &Options::default())?, &ShiftList::read(list)?)?;
        for finding in comparison.findings.iter().filter(|finding| finding.spoils().is_some()) {
            self.observations.retain(|observation| Some(observation.role) != finding.spoils());
            self.omissions.push(format!("{}: left out a role, since {finding}", list.display()));
        }
        Ok(())
    }

    /// Returns how many it took out.
    pub fn drop_other_states(&mut self, fitted: &Fitted) -> usize {
        let (pairs, before) = (fitted.inputs.categories(Label::Pair), self.observations.len());
        self.observations.retain(|observation| {
            let Peak { outputs, shift, .. } = &observation.peaks[0];
            let pair = &pairs[self.labels.rows.pairs[self.atoms[outputs[0]]] as usize];
            HISTIDINE_RANGES.iter().all(|(other, range)| other != pair || range.contains(shift))
        });
        before - self.observations.len()
    }

    pub fn peaks(&self) -> usize {
        self.observations.iter().map(|observation| observation.peaks.len()).sum()
    }
}
