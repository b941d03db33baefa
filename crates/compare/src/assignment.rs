//! Gives each measured peak to one member of its geminal pair, with a methyl's carbon and protons kept together.

use nmr_molecule::ResidueKind;
use nmr_predict::Prediction;
use nmr_shift::Role;

use crate::observation::Explanation;
use crate::{Observation, Peak, Residual};

/// The observations that swap together, or one that does so alone, under their better assignment.
pub(crate) struct Assignment<'a> {
    /// Each observation, with a residual for each of its peaks.
    pub parts: Vec<(&'a Observation, Vec<Residual>)>,
    /// Whether that is not the list's assignment.
    pub swapped: bool,
    /// The logarithm of the ratio between its likelihood and the other's, for normal errors.
    pub evidence: f64,
}

/// `correction` gives what is taken from a role's measured shifts.
pub(crate) fn assign<'a>(
    observations: &'a [Observation],
    prediction: &Prediction,
    atoms: &[Explanation],
    correction: impl Fn(Role) -> f64,
) -> Vec<Assignment<'a>> {
    let atom = &|output: usize| atoms[output];
    let kind = |own: &Observation| prediction.sequence[own.residue].kind;
    // The carbons of valine and leucine come just before their protons.
    let swap_together = |a: &Observation, b: &Observation| {
        a.origin == b.origin && [a, b].iter().all(|own| methyl_pair(kind(own), own).is_some())
    };
    let assignment = |group: &'a [Observation]| {
        let residuals = |own: &Observation, swapped: bool| match (&own.peaks[..], methyl_pair(kind(own), own)) {
            ([one, other], _) if swapped => {
                [one.with_shift_of(other), other.with_shift_of(one)].map(|peak| own.residual(peak, atom)).into()
            }
            ([lone @ Peak { member: Some(member), .. }], Some(pair)) => {
                vec![own.residual(narrowed(lone, pair[member ^ usize::from(swapped)], prediction), atom)]
            }
            (peaks, _) => peaks.iter().map(|peak| own.residual(peak.clone(), atom)).collect::<Vec<_>>(),
        };
        let [listed, other] =
            [false, true].map(|swapped| Vec::from_iter(group.iter().map(|own| (own, residuals(own, swapped)))));
        let gain: f64 = listed.iter().zip(&other).map(|(a, b)| gain(&a.1, &b.1, correction(a.0.role))).sum();
        Assignment { parts: if gain > 0.0 { other } else { listed }, swapped: gain > 0.0, evidence: gain.abs() }
    };
    observations.chunk_by(swap_together).map(assignment).collect()
}

/// The two sites, if an observation is of the methyl carbons or methyl protons of a valine or leucine.
fn methyl_pair(kind: ResidueKind, observation: &Observation) -> Option<[&'static str; 2]> {
    let [_, _, carbon, _] = kind.prochiral_methyls()?;
    let site = observation.peaks[0].site;
    kind.geminal_pairs().iter().copied().find(|pair| pair[0] == site && (site == carbon || site.ends_with('%')))
}

/// A peak that stood for both of a pair, as that of one site.
fn narrowed(peak: &Peak, site: &'static str, prediction: &Prediction) -> Peak {
    let is_own = |&&row: &&usize| {
        let row = &prediction.rows[row];
        prediction.sequence[row.residue].kind.site_of(&row.site.atom) == Some(site)
    };
    Peak { site, outputs: peak.outputs.iter().filter(is_own).copied().collect(), ..peak.clone() }
}

/// How much the log-likelihood of one observation rises from its residuals as listed to the swapped ones.
fn gain(listed: &[Residual], swapped: &[Residual], correction: f64) -> f64 {
    let squares =
        |residuals: &[Residual]| residuals.iter().map(|own| (own.unexplained() - correction).powi(2)).sum::<f64>();
    let variance = listed[0].sigma * listed.get(1).unwrap_or(&swapped[0]).sigma;
    (squares(listed) - squares(swapped)) / (2.0 * variance)
}
