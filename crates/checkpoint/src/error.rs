//! Why a file cannot be read.

/// Why bytes are not the file that was wanted.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error("damaged, or not a safetensors file: {0}")]
    Container(#[from] safetensors::SafeTensorError),
    #[error("a safetensors file from another program: it has no {0} manifest")]
    Foreign(&'static str),
    #[error("written by a newer nmr, in format {found}; this one reads up to format {newest}")]
    Newer { found: u64, newest: u64 },
    #[error("holds a {found}, not a {wanted}")]
    Kind { found: String, wanted: String },
    #[error("damaged: its manifest cannot be read: {0}")]
    Manifest(#[from] serde_json::Error),
    #[error("damaged: its contents do not match their checksum")]
    Checksum,
    #[error("the tensor {name} {fault}")]
    Tensor { name: String, fault: String },
}

impl Error {
    /// Says what is wrong with one tensor.
    pub fn tensor(name: &str, fault: impl Into<String>) -> Self {
        Self::Tensor { name: name.into(), fault: fault.into() }
    }
}
