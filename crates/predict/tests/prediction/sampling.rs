//! The sampling error, on series whose means and correlation times are known.

use nmr_predict::{Flag, Options, Sampler, Sampling};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use crate::sample::{edited, predict_with, row, ubiquitin};

const SERIES: usize = 2000;

#[derive(Clone, Copy, Debug)]
enum Process {
    Diffusion,
    /// Between two states, of which the upper has this share, with this much noise.
    Jumps(f64, f64),
}

/// Each series' mean, whose truth is 0, and its sampling. `weight` gives that of a frame.
fn sampled(
    process: Process,
    time: f64,
    [replicas, frames]: [usize; 2],
    weight: fn(usize) -> f64,
) -> Vec<(f64, Sampling)> {
    let (mut random, mut sampler) = (ChaCha8Rng::seed_from_u64(1), Sampler::default());
    let (mut states, mut sums) = (vec![0.0; SERIES], vec![0.0; SERIES]);
    for (replica, frame) in (0..replicas).flat_map(|replica| (0..frames).map(move |frame| (replica, frame))) {
        let kept = if frame == 0 { 0.0 } else { (-time.recip()).exp() };
        sampler.start_frame(replica);
        for (series, state) in states.iter_mut().enumerate() {
            let normal: f64 = random.sample(StandardNormal);
            let noise;
            (*state, noise) = match process {
                Process::Diffusion => (kept * *state + (1.0 - kept * kept).sqrt() * normal, 0.0),
                Process::Jumps(_, noise) if random.random_bool(kept) => (*state, noise),
                Process::Jumps(share, noise) => (f64::from(random.random_bool(share)) - share, noise),
            };
            sampler.add(series, 120.0 + *state + noise * normal, weight(frame));
            sums[series] += weight(frame) * (*state + noise * normal);
        }
    }
    let total = replicas as f64 * (0..frames).map(weight).sum::<f64>();
    sums.into_iter().enumerate().map(|(series, sum)| (sum / total, sampler.sampling(series))).collect()
}

fn share(all: &[(f64, Sampling)], test: impl Fn(f64, &Sampling) -> bool) -> f64 {
    all.iter().filter(|own| test(own.0, &own.1)).count() as f64 / all.len() as f64
}

fn covered(all: &[(f64, Sampling)]) -> f64 {
    share(all, |mean, own| mean.abs() <= 2.0 * own.standard_error.unwrap())
}

#[test]
fn two_standard_errors_hold_the_truth_from_twenty_correlation_times_on() {
    for process in [Process::Diffusion, Process::Jumps(0.5, 0.0), Process::Jumps(0.5, 0.5), Process::Jumps(0.3, 0.1)] {
        for (time, frames) in [(0.01, 30), (1.0, 20), (10.0, 200), (8.0, 500), (3.0, 1500)] {
            let covered = covered(&sampled(process, time, [1, frames], |_| 1.0));
            assert!((0.90..=0.98).contains(&covered), "{process:?}, {time}, {frames}: {covered}");
        }
    }
}

#[test]
fn weights_and_replicas_are_allowed_for() {
    let uneven =
        sampled(Process::Diffusion, 4.0, [1, 600], |frame| (-(frame as f64) / 150.0).exp() * (1 + frame % 3) as f64);
    // Each replica is stuck where it started, so only their number counts.
    let stuck = sampled(Process::Diffusion, 1e4, [12, 40], |_| 1.0);
    [uneven, stuck].iter().map(|all| covered(all)).for_each(|own| assert!((0.90..=0.98).contains(&own), "{own}"));
}

#[test]
fn a_short_run_is_unconverged_and_a_long_one_is_worth_its_correlation_times() {
    let flagged =
        |time, frames| share(&sampled(Process::Diffusion, time, [1, frames], |_| 1.0), |_, own| own.is_unconverged);
    assert!(flagged(40.0, 200) > 0.95 && flagged(20.0, 200) > 0.85 && flagged(0.01, 10) == 1.0);
    let long = sampled(Process::Diffusion, 3.0, [1, 1500], |_| 1.0);
    assert!(share(&long, |_, own| own.is_unconverged || own.drift != 0.0) < 0.02);
    let mut effective: Vec<_> =
        sampled(Process::Diffusion, 10.0, [1, 1000], |_| 1.0).iter().map(|own| own.1.effective_frames).collect();
    effective.sort_by(f64::total_cmp);
    assert!((40.0..65.0).contains(&effective[SERIES / 2]));
}

#[test]
fn a_rare_flag_has_only_its_share_and_a_residue_that_moves_for_good_is_named() {
    let place = |name| ubiquitin(17).iter().find(|own| own.0.residue.number == 12 && own.0.name == name).unwrap().1;
    let (stem, axis) = (place("CB"), (place("CB") - place("CA")).normalize());
    // Thr 12 takes another rotamer, with a bond that is too long.
    let strained = edited(ubiquitin(17), |atom, at| match (atom.residue.number, atom.name.as_str()) {
        (12, "OG1") => *at = stem + (*at - stem).rotate_axis(axis, 2.1),
        (12, "CG2") => *at = stem + 1.33 * (*at - stem).rotate_axis(axis, 2.1),
        _ => {}
    });
    let run = |count| {
        predict_with(&[vec![ubiquitin(17); 20 - count], vec![strained.clone(); count]].concat(), &Options::default())
            .unwrap()
    };
    let (rare, common) = (run(1), run(10));
    let [rare_row, common_row] = [&rare, &common].map(|own| row(&own.rows, 12, "CG2").unwrap());
    assert_eq!(rare_row.support.flag_shares, [(Flag::Distorted, 0.05)]);
    assert!(!rare_row.flags.contains(Flag::Distorted) && common_row.flags.contains(Flag::Distorted));
    assert!(rare.drifting().is_empty() && common.drifting().iter().any(|id| id.number == 12));
    assert!(common_row.flags.contains(Flag::Unconverged) && common.warnings().concat().contains("two halves"));
}
