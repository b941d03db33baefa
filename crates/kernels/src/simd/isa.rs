//! One interface to the vectors of each instruction set.
//!
//! A token such as `Avx2` can be made only by detecting its features, and a vector only from its token. Holding
//! either is therefore proof that the instructions exist, which is why the arithmetic is safe.

use std::ops::{Add, Div, Mul, Sub};

/// The token of an instruction set.
pub(crate) trait Isa: Copy {
    type Vector: Vector;
    const LANES: usize;

    fn splat(self, value: f32) -> Self::Vector;

    /// # Safety
    /// `source` must be valid for `LANES` reads.
    unsafe fn read(self, source: *const f32) -> Self::Vector;

    /// # Safety
    /// `target` must be valid for `LANES` writes.
    unsafe fn write(self, target: *mut f32, vector: Self::Vector);

    #[inline(always)]
    fn load(self, source: &[f32], at: usize) -> Self::Vector {
        // SAFETY: the slice has `LANES` values.
        unsafe { self.read(source[at..at + Self::LANES].as_ptr()) }
    }

    #[inline(always)]
    fn store(self, target: &mut [f32], at: usize, vector: Self::Vector) {
        // SAFETY: the slice has `LANES` values.
        unsafe { self.write(target[at..at + Self::LANES].as_mut_ptr(), vector) }
    }

    /// Horner's rule, from the highest power down.
    #[inline(always)]
    fn polynomial<const N: usize>(self, coefficients: [f32; N], x: Self::Vector) -> Self::Vector {
        let mut value = self.splat(coefficients[0]);
        for &coefficient in &coefficients[1..] {
            value = value.mul_add(x, self.splat(coefficient));
        }
        value
    }
}

pub(crate) trait Vector:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    /// `self * factor + addend`
    fn mul_add(self, factor: Self, addend: Self) -> Self;
    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    fn sqrt(self) -> Self;
    /// Moves the lowest bits of each lane into its exponent field.
    fn low_bits_as_exponent(self) -> Self;
    /// The sum over lanes.
    fn sum(self) -> f32;
}

/// Adding 1.5 × 2²³ rounds a small number to an integer, which then sits in the lowest bits.
pub(crate) const ROUNDER: f32 = 12_582_912.0;

/// Implements both traits from one expression for each operation.
macro_rules! instruction_set {
    (
        $token:ident, $vector:ident($raw:ty), lanes: $lanes:literal,
        splat: $splat:expr, read: $read:expr, write: $write:expr,
        add: $add:expr, sub: $sub:expr, mul: $mul:expr, div: $div:expr, mul_add: $mul_add:expr,
        min: $min:expr, max: $max:expr, sqrt: $sqrt:expr, low_bits_as_exponent: $shift:expr, sum: $sum:expr,
    ) => {
        #[derive(Clone, Copy)]
        pub(crate) struct $vector($raw);

        // SAFETY, for every block below: the token or vector in hand proves that the CPU has the instruction, and
        // the callers of `read` and `write` vouch for their pointers.
        #[allow(unused_unsafe)]
        const _: () = {
            impl Isa for $token {
                type Vector = $vector;
                const LANES: usize = $lanes;
                #[inline(always)]
                fn splat(self, value: f32) -> $vector {
                    $vector(unsafe { $splat(value) })
                }
                #[inline(always)]
                unsafe fn read(self, source: *const f32) -> $vector {
                    $vector(unsafe { $read(source) })
                }
                #[inline(always)]
                unsafe fn write(self, target: *mut f32, vector: $vector) {
                    unsafe { $write(target, vector.0) }
                }
            }
            impl Vector for $vector {
                #[inline(always)]
                fn mul_add(self, factor: Self, addend: Self) -> Self {
                    Self(unsafe { $mul_add(self.0, factor.0, addend.0) })
                }
                instruction_set!(@binary min, $min);
                instruction_set!(@binary max, $max);
                #[inline(always)]
                fn sqrt(self) -> Self {
                    Self(unsafe { $sqrt(self.0) })
                }
                #[inline(always)]
                fn low_bits_as_exponent(self) -> Self {
                    Self(unsafe { $shift(self.0) })
                }
                #[inline(always)]
                fn sum(self) -> f32 {
                    unsafe { $sum(self.0) }
                }
            }
            instruction_set!(@operator $vector, Add, add, $add);
            instruction_set!(@operator $vector, Sub, sub, $sub);
            instruction_set!(@operator $vector, Mul, mul, $mul);
            instruction_set!(@operator $vector, Div, div, $div);
        };
    };
    (@operator $vector:ident, $trait:ident, $method:ident, $function:expr) => {
        impl $trait for $vector {
            type Output = Self;
            instruction_set!(@binary $method, $function);
        }
    };
    (@binary $method:ident, $function:expr) => {
        #[inline(always)]
        fn $method(self, other: Self) -> Self {
            Self(unsafe { $function(self.0, other.0) })
        }
    };
}

#[cfg(target_arch = "aarch64")]
pub(crate) use arm::Neon;
pub(crate) use scalar::Scalar;
#[cfg(target_arch = "x86_64")]
pub(crate) use x86::{Avx2, Avx512};

mod scalar {
    use super::*;

    /// Plain Rust on groups of four, which the compiler maps to whatever vectors the target always has.
    #[derive(Clone, Copy, Debug)]
    pub(crate) struct Scalar;

    type Four = [f32; 4];

    #[inline(always)]
    fn zip(operation: impl Fn(f32, f32) -> f32) -> impl Fn(Four, Four) -> Four {
        move |a, b| [operation(a[0], b[0]), operation(a[1], b[1]), operation(a[2], b[2]), operation(a[3], b[3])]
    }

    instruction_set! {
        Scalar, ScalarVector(Four), lanes: 4,
        splat: |value| [value; 4],
        read: |source: *const f32| source.cast::<Four>().read(),
        write: |target: *mut f32, values| target.cast::<Four>().write(values),
        add: zip(f32::add), sub: zip(f32::sub), mul: zip(f32::mul), div: zip(f32::div),
        mul_add: |a, b, c| zip(f32::add)(zip(f32::mul)(a, b), c),
        min: zip(f32::min), max: zip(f32::max), sqrt: |a: Four| a.map(f32::sqrt),
        low_bits_as_exponent: |a: Four| a.map(|lane| f32::from_bits(lane.to_bits() << 23)),
        sum: |a: Four| (a[0] + a[2]) + (a[1] + a[3]),
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use super::*;

    #[derive(Clone, Copy, Debug)]
    pub(crate) struct Avx2(());

    #[derive(Clone, Copy, Debug)]
    pub(crate) struct Avx512(());

    impl Avx2 {
        pub fn detect() -> Option<Self> {
            (is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")).then_some(Self(()))
        }
    }

    impl Avx512 {
        pub fn detect() -> Option<Self> {
            (Avx2::detect().is_some() && is_x86_feature_detected!("avx512f")).then_some(Self(()))
        }
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn sum_256(a: __m256) -> f32 {
        let four = _mm_add_ps(_mm256_castps256_ps128(a), _mm256_extractf128_ps::<1>(a));
        let two = _mm_add_ps(four, _mm_movehl_ps(four, four));
        _mm_cvtss_f32(_mm_add_ss(two, _mm_movehdup_ps(two)))
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn shift_256(a: __m256) -> __m256 {
        _mm256_castsi256_ps(_mm256_slli_epi32::<23>(_mm256_castps_si256(a)))
    }

    #[inline]
    #[target_feature(enable = "avx512f")]
    fn shift_512(a: __m512) -> __m512 {
        _mm512_castsi512_ps(_mm512_slli_epi32::<23>(_mm512_castps_si512(a)))
    }

    instruction_set! {
        Avx2, Avx2Vector(__m256), lanes: 8,
        splat: _mm256_set1_ps, read: _mm256_loadu_ps, write: _mm256_storeu_ps,
        add: _mm256_add_ps, sub: _mm256_sub_ps, mul: _mm256_mul_ps, div: _mm256_div_ps, mul_add: _mm256_fmadd_ps,
        min: _mm256_min_ps, max: _mm256_max_ps, sqrt: _mm256_sqrt_ps, low_bits_as_exponent: shift_256, sum: sum_256,
    }

    instruction_set! {
        Avx512, Avx512Vector(__m512), lanes: 16,
        splat: _mm512_set1_ps, read: _mm512_loadu_ps, write: _mm512_storeu_ps,
        add: _mm512_add_ps, sub: _mm512_sub_ps, mul: _mm512_mul_ps, div: _mm512_div_ps, mul_add: _mm512_fmadd_ps,
        min: _mm512_min_ps, max: _mm512_max_ps, sqrt: _mm512_sqrt_ps, low_bits_as_exponent: shift_512,
        sum: _mm512_reduce_add_ps,
    }
}

#[cfg(target_arch = "aarch64")]
mod arm {
    use std::arch::aarch64::*;

    use super::*;

    #[derive(Clone, Copy, Debug)]
    pub(crate) struct Neon(());

    impl Neon {
        pub fn detect() -> Option<Self> {
            std::arch::is_aarch64_feature_detected!("neon").then_some(Self(()))
        }
    }

    instruction_set! {
        Neon, NeonVector(float32x4_t), lanes: 4,
        splat: vdupq_n_f32, read: vld1q_f32, write: vst1q_f32,
        add: vaddq_f32, sub: vsubq_f32, mul: vmulq_f32, div: vdivq_f32, mul_add: |a, b, c| vfmaq_f32(c, a, b),
        min: vminq_f32, max: vmaxq_f32, sqrt: vsqrtq_f32,
        low_bits_as_exponent: |a| vreinterpretq_f32_u32(vshlq_n_u32::<23>(vreinterpretq_u32_f32(a))),
        sum: vaddvq_f32,
    }
}
