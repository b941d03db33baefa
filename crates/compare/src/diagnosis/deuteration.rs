//! Tells deuteration from referencing: it lowers each carbon by its own amount, and the carbonyls not at all.

use nmr_shift::Role;

use crate::statistics::{BIAS, median, surprise};

/// The least level that is named, and the least logarithm of its odds against none.
const LEAST_LEVEL: f64 = 0.4;
const LEAST_ODDS: f64 = 2.0;
/// The logarithm of the factor by which a list with no protons on carbon is likelier to be of a deuterated sample.
const WITHOUT_PROTONS: f64 = 1.5;
/// The share of the lists whose carbons are referenced with each standard deviation in ppm.
const REFERENCING: [(f64, f64); 2] = [(0.85, 0.15), (0.15, 1.5)];

/// A carbon's error and error bar, and the step that full deuteration gives it, in ppm.
pub(crate) type Carbon = [f64; 3];

/// The logarithm of the likelihood of a level. Each role's offset is the list's referencing and a bias of its own.
fn likelihood(roles: &[(Role, Vec<Carbon>)], level: f64) -> f64 {
    let (mut within, mut offsets) = (0.0, Vec::new());
    for (role, carbons) in roles {
        let errors = || carbons.iter().map(|[error, sigma, step]| (error - level * step, *sigma));
        let weight: f64 = errors().map(|own| own.1.powi(-2)).sum();
        let mut offset = median(errors().map(|own| own.0).collect());
        for _ in 0..5 {
            offset += errors().map(|(error, sigma)| ((error - offset) / sigma).clamp(-1.5, 1.5) / sigma).sum::<f64>()
                / weight;
        }
        // The errors of one kind of residue are alike, so they count for half.
        within -= 0.5 * errors().map(|(error, sigma)| surprise((error - offset) / sigma)).sum::<f64>();
        offsets.push((offset, weight.recip() + BIAS[*role as usize].powi(2)));
    }
    let precision: f64 = offsets.iter().map(|own| own.1.recip()).sum();
    let common = offsets.iter().map(|own| own.0 / own.1).sum::<f64>() / precision;
    let between: f64 = offsets.iter().map(|own| (own.0 - common).powi(2) / own.1).sum();
    let density = |(share, sigma): (f64, f64)| {
        let variance = sigma * sigma + precision.recip();
        share * (-0.5 * common * common / variance).exp() / variance.sqrt()
    };
    within - 0.5 * between + (REFERENCING.map(density).iter().sum::<f64>() + 1e-4).ln()
}

/// The level of deuteration that the carbons show beyond the one that was predicted for, up to `most`.
pub(crate) fn level(roles: &[(Role, Vec<Carbon>)], has_protons: bool, most: f64) -> Option<f64> {
    let levels = (1..=20).map(|step| f64::from(step) / 20.0).filter(|&level| level <= most + 1e-9 && !roles.is_empty());
    let (best, level) = levels.map(|level| (likelihood(roles, level), level)).max_by(|a, b| a.0.total_cmp(&b.0))?;
    let odds = best - likelihood(roles, 0.0) + if has_protons { -WITHOUT_PROTONS } else { WITHOUT_PROTONS };
    (level >= LEAST_LEVEL && odds > LEAST_ODDS).then_some(level)
}
