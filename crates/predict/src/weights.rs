//! Loads the checkpoint of either model.

use std::collections::{BTreeMap, HashMap};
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

/// A path as a shipped model's name, unless there is a file of that name.
pub(crate) fn shipped_name(path: &Path) -> Option<&str> {
    path.to_str().filter(|_| !path.is_file())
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

/// A model's tensors, on the CPU.
#[derive(Clone, Debug)]
pub(crate) struct Weights(HashMap<String, Tensor>);

impl Weights {
    pub(crate) fn new(arrays: BTreeMap<String, Array>) -> candle_core::Result<Self> {
        let tensor = |(name, array): (_, Array)| Ok((name, Tensor::from_vec(array.values, array.shape, &Device::Cpu)?));
        arrays.into_iter().map(tensor).collect::<candle_core::Result<_>>().map(Self)
    }

    pub(crate) fn arrays(&self) -> candle_core::Result<BTreeMap<String, Array>> {
        let array = |(name, tensor): (&String, &Tensor)| {
            Ok((name.clone(), Array { shape: tensor.dims().into(), values: tensor.flatten_all()?.to_vec1()? }))
        };
        self.0.iter().map(array).collect()
    }

    pub(crate) fn count(&self) -> usize {
        self.0.values().map(Tensor::elem_count).sum()
    }

    pub(crate) fn builder(&self) -> VarBuilder<'static> {
        VarBuilder::from_tensors(self.0.clone(), DType::F32, &Device::Cpu)
    }
}

/// Gives a network these weights, with no gradients to track.
pub fn fixed(arrays: BTreeMap<String, Array>) -> candle_core::Result<VarBuilder<'static>> {
    Ok(Weights::new(arrays)?.builder())
}
