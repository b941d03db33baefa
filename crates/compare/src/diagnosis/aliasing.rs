//! Peaks that lay outside a spectrum, and are listed a whole number of spectral widths from where they belong.

use nmr_molecule::{Monomer, ResidueKind};
use nmr_shift::Nucleus;

use crate::statistics::median;
use crate::{AliasedPeak, Finding, Observation, Residual};

/// In ppm: no spectrum is narrower.
const NARROWEST: f64 = 12.0;
/// In ppm: where the aromatic carbons start and end. Each range of carbons has spectra of its own.
const AROMATIC: [f64; 2] = [90.0, 165.0];
/// The share of a range's large errors that its widths must explain.
const EXPLAINED: f64 = 0.6;
/// The most errors that are tried as a width.
const MOST_TRIED: usize = 200;

/// A residual with its error, less the referencing of its range.
type Far<'a> = (&'a Residual, f64);

fn tolerance(residual: &Residual) -> f64 {
    (4.0 * residual.sigma).clamp(2.5, 7.0)
}

/// How many widths an error is, if it is a whole number of them.
fn turns(&(residual, error): &Far, width: f64) -> Option<f64> {
    let turns = (error / width).round();
    ((1.0..=4.0).contains(&turns.abs()) && (error - turns * width).abs() < tolerance(residual)).then_some(turns)
}

/// Finds the aliased shifts among `residuals`, and moves their peaks among the `observations` to where they belong.
pub(crate) fn unfold(observations: &mut [Observation], residuals: &[&Residual], sequence: &[Monomer]) -> Vec<Finding> {
    let range = |own: &Residual| match own.role.nucleus() {
        Nucleus::C => Some(AROMATIC.iter().filter(|&&limit| own.predicted > limit).count()),
        // A histidine's nitrogens move as far with its state.
        Nucleus::N if own.site == "N" || sequence[own.residue].kind != ResidueKind::His => Some(AROMATIC.len() + 1),
        _ => None,
    };
    let mut findings = Vec::new();
    for index in 0..AROMATIC.len() + 2 {
        let own: Vec<_> = residuals.iter().copied().filter(|own| range(own) == Some(index)).collect();
        for (width, folded) in widths(&own) {
            let peak = |&(own, turns): &(&Residual, f64)| {
                let (residue, unfolded) = (sequence[own.residue].id.clone(), own.measured - turns * width);
                let first = observations.partition_point(|other| other.origin < own.origin);
                let others = observations[first..].iter_mut().take_while(|other| other.origin == own.origin);
                let peaks = others.filter(|other| other.peaks.iter().any(|peak| peak.site == own.site));
                if let Some(peak) = peaks.flat_map(|other| &mut other.peaks).find(|peak| peak.shift == own.measured) {
                    (peak.shift, peak.fold) = (unfolded, turns * width);
                }
                AliasedPeak { residue, site: own.site, listed: own.measured, unfolded }
            };
            findings.push(Finding::Aliased {
                nucleus: own[0].role.nucleus(),
                width,
                peaks: folded.iter().map(peak).collect(),
            });
        }
    }
    findings
}

/// Each width, with the residuals that it explains and their numbers of widths.
fn widths<'a>(residuals: &[&'a Residual]) -> Vec<(f64, Vec<Far<'a>>)> {
    let near: Vec<_> = residuals.iter().map(|own| own.error()).filter(|error| error.abs() < NARROWEST / 2.0).collect();
    let offset = if near.len() < 5 { 0.0 } else { median(near.clone()) };
    let mut far = Vec::new();
    for residue in residuals.chunk_by(|a, b| a.origin == b.origin) {
        let fits = |shift: f64, own: &Residual| (shift - offset - own.predicted).abs() < tolerance(own);
        let is_swapped = |own| residue.iter().any(|other| fits(other.measured, own) && fits(own.measured, other));
        let large = residue.iter().map(|&own| (own, own.error() - offset));
        far.extend(
            large.filter(|&(own, error)| error.abs() > (4.0 * own.sigma).max(0.75 * NARROWEST) && !is_swapped(own)),
        );
    }
    let (count, mut found) = (far.len(), Vec::new());
    while let Some(width) = best_width(&far) {
        found.push((width, Vec::from_iter(far.iter().filter_map(|own| Some((own.0, turns(own, width)?))))));
        far.retain(|own| turns(own, width).is_none());
    }
    // Where every shift has moved alike, the referencing is wrong.
    let all_alike =
        near.len() < 5 && count > 5 && found.iter().flat_map(|own| &own.1).all(|own| own.1 == found[0].1[0].1);
    let is_explained = (count - far.len()) as f64 >= EXPLAINED * count as f64;
    found.retain(|own| (is_explained && !all_alike) || own.1.iter().all(|own| lies_apart(own.0)));
    found
}

/// Whether it is a nitrogen of Arg or Lys, or Arg's CZ, which most spectra of the backbone alias.
fn lies_apart(residual: &Residual) -> bool {
    match residual.role.nucleus() {
        Nucleus::N => residual.predicted < 95.0,
        _ => residual.site == "CZ" && residual.predicted > 150.0 && residual.measured > AROMATIC[1],
    }
}

fn best_width(far: &[Far]) -> Option<f64> {
    let trial = |guess: f64| {
        let folded = |width| far.iter().filter_map(move |own| Some((own, turns(own, width)?)));
        let weight = |own: &Far, turns: f64| (turns / tolerance(own.0)).powi(2);
        let sums = folded(guess).map(|(own, turns)| [weight(own, turns) * own.1 / turns, weight(own, turns)]);
        let width = sums.clone().map(|own| own[0]).sum::<f64>() / sums.map(|own| own[1]).sum::<f64>();
        let listed = || folded(width).map(|own| own.0.0.measured);
        let fits_in = listed().fold(f64::MIN, f64::max) - listed().fold(f64::MAX, f64::min) <= 1.1 * width;
        let is_enough = listed().count() >= 3 || folded(width).any(|own| lies_apart(own.0.0));
        // Half of a width explains the same errors, as twice as many widths.
        let score: f64 = folded(width).map(|(_, turns)| if turns.abs() == 1.0 { 1.0 } else { 0.7 }).sum();
        (width >= NARROWEST && fits_in && is_enough).then_some((score, width))
    };
    let guesses = far.iter().step_by(far.len().div_ceil(MOST_TRIED).max(1)).map(|own| own.1.abs());
    guesses.filter_map(trial).max_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1)
}
