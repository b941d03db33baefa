//! Reads the values of CPU tensors in place, for custom operations.

use candle_core::{CpuStorage, Layout, Result, Storage, Tensor, bail};

pub(crate) fn values<'a>(storage: &'a CpuStorage, layout: &Layout) -> Result<&'a [f32]> {
    match layout.contiguous_offsets() {
        Some((start, end)) => Ok(&storage.as_slice()?[start..end]),
        None => bail!("a fused operation needs contiguous tensors, not {layout:?}"),
    }
}

/// Lends the tensors' values to `read`, copying only those that are not contiguous.
pub(crate) fn with_values<const N: usize, T>(tensors: [&Tensor; N], read: impl FnOnce([&[f32]; N]) -> T) -> Result<T> {
    let tensors = tensors.into_iter().map(Tensor::contiguous).collect::<Result<Vec<_>>>()?;
    let guards: Vec<_> = tensors.iter().map(Tensor::storage_and_layout).collect();
    let mut slices = [&[][..]; N];
    for (slice, (storage, layout)) in slices.iter_mut().zip(&guards) {
        let Storage::Cpu(storage) = &**storage else { bail!("the fused form runs only on the CPU") };
        *slice = values(storage, layout)?;
    }
    Ok(read(slices))
}
