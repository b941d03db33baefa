//! Couples senders' features with the harmonics, with one edge in each lane. Every array has one row of `edges`
//! values for each quantity.

use super::isa::{Isa, Vector};

/// One input component's part in one output component of a path. In the real basis at most two harmonics join any
/// such pair.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Part {
    /// The row of the features that holds this component of the first channel.
    pub feature: usize,
    pub harmonics: [usize; 2],
    pub coefficients: [f32; 2],
}

/// Rows of coupled values: for each output component of a path, one row for each input channel.
#[derive(Clone, Debug)]
pub(crate) struct Couplings {
    pub channels: usize,
    /// For each output component, its one to five parts.
    pub components: Vec<Vec<Part>>,
}

impl Couplings {
    pub fn rows(&self) -> usize {
        self.channels * self.components.len()
    }
}

/// Calls a function whose const parameter is the number of parts, so that their factors stay in registers.
macro_rules! by_part_count {
    ($function:ident($isa:ident, $parts:ident, $($argument:expr),*)) => {
        match **$parts {
            [a] => $function($isa, [a], $($argument),*),
            [a, b] => $function($isa, [a, b], $($argument),*),
            [a, b, c] => $function($isa, [a, b, c], $($argument),*),
            [a, b, c, d] => $function($isa, [a, b, c, d], $($argument),*),
            [a, b, c, d, e] => $function($isa, [a, b, c, d, e], $($argument),*),
            _ => unreachable!("an input of rank 2 or less has one to five components"),
        }
    };
}

dispatch! {
    /// Fills `coupled`.
    fn couple = couple_with(couplings: &Couplings, edges: usize, harmonics: &[f32], features: &[f32], coupled: &mut [f32])
}

#[inline(always)]
fn couple_with<I: Isa>(
    isa: I,
    couplings: &Couplings,
    edges: usize,
    harmonics: &[f32],
    features: &[f32],
    coupled: &mut [f32],
) {
    let (channels, size) = (couplings.channels, couplings.channels * edges);
    for (index, parts) in couplings.components.iter().enumerate() {
        let coupled = &mut coupled[index * size..][..size];
        by_part_count!(couple_component(isa, parts, [channels, edges], harmonics, features, coupled));
    }
}

dispatch! {
    /// The transpose of [`couple`]: adds to `features` the gradient that `coupled` holds.
    fn uncouple = uncouple_with(
        couplings: &Couplings,
        edges: usize,
        harmonics: &[f32],
        coupled: &[f32],
        features: &mut [f32],
    )
}

#[inline(always)]
fn uncouple_with<I: Isa>(
    isa: I,
    couplings: &Couplings,
    edges: usize,
    harmonics: &[f32],
    coupled: &[f32],
    features: &mut [f32],
) {
    let (channels, size) = (couplings.channels, couplings.channels * edges);
    for (index, parts) in couplings.components.iter().enumerate() {
        let coupled = &coupled[index * size..][..size];
        by_part_count!(uncouple_component(isa, parts, [channels, edges], harmonics, coupled, features));
    }
}

/// What multiplies each part's feature, for one vector of edges.
#[inline(always)]
fn factors<I: Isa, const N: usize>(isa: I, parts: &[Part; N], edges: usize, harmonics: &[f32]) -> [I::Vector; N] {
    let mut factors = [isa.splat(0.0); N];
    for (factor, part) in factors.iter_mut().zip(parts) {
        let first = isa.load(harmonics, part.harmonics[0] * edges) * isa.splat(part.coefficients[0]);
        *factor = isa.load(harmonics, part.harmonics[1] * edges).mul_add(isa.splat(part.coefficients[1]), first);
    }
    factors
}

#[inline(always)]
fn check<I: Isa>(parts: &[Part], [channels, edges]: [usize; 2], features: &[f32], coupled: &[f32]) {
    assert!(edges.is_multiple_of(I::LANES) && channels * edges <= coupled.len());
    assert!(parts.iter().all(|part| (part.feature + channels) * edges <= features.len()));
}

#[inline(always)]
fn couple_component<I: Isa, const N: usize>(
    isa: I,
    parts: [Part; N],
    [channels, edges]: [usize; 2],
    harmonics: &[f32],
    features: &[f32],
    coupled: &mut [f32],
) {
    check::<I>(&parts, [channels, edges], features, coupled);
    for vector in 0..edges / I::LANES {
        let factors = factors(isa, &parts, edges, &harmonics[vector * I::LANES..]);
        for channel in 0..channels {
            let at = channel * edges + vector * I::LANES;
            // SAFETY: `check` covers every channel and edge of both arrays.
            unsafe {
                let mut sum = factors[0] * isa.read(features.as_ptr().add(parts[0].feature * edges + at));
                for k in 1..N {
                    sum = factors[k].mul_add(isa.read(features.as_ptr().add(parts[k].feature * edges + at)), sum);
                }
                isa.write(coupled.as_mut_ptr().add(at), sum);
            }
        }
    }
}

#[inline(always)]
fn uncouple_component<I: Isa, const N: usize>(
    isa: I,
    parts: [Part; N],
    [channels, edges]: [usize; 2],
    harmonics: &[f32],
    coupled: &[f32],
    features: &mut [f32],
) {
    check::<I>(&parts, [channels, edges], features, coupled);
    for vector in 0..edges / I::LANES {
        let factors = factors(isa, &parts, edges, &harmonics[vector * I::LANES..]);
        for channel in 0..channels {
            let at = channel * edges + vector * I::LANES;
            // SAFETY: `check` covers every channel and edge of both arrays.
            unsafe {
                let gradient = isa.read(coupled.as_ptr().add(at));
                for k in 0..N {
                    let place = features.as_mut_ptr().add(parts[k].feature * edges + at);
                    isa.write(place, factors[k].mul_add(gradient, isa.read(place)));
                }
            }
        }
    }
}
