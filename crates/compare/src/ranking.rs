//! Orders structures by their agreement with one list.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::observation::Origin;
use crate::{Comparison, Error, OUTLIER};

/// One structure's place in a ranking.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Rank {
    /// What it was added as.
    pub name: String,
    /// Its place among those that were added, from 0.
    #[serde(skip)]
    pub index: usize,
    /// The mean size of its corrected errors, in error bars. Lower is better.
    pub score: f64,
    /// The standard error of its score less the best one's, over residues. A smaller difference means nothing.
    pub uncertainty: f64,
    /// The number of shifts that all structures are scored on.
    pub count: usize,
}

/// The errors of several structures. Only the shifts that all of them have count, and each shift is scaled by the mean
/// of its error bars, so that a structure gains nothing by being incomplete or by having wide error bars.
#[derive(Clone, Debug, Default)]
pub struct Ranking {
    names: Vec<String>,
    /// For each measured shift, each structure's corrected error, and the sum of their error bars.
    shifts: BTreeMap<(Origin, &'static str), (Vec<f32>, f64)>,
}

impl Ranking {
    /// Adds a structure. All must have been compared with the same list.
    pub fn add(&mut self, name: String, comparison: &Comparison) {
        for residual in &comparison.residuals {
            if let Some(error) = comparison.corrected(residual) {
                let (errors, sigmas) = self.shifts.entry((residual.origin, residual.site)).or_default();
                errors.push(error as f32);
                *sigmas += residual.sigma;
            }
        }
        self.names.push(name);
    }

    /// How many structures have been added.
    pub fn entries(&self) -> usize {
        self.names.len()
    }

    /// Ranks the structures, the best first.
    /// # Errors
    /// Fails if they have no measured shift in common.
    pub fn finish(mut self) -> Result<Vec<Rank>, Error> {
        let structures = self.names.len();
        self.shifts.retain(|_, shift| shift.0.len() == structures);
        let count = Some(self.shifts.len()).filter(|&count| count > 0).ok_or(Error::NothingToRank)?;
        // For each residue, each structure's share of the score.
        let mut residues: BTreeMap<_, Vec<f64>> = BTreeMap::new();
        for ((origin, _), (errors, sigmas)) in &self.shifts {
            let shares = residues.entry(origin).or_insert_with(|| vec![0.0; structures]);
            for (share, error) in shares.iter_mut().zip(errors) {
                *share += (f64::from(error.abs()) * structures as f64 / sigmas).min(OUTLIER) / count as f64;
            }
        }
        let scores: Vec<f64> = (0..structures).map(|k| residues.values().map(|shares| shares[k]).sum()).collect();
        let best = (0..structures).min_by(|&a, &b| scores[a].total_cmp(&scores[b])).unwrap_or_default();
        let rank = |(index, name): (usize, String)| {
            let mean = (scores[index] - scores[best]) / residues.len() as f64;
            let squares = residues.values().map(|shares| (shares[index] - shares[best] - mean).powi(2));
            Rank { name, index, score: scores[index], uncertainty: squares.sum::<f64>().sqrt(), count }
        };
        let mut ranks: Vec<_> = self.names.into_iter().enumerate().map(rank).collect();
        ranks.sort_by(|a, b| a.score.total_cmp(&b.score));
        Ok(ranks)
    }
}
