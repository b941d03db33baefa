//! The layout of a checkpoint.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Container, Error};

/// The version of the layout and of every manifest. Older files open, and newer ones are refused.
pub const FORMAT_VERSION: u64 = 2;
const KEY: &str = "nmr";
/// Ends the name of the tensor that lists which rows of a matrix are stored, and then how many it has in all.
const ROWS: &str = ":rows";
/// The most values that a matrix with rows left out may have, which bounds the memory that a small file can ask for.
const MOST_VALUES: usize = 1 << 24;

/// A checkpoint's tensors, by name.
pub type Arrays = BTreeMap<String, Array>;

/// A dense tensor in row-major order.
#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    /// The length of each dimension.
    pub shape: Vec<usize>,
    /// The elements.
    pub values: Vec<f32>,
}

impl Array {
    /// The rows of a matrix that are not all zero, with their numbers. Any other tensor is one row, which is kept.
    pub fn stored_rows(&self) -> impl Iterator<Item = (usize, &[f32])> {
        let keeps_all = self.shape.len() != 2;
        let width = if keeps_all { self.values.len() } else { self.shape[1] };
        let rows = self.values.chunks(width.max(1)).enumerate();
        rows.filter(move |(_, row)| keeps_all || row.iter().any(|&own| own != 0.0))
    }
}

/// How tensors are stored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Precision {
    /// Exactly.
    Single,
    /// Matrices and stacks of them in 16 bits, the former without their rows of zeros. Vectors stay exact, since biases need the digits.
    Half,
}

/// A manifest and tensors.
#[derive(Clone, Debug, PartialEq)]
pub struct Checkpoint<M> {
    /// Everything that is not a tensor.
    pub manifest: M,
    /// The tensors.
    pub tensors: Arrays,
}

#[derive(Serialize, Deserialize)]
struct Header {
    format: u64,
    kind: String,
    checksum: u32,
    manifest: String,
}

impl<M: Serialize + DeserializeOwned> Checkpoint<M> {
    /// Gives the file's contents. `kind` says what it holds, such as "shift model".
    /// # Errors
    /// Fails if a tensor's values do not fill its shape.
    pub fn to_bytes(&self, kind: &str, precision: Precision) -> Result<Vec<u8>, Error> {
        let mut file = Container::default();
        for (name, array) in &self.tensors {
            let (&[count, width], Precision::Half) = (&array.shape[..], precision) else {
                match precision == Precision::Half && array.shape.len() > 2 {
                    true => file.add_halves(name, &array.shape, array.values.clone()),
                    false => file.add_floats(name, &array.shape, array.values.iter().copied()),
                }
                continue;
            };
            let (numbers, rows): (Vec<_>, Vec<_>) = array.stored_rows().unzip();
            file.add_halves(name, &[rows.len(), width], rows.concat());
            if rows.len() < count {
                file.add_integers(&format!("{name}{ROWS}"), &[rows.len() + 1], numbers.into_iter().chain([count]));
            }
        }
        let manifest = serde_json::to_string(&self.manifest)?;
        let checksum = file.checksum(&manifest);
        file.to_bytes(KEY, &Header { format: FORMAT_VERSION, kind: kind.into(), checksum, manifest })
    }

    /// Reads a file's contents, whose manifest has not changed between formats.
    /// # Errors
    /// Fails if the file is damaged, newer than this program, or not of this `kind`.
    pub fn from_bytes(bytes: &[u8], kind: &str) -> Result<Self, Error> {
        Self::migrated(bytes, kind, |_| ())
    }

    /// Reads a file's contents. One of an older format goes through `migrate` first.
    /// # Errors
    /// Fails as [`Self::from_bytes`] does.
    pub fn migrated(bytes: &[u8], kind: &str, migrate: fn(&mut Checkpoint<Value>)) -> Result<Self, Error> {
        let (file, header) = Container::from_bytes(bytes, KEY, FORMAT_VERSION)?;
        let header: Header = serde_json::from_value(header)?;
        if header.kind != kind {
            return Err(Error::Kind { found: header.kind, wanted: kind.into() });
        } else if file.checksum(&header.manifest) != header.checksum {
            return Err(Error::Checksum);
        }
        let names = file.names().filter(|name| !name.ends_with(ROWS));
        let tensors = names.map(|name| Ok((name.into(), dense(&file, name)?))).collect::<Result<_, Error>>()?;
        if header.format == FORMAT_VERSION {
            return Ok(Self { manifest: serde_json::from_str(&header.manifest)?, tensors });
        }
        let mut old = Checkpoint { manifest: serde_json::from_str(&header.manifest)?, tensors };
        migrate(&mut old);
        Ok(Self { manifest: serde_json::from_value(old.manifest)?, tensors: old.tensors })
    }
}

/// Reads a tensor, and puts back the rows of zeros that were left out.
fn dense(file: &Container, name: &str) -> Result<Array, Error> {
    let (shape, index) = (file.shape(name), format!("{name}{ROWS}"));
    let stored = file.floats(name, shape)?;
    let (&[kept, width @ (1..)], [_]) = (shape, file.shape(&index)) else {
        return Ok(Array { shape: shape.into(), values: stored });
    };
    let rows = file.indices(&index, &[kept.saturating_add(1)], MOST_VALUES / width)?;
    let mut values = vec![0.0; rows[kept] * width];
    for (row, stored) in rows.iter().zip(stored.chunks(width)) {
        let place = values.get_mut(row * width..(row + 1) * width);
        place.ok_or_else(|| Error::tensor(&index, "names a row past the last"))?.copy_from_slice(stored);
    }
    Ok(Array { shape: vec![rows[kept], width], values })
}

#[cfg(test)]
mod tests {
    use safetensors::{Dtype, tensor::TensorView};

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
    fn rows_of_zeros_are_not_stored_and_come_back() {
        let mut table = Array { shape: vec![1000, 2], values: vec![0.0; 2000] };
        table.values[7] = 1.5;
        let checkpoint = Checkpoint { manifest: 0, tensors: [("table".into(), table)].into() };
        let bytes = checkpoint.to_bytes("model", Precision::Half).unwrap();
        assert!(bytes.len() < 400);
        assert_eq!(Checkpoint::from_bytes(&bytes, "model").unwrap(), checkpoint);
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
