//! Prepares each protein once, and fits to them what a model needs before its weights.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::OnceLock;

use nmr_compare::{Comparison, Matching, Observation, Peak, ShiftList};
use nmr_graph::{Extras, Featuriser, GraphConfig, Label, Measurements, ModelBatch, Producer};
use nmr_molecule::{DVec3, Protein, Topology};
use nmr_predict::{FrameRange, Input, Model, Options, Source};
use nmr_shift::{Fitted, Labels, ShiftConfig, ShiftModel};
use rayon::prelude::*;

use super::score::omissions;
use super::statistics::{PairStatistics, statistics};
use crate::corpus::{Entry, families};
use crate::{Corpus, Error, Parent, TrainingConfig};

/// The shifts, in ppm, that a histidine ND1 can have in the state that the pH suggests. One outside shows that the
/// residue was in another state, which the network is not told, so it is not fitted.
const HISTIDINE_RANGES: [(&str, Range<f64>); 2] = [("HIE:ND1", 180.0..270.0), ("HIP:ND1", 150.0..215.0)];

/// The first model of an entry's structure.
struct Prepared {
    protein: Protein,
    positions: Vec<DVec3>,
    featuriser: Featuriser,
    measurements: Measurements,
    extras: Extras,
}

impl Prepared {
    fn new(entry: &Entry, ph: Option<f64>, config: &ShiftConfig, producers: &[Producer]) -> Result<Self, Error> {
        let ((protein, frame), place) = (entry.first_model(ph)?, entry.structure.display().to_string());
        let positions = protein.conformation(&frame).map_err(nmr_predict::Error::molecule(&place))?.positions;
        let featuriser = config.featuriser(protein.topology());
        let measurements = featuriser.batch(&positions, None).measurements;
        let extras = entry.extras(producers, (protein.topology(), &positions), false)?;
        Ok(Self { protein, positions, featuriser, measurements, extras })
    }
}

/// A protein with its measured shifts.
pub(crate) struct Example {
    pub topology: Topology,
    pub positions: Vec<DVec3>,
    featuriser: Featuriser,
    extras: Extras,
    pub labels: Labels,
    /// The atoms that have measured shifts, in ascending order. The observations' outputs index this.
    pub atoms: Vec<usize>,
    pub observations: Vec<Observation>,
    omissions: Vec<String>,
    taught: OnceLock<Vec<f64>>,
    pub misfit: f64,
}

impl Example {
    /// `candidates` gives the atoms that may be predicted.
    fn new(
        entry: &Entry,
        prepared: Prepared,
        fitted: &Fitted,
        candidates: impl Fn(&Labels) -> Vec<usize>,
    ) -> Result<Self, Error> {
        let Prepared { protein, positions, featuriser, extras, .. } = prepared;
        let topology = protein.topology();
        let labels = fitted.labels(topology)?;
        let candidates = candidates(&labels);
        let atoms =
            candidates.iter().map(|&atom| &topology.atoms()[atom]).map(|atom| (atom.residue, atom.name.as_str()));
        let matching = Matching::new(&ShiftList::read(&entry.labels)?, &topology.sequence(&positions, 0), atoms)?;
        let (omissions, mut observations) = (omissions(entry, &matching), matching.observations);
        let used: BTreeSet<_> =
            observations.iter().flat_map(|o| &o.peaks).flat_map(|peak| &peak.outputs).copied().collect();
        let used: Vec<_> = used.into_iter().collect();
        for output in observations.iter_mut().flat_map(|o| &mut o.peaks).flat_map(|peak| &mut peak.outputs) {
            *output = used.partition_point(|earlier| earlier < output);
        }
        let atoms = used.iter().map(|&output| candidates[output]).collect();
        Ok(Self {
            topology: topology.clone(),
            positions,
            featuriser,
            extras,
            labels,
            atoms,
            observations,
            omissions,
            taught: OnceLock::new(),
            misfit: entry.misfit,
        })
    }

    /// The inputs at its own positions, or at ones near those.
    pub(crate) fn batch(&self, positions: &[DVec3], graph: Option<&GraphConfig>) -> ModelBatch {
        self.featuriser.batch_with(positions, graph, self.extras.clone())
    }

    /// The shift that `teacher` gives each output, which is worked out once.
    pub(crate) fn taught(&self, teacher: &ShiftModel) -> Result<&[f64], Error> {
        if let Some(shifts) = self.taught.get() {
            return Ok(shifts);
        }
        let batch = teacher.config().featuriser(&self.topology).batch(&self.positions, teacher.config().graph());
        let estimates = teacher.predict(&teacher.fitted().labels(&self.topology)?, batch, &self.atoms)?;
        Ok(self.taught.get_or_init(|| estimates.iter().map(|estimate| estimate.shift.0).collect()))
    }

    /// The residue:atom pair of an output.
    pub(crate) fn pair(&self, output: usize) -> usize {
        self.labels.pairs[self.atoms[output]] as usize
    }

    /// Takes out the roles that `judge` finds mirrored or out of register.
    fn screen(&mut self, entry: &Entry, judge: &Model) -> Result<(), Error> {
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
    fn drop_other_states(&mut self, fitted: &Fitted) -> usize {
        let (pairs, before) = (fitted.inputs.categories(Label::Pair), self.observations.len());
        self.observations.retain(|observation| {
            let Peak { outputs, shift, .. } = &observation.peaks[0];
            let pair = &pairs[self.labels.pairs[self.atoms[outputs[0]]] as usize];
            HISTIDINE_RANGES.iter().all(|(other, range)| other != pair || range.contains(shift))
        });
        before - self.observations.len()
    }

    pub(crate) fn peaks(&self) -> usize {
        self.observations.iter().map(|observation| observation.peaks.len()).sum()
    }
}

pub(crate) struct Dataset {
    pub training: Vec<Example>,
    pub validation: Vec<Example>,
    /// The training examples of each family.
    pub families: Vec<Vec<usize>>,
    pub fitted: Fitted,
    /// By row of the pair vocabulary, for the pairs that have shifts.
    pub statistics: BTreeMap<usize, PairStatistics>,
    pub names: Vec<String>,
    /// The number of shifts that were left out for their histidine's state.
    pub other_states: usize,
    pub omissions: Vec<String>,
}

impl Dataset {
    /// `fitted` is that of a run which is resumed, and `parent` a model which the run starts from.
    /// Validation proteins are at the default pH, as in prediction.
    pub(crate) fn new(
        corpus: &Corpus,
        TrainingConfig { model: config, screen_lists, .. }: &TrainingConfig,
        fitted: Option<Fitted>,
        parent: Option<&Parent>,
    ) -> Result<Self, Error> {
        let entries = corpus.required_split("train")?;
        let mut producers = corpus.producers(config.slots())?;
        let inherited = parent.map_or(&[][..], Parent::producers);
        producers.iter_mut().zip(inherited).for_each(|(own, inherited)| *own = inherited.clone());
        let prepared: Vec<_> = entries
            .par_iter()
            .map(|entry| Prepared::new(entry, entry.ph, config, &producers))
            .collect::<Result<_, _>>()?;
        let fine_tunes = matches!(parent, Some(Parent::Shift(_)));
        let settled = fitted.is_some() || fine_tunes;
        let mut fitted = fitted.unwrap_or_else(|| {
            let (topologies, measured): (Vec<_>, Vec<_>) =
                prepared.iter().map(|p| (p.protein.topology(), &p.measurements)).unzip();
            let (own, extras) =
                (Fitted::to_inputs(&topologies, &measured), Vec::from_iter(prepared.iter().map(|p| &p.extras)));
            let own = Fitted { inputs: own.inputs.with_extras(config.condition, &producers, &extras), ..own };
            parent.map_or_else(|| own.clone(), |parent| parent.fitted(own.clone()))
        });
        let observable = |labels: &Labels| match fine_tunes {
            true => fitted.predicted_atoms(labels),
            false => (0..labels.observable.len()).filter(|&atom| labels.observable[atom]).collect(),
        };
        let training = entries
            .par_iter()
            .zip(prepared)
            .map(|(entry, prepared)| Example::new(entry, prepared, &fitted, observable));
        let mut training: Vec<_> = training.collect::<Result<_, _>>()?;
        if *screen_lists {
            let judge = Model::fast()?;
            training.par_iter_mut().zip(&entries).try_for_each(|(example, entry)| example.screen(entry, &judge))?;
        }
        let other_states = training.iter_mut().map(|example| example.drop_other_states(&fitted)).sum();
        let (statistics, targets) = statistics(&training, settled.then_some(fitted.targets));
        if !settled {
            let pairs = fitted.inputs.categories(Label::Pair);
            (fitted.measured_pairs, fitted.targets) =
                (statistics.keys().map(|&pair| pairs[pair].clone()).collect(), targets);
        }
        let predicted = |labels: &Labels| fitted.predicted_atoms(labels);
        let held_out = |entry| Example::new(entry, Prepared::new(entry, None, config, &producers)?, &fitted, predicted);
        let validation: Vec<_> = corpus.split("validation").into_par_iter().map(held_out).collect::<Result<_, _>>()?;
        let names = entries.iter().map(|entry| entry.name.clone()).collect();
        let omissions = training.iter().chain(&validation).flat_map(|example| example.omissions.clone()).collect();
        Ok(Self {
            training,
            validation,
            other_states,
            omissions,
            families: families(&entries),
            fitted,
            statistics,
            names,
        })
    }

    /// The number of training shifts that are fitted.
    pub(crate) fn shifts(&self) -> usize {
        self.training.iter().map(Example::peaks).sum()
    }
}
