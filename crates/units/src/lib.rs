//! The values that stand between a network and a user: shifts and shielding tensors in ppm, fitted normalisers and
//! vocabularies.
//!
//! ```
//! use nmr_units::Normaliser;
//!
//! let normaliser = Normaliser::standardising([54.0, 58.0]);
//! assert_eq!(normaliser.normalise(58.0), 1.0);
//! assert_eq!(normaliser.restore(-1.0), 54.0);
//! ```

mod normaliser;
mod shielding;
mod superposition;
mod vocabulary;

use std::fmt;

pub use normaliser::Normaliser;
pub use shielding::{Principal, Shielding};
pub use superposition::Superposition;
pub use vocabulary::Vocabulary;

/// A chemical shift in ppm on the IUPAC (DSS) scale. It prints with three decimals.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Shift(pub f64);

impl fmt::Display for Shift {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.3}", self.0)
    }
}
