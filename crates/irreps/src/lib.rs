//! How features turn under rotation: irreducible representations of SO(3), real spherical harmonics, coupling
//! coefficients, and the paths of a tensor product as plain data.
//!
//! Basis, path order, weight layout and normalisation are those of e3nn 0.6. The polar axis is y, which puts the
//! components of a vector in x, y, z order. Reflections are not modelled, so every parity label is `e`.
//!
//! ```
//! use nmr_irreps::{Irreps, TensorProduct};
//!
//! let input: Irreps = "162x0e+1x1e".parse()?;
//! let output: Irreps = "36x0e+12x1e+12x2e".parse()?;
//! let product = TensorProduct::fully_connected(&input, &Irreps::harmonics(2), &output);
//! assert_eq!(input.dim(), 165);
//! assert_eq!(product.weight_count(), 9_816);
//! # Ok::<(), nmr_irreps::ParseIrrepsError>(())
//! ```

mod coupling;
mod harmonics;
mod irreps;
mod product;
mod rotation;

pub use coupling::Coupling;
pub use harmonics::{HARMONICS, harmonics};
pub use irreps::{Irreps, ParseIrrepsError, Term};
pub use product::{Path, TensorProduct};
pub use rotation::Rotation;
