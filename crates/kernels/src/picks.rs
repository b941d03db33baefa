//! Sums of chosen rows of a matrix: a lookup, a pooling or a weighted mean over neighbours.

use std::ops::Range;
use std::sync::Arc;

use candle_core::{CpuStorage, CustomOp1, Layout, Result, Shape, Tensor, bail};

use crate::gather::gather;
use crate::simd::picked::{Lists, add_picked, add_spread};
use crate::storage::{values, with_values};
use crate::{Form, Simd};

/// For each row of a result, the rows of a matrix that it sums, each with a factor. Clones share them.
#[derive(Clone, Debug)]
pub struct Picks {
    offsets: Arc<[u32]>,
    entries: Arc<[(u32, f32)]>,
    /// The rows that a matrix must have.
    reach: usize,
}

impl Picks {
    /// Takes a list of rows with their factors for each row of the result.
    pub fn weighted<L: IntoIterator<Item = (u32, f32)>>(lists: impl IntoIterator<Item = L>) -> Self {
        let (mut offsets, mut entries) = (vec![0], Vec::new());
        for list in lists {
            entries.extend(list);
            offsets.push(entries.len() as u32);
        }
        let reach = entries.iter().map(|entry: &(u32, f32)| entry.0 as usize + 1).max().unwrap_or(0);
        Self { offsets: offsets.into(), entries: entries.into(), reach }
    }

    /// The same, where every factor is 1.
    pub fn new<L: IntoIterator<Item = u32>>(lists: impl IntoIterator<Item = L>) -> Self {
        Self::weighted(lists.into_iter().map(|list| list.into_iter().map(|row| (row, 1.0))))
    }

    /// The rows of the result.
    pub fn rows(&self) -> usize {
        self.offsets.len() - 1
    }

    pub(crate) fn lists(&self, rows: Range<usize>) -> Lists<'_> {
        Lists { offsets: &self.offsets[rows.start..=rows.end], entries: &self.entries }
    }

    pub(crate) fn check(&self, matrix: &Tensor) -> Result<()> {
        if matrix.dims2()?.0 < self.reach || matrix.dim(1)? == 0 {
            bail!("{} rows are picked from, but the matrix is {:?}", self.reach, matrix.dims());
        }
        Ok(())
    }

    /// Sums the rows of `matrix`.
    /// # Errors
    /// Fails if it lacks one of them.
    pub fn sum(&self, matrix: &Tensor, form: Form) -> Result<Tensor> {
        self.check(matrix)?;
        if form == Form::Fused {
            return matrix.contiguous()?.apply_op1(self.clone());
        }
        // Entries with no factor bring every list up to the same length.
        let longest = self.offsets.array_windows().map(|[start, end]| (end - start) as usize).fold(1, usize::max);
        let mut entries = Vec::with_capacity(longest * self.rows());
        for (row, &[start, end]) in self.offsets.array_windows().enumerate() {
            entries.extend(&self.entries[start as usize..end as usize]);
            entries.resize((row + 1) * longest, ((row % matrix.dim(0)?.max(1)) as u32, 0.0));
        }
        let (rows, factors): (Vec<_>, Vec<_>) = entries.into_iter().unzip();
        let factors = Tensor::from_vec(factors, (self.rows(), longest, 1), matrix.device())?;
        let picked = gather(matrix, &Tensor::new(rows, matrix.device())?)?;
        picked.reshape((self.rows(), longest, matrix.dim(1)?))?.broadcast_mul(&factors)?.sum(1)
    }
}

impl CustomOp1 for Picks {
    fn name(&self) -> &'static str {
        "picks"
    }

    fn cpu_fwd(&self, matrix: &CpuStorage, layout: &Layout) -> Result<(CpuStorage, Shape)> {
        let width = layout.shape().dims2()?.1;
        let mut sums = vec![0.0; self.rows() * width];
        add_picked(Simd::widest(), self.lists(0..self.rows()), values(matrix, layout)?, [width; 2], &mut sums);
        Ok((CpuStorage::F32(sums), (self.rows(), width).into()))
    }

    fn bwd(&self, matrix: &Tensor, _: &Tensor, upstream: &Tensor) -> Result<Option<Tensor>> {
        let (mut gradient, width) = (vec![0.0; matrix.elem_count()], matrix.dim(1)?);
        with_values([upstream], |[upstream]| {
            add_spread(Simd::widest(), self.lists(0..self.rows()), upstream, [width; 2], &mut gradient);
        })?;
        Tensor::from_vec(gradient, matrix.shape(), matrix.device()).map(Some)
    }
}
