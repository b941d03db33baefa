//! Faults of all of a role's shifts.

use std::collections::HashMap;

use nmr_molecule::Monomer;
use nmr_shift::Role;

use crate::statistics::{correlation, median};
use crate::{Finding, Offset, Residual, RoleSummary};

/// An offset is named past this many of its 95% intervals, since a sound list has nine roles to be unlucky in.
const OFFSET_INTERVALS: f64 = 2.0;
/// A role is out of register if a neighbour's predictions leave less than this share of its error.
const REGISTER_GAIN: f64 = 0.75;

/// The fault that makes one role's shifts worthless as listed, if there is one.
pub(crate) fn scrambled(role: Role, residuals: &[&Residual], sequence: &[Monomer]) -> Option<Finding> {
    if residuals.len() < RoleSummary::FEWEST {
        return None;
    }
    let points: Vec<_> = residuals.iter().map(|own| [own.measured - own.explained, own.predicted]).collect();
    if correlation(&points).is_some_and(|r| r < -0.3 && r * (points.len() as f64).sqrt() < -2.5) {
        return Some(Finding::Mirrored { role, centre: median(points.iter().map(|[a, b]| (a + b) / 2.0).collect()) });
    }
    let predicted: HashMap<_, _> = residuals.iter().map(|own| ((own.residue, own.site), own.predicted)).collect();
    let gain = |step: i32| {
        let along = |residue: usize, _| sequence[residue].neighbours()[usize::from(step > 0)];
        let errors = |own: &&Residual| {
            let neighbour = (0..step.abs()).try_fold(own.residue, along)?;
            Some((own.unexplained(), own.measured - own.explained - predicted.get(&(neighbour, own.site))?))
        };
        let (listed, moved): (Vec<_>, Vec<_>) = residuals.iter().filter_map(errors).unzip();
        (listed.len() >= 2 * RoleSummary::FEWEST).then(|| (scatter(moved) / scatter(listed), step))
    };
    let (share, step) = [-2, -1, 1, 2].into_iter().filter_map(gain).min_by(|a, b| a.0.total_cmp(&b.0))?;
    (share < REGISTER_GAIN).then_some(Finding::OutOfRegister { role, step })
}

/// The summed distance from the median, which no offset changes.
fn scatter(errors: Vec<f64>) -> f64 {
    let centre = median(errors.clone());
    errors.iter().map(|error| (error - centre).abs()).sum()
}

/// Whether the predictions, reflected about `centre`, fit a role's shifts about as well as sound ones would.
pub(crate) fn is_reflection(residuals: &[&Residual], centre: f64) -> bool {
    median(residuals.iter().map(|own| (own.measured + own.predicted - 2.0 * centre).abs() / own.sigma).collect()) < 1.5
}

/// `residuals` are those of the role that count for its offset.
pub(crate) fn misreferenced(role: Role, residuals: &[&Residual], offset: Offset) -> Option<Finding> {
    let clear = residuals.len() >= RoleSummary::FEWEST && offset.offset.abs() > OFFSET_INTERVALS * offset.interval;
    clear.then_some(Finding::Misreferenced { role, offset })
}
