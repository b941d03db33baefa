//! Reweights an ensemble's frames to fit measured shifts, by Bayesian maximum entropy.

mod solver;
mod validation;

use std::collections::BTreeMap;
use std::io::{self, Write};

use nmr_formats::{ShiftList, Weights};
use nmr_molecule::brief_list;
use nmr_predict::Prediction;
use nmr_shift::Role;
use serde::Serialize;

use crate::{Comparison, Error, Matching, OUTLIER, Origin, Residual, RoleSummary};
use solver::Problem;
use validation::{Validation, path, thinned};

/// The fewest residues with shifts that leave enough to fit and to check.
const FEWEST_RESIDUES: usize = 5;
/// In relative entropy: how near the weights come to the best ones, in at most this many steps.
const TOLERANCE: (f64, usize) = (1e-12, 20_000);

/// One measured value. The two shifts of a geminal pair count as their mean, which needs no stereo assignment.
#[derive(Clone, Debug)]
struct Target {
    label: String,
    origin: Origin,
    role: Role,
    rows: Vec<usize>,
    /// In ppm: what the frames' values are taken from, the measured one less its role's correction, and the error bar.
    centre: f64,
    measured: f64,
    sigma: f64,
}

/// Gathers the frames of an ensemble that is to be reweighted.
#[derive(Debug)]
pub struct Reweighter {
    targets: Vec<Target>,
    /// Each frame's number, and its values in error bars from their centres.
    frames: Vec<(usize, Box<[f32]>)>,
    /// How many of those values were missing.
    missing: usize,
    remarks: Vec<String>,
}

/// The root-mean-square error of shifts that were left out of the fit, with the prior and with the new weights.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct LeftOutError {
    /// The number of values.
    pub count: usize,
    /// With the prior.
    pub before: f64,
    /// With the weights that the other residues gave.
    pub after: f64,
}

/// New weights, and what they are worth.
#[derive(Debug, Serialize)]
pub struct Reweighting {
    /// The confidence in the prior. With none, no value beat the prior, and the weights are the prior's.
    pub theta: Option<f64>,
    /// The effective share of the frames: the exponential of less the relative entropy to the prior.
    pub effective_share: f64,
    /// Over all shifts, in error bars.
    pub left_out: LeftOutError,
    /// For each role, in ppm.
    pub roles: BTreeMap<Role, LeftOutError>,
    /// What the user should know of the list and the frames, a line each.
    pub remarks: Vec<String>,
    /// One for each frame. They sum to 1.
    #[serde(skip)]
    pub weights: Vec<f64>,
    #[serde(skip)]
    fitted: Reweighter,
}

impl Reweighter {
    /// Starts with no frames. `prediction` is their mean.
    /// # Errors
    /// Fails as [`Matching::new`] does.
    pub fn new(prediction: &Prediction, list: &ShiftList) -> Result<Self, Error> {
        let comparison = Comparison::of_matching(prediction, Matching::to_prediction(list, prediction)?, false);
        let pair = |own: &Residual| {
            let pairs = prediction.sequence[own.residue].kind.geminal_pairs();
            pairs.iter().position(|pair| pair.contains(&own.site)).map(|pair| (own.origin, pair))
        };
        let target = |residuals: &[Residual]| {
            let (first, count) = (&residuals[0], residuals.len() as f64);
            let error = residuals.iter().map(|own| comparison.corrected(own)).sum::<Option<f64>>()? / count;
            let centre = residuals.iter().map(|own| own.predicted).sum::<f64>() / count;
            let sites = Vec::from_iter(residuals.iter().map(|own| own.site)).join("+");
            let residue = &prediction.sequence[first.residue];
            Some(Target {
                label: format!("{}_{}_{sites}", residue.id, residue.kind.code()).replace(char::is_whitespace, "_"),
                rows: residuals.iter().flat_map(|own| &own.outputs).copied().collect(),
                sigma: residuals.iter().map(|own| own.sigma).sum::<f64>() / count,
                origin: first.origin,
                role: first.role,
                measured: centre + error,
                centre,
            })
        };
        let targets =
            comparison.residuals.chunk_by(|a, b| pair(a).is_some() && pair(a) == pair(b)).filter_map(target).collect();
        let Comparison { matching, findings, .. } = &comparison;
        let remarks = matching.remarks().into_iter().chain(findings.iter().map(ToString::to_string)).collect();
        Ok(Self { targets, frames: Vec::new(), missing: 0, remarks })
    }

    /// Adds a frame, with a shift for each row of the prediction. One that is NaN counts as the mean.
    pub fn push(&mut self, number: usize, shifts: &[f64]) {
        let value = |Target { rows, centre, sigma, .. }: &Target| {
            let mean = rows.iter().map(|&row| shifts.get(row).unwrap_or(&f64::NAN)).sum::<f64>() / rows.len() as f64;
            let value = ((mean - centre) / sigma) as f32;
            self.missing += usize::from(!value.is_finite());
            if value.is_finite() { value } else { 0.0 }
        };
        let values = self.targets.iter().map(value).collect();
        self.frames.push((number, values));
    }

    /// Drops the shifts that lie far beyond every frame's. No weights could fit them, and they would pull hardest.
    fn drop_unreachable(&mut self) {
        let mut ranges = vec![[f32::MAX, f32::MIN]; self.targets.len()];
        for (_, frame) in &self.frames {
            ranges.iter_mut().zip(frame).for_each(|(range, &own)| *range = [range[0].min(own), range[1].max(own)]);
        }
        let is_near = |(own, [low, high]): (&Target, [f32; 2])| {
            (f64::from(low) - OUTLIER..=f64::from(high) + OUTLIER).contains(&((own.measured - own.centre) / own.sigma))
        };
        let kept: Vec<_> = self.targets.iter().zip(ranges).map(is_near).collect();
        let mut places = kept.iter();
        let far: Vec<_> = self.targets.extract_if(.., |_| places.next() == Some(&false)).map(|own| own.label).collect();
        if !far.is_empty() {
            let (count, names) = (far.len(), brief_list(far).replace('_', " "));
            self.remarks.push(format!("left out {count} shifts that lie {OUTLIER} σ beyond every frame's: {names}"));
            for (_, frame) in &mut self.frames {
                *frame = frame.iter().zip(&kept).filter(|own| *own.1).map(|own| *own.0).collect();
            }
        }
    }

    /// Finds the weights. Without a `prior`, all frames start alike. Without `theta`, it is chosen by cross-validation.
    /// # Errors
    /// Fails if there are too few frames or residues, the prior does not fit the frames, or `theta` is out of range.
    pub fn finish(mut self, prior: Option<&Weights>, theta: Option<f64>) -> Result<Reweighting, Error> {
        let prior = Self::check_theta(theta).and_then(|()| self.checked_prior(prior))?;
        self.drop_unreachable();
        let by_residue = self.targets.chunk_by(|a, b| a.origin == b.origin).enumerate();
        let residues: Vec<_> = by_residue.flat_map(|(place, own)| vec![place; own.len()]).collect();
        if residues.last().is_none_or(|last| last + 1 < FEWEST_RESIDUES) {
            return Err(Error::Reweighting(format!(
                "reweighting needs usable shifts of {FEWEST_RESIDUES} residues or more"
            )));
        }
        let measured: Vec<_> = self.targets.iter().map(|own| (own.measured - own.centre) / own.sigma).collect();
        let is_free =
            Role::ALL.map(|role| self.targets.iter().filter(|own| own.role == role).count() >= RoleSummary::FEWEST);
        let offset = |own: &Target| is_free[own.role as usize].then_some((own.role as usize, own.sigma.recip()));
        let offsets: Vec<_> = self.targets.iter().map(offset).collect();
        let frames = self.frames.iter().map(|frame| &*frame.1).collect();
        let problem = Problem { frames, prior, measured: &measured, offsets: &offsets };

        let (validation, sample) = (Validation::new(&residues), thinned(&problem));
        let after = theta.map_or_else(|| validation.best(&sample), |theta| validation.at(&sample, theta));
        let before = validation.prior(&sample);
        let (theta, all) = (Some(after.theta).filter(|own| own.is_finite()), vec![true; measured.len()]);
        let mut multipliers = vec![0.0; measured.len()];
        let prior = problem.weights(&multipliers);
        if let Some(theta) = theta {
            path(theta).for_each(|theta| _ = sample.solve(theta, &all, &mut multipliers, 1e-3, 50));
            if !problem.solve(theta, &all, &mut multipliers, TOLERANCE.0, TOLERANCE.1) {
                return Err(Error::Reweighting(format!("the weights do not converge at a theta of {theta}: raise it")));
            }
        }
        let weights = problem.weights(&multipliers);
        let entropy: f64 =
            weights.iter().zip(prior).filter(|own| *own.0 > 0.0).map(|(new, old)| new * (new / old).ln()).sum();
        let fitted = problem.fitted_offsets(&problem.errors(&weights), &all);
        self.targets.iter_mut().zip(fitted).for_each(|(own, offset)| own.measured -= offset * own.sigma);

        let errors = [&before.errors[..], &after.errors];
        let of_role = |role| {
            Some((role, self.left_out(errors, |own| (own.role == role).then_some(own.sigma))))
                .filter(|own| own.1.count > 0)
        };
        let (roles, left_out) =
            (Role::ALL.into_iter().filter_map(of_role).collect(), self.left_out(errors, |_| Some(1.0)));
        let mut remarks = std::mem::take(&mut self.remarks);
        remarks.extend(
            (self.missing > 0).then(|| format!("{} values that their frames lack count as the mean", self.missing)),
        );
        Ok(Reweighting { theta, effective_share: (-entropy).exp(), left_out, roles, remarks, weights, fitted: self })
    }

    /// Checks a value for [`Self::finish`] before any frame is predicted.
    /// # Errors
    /// Fails if it is out of range.
    pub fn check_theta(theta: Option<f64>) -> Result<(), Error> {
        let is_usable = theta.is_none_or(|own| (1e-4..=1e12).contains(&own));
        if is_usable { Ok(()) } else { Err(Error::Reweighting("theta must be from 0.0001 to 1e12".into())) }
    }

    fn checked_prior(&self, prior: Option<&Weights>) -> Result<Vec<f64>, Error> {
        let frames = self.frames.len();
        match prior {
            _ if frames < 2 => Err(Error::Reweighting("reweighting needs two frames or more".into())),
            Some(own) if own.values().len() != frames => {
                let (file, weights) = (own.name().into(), own.values().len());
                Err(nmr_predict::Error::WeightCount { file, weights, frames: frames.to_string() }.into())
            }
            _ => Ok(prior.map_or(vec![1.0; frames], |own| own.values().into())),
        }
    }

    /// Over the values that have a `unit`, in that.
    fn left_out(&self, errors: [&[f64]; 2], unit: impl Fn(&Target) -> Option<f64>) -> LeftOutError {
        let count = self.targets.iter().filter_map(&unit).count();
        let squares = |errors: &[f64]| {
            self.targets.iter().zip(errors).filter_map(|(own, z)| Some((unit(own)? * z).powi(2))).sum::<f64>()
        };
        let [before, after] = errors.map(|errors| (squares(errors) / count as f64).sqrt());
        LeftOutError { count, before, after }
    }
}

impl Reweighting {
    /// The frames' numbers.
    pub fn frames(&self) -> impl Iterator<Item = usize> {
        self.fitted.frames.iter().map(|frame| frame.0)
    }

    /// Writes the columns `frame` and `weight`.
    /// # Errors
    /// Fails if `output` does.
    pub fn write_weights(&self, output: impl Write) -> io::Result<()> {
        let mut output = io::BufWriter::new(output);
        writeln!(output, "frame,weight")?;
        self.frames().zip(&self.weights).try_for_each(|(frame, weight)| writeln!(output, "{frame},{weight:.9e}"))?;
        output.flush()
    }

    /// Writes BME's table of measured shifts. They are less the fitted offsets, so BME finds the same weights.
    /// # Errors
    /// Fails if `output` does.
    pub fn write_measured(&self, mut output: impl Write) -> io::Result<()> {
        let row = |Target { label, measured, sigma, .. }: &Target| format!("{label} {measured:.6} {sigma:.6}\n");
        write!(output, "# DATA=CS PRIOR=GAUSS\n{}", String::from_iter(self.fitted.targets.iter().map(row)))
    }

    /// Writes BME's table of calculated shifts, with a row for each frame.
    /// # Errors
    /// Fails if `output` does.
    pub fn write_calculated(&self, output: impl Write) -> io::Result<()> {
        let mut output = io::BufWriter::new(output);
        for (number, values) in &self.fitted.frames {
            write!(output, "{number}")?;
            for (Target { centre, sigma, .. }, &value) in self.fitted.targets.iter().zip(values) {
                write!(output, " {:.6}", centre + sigma * f64::from(value))?;
            }
            writeln!(output)?;
        }
        output.flush()
    }
}
