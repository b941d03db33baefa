//! Prepares each labelled protein once, and fits to them what a model needs before its weights.

use std::collections::BTreeSet;

use nmr_graph::{Chemistry, Extras, Featuriser, GraphConfig, Measurements, ModelBatch, Producer};
use nmr_inputs::{EncoderSettings, FittedInputs};
use nmr_molecule::{DVec3, Topology};
use nmr_shielding::{Fitted, Labels, TargetNormaliser};
use nmr_shift::Role;
use nmr_units::Shielding;
use rand::SeedableRng;
use rand::seq::IteratorRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::ShieldingConfig;
use super::labelled::Labelled;
use crate::corpus::{Entry, families};
use crate::{Corpus, Error};

/// Each protein is also shown with residues missing, and the labels of the whole. That teaches the model what to
/// expect at the gaps and open ends of real files, for which no calculation has an answer.
const BROKEN_COPIES: usize = 4;
/// A step draws the whole protein twice as often as a broken copy.
const WHOLE_DRAWS: usize = 2 * BROKEN_COPIES;
const RESIDUES_PER_GAP: usize = 20;

/// A conformation with its measurements and tensors.
pub(super) struct Prepared {
    topology: Topology,
    positions: Vec<DVec3>,
    featuriser: Featuriser,
    measurements: Measurements,
    extras: Extras,
    tensors: Vec<Option<Shielding>>,
}

impl Prepared {
    fn new(labelled: &Labelled, missing: &[usize], encoder: &EncoderSettings) -> Result<Self, Error> {
        let (conformed, tensors) = labelled.without(missing)?;
        let (topology, conformation) = (conformed.protein.topology().clone(), conformed.conformation);
        let featuriser = encoder.featuriser(&topology);
        let (measurements, positions) =
            (featuriser.batch(&conformation, None).measurements, featuriser.positions(&conformation).into_owned());
        Ok(Self { measurements, topology, positions, featuriser, extras: Extras::default(), tensors })
    }

    /// The whole protein, with what `producers` computed for it.
    fn whole(
        entry: &Entry,
        labelled: &Labelled,
        encoder: &EncoderSettings,
        producers: &[Producer],
    ) -> Result<Self, Error> {
        let own = Self::new(labelled, &[], encoder)?;
        let protein = (&own.topology, &own.positions[..own.topology.atoms().len()]);
        Ok(Self { extras: entry.extras(producers, protein, true)?, ..own })
    }

    fn classified(&self) -> impl Iterator<Item = (String, Shielding)> {
        let atoms = (0..self.tensors.len()).filter(|&atom| !self.topology.residue_of(atom).kind.is_cap());
        atoms.filter_map(|atom| Some((Chemistry::new(&self.topology, atom).tensor_class(), self.tensors[atom]?)))
    }
}

/// An atom that has a label and can be predicted.
pub(super) struct Target {
    pub role: Option<Role>,
    pub tensor: Shielding,
    pub normaliser: TargetNormaliser,
}

/// A protein, ready for one model.
pub(super) struct Example {
    prepared: Prepared,
    pub labels: Labels,
    /// In ascending order, with one of `targets` for each.
    pub atoms: Vec<usize>,
    pub targets: Vec<Target>,
}

impl Example {
    pub(super) fn new(prepared: Prepared, fitted: &Fitted) -> Result<Self, Error> {
        let labels = fitted.labels(&prepared.topology)?;
        let target = |(index, atom): (usize, &nmr_molecule::Atom)| {
            let (tensor, normaliser) = prepared.tensors[index].zip(labels.targets[index])?;
            Some((index, Target { role: Role::of_atom(&atom.name), tensor, normaliser }))
        };
        let (atoms, targets) = prepared.topology.atoms().iter().enumerate().filter_map(target).unzip();
        Ok(Self { prepared, labels, atoms, targets })
    }

    /// An entry that must have labels for the model.
    pub(super) fn held_out(entry: &Entry, encoder: &EncoderSettings, fitted: &Fitted) -> Result<Self, Error> {
        let example =
            Self::new(Prepared::whole(entry, &Labelled::read(entry)?, encoder, &fitted.inputs.producers)?, fitted)?;
        if example.atoms.is_empty() { Err(Error::NoTensors(entry.labels()?.into())) } else { Ok(example) }
    }

    pub(super) fn batch(&self, graph: &GraphConfig) -> ModelBatch {
        let Prepared { positions, featuriser, measurements, extras, .. } = &self.prepared;
        let graph = Some(featuriser.graph(positions, graph, &extras.pairs));
        ModelBatch { measurements: measurements.clone(), graph, extras: extras.clone(), ..ModelBatch::default() }
    }
}

pub(super) struct Dataset {
    pub training: Vec<Example>,
    pub validation: Vec<Example>,
    /// The training examples of each family, each as often as it should be drawn.
    pub families: Vec<Vec<usize>>,
    pub fitted: Fitted,
    pub names: Vec<String>,
    pub theories: Vec<String>,
    /// The training tensors that are fitted, and those that are left out.
    pub tensors: [usize; 2],
}

impl Dataset {
    /// `fitted` is that of a run which is resumed.
    pub(super) fn new(corpus: &Corpus, config: &ShieldingConfig, fitted: Option<Fitted>) -> Result<Self, Error> {
        let encoder = &config.model;
        let producers = corpus.producers(encoder.condition.slots().iter().copied())?;
        let entries = corpus.required_split("train")?;
        let labelled: Vec<_> = entries.par_iter().map(|entry| Labelled::read(entry)).collect::<Result<_, _>>()?;
        let copies = |(index, (entry, labelled)): (usize, (&&Entry, _))| -> Result<Vec<_>, _> {
            let gaps = if config.gaps && producers.is_empty() { gaps(index, labelled) } else { Vec::new() };
            let broken = gaps.iter().map(|missing| Prepared::new(labelled, missing, encoder));
            [Prepared::whole(entry, labelled, encoder, &producers)].into_iter().chain(broken).collect()
        };
        let prepared: Vec<_> = entries.par_iter().zip(&labelled).enumerate().map(copies).collect::<Result<_, _>>()?;
        let fitted = fitted.unwrap_or_else(|| {
            let (topologies, measured): (Vec<_>, Vec<_>) =
                prepared.iter().flatten().map(|p| (&p.topology, &p.measurements)).unzip();
            let targets = TargetNormaliser::fit(prepared.iter().flat_map(|copies| copies[0].classified()));
            let extras: Vec<_> = prepared.iter().map(|copies| &copies[0].extras).collect();
            let inputs = FittedInputs::new(&topologies, &measured).with_extras(encoder.condition, &producers, &extras);
            let calibrated = labelled.iter().all(|own| own.theory.starts_with(nmr_predict::CALIBRATED_THEORY));
            Fitted { inputs, targets, calibrated }
        });
        let (mut training, mut draws, mut used) = (Vec::new(), Vec::new(), 0);
        for (entry, copies) in entries.iter().zip(prepared) {
            let examples = copies.into_iter().map(|copy| Example::new(copy, &fitted)).collect::<Result<Vec<_>, _>>()?;
            if examples[0].atoms.is_empty() {
                return Err(Error::NoTensors(entry.labels()?.into()));
            }
            used += examples[0].atoms.len();
            let whole = training.len();
            training.extend(examples.into_iter().filter(|example| !example.atoms.is_empty()));
            draws.push(std::iter::repeat_n(whole, WHOLE_DRAWS).chain(whole + 1..training.len()).collect::<Vec<_>>());
        }
        let validation =
            corpus.split("validation").into_par_iter().map(|entry| Example::held_out(entry, encoder, &fitted));
        let draws_of = |family: &Vec<usize>| family.iter().flat_map(|&k| draws[k].clone()).collect();
        let theories: BTreeSet<_> = labelled.iter().map(|entry| entry.theory.clone()).collect();
        Ok(Self {
            training,
            validation: validation.collect::<Result<_, _>>()?,
            families: families(&entries).iter().map(draws_of).collect(),
            fitted,
            names: entries.iter().map(|entry| entry.name.clone()).collect(),
            theories: theories.into_iter().collect(),
            tensors: [used, labelled.iter().map(|entry| entry.tensors).sum::<usize>().saturating_sub(used)],
        })
    }
}

/// The residues that each broken copy lacks. No cysteine goes, as its partner would then look like a thiolate.
fn gaps(index: usize, labelled: &Labelled) -> Vec<Vec<usize>> {
    let (mut random, residues) = (ChaCha8Rng::seed_from_u64(index as u64), labelled.residues.len());
    let mut broken = || {
        let removable = (1..residues).filter(|&residue| labelled.residues[residue].1 != "CYS");
        removable.choose_multiple(&mut random, residues / RESIDUES_PER_GAP)
    };
    (0..BROKEN_COPIES).map(|_| broken()).filter(|missing| !missing.is_empty()).collect()
}
