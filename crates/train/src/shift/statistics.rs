//! The typical shift and spread of each residue:atom pair, from which training starts and by which it weights.

use std::collections::BTreeMap;

use nmr_shift::Role;
use nmr_units::Normaliser;

use super::example::Example;

/// The measured shifts of one residue:atom pair, in ppm.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PairStatistics {
    pub role: Role,
    pub median: f32,
    /// The mean distance from the median, drawn towards the role's where there are few values.
    pub spread: f32,
}

/// The statistics of each pair, and each role's normaliser unless that is `known`. A role's scale is the spread
/// within its pairs, since the differences between pairs are the biases' to learn.
pub(crate) fn statistics(
    examples: &[Example],
    known: Option<[Normaliser; 9]>,
) -> (BTreeMap<usize, PairStatistics>, [Normaliser; 9]) {
    let mut values: BTreeMap<usize, (Role, Vec<f32>)> = BTreeMap::new();
    for example in examples {
        for observation in &example.observations {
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
        let centre = Normaliser::standardising(of_role().flatten().copied()).centre;
        Normaliser { centre, ..Normaliser::scaling(departures) }
    });
    let targets = known.unwrap_or(targets);
    let summary = |(&pair, (role, shifts)): (&usize, &(Role, Vec<f32>))| {
        const PRIOR: f32 = 20.0;
        let distances: f32 = shifts.iter().map(|shift| (shift - median(shifts)).abs()).sum();
        let spread = (distances + PRIOR * targets[*role as usize].scale) / (shifts.len() as f32 + PRIOR);
        (pair, PairStatistics { role: *role, median: median(shifts), spread })
    };
    (values.iter().map(summary).collect(), targets)
}
