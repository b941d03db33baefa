//! One safetensors file of named tensors and a versioned JSON manifest. It knows no model's layout.
//!
//! ```
//! use nmr_checkpoint::{Array, Checkpoint, Precision};
//!
//! let tensors = [("bias".to_owned(), Array { shape: vec![2], values: vec![0.5, -1.0] })].into();
//! let bytes = Checkpoint { manifest: 7, tensors }.to_bytes("example", Precision::Single)?;
//! assert_eq!(Checkpoint::<u8>::from_bytes(&bytes, "example")?.tensors["bias"].values, [0.5, -1.0]);
//! # Ok::<(), nmr_checkpoint::Error>(())
//! ```

mod file;
mod replace;

pub use file::{Array, Checkpoint, Error, FORMAT_VERSION, Precision};
pub use replace::Replacement;
