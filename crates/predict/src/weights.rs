//! Loads the checkpoint of either model.

use std::collections::BTreeMap;
use std::path::Path;

use candle_core::{DType, Device, Tensor};
use candle_nn::VarBuilder;
use nmr_checkpoint::{Array, Checkpoint};
use nmr_graph::INPUTS_VERSION;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Error;

pub(crate) fn read(path: &Path) -> Result<Vec<u8>, Error> {
    std::fs::read(path).map_err(|cause| Error::Io { path: path.into(), cause })
}

pub(crate) fn unpack<M: Serialize + DeserializeOwned>(
    name: &str,
    bytes: &[u8],
    kind: &str,
) -> Result<Checkpoint<M>, Error> {
    Checkpoint::from_bytes(bytes, kind).map_err(|cause| Error::Checkpoint { name: name.into(), cause })
}

pub(crate) fn check_version(name: &str, found: u32) -> Result<(), Error> {
    if found == INPUTS_VERSION { Ok(()) } else { Err(Error::InputsVersion { name: name.into(), found }) }
}

pub(crate) fn count(arrays: &BTreeMap<String, Array>) -> usize {
    arrays.values().map(|array| array.values.len()).sum()
}

/// Gives a network these weights, with no gradients to track.
pub fn fixed(arrays: BTreeMap<String, Array>) -> candle_core::Result<VarBuilder<'static>> {
    let tensor = |(name, array): (_, Array)| Ok((name, Tensor::from_vec(array.values, array.shape, &Device::Cpu)?));
    let tensors = arrays.into_iter().map(tensor).collect::<candle_core::Result<_>>()?;
    Ok(VarBuilder::from_tensors(tensors, DType::F32, &Device::Cpu))
}
