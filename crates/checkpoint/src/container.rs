//! The safetensors file that holds checkpoints, training runs, features and other programs' inputs alike.

use std::collections::BTreeMap;

use half::f16;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::Serialize;
use serde_json::Value;

use crate::Error;

/// Named tensors as they are stored. The file's metadata has one key, with a JSON header that states its `format`.
#[derive(Debug, Default)]
pub struct Container(BTreeMap<String, (Dtype, Vec<usize>, Vec<u8>)>);

impl Container {
    /// Adds a tensor in single precision.
    pub fn add_floats(&mut self, name: &str, shape: &[usize], values: impl IntoIterator<Item = f32>) {
        self.0.insert(name.into(), (Dtype::F32, shape.into(), values.into_iter().flat_map(f32::to_le_bytes).collect()));
    }

    pub(crate) fn add_halves(&mut self, name: &str, shape: &[usize], values: impl IntoIterator<Item = f32>) {
        let bytes = values.into_iter().flat_map(|value| f16::from_f32(value).to_le_bytes());
        self.0.insert(name.into(), (Dtype::F16, shape.into(), bytes.collect()));
    }

    /// Adds a tensor of 32-bit integers.
    pub fn add_integers(&mut self, name: &str, shape: &[usize], values: impl IntoIterator<Item = usize>) {
        let bytes = values.into_iter().flat_map(|value| (value as i32).to_le_bytes());
        self.0.insert(name.into(), (Dtype::I32, shape.into(), bytes.collect()));
    }

    /// Gives the file's contents, with `header` under `key`.
    /// # Errors
    /// Fails if a tensor's values do not fill its shape.
    pub fn to_bytes(&self, key: &str, header: &impl Serialize) -> Result<Vec<u8>, Error> {
        let views = self.0.iter().map(|(name, own)| Ok((name, TensorView::new(own.0, own.1.clone(), &own.2)?)));
        let metadata = [(key.to_owned(), serde_json::to_string(header)?)].into();
        Ok(safetensors::serialize(views.collect::<Result<Vec<_>, Error>>()?, Some(metadata))?)
    }

    /// Reads a file's tensors, and the header under `key`.
    /// # Errors
    /// Fails if the file is damaged, has no such header, or is of a format after `newest`.
    pub fn from_bytes(bytes: &[u8], key: &'static str, newest: u64) -> Result<(Self, Value), Error> {
        let (_, metadata) = SafeTensors::read_metadata(bytes)?;
        let text = metadata.metadata().as_ref().and_then(|metadata| metadata.get(key)).ok_or(Error::Foreign(key))?;
        let header: Value = serde_json::from_str(text)?;
        if let Some(found) = header["format"].as_u64().filter(|&format| format > newest) {
            return Err(Error::Newer { found, newest });
        }
        let stored = |(name, view): (_, TensorView)| (name, (view.dtype(), view.shape().into(), view.data().into()));
        Ok((Self(SafeTensors::deserialize(bytes)?.tensors().into_iter().map(stored).collect()), header))
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// The shape of a tensor, which is empty if there is none of that name.
    pub fn shape(&self, name: &str) -> &[usize] {
        self.0.get(name).map_or(&[], |tensor| &tensor.1)
    }

    /// Reads a tensor in half or single precision.
    /// # Errors
    /// Fails if it is missing, has another shape or type, or is not all finite.
    pub fn floats(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>, Error> {
        let values: Vec<_> = match self.bytes(name, shape)? {
            (Dtype::F16, bytes) => bytes.as_chunks().0.iter().map(|&own| f16::from_le_bytes(own).to_f32()).collect(),
            (Dtype::F32, bytes) => bytes.as_chunks().0.iter().map(|&own| f32::from_le_bytes(own)).collect(),
            (other, _) => return Err(Error::tensor(name, format!("is {other}, but must be F32"))),
        };
        let is_finite = values.iter().all(|value| value.is_finite());
        is_finite.then_some(values).ok_or_else(|| Error::tensor(name, "is not all finite"))
    }

    /// Reads a tensor of indices.
    /// # Errors
    /// Fails if it is missing, has another shape or type, or holds an index that is not under `limit`.
    pub fn indices(&self, name: &str, shape: &[usize], limit: usize) -> Result<Vec<usize>, Error> {
        let (dtype, bytes) = self.bytes(name, shape)?;
        let index = |&word| usize::try_from(i32::from_le_bytes(word)).ok().filter(|&index| index < limit);
        let indices: Option<_> = bytes.as_chunks().0.iter().map(index).collect();
        indices
            .filter(|_| dtype == Dtype::I32)
            .ok_or_else(|| Error::tensor(name, format!("must hold I32 under {limit}")))
    }

    fn bytes(&self, name: &str, wanted: &[usize]) -> Result<(Dtype, &[u8]), Error> {
        match self.0.get(name).ok_or_else(|| Error::tensor(name, "is missing"))? {
            (dtype, shape, bytes) if shape == wanted => Ok((*dtype, bytes)),
            (_, shape, _) => Err(Error::tensor(name, format!("is {shape:?}, but must be {wanted:?}"))),
        }
    }

    /// The CRC-32 of `text`, and of each tensor's name and bytes in the order of the names.
    pub(crate) fn checksum(&self, text: &str) -> u32 {
        let mut hasher = crc32fast::Hasher::new();
        let tensors = self.0.iter().flat_map(|(name, tensor)| [name.as_bytes(), &tensor.2]);
        [text.as_bytes()].into_iter().chain(tensors).for_each(|bytes| hasher.update(bytes));
        hasher.finalize()
    }
}
