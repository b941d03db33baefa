//! Length units.

/// GROMACS's formats are in nm.
pub(crate) const ANGSTROMS_PER_NM: f64 = 10.0;
