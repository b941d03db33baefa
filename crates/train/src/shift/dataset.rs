//! A corpus's proteins, and what a shift model fits to them before its weights.

use std::collections::BTreeMap;

use nmr_graph::Label;
use nmr_inputs::FittedInputs;
use nmr_molecule::Sample;
use nmr_shift::{Fitted, Labels};
use rayon::prelude::*;

use super::example::Example;
use super::statistics::{PairStatistics, statistics};
use super::structure::Structure;
use crate::corpus::{Entry, UNMEASURED, families};
use crate::{Corpus, Error, Guides, Parent, TrainingConfig};

pub(crate) struct Dataset {
    /// Those with lists, and then any that are unmeasured.
    pub training: Vec<Example>,
    pub validation: Vec<Example>,
    /// The training examples of each family.
    pub families: Vec<Vec<usize>>,
    pub fitted: Fitted,
    /// By row of the pair vocabulary, for the pairs that have shifts.
    pub statistics: BTreeMap<usize, PairStatistics>,
    /// Of the training entries that have lists.
    pub names: Vec<String>,
    /// The number of shifts that were left out for their histidine's state.
    pub other_states: usize,
    pub omissions: Vec<String>,
}

impl Dataset {
    /// `fitted` is that of a run which is resumed. Validation proteins are at the default conditions, as in prediction.
    pub(crate) fn new(
        corpus: &Corpus,
        settings: &TrainingConfig,
        fitted: Option<Fitted>,
        Guides { parent, screen, distilled_from, .. }: Guides,
    ) -> Result<Self, Error> {
        let distils = !distilled_from.is_empty();
        let (entries, config) = (corpus.required_split("train")?, &settings.model);
        let corrections = fitted.as_ref().map_or_else(|| settings.corrections(parent), |fitted| fitted.corrections);
        let mut producers = corpus.producers(config.slots())?;
        let inherited = parent.map_or(&[][..], Parent::producers);
        producers.iter_mut().zip(inherited).for_each(|(own, inherited)| *own = inherited.clone());
        let view =
            Fitted { corrections, ..FittedInputs { producers: producers.clone(), ..Default::default() }.into() }.view();
        let structure = |entry: &Entry, sample| Structure::new(entry, (sample, view), config, &producers);
        let prepared = entries.par_iter().map(|entry| structure(entry, entry.sample));
        let prepared: Vec<_> = prepared.collect::<Result<_, _>>()?;
        let fine_tunes = matches!(parent, Some(Parent::Shift(_)));
        let settled = fitted.is_some() || fine_tunes;
        let mut fitted = fitted.unwrap_or_else(|| {
            let (topologies, extras): (Vec<_>, Vec<_>) =
                prepared.iter().map(|own| (own.protein.topology(), &own.extras)).unzip();
            let measured: Vec<_> = prepared.par_iter().map(Structure::measurements).collect();
            let own = Fitted::to_inputs(&topologies, &Vec::from_iter(&measured));
            let own = Fitted { inputs: own.inputs.with_extras(config.condition, &producers, &extras), ..own };
            Fitted { corrections, ..parent.map_or_else(|| own.clone(), |parent| parent.fitted(own.clone())) }
        });
        let observable = |labels: &Labels| match fine_tunes {
            true => fitted.predicted_atoms(labels),
            false => (0..labels.observable.len()).filter(|&atom| labels.observable[atom]).collect(),
        };
        let training = entries
            .par_iter()
            .zip(prepared)
            .map(|(entry, own)| Example::new(entry, own, &fitted, observable, distils && !entry.is_ensemble));
        let mut training: Vec<_> = training.collect::<Result<_, _>>()?;
        if let Some(judge) = screen {
            training.par_iter_mut().zip(&entries).try_for_each(|(example, entry)| example.screen(entry, judge))?;
        }
        training.par_iter_mut().zip(&entries).for_each(|(example, entry)| example.take_out_sample(entry, &fitted));
        let uncorrected = training.iter_mut().filter(|_| corrections.is_none());
        let other_states = uncorrected.map(|example| example.drop_other_states(&fitted)).sum();
        let (statistics, targets) = statistics(&training, settled.then_some(fitted.targets));
        if !settled {
            let pairs = fitted.inputs.categories(Label::Pair);
            (fitted.measured_pairs, fitted.targets) =
                (statistics.keys().map(|&pair| pairs[pair].clone()).collect(), targets);
        }
        let predicted = |labels: &Labels| fitted.predicted_atoms(labels);
        let held_out = |entry| Example::new(entry, structure(entry, Sample::default())?, &fitted, predicted, false);
        let validation: Vec<_> = corpus.split("validation").into_par_iter().map(held_out).collect::<Result<_, _>>()?;
        let unmeasured = if distils { corpus.split(UNMEASURED) } else { Vec::new() };
        let bare = |entry: &&Entry| Example::unmeasured(entry, structure(entry, entry.sample)?, &fitted, predicted);
        training.extend(unmeasured.par_iter().map(bare).collect::<Result<Vec<_>, _>>()?);
        let names = entries.iter().map(|entry| entry.name.clone()).collect();
        let omissions = training.iter().chain(&validation).flat_map(|example| example.omissions.clone()).collect();
        let families = families(&[entries, unmeasured].concat());
        Ok(Self { training, validation, other_states, omissions, families, fitted, statistics, names })
    }

    /// The number of training shifts that are fitted.
    pub(crate) fn shifts(&self) -> usize {
        self.training.iter().map(Example::peaks).sum()
    }
}
