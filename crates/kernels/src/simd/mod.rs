//! The arithmetic of the fused form: small routines, each compiled for every instruction set and chosen at run time.
//!
//! A routine checks its bounds and is safe to call. Lengths that it walks in whole vectors must be multiples of
//! [`Simd::lanes`].
#![allow(unsafe_code)]

/// Defines `$name(simd, ..)`, which runs the always-inlined `$generic(isa, ..)` with that instruction set enabled.
macro_rules! dispatch {
    ($(#[$doc:meta])* fn $name:ident = $generic:ident($($argument:ident: $type:ty),* $(,)?)) => {
        $(#[$doc])*
        pub(crate) fn $name(simd: $crate::Simd, $($argument: $type),*) {
            use $crate::simd::{Level, isa};
            #[cfg(target_arch = "x86_64")]
            #[target_feature(enable = "avx2,fma")]
            fn avx2(isa: isa::Avx2, $($argument: $type),*) {
                $generic(isa, $($argument),*)
            }
            #[cfg(target_arch = "x86_64")]
            #[target_feature(enable = "avx512f")]
            fn avx512(isa: isa::Avx512, $($argument: $type),*) {
                $generic(isa, $($argument),*)
            }
            #[inline(never)]
            fn baseline(isa: impl isa::Isa, $($argument: $type),*) {
                $generic(isa, $($argument),*)
            }
            match simd.0 {
                Level::Scalar(isa) => baseline(isa, $($argument),*),
                #[cfg(target_arch = "aarch64")]
                Level::Neon(isa) => baseline(isa, $($argument),*),
                // SAFETY: the token exists only where the CPU has these features.
                #[cfg(target_arch = "x86_64")]
                Level::Avx2(isa) => unsafe { avx2(isa, $($argument),*) },
                // SAFETY: as above.
                #[cfg(target_arch = "x86_64")]
                Level::Avx512(isa) => unsafe { avx512(isa, $($argument),*) },
            }
        }
    };
}

mod buffer;
pub(crate) mod coupling;
pub(crate) mod geometry;
mod isa;
pub(crate) mod matrix;
pub(crate) mod silu;
pub(crate) mod spread;
pub(crate) mod transpose;

pub(crate) use buffer::Buffer;
use isa::Isa;

/// An instruction set that this CPU has.
#[derive(Clone, Copy, Debug)]
pub struct Simd(Level);

#[derive(Clone, Copy, Debug)]
enum Level {
    Scalar(isa::Scalar),
    #[cfg(target_arch = "aarch64")]
    Neon(isa::Neon),
    #[cfg(target_arch = "x86_64")]
    Avx2(isa::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(isa::Avx512),
}

impl Simd {
    /// Every instruction set that this CPU has, from plain Rust to the widest.
    pub fn available() -> Vec<Self> {
        let levels = [
            Some(Level::Scalar(isa::Scalar)),
            #[cfg(target_arch = "aarch64")]
            isa::Neon::detect().map(Level::Neon),
            #[cfg(target_arch = "x86_64")]
            isa::Avx2::detect().map(Level::Avx2),
            #[cfg(target_arch = "x86_64")]
            isa::Avx512::detect().map(Level::Avx512),
        ];
        levels.into_iter().flatten().map(Self).collect()
    }

    /// The widest instruction set that this CPU has.
    pub fn widest() -> Self {
        Self::available().pop().unwrap_or(Self(Level::Scalar(isa::Scalar)))
    }

    /// The number of `f32` values in one vector.
    pub fn lanes(self) -> usize {
        match self.0 {
            Level::Scalar(_) => isa::Scalar::LANES,
            #[cfg(target_arch = "aarch64")]
            Level::Neon(_) => isa::Neon::LANES,
            #[cfg(target_arch = "x86_64")]
            Level::Avx2(_) => isa::Avx2::LANES,
            #[cfg(target_arch = "x86_64")]
            Level::Avx512(_) => isa::Avx512::LANES,
        }
    }

    /// Rounds a length up to whole vectors.
    pub(crate) fn pad(self, length: usize) -> usize {
        length.next_multiple_of(self.lanes())
    }
}
