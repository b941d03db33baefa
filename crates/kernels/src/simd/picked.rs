//! Adds chosen rows of one matrix to the rows of another, and back.

use super::isa::Isa;

/// List `i` is `entries[offsets[i]..offsets[i + 1]]`. An entry is a row of a table, with a factor.
#[derive(Clone, Copy)]
pub(crate) struct Lists<'a> {
    pub offsets: &'a [u32],
    pub entries: &'a [(u32, f32)],
}

dispatch! {
    /// Adds to each row of `sums` those of `table` that its list names. `widths` are the table's and the sums'.
    fn add_picked = add_picked_with(lists: Lists, table: &[f32], widths: [usize; 2], sums: &mut [f32])
}

#[inline(always)]
fn add_picked_with<I: Isa>(isa: I, lists: Lists, table: &[f32], [width, stride]: [usize; 2], sums: &mut [f32]) {
    for (sums, &[start, end]) in sums.chunks_exact_mut(stride).zip(lists.offsets.array_windows()) {
        for &(row, factor) in &lists.entries[start as usize..end as usize] {
            add_scaled(isa, &mut sums[..width], &table[row as usize * width..][..width], factor);
        }
    }
}

dispatch! {
    /// The transpose of [`add_picked`].
    fn add_spread = add_spread_with(lists: Lists, sums: &[f32], widths: [usize; 2], table: &mut [f32])
}

#[inline(always)]
fn add_spread_with<I: Isa>(isa: I, lists: Lists, sums: &[f32], [width, stride]: [usize; 2], table: &mut [f32]) {
    for (sums, &[start, end]) in sums.chunks_exact(stride).zip(lists.offsets.array_windows()) {
        for &(row, factor) in &lists.entries[start as usize..end as usize] {
            add_scaled(isa, &mut table[row as usize * width..][..width], &sums[..width], factor);
        }
    }
}

#[inline(always)]
fn add_scaled<I: Isa>(isa: I, target: &mut [f32], source: &[f32], factor: f32) {
    let ((target, target_rest), (source, source_rest)) = (I::as_mut_simd_f32s(target), I::as_simd_f32s(source));
    for (sum, &value) in target.iter_mut().zip(source) {
        *sum = isa.mul_add_e_f32s(value, isa.splat_f32s(factor), *sum);
    }
    for (sum, value) in target_rest.iter_mut().zip(source_rest) {
        *sum += factor * value;
    }
}
