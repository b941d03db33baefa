//! One protein with its measured shifts, prepared once for training.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::OnceLock;

use nmr_compare::{Comparison, Matching, Observation, Peak, ShiftList};
use nmr_graph::{Extras, Featuriser, GraphConfig, Label, Measurements, ModelBatch, Producer};
use nmr_molecule::{Conformation, Sample, Topology};
use nmr_predict::{FrameRange, Input, Model, Options, Source};
use nmr_shift::{Fitted, Labels, ShiftConfig, ShiftModel};

use super::score::omissions;
use crate::Error;
use crate::corpus::Entry;

/// The shifts, in ppm, that a histidine ND1 can have in the state that the pH suggests. One outside shows that the
/// residue was in another state, which the network is not told, so it is not fitted.
const HISTIDINE_RANGES: [(&str, Range<f64>); 2] = [("HIE:ND1", 180.0..270.0), ("HIP:ND1", 150.0..215.0)];

/// The first model of an entry's structure.
pub(crate) struct Structure {
    pub topology: Topology,
    pub conformation: Conformation,
    featuriser: Featuriser,
    pub extras: Extras,
}

impl Structure {
    pub fn new(entry: &Entry, sample: Sample, config: &ShiftConfig, producers: &[Producer]) -> Result<Self, Error> {
        let ((protein, frame), place) = (entry.first_model(sample)?, entry.structure.display().to_string());
        let (topology, conformation) =
            (protein.topology().clone(), protein.conformation(&frame).map_err(nmr_predict::Error::molecule(&place))?);
        let extras = entry.extras(producers, (&topology, &conformation.positions), false)?;
        Ok(Self { featuriser: config.featuriser(&topology), topology, conformation, extras })
    }

    pub fn measurements(&self) -> Measurements {
        self.featuriser.batch(&self.conformation, None).measurements
    }

    /// Measures its own conformation, or one near it.
    pub fn batch(&self, conformation: &Conformation, graph: Option<&GraphConfig>) -> ModelBatch {
        self.featuriser.batch_with(conformation, graph, self.extras.clone())
    }
}

/// A protein with its measured shifts.
pub(crate) struct Example {
    pub structure: Structure,
    pub labels: Labels,
    /// The atoms that have measured shifts, in ascending order. The observations' outputs index this.
    pub atoms: Vec<usize>,
    pub observations: Vec<Observation>,
    pub omissions: Vec<String>,
    taught: OnceLock<Vec<f64>>,
    pub misfit: f64,
}

impl Example {
    /// `candidates` gives the atoms that may be predicted.
    pub fn new(
        entry: &Entry,
        structure: Structure,
        fitted: &Fitted,
        candidates: impl Fn(&Labels) -> Vec<usize>,
    ) -> Result<Self, Error> {
        let Structure { topology, conformation: Conformation { positions, .. }, .. } = &structure;
        let labels = fitted.labels(topology)?;
        let candidates = candidates(&labels);
        let atoms =
            candidates.iter().map(|&atom| &topology.atoms()[atom]).map(|atom| (atom.residue, atom.name.as_str()));
        let matching = Matching::new(&ShiftList::read(&entry.labels)?, &topology.sequence(positions, 0), atoms)?;
        let (omissions, mut observations) = (omissions(entry, &matching), matching.observations);
        let used: BTreeSet<_> =
            observations.iter().flat_map(|o| &o.peaks).flat_map(|peak| &peak.outputs).copied().collect();
        let used: Vec<_> = used.into_iter().collect();
        for output in observations.iter_mut().flat_map(|o| &mut o.peaks).flat_map(|peak| &mut peak.outputs) {
            *output = used.partition_point(|earlier| earlier < output);
        }
        let atoms = used.iter().map(|&output| candidates[output]).collect();
        Ok(Self { structure, labels, atoms, observations, omissions, taught: OnceLock::new(), misfit: entry.misfit })
    }

    /// The shift that `teacher` gives each output, which is worked out once.
    pub fn taught(&self, teacher: &ShiftModel) -> Result<&[f64], Error> {
        if let Some(shifts) = self.taught.get() {
            return Ok(shifts);
        }
        let Structure { topology, conformation, .. } = &self.structure;
        let batch = teacher.config().featuriser(topology).batch(conformation, teacher.config().graph());
        let estimates = teacher.predict(&teacher.fitted().labels(topology)?, batch, &self.atoms)?;
        Ok(self.taught.get_or_init(|| estimates.iter().map(|estimate| estimate.shift.0).collect()))
    }

    /// The residue:atom pair of an output.
    pub fn pair(&self, output: usize) -> usize {
        self.labels.rows.pairs[self.atoms[output]] as usize
    }

    /// Takes out the roles that `judge` finds mirrored or out of register.
    pub fn screen(&mut self, entry: &Entry, judge: &Model) -> Result<(), Error> {
        let frames = FrameRange { stop: Some(1), ..FrameRange::default() };
        let input = Input { frames, ..Input::structure(Source::Path(entry.structure.clone())) };
        let comparison =
            Comparison::new(&judge.predict(&input, &Options::default())?, &ShiftList::read(&entry.labels)?)?;
        for finding in comparison.findings.iter().filter(|finding| finding.spoils().is_some()) {
            self.observations.retain(|observation| Some(observation.role) != finding.spoils());
            self.omissions.push(format!("{}: left out a role, since {finding}", entry.labels.display()));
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
