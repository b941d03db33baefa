//! Coupling coefficients: the one way, up to scale, to combine two ranks into a third.

use std::f64::consts::FRAC_1_SQRT_2;

/// The Wigner 3j symbols of three ranks in the real basis, scaled so that their squares sum to 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Coupling {
    entries: Vec<([usize; 3], f64)>,
}

impl Coupling {
    /// Whether three ranks can be coupled: they must form a triangle.
    pub fn exists([first, second, third]: [usize; 3]) -> bool {
        (first.abs_diff(second)..=first + second).contains(&third)
    }

    /// The coefficients of three ranks. There are none unless the coupling [exists](Self::exists).
    pub fn new(ranks: [usize; 3]) -> Self {
        let mut entries = Vec::new();
        if Self::exists(ranks) {
            let [first, second, third] = ranks.map(|rank| 2 * rank + 1);
            for flat in 0..first * second * third {
                let index = [flat / (second * third), flat / third % second, flat % third];
                let value = real_clebsch_gordan(ranks, index) / (third as f64).sqrt();
                if value.abs() > 1e-12 {
                    entries.push((index, value));
                }
            }
        }
        Self { entries }
    }

    /// The coefficients that are not zero, each with its component of the three ranks, in row-major order.
    pub fn entries(&self) -> &[([usize; 3], f64)] {
        &self.entries
    }
}

/// One complex harmonic's part in a real one: `magnitude` × i^`quarter_turns`.
struct ComplexPart {
    order: i64,
    magnitude: f64,
    quarter_turns: i64,
}

/// The complex harmonics in one real component. The common factor (-i)^rank makes every coupling real.
fn complex_parts(rank: i64, component: i64) -> Vec<ComplexPart> {
    let part = |order, magnitude, turns: i64| ComplexPart { order, magnitude, quarter_turns: turns - rank };
    let order = (component - rank).abs();
    match (component - rank).signum() {
        0 => vec![part(0, 1.0, 0)],
        1 => vec![part(-order, FRAC_1_SQRT_2, 0), part(order, FRAC_1_SQRT_2, 2 * order)],
        _ => vec![part(-order, FRAC_1_SQRT_2, -1), part(order, FRAC_1_SQRT_2, 2 * order + 1)],
    }
}

fn real_clebsch_gordan(ranks: [usize; 3], index: [usize; 3]) -> f64 {
    let ranks = ranks.map(|rank| rank as i64);
    let [first, second, third] = [0, 1, 2].map(|k| complex_parts(ranks[k], index[k] as i64));
    let mut sum = 0.0;
    for a in &first {
        for b in &second {
            for c in third.iter().filter(|c| c.order == a.order + b.order) {
                let turns = (a.quarter_turns + b.quarter_turns - c.quarter_turns).rem_euclid(4);
                let real_part = [1.0, 0.0, -1.0, 0.0][turns as usize];
                sum += real_part * a.magnitude * b.magnitude * c.magnitude * clebsch_gordan(ranks, a.order, b.order);
            }
        }
    }
    sum
}

/// ⟨j1 m1 j2 m2 | j, m1 + m2⟩ by Racah's formula, with the Condon–Shortley phase.
fn clebsch_gordan([j1, j2, j]: [i64; 3], m1: i64, m2: i64) -> f64 {
    let m = m1 + m2;
    let triangle = factorials(&[j + j1 - j2, j - j1 + j2, j1 + j2 - j]) / factorials(&[j1 + j2 + j + 1]);
    let orders = factorials(&[j + m, j - m, j1 + m1, j1 - m1, j2 + m2, j2 - m2]);
    let series: f64 = (0..=j1 + j2 - j)
        .map(|k| [k, j1 + j2 - j - k, j1 - m1 - k, j2 + m2 - k, j - j2 + m1 + k, j - j1 - m2 + k])
        .filter(|arguments| arguments.iter().all(|&argument| argument >= 0))
        .map(|arguments| if arguments[0] % 2 == 0 { 1.0 } else { -1.0 } / factorials(&arguments))
        .sum();
    ((2 * j + 1) as f64 * triangle * orders).sqrt() * series
}

/// The product of the arguments' factorials.
fn factorials(arguments: &[i64]) -> f64 {
    arguments.iter().flat_map(|&argument| 1..=argument).map(|factor| factor as f64).product()
}
