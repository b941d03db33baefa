//! Gathers rows into columns, which puts one edge in each lane.

use super::Simd;
use super::matrix::Rows;

/// Copies the first `width` values of row `pick(i)` of `source` to column `i` of `target`, for each `i < count`.
/// The rows of `target` are `stride` apart.
pub(crate) fn transpose(
    simd: Simd,
    source: Rows,
    pick: impl Fn(usize) -> usize,
    [count, width]: [usize; 2],
    target: &mut [f32],
    stride: usize,
) {
    let row = |i: usize| &source.0[pick(i) * source.1..][..width];
    match simd.0 {
        #[cfg(target_arch = "x86_64")]
        super::level::Level::Avx2(_) | super::level::Level::Avx512(_) if count >= 8 && width >= 8 => {
            // SAFETY: either token proves that the CPU has AVX2.
            unsafe { x86::transpose(row, [count, width], target, stride) }
        }
        _ => {
            for i in 0..count {
                for (j, &value) in row(i).iter().enumerate() {
                    target[j * stride + i] = value;
                }
            }
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    /// Works in blocks of 8 × 8. The last block in each direction steps back to overlap the one before it.
    #[target_feature(enable = "avx2")]
    pub fn transpose<'a>(row: impl Fn(usize) -> &'a [f32], size: [usize; 2], target: &mut [f32], stride: usize) {
        let [count, width] = size;
        assert!(count >= 8 && width >= 8 && (width - 1) * stride + count <= target.len());
        for i in (0..count).step_by(8) {
            let i = i.min(count - 8);
            let rows: [*const f32; 8] = std::array::from_fn(|k| row(i + k)[..width].as_ptr());
            for j in (0..width).step_by(8) {
                let j = j.min(width - 8);
                // SAFETY: each row has `width` values, and the assertion covers the target.
                unsafe {
                    half_block(rows, j, target.as_mut_ptr().add(j * stride + i), stride);
                    half_block(rows, j + 4, target.as_mut_ptr().add((j + 4) * stride + i), stride);
                }
            }
        }
    }

    /// Turns four values of eight rows into four rows of eight values.
    #[inline]
    #[target_feature(enable = "avx2")]
    unsafe fn half_block(rows: [*const f32; 8], at: usize, target: *mut f32, stride: usize) {
        // SAFETY: the caller vouches for four values of each row from `at`, and for four rows of the target.
        unsafe {
            let pair = |k: usize| _mm256_loadu2_m128(rows[k + 4].add(at), rows[k].add(at));
            let (a, b, c, d) = (pair(0), pair(1), pair(2), pair(3));
            let (ab_low, ab_high) = (_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b));
            let (cd_low, cd_high) = (_mm256_unpacklo_ps(c, d), _mm256_unpackhi_ps(c, d));
            _mm256_storeu_ps(target, _mm256_shuffle_ps::<0x44>(ab_low, cd_low));
            _mm256_storeu_ps(target.add(stride), _mm256_shuffle_ps::<0xee>(ab_low, cd_low));
            _mm256_storeu_ps(target.add(2 * stride), _mm256_shuffle_ps::<0x44>(ab_high, cd_high));
            _mm256_storeu_ps(target.add(3 * stride), _mm256_shuffle_ps::<0xee>(ab_high, cd_high));
        }
    }
}
