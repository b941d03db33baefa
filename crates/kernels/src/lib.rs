#![doc = include_str!("../README.md")]

mod convolution;
mod dense;
mod device;
mod edges;
mod fused;
mod gate;
mod gather;
mod pairs;
mod plain;
mod radial;
mod shape;
mod simd;
mod storage;

pub use convolution::{Convolution, Form};
pub use dense::Dense;
pub use device::{Device, DeviceError};
pub use edges::{EdgeError, EdgeList, Edges, PairBlock};
pub use gate::gate;
pub use pairs::{PairProduct, PairWeights};
pub use shape::{ConvolutionShape, ConvolutionWeights};
pub use simd::Simd;
