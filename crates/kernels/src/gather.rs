//! Picks rows, with a backward pass that is a segmented sum.
//!
//! Candle's own backward pass is `index_add`, which on CUDA gives each column one thread for all of the rows.

use candle_core::backend::BackendStorage;
use candle_core::{CpuStorage, CudaStorage, CustomOp2, Layout, Result, Shape, Tensor, bail};

/// As `values.index_select(rows, 0)`, where `rows` is a `u32` vector.
pub(crate) fn gather(values: &Tensor, rows: &Tensor) -> Result<Tensor> {
    values.contiguous()?.apply_op2(rows, Gather)
}

/// The same, with whichever backward pass is faster on the values' device.
/// # Errors
/// Fails if a row is not there.
pub fn select_rows(values: &Tensor, rows: &Tensor) -> Result<Tensor> {
    let rows = rows.contiguous()?.to_device(values.device())?;
    if values.device().is_cpu() { values.index_select(&rows, 0) } else { gather(values, &rows) }
}

struct Gather;

fn select<S: BackendStorage>(values: &S, layout: &Layout, rows: &S, rows_layout: &Layout) -> Result<(S, Shape)> {
    let Some((_, rest)) = layout.dims().split_first() else { bail!("a scalar has no rows to gather") };
    let shape = [&[rows_layout.shape().elem_count()], rest].concat();
    Ok((values.index_select(rows, layout, rows_layout, 0)?, shape.into()))
}

impl CustomOp2 for Gather {
    fn name(&self) -> &'static str {
        "gather"
    }

    fn cpu_fwd(
        &self,
        values: &CpuStorage,
        layout: &Layout,
        rows: &CpuStorage,
        rows_layout: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        select(values, layout, rows, rows_layout)
    }

    fn cuda_fwd(
        &self,
        values: &CudaStorage,
        layout: &Layout,
        rows: &CudaStorage,
        rows_layout: &Layout,
    ) -> Result<(CudaStorage, Shape)> {
        select(values, layout, rows, rows_layout)
    }

    /// Lays the uses of each row side by side, filled up with a row of zeros, and sums them.
    fn bwd(
        &self,
        values: &Tensor,
        rows: &Tensor,
        _: &Tensor,
        upstream: &Tensor,
    ) -> Result<(Option<Tensor>, Option<Tensor>)> {
        let (rows, mut uses) = (rows.to_vec1::<u32>()?, vec![Vec::new(); values.dim(0)?]);
        (0..).zip(&rows).for_each(|(place, &row)| uses[row as usize].push(place));
        let most = uses.iter().map(Vec::len).fold(1, usize::max);
        uses.iter_mut().for_each(|places| places.resize(most, rows.len() as u32));
        let places = Tensor::new(uses.concat(), values.device())?;
        let laid_out = upstream.flatten_from(1)?.pad_with_zeros(0, 0, 1)?.contiguous()?.index_select(&places, 0)?;
        Ok((Some(laid_out.reshape((uses.len(), most, ()))?.sum(1)?.reshape(values.shape())?), None))
    }
}
