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
mod simd;
mod storage;
mod threads;

pub use convolution::{Convolution, ConvolutionShape, ConvolutionWeights, Form};
pub use dense::Dense;
pub use device::{Device, DeviceError};
pub use edges::{EdgeError, EdgeList, Edges, PairBlock};
pub use gate::gate;
pub use pairs::{PairProduct, PairWeights};
pub use simd::Simd;
pub use threads::start_threads;
