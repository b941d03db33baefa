//! Chooses an instruction set at run time.

use super::isa::Isa;

/// An instruction set that this CPU has.
#[derive(Clone, Copy, Debug)]
pub struct Simd(pub(super) Level);

#[derive(Clone, Copy, Debug)]
pub(super) enum Level {
    /// Plain Rust on groups of four, which the compiler maps to whatever vectors the target always has.
    Scalar(pulp::Scalar128b),
    #[cfg(target_arch = "aarch64")]
    Neon(pulp::aarch64::Neon),
    #[cfg(target_arch = "x86_64")]
    Avx2(pulp::x86::V3),
    #[cfg(target_arch = "x86_64")]
    Avx512(pulp::x86::V4),
}

/// Runs `work` with an instruction set enabled. The bound keeps a closure from being called through a shim, which would
/// be compiled without those instructions.
#[inline(always)]
pub(super) fn run<R>(isa: impl Isa, work: impl FnOnce() -> R) -> R {
    isa.vectorize(work)
}

/// Defines `$name(simd, ..)`, which runs the always-inlined `$generic(isa, ..)` with that instruction set enabled.
macro_rules! dispatch {
    ($(#[$doc:meta])* fn $name:ident = $generic:ident($($argument:ident: $type:ty),* $(,)?)) => {
        $(#[$doc])*
        pub(crate) fn $name(simd: $crate::Simd, $($argument: $type),*) {
            use $crate::simd::level::{Level, run};
            match simd.0 {
                Level::Scalar(isa) => run(isa, #[inline(never)] move || $generic(isa, $($argument),*)),
                #[cfg(target_arch = "aarch64")]
                Level::Neon(isa) => run(isa, #[inline(always)] move || $generic(isa, $($argument),*)),
                #[cfg(target_arch = "x86_64")]
                Level::Avx2(isa) => run(isa, #[inline(always)] move || $generic(isa, $($argument),*)),
                #[cfg(target_arch = "x86_64")]
                Level::Avx512(isa) => run(isa, #[inline(always)] move || $generic(isa, $($argument),*)),
            }
        }
    };
}

impl Simd {
    /// Lists every instruction set that this CPU has, from plain Rust to the widest.
    pub fn available() -> Vec<Self> {
        let levels = [
            Some(Level::Scalar(pulp::Scalar128b)),
            #[cfg(target_arch = "aarch64")]
            pulp::aarch64::Neon::try_new().map(Level::Neon),
            #[cfg(target_arch = "x86_64")]
            pulp::x86::V3::try_new().map(Level::Avx2),
            #[cfg(target_arch = "x86_64")]
            pulp::x86::V4::try_new().map(Level::Avx512),
        ];
        levels.into_iter().flatten().map(Self).collect()
    }

    /// Picks the widest instruction set that this CPU has.
    pub fn widest() -> Self {
        Self::available().pop().unwrap_or(Self(Level::Scalar(pulp::Scalar128b)))
    }

    /// The number of `f32` values in one vector.
    pub fn lanes(self) -> usize {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Level::Avx2(_) => pulp::x86::V3::LANES,
            #[cfg(target_arch = "x86_64")]
            Level::Avx512(_) => pulp::x86::V4::LANES,
            _ => pulp::Scalar128b::LANES,
        }
    }

    /// Rounds a length up to whole vectors.
    pub(crate) fn pad(self, length: usize) -> usize {
        length.next_multiple_of(self.lanes())
    }
}
