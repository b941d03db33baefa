#![doc = include_str!("../README.md")]

mod config;
mod dropout;
mod encoder;
mod features;
mod layer;
mod parameters;

pub use config::{EmbeddingShape, EncoderConfig};
pub use dropout::Dropout;
pub use encoder::Encoder;
pub use features::Features;
pub use nmr_irreps::Irreps;
pub use nmr_kernels::{Dense, Device, DeviceError, EdgeError, EdgeList, Edges, Form, PairBlock};
pub use parameters::Parameters;
