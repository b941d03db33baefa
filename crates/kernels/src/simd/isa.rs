//! Operators for the vectors of `pulp`, so that a routine reads as its formula.

use std::ops::{Add, Div, Mul, Sub};

/// Adding 1.5 × 2²³ rounds a small number to an integer, which then sits in the lowest bits.
pub(crate) const ROUNDER: f32 = 12_582_912.0;

/// The token of an instruction set. It can be made only on a CPU that has the instructions.
pub(crate) trait Isa: pulp::Simd {
    const LANES: usize = Self::F32_LANES;

    #[inline(always)]
    fn splat(self, value: f32) -> Vector<Self> {
        Vector(self, self.splat_f32s(value))
    }

    /// # Safety
    /// `source` must be valid for `LANES` reads.
    #[inline(always)]
    unsafe fn read(self, source: *const f32) -> Vector<Self> {
        // SAFETY: the caller vouches for the pointer.
        Vector(self, unsafe { source.cast::<Self::f32s>().read_unaligned() })
    }

    /// # Safety
    /// `target` must be valid for `LANES` writes.
    #[inline(always)]
    unsafe fn write(self, target: *mut f32, vector: Vector<Self>) {
        // SAFETY: the caller vouches for the pointer.
        unsafe { target.cast::<Self::f32s>().write_unaligned(vector.1) }
    }

    #[inline(always)]
    fn load(self, source: &[f32], at: usize) -> Vector<Self> {
        // SAFETY: the slice has `LANES` values.
        unsafe { self.read(source[at..at + Self::LANES].as_ptr()) }
    }

    #[inline(always)]
    fn store(self, target: &mut [f32], at: usize, vector: Vector<Self>) {
        // SAFETY: the slice has `LANES` values.
        unsafe { self.write(target[at..at + Self::LANES].as_mut_ptr(), vector) }
    }

    /// Evaluates a polynomial by Horner's rule. The coefficients go from the highest power down.
    #[inline(always)]
    fn polynomial<const N: usize>(self, coefficients: [f32; N], x: Vector<Self>) -> Vector<Self> {
        let mut value = self.splat(coefficients[0]);
        for &coefficient in &coefficients[1..] {
            value = value.mul_add(x, self.splat(coefficient));
        }
        value
    }
}

impl<S: pulp::Simd> Isa for S {}

/// One register of `f32` values, with the token of its instruction set.
#[derive(Clone, Copy)]
pub(crate) struct Vector<I: Isa>(I, I::f32s);

/// Defines a method of two vectors by the function of `pulp` that does its work.
macro_rules! lanewise {
    ($visibility:vis $method:ident, $function:ident) => {
        #[inline(always)]
        $visibility fn $method(self, other: Self) -> Self {
            Self(self.0, self.0.$function(self.1, other.1))
        }
    };
    ($($operator:ident, $method:ident, $function:ident;)*) => {
        $(impl<I: Isa> $operator for Vector<I> {
            type Output = Self;
            lanewise!($method, $function);
        })*
    };
}

lanewise! { Add, add, add_f32s; Sub, sub, sub_f32s; Mul, mul, mul_f32s; Div, div, div_f32s; }

impl<I: Isa> Vector<I> {
    lanewise!(pub min, min_f32s);
    lanewise!(pub max, max_f32s);

    /// Computes `self * factor + addend`, in one instruction where there is one.
    #[inline(always)]
    pub fn mul_add(self, factor: Self, addend: Self) -> Self {
        Self(self.0, self.0.mul_add_e_f32s(self.1, factor.1, addend.1))
    }

    #[inline(always)]
    pub fn sqrt(self) -> Self {
        Self(self.0, self.0.sqrt_f32s(self.1))
    }

    /// Moves the lowest bits of each lane into its exponent field.
    #[inline(always)]
    pub fn low_bits_as_exponent(self) -> Self {
        let Self(isa, values) = self;
        let shifted = isa.wrapping_dyn_shl_u32s(isa.transmute_u32s_f32s(values), isa.splat_u32s(23));
        Self(isa, isa.transmute_f32s_u32s(shifted))
    }

    /// Sums the lanes.
    #[inline(always)]
    pub fn sum(self) -> f32 {
        self.0.reduce_sum_f32s(self.1)
    }
}
