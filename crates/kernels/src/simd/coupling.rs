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
    channels: usize,
    /// For each output component, its one to five parts.
    components: Vec<Vec<Part>>,
    /// How many rows of harmonics and of features the parts reach.
    reach: [usize; 2],
}

impl Couplings {
    pub fn new(channels: usize, components: Vec<Vec<Part>>) -> Self {
        let reach = components.iter().flatten().fold([0, 0], |[harmonics, features], part| {
            [harmonics.max(part.harmonics[0].max(part.harmonics[1]) + 1), features.max(part.feature + channels)]
        });
        Self { channels, components, reach }
    }

    pub fn rows(&self) -> usize {
        self.channels * self.components.len()
    }

    #[inline(always)]
    fn check<I: Isa>(&self, edges: usize, harmonics: &[f32], features: &[f32], coupled: &[f32]) {
        assert!(edges.is_multiple_of(I::LANES) && self.rows() * edges <= coupled.len());
        assert!(self.reach[0] * edges <= harmonics.len() && self.reach[1] * edges <= features.len());
    }

    /// Makes the number of parts a constant, so that their factors stay in registers.
    #[inline(always)]
    unsafe fn run<I: Isa, const FORWARD: bool>(&self, isa: I, mut arrays: Arrays<FORWARD>) {
        for parts in &self.components {
            // SAFETY: the caller has checked the arrays, and vouches that the one to be written may be.
            unsafe {
                match **parts {
                    [a] => component(isa, [a], arrays),
                    [a, b] => component(isa, [a, b], arrays),
                    [a, b, c] => component(isa, [a, b, c], arrays),
                    [a, b, c, d] => component(isa, [a, b, c, d], arrays),
                    [a, b, c, d, e] => component(isa, [a, b, c, d, e], arrays),
                    _ => unreachable!("an input of rank 2 or less has one to five components"),
                }
                arrays.coupled = arrays.coupled.add(self.channels * arrays.edges);
            }
        }
    }
}

dispatch! {
    /// Fills `coupled`.
    fn couple = couple_with(
        couplings: &Couplings,
        edges: usize,
        harmonics: &[f32],
        features: &[f32],
        coupled: &mut [f32],
    )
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
    couplings.check::<I>(edges, harmonics, features, coupled);
    let (harmonics, features, coupled) = (harmonics.as_ptr(), features.as_ptr().cast_mut(), coupled.as_mut_ptr());
    // SAFETY: the lengths are checked, and only `coupled` is written.
    unsafe { couplings.run(isa, Arrays::<true> { channels: couplings.channels, edges, harmonics, features, coupled }) }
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
    couplings.check::<I>(edges, harmonics, features, coupled);
    let (harmonics, features, coupled) = (harmonics.as_ptr(), features.as_mut_ptr(), coupled.as_ptr().cast_mut());
    // SAFETY: the lengths are checked, and only `features` is written.
    unsafe { couplings.run(isa, Arrays::<false> { channels: couplings.channels, edges, harmonics, features, coupled }) }
}

/// What multiplies each part's feature, for `WIDTH` vectors of edges.
#[inline(always)]
unsafe fn factors<I: Isa, const N: usize, const WIDTH: usize>(
    isa: I,
    parts: &[Part; N],
    edges: usize,
    harmonics: *const f32,
) -> [[Vector<I>; N]; WIDTH] {
    let mut factors = [[isa.splat(0.0); N]; WIDTH];
    for (k, Part { harmonics: [first, second], coefficients, .. }) in parts.iter().enumerate() {
        for (vector, factors) in factors.iter_mut().enumerate() {
            // SAFETY: the caller vouches for these edges of the parts' harmonics.
            let (first, second) = unsafe {
                let harmonics = harmonics.add(vector * I::LANES);
                (isa.read(harmonics.add(first * edges)), isa.read(harmonics.add(second * edges)))
            };
            factors[k] = second.mul_add(isa.splat(coefficients[1]), first * isa.splat(coefficients[0]));
        }
    }
    factors
}

/// The arrays of one output component. `FORWARD` writes `coupled`; otherwise `features` is added to.
#[derive(Clone, Copy)]
struct Arrays<const FORWARD: bool> {
    channels: usize,
    edges: usize,
    harmonics: *const f32,
    features: *mut f32,
    coupled: *mut f32,
}

/// Works two vectors of edges at a time, which with AVX2 uses each cache line once.
#[inline(always)]
unsafe fn component<I: Isa, const N: usize, const FORWARD: bool>(isa: I, parts: [Part; N], arrays: Arrays<FORWARD>) {
    let vectors = arrays.edges / I::LANES;
    // SAFETY: the caller vouches for all the edges.
    unsafe {
        for pair in 0..vectors / 2 {
            columns::<I, N, 2, FORWARD>(isa, &parts, arrays, 2 * pair * I::LANES);
        }
        if vectors % 2 == 1 {
            columns::<I, N, 1, FORWARD>(isa, &parts, arrays, (vectors - 1) * I::LANES);
        }
    }
}

#[inline(always)]
unsafe fn columns<I: Isa, const N: usize, const WIDTH: usize, const FORWARD: bool>(
    isa: I,
    parts: &[Part; N],
    Arrays { channels, edges, harmonics, features, coupled }: Arrays<FORWARD>,
    first_edge: usize,
) {
    // SAFETY: the caller vouches for `WIDTH` vectors from `first_edge`, in every row that the parts name.
    unsafe {
        let factors = factors::<I, N, WIDTH>(isa, parts, edges, harmonics.add(first_edge));
        for channel in 0..channels {
            for (vector, factors) in factors.iter().enumerate() {
                let at = channel * edges + first_edge + vector * I::LANES;
                let feature = |k: usize| features.wrapping_add(parts[k].feature * edges + at);
                if FORWARD {
                    let mut sum = factors[0] * isa.read(feature(0));
                    for (k, factor) in factors.iter().enumerate().skip(1) {
                        sum = factor.mul_add(isa.read(feature(k)), sum);
                    }
                    isa.write(coupled.add(at), sum);
                } else {
                    let gradient = isa.read(coupled.add(at));
                    for (k, factor) in factors.iter().enumerate() {
                        isa.write(feature(k), factor.mul_add(gradient, isa.read(feature(k))));
                    }
                }
            }
        }
    }
}
