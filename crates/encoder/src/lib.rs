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
pub use nmr_kernels::{
    Activation, Dense, Device, DeviceError, EdgeError, EdgeList, Edges, Form, PairBlock, Picks, WIDTH_STEP, Wiring,
    grouped_layer, select_rows,
};
pub use parameters::Parameters;
