#![doc = include_str!("../README.md")]

mod attachments;
mod charges;
mod coil;
mod corrector;
mod effects;
mod environment;
mod isotopes;
mod magnetism;
mod steps;
mod terms;
mod titration;

pub use coil::coil;
pub use corrector::{Correction, Corrector, Unknowns, sigma_of_mean};
pub use effects::effects_in_coil;
pub use isotopes::of_deuteration;
pub use magnetism::Magnetism;
pub use terms::{COLUMNS, Term, column_of, terms};

/// The version of the corrections. A checkpoint that was trained with them names it, so their values must never change.
pub const VERSION: u32 = 1;
