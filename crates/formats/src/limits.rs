//! The sizes past which a file is refused, so that damage or a gzip bomb costs only seconds.

use nmr_molecule::DVec3;

use crate::Cause;

/// The most atoms in one model or frame.
pub const ATOMS: usize = 3_000_000;

/// The most models or joined files that are added to a first, as parts of one structure.
pub const PARTS: usize = 2_000;

/// The most bonds in a topology.
pub const BONDS: usize = 4 * ATOMS;

/// The most bytes in a name, a number or an mmCIF tag.
pub const NAME_BYTES: usize = 128;

/// The most columns in an mmCIF loop or a prmtop line, and the most entries in each list of a NetCDF header.
pub const COLUMNS: usize = 1_000;

/// The most bytes in a line of text, and in a text field of an mmCIF file.
pub const LINE_BYTES: usize = 1 << 20;

/// The most bytes of text, once unpacked, in a topology or in one model with its header.
pub const MODEL_BYTES: usize = 1 << 29;

/// The most lines in a topology or in one model with its header.
pub const MODEL_LINES: usize = 20_000_000;

/// The most residues in sequences that have no structure.
pub const RESIDUES: usize = 100_000;

/// The most shifts in a list.
pub const SHIFTS: usize = 1_000_000;

/// The most bytes of a shift list, once unpacked.
pub const LIST_BYTES: usize = 1 << 27;

/// The largest size of a coordinate, in Å. Only a simulation that blew up goes further.
pub const COORDINATE: f64 = 1e7;

/// Passes an atom count that is within the limit.
pub(crate) fn atom_count(count: usize) -> Result<usize, Cause> {
    at_most(count, ATOMS, "atoms")
}

/// Passes a count of `what` that is within `limit`.
pub(crate) fn at_most(count: usize, limit: usize, what: &'static str) -> Result<usize, Cause> {
    if count <= limit { Ok(count) } else { Err(Cause::Limit { what, limit }) }
}

/// Passes the position of the atom at `index` if it is finite and within the limit.
pub(crate) fn position(index: usize, position: DVec3) -> Result<DVec3, Cause> {
    match position.to_array().into_iter().find(|value| value.is_nan() || value.abs() > COORDINATE) {
        Some(value) => Err(Cause::Coordinate { atom: index + 1, value }),
        None => Ok(position),
    }
}
