//! The layout of a checkpoint.
//!
//! The safetensors metadata has one key, `nmr`, which holds an [`Envelope`] as JSON.

use std::collections::BTreeMap;

use half::f16;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The version of the layout and of every manifest. Older files open, and newer ones are refused.
pub const FORMAT_VERSION: u64 = 1;
const KEY: &str = "nmr";

/// Why bytes are not the checkpoint that was wanted.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error("damaged, or not a safetensors file: {0}")]
    Container(#[from] safetensors::SafeTensorError),
    #[error("a safetensors file from another program: it has no nmr manifest")]
    Foreign,
    #[error("written by a newer nmr, in format {0}; this one reads up to format {FORMAT_VERSION}")]
    Newer(u64),
    #[error("holds a {found}, not a {wanted}")]
    Kind { found: String, wanted: String },
    #[error("damaged: its manifest cannot be read: {0}")]
    Manifest(#[from] serde_json::Error),
    #[error("damaged: its contents do not match their checksum")]
    Checksum,
    #[error("tensor {0} holds something other than finite half or single precision numbers")]
    Values(String),
}

/// A dense tensor in row-major order.
#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    /// The length of each dimension.
    pub shape: Vec<usize>,
    /// The elements.
    pub values: Vec<f32>,
}

/// How tensors are stored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Precision {
    /// Exactly.
    Single,
    /// Matrices in 16 bits. Vectors stay exact: they are small, and hold biases that need the digits.
    Half,
}

/// A manifest and tensors.
#[derive(Clone, Debug, PartialEq)]
pub struct Checkpoint<M> {
    /// All that is not a tensor.
    pub manifest: M,
    /// The tensors, by name.
    pub tensors: BTreeMap<String, Array>,
}

#[derive(Serialize, Deserialize)]
struct Envelope {
    format: u64,
    kind: String,
    /// The CRC-32 of the manifest's text, and of each tensor's name and bytes in the order of the names.
    checksum: u32,
    manifest: String,
}

impl<M: Serialize + DeserializeOwned> Checkpoint<M> {
    /// The file's contents. `kind` says what it holds, such as "shift model".
    pub fn to_bytes(&self, kind: &str, precision: Precision) -> Result<Vec<u8>, Error> {
        let encoded: Vec<_> = self.tensors.values().map(|array| encode(array, precision)).collect();
        let mut views = BTreeMap::new();
        for ((name, array), (dtype, bytes)) in self.tensors.iter().zip(&encoded) {
            views.insert(name.clone(), TensorView::new(*dtype, array.shape.clone(), bytes)?);
        }
        let manifest = serde_json::to_string(&self.manifest)?;
        let checksum = checksum(&manifest, &views);
        let envelope = Envelope { format: FORMAT_VERSION, kind: kind.to_owned(), checksum, manifest };
        Ok(safetensors::serialize(views, Some([(KEY.to_owned(), serde_json::to_string(&envelope)?)].into()))?)
    }

    /// Reads a file's contents, which must be of this `kind`.
    pub fn from_bytes(bytes: &[u8], kind: &str) -> Result<Self, Error> {
        let (_, header) = SafeTensors::read_metadata(bytes)?;
        let text = header.metadata().as_ref().and_then(|metadata| metadata.get(KEY)).ok_or(Error::Foreign)?;
        // The version comes first, as a newer envelope may have other fields.
        let envelope: Value = serde_json::from_str(text)?;
        if let Some(format) = envelope["format"].as_u64().filter(|&format| format > FORMAT_VERSION) {
            return Err(Error::Newer(format));
        }
        let envelope: Envelope = serde_json::from_value(envelope)?;
        if envelope.kind != kind {
            return Err(Error::Kind { found: envelope.kind, wanted: kind.to_owned() });
        }
        let views: BTreeMap<_, _> = SafeTensors::deserialize(bytes)?.tensors().into_iter().collect();
        if checksum(&envelope.manifest, &views) != envelope.checksum {
            return Err(Error::Checksum);
        }
        let decoded = views.into_iter().map(|(name, view)| match decode(&view) {
            Some(array) => Ok((name, array)),
            None => Err(Error::Values(name)),
        });
        Ok(Self { manifest: serde_json::from_str(&envelope.manifest)?, tensors: decoded.collect::<Result<_, _>>()? })
    }
}

fn encode(array: &Array, precision: Precision) -> (Dtype, Vec<u8>) {
    let values = array.values.iter();
    if precision == Precision::Half && array.shape.len() > 1 {
        (Dtype::F16, values.flat_map(|&value| f16::from_f32(value).to_le_bytes()).collect())
    } else {
        (Dtype::F32, values.flat_map(|value| value.to_le_bytes()).collect())
    }
}

fn decode(view: &TensorView) -> Option<Array> {
    let values: Vec<f32> = match view.dtype() {
        Dtype::F16 => view.data().as_chunks().0.iter().map(|&bytes| f16::from_le_bytes(bytes).to_f32()).collect(),
        Dtype::F32 => view.data().as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect(),
        _ => return None,
    };
    values.iter().all(|value| value.is_finite()).then(|| Array { shape: view.shape().to_vec(), values })
}

fn checksum(manifest: &str, views: &BTreeMap<String, TensorView>) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(manifest.as_bytes());
    for (name, view) in views {
        hasher.update(name.as_bytes());
        hasher.update(view.data());
    }
    hasher.finalize()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn example() -> Checkpoint<String> {
        let array = |shape: &[usize]| Array { shape: shape.to_vec(), values: vec![100.01, -0.3] };
        Checkpoint {
            manifest: "text".into(),
            tensors: [("b".into(), array(&[2])), ("w".into(), array(&[1, 2]))].into(),
        }
    }

    fn refusal(bytes: &[u8]) -> String {
        Checkpoint::<String>::from_bytes(bytes, "model").unwrap_err().to_string()
    }

    fn with_metadata(metadata: Option<&str>) -> Vec<u8> {
        let view = TensorView::new(Dtype::F32, vec![1], &[0; 4]).unwrap();
        safetensors::serialize([("w", view)], metadata.map(|text| [(KEY.into(), text.into())].into())).unwrap()
    }

    #[test]
    fn half_precision_rounds_matrices_alone() {
        let bytes = example().to_bytes("model", Precision::Half).unwrap();
        let tensors = Checkpoint::<String>::from_bytes(&bytes, "model").unwrap().tensors;
        assert_eq!((tensors["b"].values[0], tensors["w"].values[0]), (100.01, 100.0));
    }

    #[test]
    fn each_refusal_names_its_cause() {
        let mut bytes = example().to_bytes("model", Precision::Single).unwrap();
        assert!(refusal(&bytes[..bytes.len() - 1]).starts_with("damaged"));
        *bytes.last_mut().unwrap() ^= 1;
        assert!(refusal(&bytes).contains("checksum"));
        assert!(refusal(&with_metadata(None)).contains("another program"));
        assert!(refusal(&with_metadata(Some(r#"{"format": 99}"#))).contains("newer nmr, in format 99"));
        assert_eq!(refusal(&example().to_bytes("run", Precision::Single).unwrap()), "holds a run, not a model");
    }

    #[test]
    fn no_changed_byte_gives_other_contents() {
        let bytes = example().to_bytes("model", Precision::Single).unwrap();
        for position in 0..bytes.len() {
            let mut changed = bytes.clone();
            changed[position] ^= 1;
            assert!(Checkpoint::from_bytes(&changed, "model").ok().is_none_or(|read| read == example()), "{position}");
        }
    }
}
