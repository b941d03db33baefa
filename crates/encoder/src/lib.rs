//! The equivariant encoder: it turns each atom's labels, measurements and neighbours into [`Features`] that rotate
//! with the molecule. It knows nothing of what is read from them.
//!
//! ```
//! use candle_core::{Device, Tensor};
//! use nmr_encoder::{EdgeList, Edges, EmbeddingShape, Encoder, EncoderConfig, Features, Form, Parameters};
//!
//! let config = EncoderConfig {
//!     measurements: "1x0e".parse()?,
//!     embeddings: vec![EmbeddingShape { name: "element".into(), rows: 5, columns: 4 }],
//!     channels: 8,
//!     radial_width: 16,
//!     radial_functions: 10,
//!     connectivity: 1,
//!     cutoff: 8.0,
//!     pair: None,
//! };
//! let encoder = Encoder::new(&config, Parameters::seeded(0).builder())?;
//!
//! // Two bonded atoms.
//! let edges = Edges::new(EdgeList {
//!     offsets: vec![0, 1, 2],
//!     senders: vec![1, 0],
//!     vectors: vec![[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0]],
//!     weights: vec![1.0, 1.0],
//!     kinds: vec![0, 0],
//!     kind_descriptors: vec![vec![1.0]],
//! })?;
//! let elements = Tensor::new(&[0u32, 2], &Device::Cpu)?;
//! let scalars = Tensor::new(&[[0.5f32], [-0.5]], &Device::Cpu)?;
//! let input = encoder.embed(&[elements], &Features { scalars, vectors: None, rank2: None })?;
//!
//! let features = encoder.forward(&input, &edges, Form::Fused)?;
//! assert_eq!(features.invariants()?.dims(), [2, 24]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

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
