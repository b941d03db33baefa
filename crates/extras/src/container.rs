//! The layout that files of features and of inputs share: safetensors, with a JSON header in the metadata.

use std::collections::BTreeMap;

use nmr_graph::Producer;
use nmr_molecule::DVec3;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::Error;
use crate::conformer::Keys;

const KEY: &str = "nmr_inputs";
const FORMAT: u64 = 1;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Header {
    format: u64,
    /// A file of features has none.
    pub producer: Option<Producer>,
    pub structure: Keys,
    /// What describes the tensors to people.
    #[serde(flatten)]
    notes: Map<String, Value>,
}

/// The tensors of a file that is being written.
#[derive(Default)]
pub(crate) struct Writer(BTreeMap<&'static str, (Dtype, Vec<usize>, Vec<u8>)>);

impl Writer {
    /// `row` is the shape after the first axis.
    pub(crate) fn floats(&mut self, name: &'static str, row: &[usize], values: impl IntoIterator<Item = f32>) {
        self.add(name, Dtype::F32, row, values.into_iter().flat_map(f32::to_le_bytes).collect());
    }

    pub(crate) fn integers(&mut self, name: &'static str, row: &[usize], values: impl IntoIterator<Item = usize>) {
        self.add(name, Dtype::I32, row, values.into_iter().flat_map(|value| (value as i32).to_le_bytes()).collect());
    }

    pub(crate) fn points(&mut self, name: &'static str, points: impl IntoIterator<Item = DVec3>) {
        self.floats(name, &[3], points.into_iter().flat_map(|point| point.as_vec3().to_array()));
    }

    fn add(&mut self, name: &'static str, dtype: Dtype, row: &[usize], bytes: Vec<u8>) {
        let rows = bytes.len() / size_of::<f32>() / row.iter().product::<usize>();
        self.0.insert(name, (dtype, [&[rows], row].concat(), bytes));
    }

    /// `notes` is a JSON object.
    pub(crate) fn finish(self, producer: Option<Producer>, structure: Keys, notes: Value) -> Result<Vec<u8>, Error> {
        let name = structure.name.clone();
        let write = || -> Result<_, Box<dyn std::error::Error>> {
            let header = Header { format: FORMAT, producer, structure, notes: serde_json::from_value(notes)? };
            let views = self.0.iter().map(|(&name, (dtype, shape, bytes))| {
                TensorView::new(*dtype, shape.clone(), bytes).map(|view| (name, view))
            });
            let metadata = [(KEY.to_owned(), serde_json::to_string(&header)?)].into();
            Ok(safetensors::serialize(views.collect::<Result<Vec<_>, _>>()?, Some(metadata))?)
        };
        write().map_err(|cause| Error::File { name, cause: cause.to_string() })
    }
}

/// The tensors of a file that is being read. Its errors are causes, with no file name.
pub(crate) struct Reader<'a>(SafeTensors<'a>);

impl<'a> Reader<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Result<(Self, Header), String> {
        let damaged = |cause| {
            format!("damaged, or not a safetensors file ({cause}); `python -m nmr_predict.embedding` converts arrays")
        };
        let (_, metadata) = SafeTensors::read_metadata(bytes).map_err(damaged)?;
        let text = metadata.metadata().as_ref().and_then(|metadata| metadata.get(KEY));
        let text = text.ok_or("not a file of inputs: it does not say what made it, or for which structure")?;
        let unreadable = |cause| format!("its header cannot be read: {cause}");
        let header: Value = serde_json::from_str(text).map_err(unreadable)?;
        if let Some(format) = header["format"].as_u64().filter(|&format| format > FORMAT) {
            return Err(format!("written by a newer nmr, in format {format}; this one reads up to format {FORMAT}"));
        }
        Ok((
            Self(SafeTensors::deserialize(bytes).map_err(damaged)?),
            serde_json::from_value(header).map_err(unreadable)?,
        ))
    }

    /// The length of an axis, or 0 if there is no such axis or tensor.
    pub(crate) fn length(&self, name: &str, axis: usize) -> usize {
        self.0.tensor(name).ok().and_then(|view| view.shape().get(axis).copied()).unwrap_or(0)
    }

    pub(crate) fn floats(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>, String> {
        let values: Vec<_> = self.words(name, Dtype::F32, shape)?.into_iter().map(f32::from_le_bytes).collect();
        if values.iter().all(|value| value.is_finite()) { Ok(values) } else { Err(format!("{name} is not all finite")) }
    }

    /// Indices that are under `limit`.
    pub(crate) fn indices(&self, name: &str, shape: &[usize], limit: usize) -> Result<Vec<usize>, String> {
        let index = |word| usize::try_from(i32::from_le_bytes(word)).ok().filter(|&index| index < limit);
        let indices: Option<_> = self.words(name, Dtype::I32, shape)?.into_iter().map(index).collect();
        indices.ok_or_else(|| format!("{name} names an atom that the structure lacks"))
    }

    fn words(&self, name: &str, dtype: Dtype, shape: &[usize]) -> Result<Vec<[u8; 4]>, String> {
        let view = self.0.tensor(name).map_err(|_| format!("it lacks the tensor {name}"))?;
        if (view.dtype(), view.shape()) != (dtype, shape) {
            return Err(format!("{name} is {} {:?}, but must be {dtype} {shape:?}", view.dtype(), view.shape()));
        }
        Ok(view.data().as_chunks().0.to_vec())
    }
}
