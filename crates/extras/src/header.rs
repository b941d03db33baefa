//! The header of a file of features or of inputs: what made it, and for which structure.

use nmr_checkpoint::Container;
use nmr_graph::Producer;
use nmr_molecule::DVec3;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Error;
use crate::conformer::Keys;

const KEY: &str = "nmr_inputs";
const FORMAT: u64 = 1;
/// The tensor of each rank.
pub(crate) const RANKS: [&str; 3] = ["scalars", "vectors", "rank2"];

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Header {
    format: u64,
    /// A file of features has none.
    pub producer: Option<Producer>,
    pub structure: Keys,
    /// A JSON object that describes the tensors to people.
    #[serde(flatten)]
    notes: Value,
}

pub(crate) fn write(
    file: &Container,
    producer: Option<Producer>,
    structure: Keys,
    notes: Value,
) -> Result<Vec<u8>, Error> {
    let header = Header { format: FORMAT, producer, structure, notes };
    file.to_bytes(KEY, &header).map_err(|cause| Error::File { name: header.structure.name, cause: cause.to_string() })
}

/// The error is a cause, with no file name.
pub(crate) fn read(bytes: &[u8]) -> Result<(Container, Header), String> {
    let (file, header) = Container::from_bytes(bytes, KEY, FORMAT).map_err(|cause| match cause {
        nmr_checkpoint::Error::Foreign(_) => {
            "not a file of inputs: it does not say what made it, or for which structure".into()
        }
        nmr_checkpoint::Error::Container(_) => format!("{cause}; the helper nmr_predict.embedding converts arrays"),
        _ => cause.to_string(),
    })?;
    Ok((file, serde_json::from_value(header).map_err(|cause| format!("its header cannot be read: {cause}"))?))
}

pub(crate) fn add_points(file: &mut Container, name: &str, points: &[DVec3]) {
    file.add_floats(name, &[points.len(), 3], points.iter().flat_map(|point| point.as_vec3().to_array()));
}
