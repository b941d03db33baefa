//! The arithmetic of a message layer: the [`Convolution`] over a graph's [`Edges`], the [`PairProduct`] over those
//! that are electronic pairs, and the [`gate`] after them.
//!
//! Each takes a [`Form`]. The convolution and the gate are fused for the CPU with their own backward pass, and come in
//! plain Candle operations to check that against. The fused form gives the same bits on any number of threads. This
//! crate knows no chemistry, and holds all of the project's `unsafe` code.
//!
//! ```
//! use candle_core::{DType, Device, Tensor};
//! use nmr_kernels::{Convolution, ConvolutionShape, ConvolutionWeights, EdgeList, Edges, Form, gate};
//!
//! // Atom 1 hears from atom 0, which lies 1.5 Å away along x.
//! let edges = Edges::new(EdgeList {
//!     offsets: vec![0, 0, 1],
//!     senders: vec![0],
//!     vectors: vec![[1.5, 0.0, 0.0]],
//!     weights: vec![1.0],
//!     kinds: vec![0],
//!     kind_descriptors: vec![vec![1.0]],
//! })?;
//! let shape = ConvolutionShape {
//!     inputs: [2, 0, 0],
//!     channels: 1,
//!     radial_width: 4,
//!     radial_functions: 3,
//!     connectivity: 1,
//!     cutoff: 8.0,
//! };
//! let ones = |dims: &[usize]| Tensor::ones(dims, DType::F32, &Device::Cpu);
//! let weights = ConvolutionWeights {
//!     hidden_weight: ones(&[4, 3])?,
//!     connectivity_weight: ones(&[4, 1])?,
//!     hidden_bias: ones(&[4])?,
//!     output_weight: ones(&[shape.mixing_weights(), 4])?,
//!     output_bias: ones(&[shape.mixing_weights()])?,
//!     self_interaction: ones(&[shape.self_interaction_weights()])?,
//! };
//! let output = Convolution::new(shape)?.apply(&weights, &ones(&[2, 2])?, &edges, None, Form::Fused)?;
//! let [_, vectors, _] = gate(&output, Form::Fused)?;
//!
//! let vector = vectors.get(1)?.flatten_all()?.to_vec1::<f32>()?;
//! assert!(vector[0] > 0.0 && vector[1..] == [0.0, 0.0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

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
