//! Errors by role. Nothing is fitted, re-referenced or dropped as an outlier.

use std::collections::BTreeMap;
use std::io::{self, Write};

use nmr_compare::{Matching, Residual, ShiftList};
use nmr_formats::table::inert;
use nmr_molecule::Sample;
use nmr_predict::{FrameRange, Input, Model, Options, Prediction, Source};
use nmr_shift::Role;
use rayon::prelude::*;
use serde::Serialize;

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
    /// The share of the errors that lie within their error bars.
    pub within_1_sigma: f64,
    /// The share within twice those.
    pub within_2_sigma: f64,
    /// The mean error of the tenth with the largest error bars, over that of the tenth with the smallest.
    pub contrast: f64,
}

/// The score of each role that has measured values.
pub type Scores = BTreeMap<Role, RoleScore>;

/// A model's predictions beside the measured shifts of a split.
#[derive(Clone, Debug, Default)]
pub struct Evaluation {
    /// Each one's name, its prediction with no rows, and its residuals.
    entries: Vec<(String, Prediction, Vec<Residual>)>,
    /// The role of each measured value that has no prediction.
    uncovered: Vec<Role>,
    /// What the lists hold that is not scored, a line for each list and reason.
    pub omissions: Vec<String>,
}

impl Evaluation {
    /// Sums up the errors by role.
    pub fn scores(&self) -> Scores {
        scores(self.lists().flatten(), &self.uncovered)
    }

    /// The residuals of each entry.
    pub(crate) fn lists(&self) -> impl Iterator<Item = &[Residual]> + Clone {
        self.entries.iter().map(|entry| &entry.2[..])
    }

    /// Writes a row for each shift that is scored.
    /// # Errors
    /// Fails if `output` does.
    pub fn write_csv(&self, output: impl Write) -> io::Result<()> {
        let mut writer = csv::Writer::from_writer(output);
        writer.write_record("entry residue residue_name atom role measured predicted sigma random_coil".split(' '))?;
        for (entry, prediction, residuals) in &self.entries {
            for &Residual { residue, site, role, measured, predicted, sigma, .. } in residuals {
                let (own, coil) = (&prediction.sequence[residue], prediction.random_coil(residue, site));
                let names = [entry, &own.id.to_string(), own.kind.code(), site, role.name()].map(inert);
                let numbers = [Some(measured), Some(predicted), Some(sigma), coil];
                let numbers = numbers.map(|value| value.map(|value| format!("{value:.4}")).unwrap_or_default());
                writer.write_record(names.iter().chain(&numbers))?;
            }
        }
        writer.flush()
    }
}

pub(crate) fn scores<'a>(residuals: impl Iterator<Item = &'a Residual> + Clone, uncovered: &[Role]) -> Scores {
    let score = |role: Role| {
        let of_role = residuals.clone().filter(|residual| residual.role == role);
        let mut errors: Vec<_> = of_role.map(|residual| [residual.error().abs(), residual.sigma]).collect();
        let labels = errors.len() + uncovered.iter().filter(|&&own| own == role).count();
        errors.sort_by(|a, b| a[1].total_cmp(&b[1]));
        let mean = |errors: &[[f64; 2]], value: fn([f64; 2]) -> f64| {
            errors.iter().copied().map(value).sum::<f64>() / errors.len() as f64
        };
        let (size, tenth) = (|errors| mean(errors, |[error, _]| error), errors.len().div_ceil(10));
        let score = RoleScore {
            labels,
            covered: errors.len() as f64 / labels as f64,
            mae: size(&errors),
            rmse: mean(&errors, |[error, _]| error * error).sqrt(),
            within_1_sigma: mean(&errors, |[error, sigma]| f64::from(error <= sigma)),
            within_2_sigma: mean(&errors, |[error, sigma]| f64::from(error <= 2.0 * sigma)),
            contrast: size(&errors[errors.len() - tenth..]) / size(&errors[..tenth]),
        };
        (labels > 0).then_some((role, score))
    };
    Role::ALL.into_iter().filter_map(score).collect()
}

/// Compares a model with a split. Each structure is predicted for `sample`, or else at the manifest's conditions, as
/// the mean of its `frames`.
/// # Errors
/// Fails if the split is empty, or an entry cannot be predicted or matched to its list.
pub fn evaluate(
    model: &Model,
    corpus: &Corpus,
    split: &str,
    sample: Option<Sample>,
    frames: FrameRange,
) -> Result<Evaluation, Error> {
    let of_entry = |entry: &Entry| -> Result<_, Error> {
        let options = Options { sample: sample.unwrap_or(entry.sample), ..Options::default() };
        let input =
            Input { frames, extras: entry.input_files()?, ..Input::structure(Source::Path(entry.structure.clone())) };
        let prediction = model.predict(&input, &options)?;
        let (matching, estimates) =
            (Matching::to_prediction(&ShiftList::read(entry.labels()?)?, &prediction)?, prediction.estimates());
        let residuals = matching.observations.iter().flat_map(|own| own.residuals(&estimates)).collect();
        Ok((
            (entry.name.clone(), Prediction { rows: Vec::new(), ..prediction }, residuals),
            omissions(entry, &matching)?,
            matching.left_out,
        ))
    };
    let mut evaluation = Evaluation::default();
    for done in corpus.required_split(split)?.into_par_iter().map(of_entry).collect::<Vec<_>>() {
        let (entry, omissions, left_out) = done?;
        evaluation.entries.push(entry);
        evaluation.omissions.extend(omissions);
        evaluation.uncovered.extend(left_out.iter().filter_map(|shift| shift.role));
    }
    Ok(evaluation)
}

pub(crate) fn omissions(entry: &Entry, matching: &Matching) -> Result<Vec<String>, Error> {
    let list = entry.labels()?.display();
    let of_list = matching.omissions().into_iter().map(|line| format!("{list}: {line}"));
    Ok(entry.unused.iter().cloned().chain(of_list).collect())
}
