//! Errors by role. Nothing is fitted, re-referenced or dropped as an outlier.

use std::collections::BTreeMap;

use nmr_predict::{Input, Model, Options, Source};
use nmr_shift::Role;
use rayon::prelude::*;
use serde::Serialize;

use super::observations::{Observation, observe};
use crate::corpus::Entry;
use crate::{Corpus, Error};

/// How well one role is predicted.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct RoleScore {
    /// The number of measured values.
    pub labels: usize,
    /// The share of them that has a prediction.
    pub covered: f64,
    /// The mean absolute error in ppm, or NaN if none is covered.
    pub mae: f64,
    /// The root-mean-square error in ppm, or NaN if none is covered.
    pub rmse: f64,
}

/// The score of each role that has measured values.
pub type Scores = BTreeMap<Role, RoleScore>;

/// The error of each measured value, or `None` where it has no prediction.
pub(crate) type Residuals = Vec<(Role, Option<f64>)>;

pub(crate) fn residuals(observations: &[Observation], shifts: &[f64]) -> Residuals {
    let mut residuals = Vec::new();
    for observation in observations {
        let predicted: Vec<_> = observation.peaks.iter().map(|peak| peak.predicted(shifts)).collect();
        let mut errors: Vec<_> =
            predicted.iter().zip(observation.best_assignment(&predicted)).map(|(p, m)| p - m).collect();
        // Glycine's two count as one HA, mean against mean.
        if observation.role == Role::AlphaHydrogen {
            errors = vec![errors.iter().sum::<f64>() / errors.len() as f64];
        }
        residuals
            .extend(errors.into_iter().map(|error| (observation.role, observation.is_predicted().then_some(error))));
    }
    residuals
}

pub(crate) fn scores(residuals: &[Residuals]) -> Scores {
    let score = |role: Role| {
        let of_role: Vec<_> = residuals.iter().flatten().filter(|residual| residual.0 == role).map(|r| r.1).collect();
        let (labels, covered) = (of_role.len(), of_role.iter().flatten().count() as f64);
        let mean = |power: i32| of_role.iter().flatten().map(|error| error.abs().powi(power)).sum::<f64>() / covered;
        (labels > 0)
            .then(|| (role, RoleScore { labels, covered: covered / labels as f64, mae: mean(1), rmse: mean(2).sqrt() }))
    };
    Role::ALL.into_iter().filter_map(score).collect()
}

/// Scores a model on a split. Each structure is predicted with the default options, or at the manifest's pH.
pub fn evaluate(model: &Model, corpus: &Corpus, split: &str, at_manifest_ph: bool) -> Result<Scores, Error> {
    let of_entry = |entry: &Entry| -> Result<_, Error> {
        let defaults = Options::default();
        let options = Options { ph: entry.ph.filter(|_| at_manifest_ph).unwrap_or(defaults.ph), ..defaults };
        let rows = model.predict(&Input::structure(Source::Path(entry.structure.clone())), &options)?.rows;
        let outputs = rows.iter().map(|row| (&row.site.residue, row.site.residue_name, row.site.atom.as_str()));
        Ok(residuals(&observe(&entry.labels, outputs)?, &rows.iter().map(|row| row.shift.0).collect::<Vec<_>>()))
    };
    Ok(scores(&corpus.required_split(split)?.into_par_iter().map(of_entry).collect::<Result<Vec<_>, _>>()?))
}
