#![doc = include_str!("../README.md")]

mod convolution;
mod dense;
mod device;
mod edges;
mod fused;
mod gate;
mod gather;
mod grouped;
mod padded;
mod pairs;
mod picks;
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
pub use gather::select_rows;
pub use grouped::{Activation, WIDTH_STEP, Wiring, grouped_layer};
pub use pairs::{PairProduct, PairWeights};
pub use picks::Picks;
pub use shape::{ConvolutionShape, ConvolutionWeights};
pub use simd::Simd;
