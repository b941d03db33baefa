//! The slopes of a quantity by the atoms' positions.

use glam::DVec3;

use crate::Conformation;

/// In Å: the step of a difference. In double precision, the slope then has about six right digits.
const STEP: f64 = 1e-6;

/// The slopes of some quantity by the positions of a [`Conformation`], per Å.
#[derive(Clone, Debug, Default)]
pub struct Gradient {
    /// One for each atom.
    pub positions: Vec<DVec3>,
    /// One for each of the topology's hetero atoms.
    pub hetero_positions: Vec<DVec3>,
}

impl Gradient {
    /// That of a constant.
    pub fn zeros(conformation: &Conformation) -> Self {
        let zeros = |like: &[DVec3]| vec![DVec3::ZERO; like.len()];
        Self { positions: zeros(&conformation.positions), hetero_positions: zeros(&conformation.hetero_positions) }
    }
}

/// Adds to `gradient` the slopes of `value`, which reads only `atoms` of the positions, and which moving all of those
/// together does not change. The positions end as they were.
///
/// It takes differences, which for a function of a few atoms cost little and need no second copy of its formula.
pub fn add_slopes(positions: &mut [DVec3], atoms: &[usize], gradient: &mut [DVec3], value: impl Fn(&[DVec3]) -> f64) {
    let start = value(positions);
    for (_, &atom) in atoms.iter().enumerate().filter(|&(place, atom)| place > 0 && !atoms[..place].contains(atom)) {
        let at = positions[atom];
        let slope = DVec3::from(DVec3::AXES.map(|axis| {
            positions[atom] = at + STEP * axis;
            (value(positions) - start) / STEP
        }));
        positions[atom] = at;
        gradient[atom] += slope;
        gradient[atoms[0]] -= slope;
    }
}

/// The slope of a function of one number that is of the order of 1.
pub fn slope(at: f64, value: impl Fn(f64) -> f64) -> f64 {
    (value(at + STEP) - value(at - STEP)) / (2.0 * STEP)
}
