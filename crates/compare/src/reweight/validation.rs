//! Chooses θ by how well the weights predict the shifts of residues that were left out of their fit.

use rayon::prelude::*;

use super::solver::Problem;

/// Each residue is left out of one of this many fits.
const FOLDS: usize = 5;
/// The search starts at the first θ, and divides it by the second until it is under the third.
const PATH: [f64; 3] = [1e4, 1.778_279_410_038_923, 0.009];
/// The search works on about this many values at most, drawn by the frames' prior weights, but on this many frames at least.
const MOST_VALUES: usize = 5_000_000;
const FEWEST_FRAMES: usize = 2_000;
/// In relative entropy: how near the search's weights come to the best ones, in at most this many steps.
const TOLERANCE: (f64, usize) = (1e-4, 150);
/// In standard errors over residues: the least gain that the prior is left for, and the loss that a higher θ is worth.
const LEAST_GAIN: f64 = 3.0;
const WORTH: f64 = 1.0;

/// The fits at one θ.
#[derive(Clone)]
pub(super) struct Trial {
    /// It is infinite for the prior.
    pub theta: f64,
    /// One set for each fold.
    multipliers: Vec<Vec<f64>>,
    /// Each value's error in the fit that left it out.
    pub errors: Vec<f64>,
}

impl Trial {
    fn squares(&self) -> f64 {
        self.errors.iter().map(|error| error * error).sum()
    }
}

pub(super) struct Validation<'a> {
    /// For each value, the place of its residue, in ascending order.
    residues: &'a [usize],
    /// For each fold, the values that it fits.
    used: Vec<Vec<bool>>,
}

/// The values of θ from the start of the search down to `last`.
pub(super) fn path(last: f64) -> impl Iterator<Item = f64> {
    let all = std::iter::successors(Some(PATH[0]), |theta| Some(theta / PATH[1]));
    all.take_while(move |&theta| theta > 1.001 * last).chain([last])
}

/// The problem with fewer frames, if it has very many.
pub(super) fn thinned<'a>(problem: &Problem<'a>) -> Problem<'a> {
    let wanted = (MOST_VALUES / problem.measured.len()).max(FEWEST_FRAMES);
    let mut counts = problem.prior.clone();
    if problem.frames.len() > wanted {
        // One draw from each equal share of the weight. Its place in the share varies, so that no period of the run hides.
        let draws = (0..wanted).map(|draw| draw as f64 + (draw as f64 * 0.618_033_988_749_895).fract());
        let (mut draws, mut passed, scale) = (draws.peekable(), 0.0, wanted as f64 / problem.prior.iter().sum::<f64>());
        for count in &mut counts {
            passed += *count * scale;
            *count = std::iter::from_fn(|| draws.next_if(|&draw| draw < passed)).count() as f64;
        }
    }
    let (frames, prior) = problem.frames.iter().copied().zip(counts).filter(|own| own.1 > 0.0).unzip();
    Problem { frames, prior, ..*problem }
}

impl<'a> Validation<'a> {
    pub fn new(residues: &'a [usize]) -> Self {
        Self {
            residues,
            used: (0..FOLDS).map(|fold| residues.iter().map(|own| own % FOLDS != fold).collect()).collect(),
        }
    }

    /// The errors that some multipliers leave.
    fn scored(&self, problem: &Problem, Trial { theta, multipliers, .. }: Trial) -> Trial {
        let of_fold = |(own, used): (&Vec<f64>, &Vec<bool>)| problem.corrected_errors(&problem.weights(own), used);
        let folds: Vec<_> = multipliers.par_iter().zip(&self.used).map(of_fold).collect();
        let errors = self.residues.iter().enumerate().map(|(value, residue)| folds[residue % FOLDS][value]).collect();
        Trial { theta, multipliers, errors }
    }

    pub fn prior(&self, problem: &Problem) -> Trial {
        let multipliers = vec![vec![0.0; self.residues.len()]; FOLDS];
        self.scored(problem, Trial { theta: f64::INFINITY, multipliers, errors: Vec::new() })
    }

    fn next(&self, problem: &Problem, earlier: &Trial, theta: f64) -> Trial {
        let mut trial = Trial { theta, ..earlier.clone() };
        trial.multipliers.par_iter_mut().zip(&self.used).for_each(|(own, used)| {
            problem.solve(theta, used, own, TOLERANCE.0, TOLERANCE.1);
        });
        self.scored(problem, trial)
    }

    pub fn at(&self, problem: &Problem, theta: f64) -> Trial {
        path(theta).fold(self.prior(problem), |earlier, theta| self.next(problem, &earlier, theta))
    }

    /// How much worse one trial is than another, in standard errors over residues.
    fn loss(&self, trial: &Trial, against: &Trial) -> f64 {
        let mut sums = vec![0.0; self.residues.last().map_or(0, |last| last + 1)];
        for ((&residue, own), other) in self.residues.iter().zip(&trial.errors).zip(&against.errors) {
            sums[residue] += own * own - other * other;
        }
        let total: f64 = sums.iter().sum();
        let variance: f64 = sums.iter().map(|own| (own - total / sums.len() as f64).powi(2)).sum();
        total / variance.sqrt().max(f64::MIN_POSITIVE)
    }

    /// The highest θ that does about as well as the best, or the prior if none clearly beats it.
    pub fn best(&self, problem: &Problem) -> Trial {
        let (mut trials, mut best) = (vec![self.prior(problem)], 0);
        for theta in path(PATH[2]) {
            trials.push(self.next(problem, &trials[trials.len() - 1], theta));
            let newest = trials.len() - 1;
            best = if trials[newest].squares() < trials[best].squares() { newest } else { best };
            if newest > best + 1 && trials[newest].squares() > 1.01 * trials[best].squares() {
                break;
            }
        }
        // A small gain can be sure where a larger one is not.
        let sure: Vec<_> = trials.iter().filter(|own| self.loss(&trials[0], own) > LEAST_GAIN).collect();
        let best = sure.iter().min_by(|a, b| a.squares().total_cmp(&b.squares()));
        best.and_then(|best| sure.iter().copied().find(|own| self.loss(own, best) <= WORTH))
            .unwrap_or(&trials[0])
            .clone()
    }
}
