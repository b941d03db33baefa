//! The arithmetic of the fused form: small routines, each compiled for every instruction set and chosen at run time.
//!
//! A routine checks its bounds and is safe to call. Lengths that it walks in whole vectors must be multiples of
//! [`Simd::lanes`].
#![allow(unsafe_code)]

#[macro_use]
mod level;
mod buffer;
pub(crate) mod coupling;
pub(crate) mod geometry;
mod isa;
pub(crate) mod matrix;
pub(crate) mod silu;
pub(crate) mod spread;
pub(crate) mod transpose;

pub(crate) use buffer::Buffer;
pub use level::Simd;
pub(crate) mod activation;
pub(crate) mod picked;
