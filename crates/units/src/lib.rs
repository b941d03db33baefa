#![doc = include_str!("../README.md")]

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

/// What a model gives for one atom.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// The shift.
    pub shift: Shift,
    /// In ppm: the error that two in three measured shifts stay within.
    pub sigma: f64,
}
