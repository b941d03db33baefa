//! Prepares each protein once, and fits to them what a model needs before its weights.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use nmr_graph::{Featuriser, Label, Measurements};
use nmr_inputs::{EncoderSettings, FittedInputs};
use nmr_molecule::{DVec3, Protein};
use nmr_shift::{Fitted, Labels, Role};
use nmr_units::Normaliser;
use rayon::prelude::*;

use super::observations::{Observation, Peak, observe};
use crate::corpus::{Entry, families};
use crate::{Corpus, Error};

/// The shifts, in ppm, that a histidine ND1 can have in the state that the pH suggests. One outside shows that the
/// residue was in another state, which the network is not told, so it is not fitted.
const HISTIDINE_RANGES: [(&str, Range<f64>); 2] = [("HIE:ND1", 180.0..270.0), ("HIP:ND1", 150.0..215.0)];

/// The first model of an entry's structure.
struct Prepared {
    protein: Protein,
    positions: Vec<DVec3>,
    featuriser: Featuriser,
    measurements: Measurements,
}

impl Prepared {
    fn new(entry: &Entry, ph: Option<f64>, encoder: &EncoderSettings) -> Result<Self, Error> {
        let ((protein, frame), place) = (entry.first_model(ph)?, entry.structure.display().to_string());
        let positions = protein.conformation(&frame).map_err(nmr_predict::Error::molecule(&place))?.positions;
        let featuriser = encoder.featuriser(protein.topology());
        let measurements = featuriser.batch(&positions, None).measurements;
        Ok(Self { protein, positions, featuriser, measurements })
    }
}

/// A protein with its measured shifts.
pub(crate) struct Example {
    pub positions: Vec<DVec3>,
    pub featuriser: Featuriser,
    pub measurements: Measurements,
    pub labels: Labels,
    /// The atoms that have measured shifts, in ascending order. The observations' outputs index this.
    pub atoms: Vec<usize>,
    pub observations: Vec<Observation>,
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
        let Prepared { protein, positions, featuriser, measurements } = prepared;
        let topology = protein.topology();
        let labels = fitted.labels(topology)?;
        let candidates = candidates(&labels);
        let output = |&atom: &usize| {
            let residue = topology.residue_of(atom);
            (&residue.id, residue.kind.code(), topology.atoms()[atom].name.as_str())
        };
        let mut observations = observe(&entry.labels, candidates.iter().map(output))?;
        let used: BTreeSet<_> =
            observations.iter().flat_map(|o| &o.peaks).flat_map(|peak| &peak.outputs).copied().collect();
        let used: Vec<_> = used.into_iter().collect();
        if used.is_empty() {
            return Err(Error::NoMatch(entry.labels.clone()));
        }
        for output in observations.iter_mut().flat_map(|o| &mut o.peaks).flat_map(|peak| &mut peak.outputs) {
            *output = used.partition_point(|earlier| earlier < output);
        }
        let atoms = used.iter().map(|&output| candidates[output]).collect();
        Ok(Self { positions, featuriser, measurements, labels, atoms, observations, misfit: entry.misfit })
    }

    /// The residue:atom pair of an output.
    pub(crate) fn pair(&self, output: usize) -> usize {
        self.labels.pairs[self.atoms[output]] as usize
    }

    fn without_other_states(mut self, fitted: &Fitted) -> Self {
        let (pairs, atoms) = (fitted.inputs.categories(Label::Pair), &self.atoms);
        for Peak { outputs, shift } in self.observations.iter_mut().flat_map(|observation| &mut observation.peaks) {
            outputs.retain(|&output| {
                let pair = &pairs[self.labels.pairs[atoms[output]] as usize];
                HISTIDINE_RANGES.iter().all(|(other, range)| other != pair || range.contains(shift))
            });
        }
        self
    }

    fn peaks(&self, predicted: bool) -> usize {
        self.observations.iter().filter(|o| o.is_predicted() == predicted).map(|o| o.peaks.len()).sum()
    }
}

/// The measured shifts of one residue:atom pair, in ppm.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PairStatistics {
    pub role: Role,
    pub median: f32,
    /// The mean distance from the median, drawn towards the role's where there are few values.
    pub spread: f32,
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
}

impl Dataset {
    /// `fitted` is that of a run which is resumed, and `parent` that of a model which the run starts from.
    /// Validation proteins are at the default pH, as in prediction.
    pub(crate) fn new(
        corpus: &Corpus,
        encoder: &EncoderSettings,
        fitted: Option<Fitted>,
        parent: Option<&FittedInputs>,
    ) -> Result<Self, Error> {
        let entries = corpus.required_split("train")?;
        let prepared: Vec<_> =
            entries.par_iter().map(|entry| Prepared::new(entry, entry.ph, encoder)).collect::<Result<_, _>>()?;
        let resumed = fitted.is_some();
        let mut fitted = fitted.unwrap_or_else(|| {
            let (topologies, measured): (Vec<_>, Vec<_>) =
                prepared.iter().map(|p| (p.protein.topology(), &p.measurements)).unzip();
            let own = Fitted::to_inputs(&topologies, &measured);
            Fitted { inputs: parent.map_or_else(|| own.inputs.clone(), |parent| parent.extended(&own.inputs)), ..own }
        });
        let observable =
            |labels: &Labels| (0..labels.observable.len()).filter(|&atom| labels.observable[atom]).collect();
        let training = entries
            .par_iter()
            .zip(prepared)
            .map(|(entry, prepared)| Example::new(entry, prepared, &fitted, observable));
        let training = training.map(|example| example.map(|example| example.without_other_states(&fitted)));
        let training: Vec<_> = training.collect::<Result<_, _>>()?;
        let (statistics, targets) = statistics(&training);
        if !resumed {
            let pairs = fitted.inputs.categories(Label::Pair);
            (fitted.measured_pairs, fitted.targets) =
                (statistics.keys().map(|&pair| pairs[pair].clone()).collect(), targets);
        }
        let predicted = |labels: &Labels| fitted.predicted_atoms(labels);
        let held_out = |entry| Example::new(entry, Prepared::new(entry, None, encoder)?, &fitted, predicted);
        let validation = corpus.split("validation").into_par_iter().map(held_out).collect::<Result<_, _>>()?;
        let names = entries.iter().map(|entry| entry.name.clone()).collect();
        Ok(Self { training, validation, families: families(&entries), fitted, statistics, names })
    }

    /// The number of training shifts that are fitted, or that are left out.
    pub(crate) fn shifts(&self, predicted: bool) -> usize {
        self.training.iter().map(|example| example.peaks(predicted)).sum()
    }
}

/// The statistics of each pair, and each role's normaliser. A role's scale is the spread within its pairs, since
/// the differences between pairs are the biases' to learn.
fn statistics(examples: &[Example]) -> (BTreeMap<usize, PairStatistics>, [Normaliser; 9]) {
    let mut values: BTreeMap<usize, (Role, Vec<f32>)> = BTreeMap::new();
    for example in examples {
        for observation in example.observations.iter().filter(|observation| observation.is_predicted()) {
            for (peak, &output) in observation.peaks.iter().flat_map(|peak| peak.outputs.iter().map(move |k| (peak, k)))
            {
                values.entry(example.pair(output)).or_insert((observation.role, Vec::new())).1.push(peak.shift as f32);
            }
        }
    }
    values.values_mut().for_each(|(_, shifts)| shifts.sort_by(f32::total_cmp));
    let median = |shifts: &[f32]| shifts[shifts.len() / 2];
    let targets = Role::ALL.map(|role| {
        let of_role = || values.values().filter(|pair| pair.0 == role).map(|pair| &pair.1);
        let departures = of_role().flat_map(|shifts| shifts.iter().map(|shift| shift - median(shifts)));
        Normaliser {
            centre: Normaliser::standardising(of_role().flatten().copied()).centre,
            ..Normaliser::scaling(departures)
        }
    });
    let summary = |(&pair, (role, shifts)): (&usize, &(Role, Vec<f32>))| {
        const PRIOR: f32 = 20.0;
        let distances: f32 = shifts.iter().map(|shift| (shift - median(shifts)).abs()).sum();
        let spread = (distances + PRIOR * targets[*role as usize].scale) / (shifts.len() as f32 + PRIOR);
        (pair, PairStatistics { role: *role, median: median(shifts), spread })
    };
    (values.iter().map(summary).collect(), targets)
}
