//! The sampling error of a mean over frames, from sums over a bounded number of blocks of frames.
//!
//! The variance is the sum of the blocks' autocovariances for as long as they are positive (Geyer, Statistical Science 7,
//! 473, 1992). No pair of blocks spans two replicas, so replicas that stay apart give the variance between them.

/// With this many blocks beyond one for each replica, neighbours are joined.
const MOST_BLOCKS: usize = 64;
/// A mean has not converged with fewer independent frames, or in a run of fewer correlation times.
const FEWEST_FRAMES: f64 = 15.0;
const FEWEST_TIMES: f64 = 20.0;
/// The halves of a run disagree if they lie this many of their standard errors apart.
const HALVES_APART: f64 = 4.0;
/// In ppm: a standard error under this is rounding.
const ROUNDING: f64 = 1e-5;

/// Successive frames of one replica.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Block {
    /// The replica's number.
    pub replica: usize,
    /// How many frames it has.
    pub frames: usize,
}

/// A block's share of the weight, and that times its mean's departure from the mean of all.
pub type Contribution = [f64; 2];

/// One row's values, summed by block.
#[derive(Clone, Debug, Default)]
struct Series {
    /// The first value, which the others are taken from.
    origin: f64,
    /// For each block so far, its weight and its weighted sum.
    sums: Vec<[f64; 2]>,
    frames: usize,
    squared_weights: f64,
    weighted_squares: f64,
}

/// How well some frames sample one row.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sampling {
    /// In ppm: the sampling error of the mean. One frame has none.
    pub standard_error: Option<f64>,
    /// How many independent frames of equal weight would give that error.
    pub effective_frames: f64,
    /// Whether the frames are too few or too alike for it to be trusted.
    pub is_unconverged: bool,
    /// In ppm: the mean of the run's second half less that of its first, if that is beyond chance, and otherwise 0.
    pub drift: f64,
    /// One for each block, unless there is one frame.
    pub contributions: Vec<Contribution>,
}

/// Follows the values of many rows through their frames, in bounded memory.
#[derive(Clone, Debug, Default)]
pub struct Sampler {
    blocks: Vec<Block>,
    /// How many times the blocks' length has doubled.
    doublings: u32,
    replicas: usize,
    series: Vec<Series>,
}

impl Sampler {
    /// Starts the next frame. Those of one replica come together, and in the order of time.
    pub fn start_frame(&mut self, replica: usize) {
        let has_room = |own: &Self| {
            own.blocks.last().is_some_and(|last| last.replica == replica && last.frames < 1 << own.doublings)
        };
        if !has_room(self) && self.blocks.len() + 1 >= MOST_BLOCKS + self.replicas {
            self.double();
        }
        if !has_room(self) {
            self.replicas += usize::from(self.blocks.last().is_none_or(|last| last.replica != replica));
            self.blocks.push(Block { replica, frames: 0 });
        }
        self.blocks.last_mut().into_iter().for_each(|last| last.frames += 1);
    }

    fn double(&mut self) {
        let pairs: Vec<_> = self.blocks.chunk_by(|a, b| a.replica == b.replica).flat_map(|own| own.chunks(2)).collect();
        for Series { sums, .. } in &mut self.series {
            let mut old = std::mem::take(sums).into_iter();
            let add = |a: [f64; 2], b: [f64; 2]| [a[0] + b[0], a[1] + b[1]];
            sums.extend(pairs.iter().map(|pair| old.by_ref().take(pair.len()).fold([0.0; 2], add)));
        }
        let joined = |pair: &&[Block]| Block { frames: pair.iter().map(|own| own.frames).sum(), ..pair[0] };
        (self.blocks, self.doublings) = (pairs.iter().map(joined).collect(), self.doublings + 1);
    }

    /// Adds a row's value in the frame that was started last. NaN, or a weight of 0, counts for nothing.
    pub fn add(&mut self, row: usize, value: f64, weight: f64) {
        if value.is_nan() || weight <= 0.0 || self.blocks.is_empty() {
            return;
        }
        if row >= self.series.len() {
            self.series.resize_with(row + 1, Series::default);
        }
        let series = &mut self.series[row];
        series.origin = if series.frames == 0 { value } else { series.origin };
        series.sums.resize(self.blocks.len(), [0.0; 2]);
        let (departure, sums) = (value - series.origin, &mut series.sums[self.blocks.len() - 1]);
        *sums = [sums[0] + weight, sums[1] + weight * departure];
        series.frames += 1;
        series.squared_weights += weight * weight;
        series.weighted_squares += weight * departure * departure;
    }

    /// The blocks, in order.
    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    /// What the frames so far say of a row.
    pub fn sampling(&self, row: usize) -> Sampling {
        let Some(series) = self.series.get(row).filter(|series| series.frames > 1) else {
            return Sampling { effective_frames: 1.0, ..Sampling::default() };
        };
        let mut sums = series.sums.clone();
        sums.resize(self.blocks.len(), [0.0; 2]);
        let (contributions, weight, mean) = contributions(sums.iter().copied());
        let estimate = Estimate::new(&self.blocks, &contributions);
        let uncorrelated = (weight * weight / series.squared_weights).min(series.frames as f64);
        let frame_variance = (series.weighted_squares / weight - mean * mean).max(0.0);
        let times = estimate.correlation_times.filter(|_| estimate.variance > ROUNDING * ROUNDING);
        let effective_frames =
            times.map_or(uncorrelated, |_| (frame_variance / estimate.variance + 1.0).min(uncorrelated));
        Sampling {
            standard_error: Some(estimate.standard_error),
            effective_frames,
            is_unconverged: effective_frames < FEWEST_FRAMES || times.is_some_and(|times| times < FEWEST_TIMES),
            drift: self.drift(&sums),
            contributions,
        }
    }

    fn drift(&self, sums: &[[f64; 2]]) -> f64 {
        let replicas = self.blocks.chunk_by(|a, b| a.replica == b.replica);
        let is_late = Vec::from_iter(replicas.flat_map(|own| (0..own.len()).map(|place| 2 * place >= own.len())));
        let half = |late: bool| {
            let own = self.blocks.iter().zip(sums).zip(&is_late).filter(|own| *own.1 == late && own.0.1[0] > 0.0);
            let (blocks, sums): (Vec<Block>, Vec<[f64; 2]>) = own.map(|((block, sums), _)| (*block, *sums)).unzip();
            let (contributions, _, mean) = contributions(sums.into_iter());
            (blocks.len() >= 5).then(|| (mean, standard_error(&blocks, &contributions)))
        };
        let difference = half(false).zip(half(true)).map(|(early, late)| (late.0 - early.0, early.1.hypot(late.1)));
        difference.filter(|own| own.0.abs() > HALVES_APART * own.1).map_or(0.0, |own| own.0)
    }
}

/// From each block's weight and weighted sum. Also gives the whole weight, and the mean.
fn contributions(sums: impl Iterator<Item = [f64; 2]> + Clone) -> (Vec<Contribution>, f64, f64) {
    let weight: f64 = sums.clone().map(|own| own[0]).sum();
    let mean = sums.clone().map(|own| own[1]).sum::<f64>() / weight;
    (sums.map(|[own, sum]| [own / weight, (sum - own * mean) / weight]).collect(), weight, mean)
}

/// The sampling error of any mean, or of a weighted sum of means, from what each block contributes to it.
pub fn standard_error(blocks: &[Block], contributions: &[Contribution]) -> f64 {
    Estimate::new(blocks, contributions).standard_error
}

struct Estimate {
    variance: f64,
    /// Wider than the variance alone gives, so that twice it holds the truth as often in a short run as in a long one.
    standard_error: f64,
    /// The run's length in correlation times, if neighbouring blocks are correlated beyond chance.
    correlation_times: Option<f64>,
}

impl Estimate {
    fn new(blocks: &[Block], contributions: &[Contribution]) -> Self {
        let count = blocks.len().min(contributions.len());
        let at = |lag: usize| {
            let pairs = (lag..count).filter(|&later| blocks[later - lag].replica == blocks[later].replica);
            pairs.fold([0.0; 2], |sums, later| {
                [0, 1].map(|k| sums[k] + contributions[later - lag][k] * contributions[later][k])
            })
        };
        // `covered` is the share of all pairs that the sum holds. The mean was fitted, which takes that share from it.
        let ([mut covered, own], first) = (at(0), at(1));
        let (mut sum, mut next) = (own, first);
        for lag in 1..count {
            let [pairs, covariance] = std::mem::replace(&mut next, at(lag + 1));
            if covariance <= 0.0 || covariance + next[1] <= 0.0 || covered + 2.0 * pairs > 0.51 {
                break;
            }
            (covered, sum) = (covered + 2.0 * pairs, sum + 2.0 * covariance);
        }
        let left = (1.0 - covered).max(f64::EPSILON);
        let (variance, freedom) = (sum / left, (left / covered).max(1.0));
        // A state that was seldom visited skews the blocks, and is likelier to have been seen too little than too much.
        let skew = contributions.iter().map(|block| (block[1] / own.sqrt()).powi(3)).sum::<f64>();
        let skewed = if own > 0.0 { (skew * skew * variance / own).min(1.0) } else { 0.0 };
        let widening = 1.0 + 0.5 / freedom + 2.0 / freedom.powi(2) + 2.0 * skewed;
        let is_correlated = first[1] > 2.0 * own / (count as f64).sqrt();
        let correlation_times =
            is_correlated.then(|| 2.0 * count as f64 * first[1] / (variance - own).max(f64::MIN_POSITIVE));
        Self { variance, standard_error: widening * variance.sqrt(), correlation_times }
    }
}
