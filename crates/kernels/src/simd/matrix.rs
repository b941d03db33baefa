//! Register-blocked products of small matrices, read in place with no packing.
//!
//! A tile holds at most 12 accumulators, which leaves 4 of AVX2's 16 registers for operands.

use super::isa::{Isa, Vector};

/// A row-major matrix inside a slice: its values, and the distance between rows.
#[derive(Clone, Copy)]
pub(crate) struct Rows<'a>(pub &'a [f32], pub usize);

/// A matrix with any distance between rows and between columns.
#[derive(Clone, Copy)]
pub(crate) struct Strided<'a> {
    values: &'a [f32],
    row_stride: usize,
    column_stride: usize,
}

impl<'a> Rows<'a> {
    pub fn upright(self) -> Strided<'a> {
        Strided { values: self.0, row_stride: self.1, column_stride: 1 }
    }

    pub fn transposed(self) -> Strided<'a> {
        Strided { values: self.0, row_stride: 1, column_stride: self.1 }
    }
}

/// Where a product goes: row-major values and the distance between rows.
pub(crate) enum Target<'a> {
    Set(&'a mut [f32], usize),
    Add(&'a mut [f32], usize),
}

/// The operands of a product, checked against its size.
#[derive(Clone, Copy)]
struct Operands {
    left: *const f32,
    left_strides: [usize; 2],
    right: *const f32,
    right_stride: usize,
    target: *mut f32,
    target_stride: usize,
    add: bool,
    depth: usize,
}

#[inline(always)]
fn holds(length: usize, [rows, columns]: [usize; 2], [row_stride, column_stride]: [usize; 2]) -> bool {
    rows == 0 || columns == 0 || (rows - 1) * row_stride + (columns - 1) * column_stride < length
}

impl Operands {
    #[inline(always)]
    fn new([rows, depth, columns]: [usize; 3], left: Strided, right: Rows, shape: [usize; 2], target: Target) -> Self {
        let add = matches!(target, Target::Add(..));
        let (Target::Set(target, target_stride) | Target::Add(target, target_stride)) = target;
        let left_strides = [left.row_stride, left.column_stride];
        assert!(holds(left.values.len(), [rows, depth], left_strides));
        assert!(holds(right.0.len(), shape, [right.1, 1]));
        assert!(holds(target.len(), [rows, columns], [target_stride, 1]));
        let (left, target) = (left.values.as_ptr(), target.as_mut_ptr());
        Self { left, left_strides, right: right.0.as_ptr(), right_stride: right.1, target, target_stride, add, depth }
    }
}

dispatch! {
    /// `left × right`, of size `[rows, depth, columns]`. The columns are whole vectors.
    fn multiply = multiply_with(size: [usize; 3], left: Strided, right: Rows, target: Target)
}

#[inline(always)]
fn multiply_with<I: Isa>(isa: I, size: [usize; 3], left: Strided, right: Rows, target: Target) {
    let [rows, depth, columns] = size;
    assert!(columns.is_multiple_of(I::LANES));
    let operands = Operands::new(size, left, right, [depth, columns], target);
    let mut column = 0;
    while column < columns {
        // SAFETY: the operands hold the whole product, and each panel ends at or before its last column.
        column += unsafe {
            match (columns - column) / I::LANES {
                1 => panel::<I, 1, 8>(isa, operands, rows, column),
                3 => panel::<I, 3, 4>(isa, operands, rows, column),
                _ => panel::<I, 2, 6>(isa, operands, rows, column),
            }
        };
    }
}

/// Computes `WIDTH` vectors of every row, and returns that number of columns.
#[inline(always)]
unsafe fn panel<I: Isa, const WIDTH: usize, const TALLEST: usize>(
    isa: I,
    operands: Operands,
    rows: usize,
    column: usize,
) -> usize {
    let mut row = 0;
    while row < rows {
        // Two middling tiles hide the latency of a multiply-add better than a tall one and a short one.
        let left = rows - row;
        let height = if left > TALLEST && left < 2 * TALLEST { left.div_ceil(2) } else { left.min(TALLEST) };
        // SAFETY: the tile ends at or before the last row, and the caller vouches for the columns.
        unsafe {
            match height {
                1 => tile::<I, 1, WIDTH>(isa, operands, row, column),
                2 => tile::<I, 2, WIDTH>(isa, operands, row, column),
                3 => tile::<I, 3, WIDTH>(isa, operands, row, column),
                4 => tile::<I, 4, WIDTH>(isa, operands, row, column),
                5 if TALLEST > 5 => tile::<I, 5, WIDTH>(isa, operands, row, column),
                6 if TALLEST > 6 => tile::<I, 6, WIDTH>(isa, operands, row, column),
                7 if TALLEST > 7 => tile::<I, 7, WIDTH>(isa, operands, row, column),
                _ => tile::<I, TALLEST, WIDTH>(isa, operands, row, column),
            }
        }
        row += height;
    }
    WIDTH * I::LANES
}

#[inline(always)]
#[allow(clippy::needless_range_loop)]
unsafe fn tile<I: Isa, const HEIGHT: usize, const WIDTH: usize>(isa: I, operands: Operands, row: usize, column: usize) {
    let Operands { left_strides: [row_stride, column_stride], right_stride, target_stride, .. } = operands;
    let mut left = operands.left.wrapping_add(row * row_stride);
    let mut right = operands.right.wrapping_add(column);
    let mut sums = [[isa.splat(0.0); WIDTH]; HEIGHT];
    // SAFETY: the caller keeps the tile inside the operands.
    unsafe {
        let target = operands.target.add(row * target_stride + column);
        if operands.add {
            for i in 0..HEIGHT {
                for j in 0..WIDTH {
                    sums[i][j] = isa.read(target.add(i * target_stride + j * I::LANES));
                }
            }
        }
        // Along a row, four steps share their pointers, which would otherwise cost nearly as much as the products.
        let fours = if column_stride == 1 { operands.depth / 4 } else { 0 };
        for _ in 0..fours {
            for k in 0..4 {
                step(isa, &mut sums, left.add(k), row_stride, right.add(k * right_stride));
            }
            left = left.wrapping_add(4);
            right = right.wrapping_add(4 * right_stride);
        }
        for _ in 4 * fours..operands.depth {
            step(isa, &mut sums, left, row_stride, right);
            left = left.wrapping_add(column_stride);
            right = right.wrapping_add(right_stride);
        }
        for i in 0..HEIGHT {
            for j in 0..WIDTH {
                isa.write(target.add(i * target_stride + j * I::LANES), sums[i][j]);
            }
        }
    }
}

/// Adds the product of one column of a tile's left operand with one row of its right.
#[inline(always)]
#[allow(clippy::needless_range_loop)]
unsafe fn step<I: Isa, const HEIGHT: usize, const WIDTH: usize>(
    isa: I,
    sums: &mut [[Vector<I>; WIDTH]; HEIGHT],
    left: *const f32,
    row_stride: usize,
    right: *const f32,
) {
    let mut vectors = [isa.splat(0.0); WIDTH];
    // SAFETY: the caller keeps both inside the operands.
    unsafe {
        for j in 0..WIDTH {
            vectors[j] = isa.read(right.add(j * I::LANES));
        }
        for i in 0..HEIGHT {
            let factor = isa.splat(*left.add(i * row_stride));
            for j in 0..WIDTH {
                sums[i][j] = factor.mul_add(vectors[j], sums[i][j]);
            }
        }
    }
}

dispatch! {
    /// `left × rightᵀ`, of size `[rows, depth, columns]`. The depth is whole vectors.
    fn dot_rows = dot_rows_with(size: [usize; 3], left: Rows, right: Rows, target: Target)
}

#[inline(always)]
fn dot_rows_with<I: Isa>(isa: I, size: [usize; 3], left: Rows, right: Rows, target: Target) {
    let [rows, depth, columns] = size;
    assert!(depth.is_multiple_of(I::LANES));
    let operands = Operands::new(size, left.upright(), right, [columns, depth], target);
    for column in (0..columns).step_by(4) {
        // SAFETY: the operands hold the whole product, and each panel ends at or before its last column.
        unsafe {
            match columns - column {
                1 => dot_panel::<I, 1>(isa, operands, rows, column),
                2 => dot_panel::<I, 2>(isa, operands, rows, column),
                3 => dot_panel::<I, 3>(isa, operands, rows, column),
                _ => dot_panel::<I, 4>(isa, operands, rows, column),
            }
        }
    }
}

#[inline(always)]
unsafe fn dot_panel<I: Isa, const WIDTH: usize>(isa: I, operands: Operands, rows: usize, column: usize) {
    for row in (0..rows).step_by(3) {
        // SAFETY: the tile ends at or before the last row, and the caller vouches for the columns.
        unsafe {
            match rows - row {
                1 => dot_tile::<I, 1, WIDTH>(isa, operands, row, column),
                2 => dot_tile::<I, 2, WIDTH>(isa, operands, row, column),
                _ => dot_tile::<I, 3, WIDTH>(isa, operands, row, column),
            }
        }
    }
}

#[inline(always)]
#[allow(clippy::needless_range_loop)]
unsafe fn dot_tile<I: Isa, const HEIGHT: usize, const WIDTH: usize>(
    isa: I,
    operands: Operands,
    row: usize,
    column: usize,
) {
    let Operands { left, left_strides: [left_stride, _], right, right_stride, target, target_stride, .. } = operands;
    let mut sums = [[isa.splat(0.0); WIDTH]; HEIGHT];
    // SAFETY: the caller keeps the tile inside the operands.
    unsafe {
        for step in 0..operands.depth / I::LANES {
            let mut vectors = [isa.splat(0.0); HEIGHT];
            for i in 0..HEIGHT {
                vectors[i] = isa.read(left.add((row + i) * left_stride + step * I::LANES));
            }
            for j in 0..WIDTH {
                let factor = isa.read(right.add((column + j) * right_stride + step * I::LANES));
                for i in 0..HEIGHT {
                    sums[i][j] = factor.mul_add(vectors[i], sums[i][j]);
                }
            }
        }
        for i in 0..HEIGHT {
            for j in 0..WIDTH {
                let place = target.add((row + i) * target_stride + column + j);
                *place = sums[i][j].sum() + if operands.add { *place } else { 0.0 };
            }
        }
    }
}

dispatch! {
    /// Writes the sum of each row of `width` values, which are whole vectors, to every `stride`th place of `target`.
    fn sum_rows = sum_rows_with(values: &[f32], width: usize, target: &mut [f32], stride: usize)
}

#[inline(always)]
fn sum_rows_with<I: Isa>(isa: I, values: &[f32], width: usize, target: &mut [f32], stride: usize) {
    for (index, row) in values.chunks_exact(width).enumerate() {
        let mut sum = isa.splat(0.0);
        for vector in row.chunks_exact(I::LANES) {
            sum = sum + isa.load(vector, 0);
        }
        target[index * stride] = sum.sum();
    }
}

/// Adds `source` to the start of `target`.
#[inline(always)]
pub(crate) fn add(target: &mut [f32], source: &[f32]) {
    for (sum, value) in target.iter_mut().zip(source) {
        *sum += value;
    }
}
