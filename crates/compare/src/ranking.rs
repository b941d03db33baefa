//! Orders structures and ensembles by their agreement with one list.

use std::collections::BTreeMap;

use nmr_predict::{Block, Contribution, Prediction, standard_error};
use nmr_shift::Role;
use serde::Serialize;

use crate::observation::Origin;
use crate::{Comparison, Error, OUTLIER, Residual};

/// In error bars: within this of 0, the size of an error is taken to be rounded off, since sampling moves it to either side.
const BEND: f64 = 0.3;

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
    /// The standard error of its score less the best one's, over residues and frames. A smaller difference means nothing.
    pub uncertainty: f64,
    /// The standard error of its own score over frames, which is 0 for one structure.
    pub sampling_error: f64,
    /// The number of shifts that all structures are scored on.
    pub count: usize,
    /// For each residue of the list, the score of its shifts alone.
    #[serde(skip)]
    pub by_residue: Vec<(Origin, f64)>,
    /// How the score of an ensemble develops.
    pub by_time: Vec<Progress>,
}

/// An ensemble's score at the end of one block of its frames.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Progress {
    /// The number of frames so far.
    pub frames: usize,
    /// The score of their mean.
    pub score: f64,
    /// The score of the block's own mean.
    pub block_score: f64,
}

type Key = (Origin, &'static str);

/// One measured shift.
#[derive(Clone, Debug)]
struct Scored {
    role: Role,
    /// Each structure's corrected error, and the sum of their error bars.
    errors: Vec<f32>,
    sigmas: f64,
}

impl Scored {
    /// An error in units of the mean error bar.
    fn z(&self, error: f64) -> f64 {
        error * self.errors.len() as f64 / self.sigmas
    }
}

#[derive(Clone, Debug)]
struct Entry {
    name: String,
    blocks: Vec<Block>,
    /// What each block adds to each prediction.
    contributions: BTreeMap<Key, Vec<Contribution>>,
}

/// The errors of several structures. Only the shifts that all of them have count, and each shift is scaled by the mean
/// of its error bars, so that a structure gains nothing by being incomplete or by having wide error bars.
#[derive(Clone, Debug, Default)]
pub struct Ranking {
    entries: Vec<Entry>,
    shifts: BTreeMap<Key, Scored>,
}

impl Ranking {
    /// Adds a structure. All must have been compared with the same list. A shift that a finding sets aside counts too,
    /// since the structure may be what is wrong.
    pub fn add(&mut self, name: String, comparison: &Comparison) {
        for residual @ &Residual { origin, site, role, sigma, .. } in &comparison.residuals {
            if let Some(error) = comparison.corrected(residual) {
                let scored =
                    self.shifts.entry((origin, site)).or_insert(Scored { role, errors: Vec::new(), sigmas: 0.0 });
                scored.errors.push(error as f32);
                scored.sigmas += sigma;
            }
        }
        self.entries.push(Entry { name, blocks: Vec::new(), contributions: BTreeMap::new() });
    }

    /// Does the same for the mean of some frames, whose sampling error then counts.
    pub fn add_ensemble(&mut self, name: String, prediction: &Prediction, comparison: &Comparison) {
        self.add(name, comparison);
        let Some(entry) = self.entries.last_mut().filter(|_| prediction.blocks.len() > 1) else { return };
        entry.blocks.clone_from(&prediction.blocks);
        for Residual { origin, site, outputs, .. } in &comparison.residuals {
            let mut mean = vec![[0.0; 2]; entry.blocks.len()];
            for &row in outputs {
                for (mean, own) in mean.iter_mut().zip(&prediction.rows[row].support.sampling.contributions) {
                    *mean = [0, 1].map(|k| mean[k] + own[k] / outputs.len() as f64);
                }
            }
            entry.contributions.insert((*origin, site), mean);
        }
    }

    /// How many structures have been added.
    pub fn entries(&self) -> usize {
        self.entries.len()
    }

    /// Ranks the structures, the best first.
    /// # Errors
    /// Fails if they have no measured shift in common.
    pub fn finish(mut self) -> Result<Vec<Rank>, Error> {
        let structures = self.entries.len();
        self.shifts.retain(|_, shift| shift.errors.len() == structures);
        let count = Some(self.shifts.len()).filter(|&count| count > 0).ok_or(Error::NothingToRank)?;
        // For each residue, its number of shifts and each structure's share of the score.
        let mut residues: BTreeMap<_, (f64, Vec<f64>)> = BTreeMap::new();
        for ((origin, _), shift) in &self.shifts {
            let (shifts, shares) = residues.entry(*origin).or_insert_with(|| (0.0, vec![0.0; structures]));
            *shifts += 1.0;
            for (share, &error) in shares.iter_mut().zip(&shift.errors) {
                *share += shift.z(error.into()).abs().min(OUTLIER) / count as f64;
            }
        }
        let scores: Vec<f64> = (0..structures).map(|k| residues.values().map(|own| own.1[k]).sum()).collect();
        let sampling: Vec<_> = (0..structures).map(|index| self.sampling_error(index)).collect();
        let best = (0..structures).min_by(|&a, &b| scores[a].total_cmp(&scores[b])).unwrap_or_default();
        let rank = |(index, Entry { name, .. }): (usize, &Entry)| {
            let mean = (scores[index] - scores[best]) / residues.len() as f64;
            let squares = residues.values().map(|(_, shares)| (shares[index] - shares[best] - mean).powi(2));
            let of_frames = if index == best { 0.0 } else { sampling[index].hypot(sampling[best]) };
            Rank {
                name: name.clone(),
                index,
                score: scores[index],
                uncertainty: squares.sum::<f64>().sqrt().hypot(of_frames),
                sampling_error: sampling[index],
                count,
                by_residue: residues
                    .iter()
                    .map(|(origin, own)| (*origin, own.1[index] * count as f64 / own.0))
                    .collect(),
                by_time: self.by_time(index),
            }
        };
        let mut ranks: Vec<_> = self.entries.iter().enumerate().map(rank).collect();
        ranks.sort_by(|a, b| a.score.total_cmp(&b.score));
        Ok(ranks)
    }

    /// Each shift with one entry's error of it, and what the entry's blocks add to its prediction.
    fn series(&self, index: usize) -> impl Iterator<Item = (&Scored, f64, &[Contribution])> {
        let own = self.entries[index].contributions.iter();
        own.filter_map(move |(key, blocks)| {
            self.shifts.get(key).map(|own| (own, own.errors[index].into(), &blocks[..]))
        })
    }

    /// The shifts move together, so the error is that of one series: the score's change, to first order, in each block.
    fn sampling_error(&self, index: usize) -> f64 {
        let (blocks, count) = (&self.entries[index].blocks, self.shifts.len() as f64);
        let slope = |shift: &Scored, error: f64| match shift.z(error) {
            z if z.abs() < OUTLIER => shift.z((z / BEND).clamp(-1.0, 1.0)) / count,
            _ => 0.0,
        };
        // What moves all of a role alike goes into its offset.
        let mut roles = [[0.0; 2]; Role::ALL.len()];
        for (shift, error, _) in self.series(index) {
            let [sum, shifts] = roles[shift.role as usize];
            roles[shift.role as usize] = [sum + slope(shift, error), shifts + 1.0];
        }
        let mut sums = vec![[0.0; 2]; blocks.len()];
        for (shift, error, own) in self.series(index) {
            let slope = slope(shift, error) - roles[shift.role as usize][0] / roles[shift.role as usize][1];
            sums.iter_mut().zip(own).for_each(|(sum, own)| *sum = [sum[0] + own[0] / count, sum[1] + slope * own[1]]);
        }
        if blocks.is_empty() { 0.0 } else { standard_error(blocks, &sums) }
    }

    fn by_time(&self, index: usize) -> Vec<Progress> {
        let blocks = &self.entries[index].blocks;
        let mut scores = vec![[0.0; 2]; blocks.len()];
        for (shift, error, own) in self.series(index) {
            let size = |[share, moved]: Contribution| {
                shift.z(error - if share > 0.0 { moved / share } else { 0.0 }).abs().min(OUTLIER)
            };
            let mut so_far = [0.0; 2];
            for (scores, &block) in scores.iter_mut().zip(own) {
                so_far = [so_far[0] + block[0], so_far[1] + block[1]];
                *scores = [scores[0] + size(so_far), scores[1] + size(block)];
            }
        }
        let (mut frames, count) = (0, self.shifts.len() as f64);
        let progress = |(block, [score, own]): (&Block, [f64; 2])| {
            frames += block.frames;
            Progress { frames, score: score / count, block_score: own / count }
        };
        blocks.iter().zip(scores).map(progress).collect()
    }
}
