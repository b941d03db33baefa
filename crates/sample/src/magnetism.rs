//! The fields of hetero groups that no network has learned: porphyrins' ring currents, and unpaired electrons.

use nmr_molecule::geometry::fade;
use nmr_molecule::{DVec3, Hetero};
use nmr_units::Shielding;

/// In Å: how far each loop of current lies above and below its ring.
const LOOP_HEIGHT: f64 = 0.64;
/// In ppm times Å: the shift for a unit field from each of benzene's two loops.
const BENZENE: f64 = 2.8;
/// The currents of the inner ring and of each small one, relative to benzene's, fitted to four lists of haem proteins.
const CURRENTS: [f64; 2] = [1.3, 0.85];
/// In Å from a porphyrin's centre: where its field starts to fade, and where it is gone.
const REACH: [f64; 2] = [16.0, 20.0];
/// The share of a porphyrin's field that it is uncertain by, through the motion of the atoms in it.
const UNCERTAIN: f64 = 0.2;
/// In ppm times Å³: the root mean square of the pseudocontact shift over all directions, for 10⁻³² m³ of anisotropy.
const PSEUDOCONTACT: f64 = 237.0;
/// In ppm: unpaired electrons count as moving an atom by this much or more.
const NOTICEABLE: f64 = 0.05;

/// A porphyrin in one conformation.
struct Currents {
    centre: DVec3,
    normal: DVec3,
    /// The corners of each loop, counterclockwise about the normal, and its current.
    loops: Vec<(Vec<DVec3>, f64)>,
}

/// The porphyrins and paramagnetic metals of one conformation.
pub struct Magnetism {
    porphyrins: Vec<Currents>,
    /// Each metal's position and anisotropy.
    metals: Vec<(DVec3, f64)>,
}

/// The vector area of a ring.
fn area(corners: &[DVec3]) -> DVec3 {
    corners[1..].array_windows().map(|[a, b]| (a - corners[0]).cross(b - corners[0])).sum::<DVec3>() / 2.0
}

impl Magnetism {
    /// Finds them among the hetero groups, which have their atoms at `positions`.
    pub fn new(hetero: &Hetero, positions: &[DVec3]) -> Self {
        let corners = |ring: &[usize]| Vec::from_iter(ring.iter().map(|&atom| positions[atom]));
        let currents = |own: &nmr_molecule::Porphyrin| {
            let inner = corners(&own.inner);
            let (centre, normal) = (inner.iter().sum::<DVec3>() / inner.len() as f64, area(&inner).normalize_or_zero());
            let pyrroles = own.pyrroles.iter().map(|&ring| (corners(&hetero.rings[ring].atoms), CURRENTS[1]));
            let mut loops = Vec::new();
            for (mut ring, current) in pyrroles.chain([(inner, CURRENTS[0])]) {
                if area(&ring).dot(normal) < 0.0 {
                    ring.reverse();
                }
                let at = |height: f64| (ring.iter().map(|corner| corner + height * normal).collect(), current);
                loops.extend([at(LOOP_HEIGHT), at(-LOOP_HEIGHT)]);
            }
            Currents { centre, normal, loops }
        };
        let metals = hetero.atoms.iter().zip(positions).map(|(atom, &position)| (position, atom.anisotropy));
        let metals = metals.filter(|metal| metal.1 > 0.0).collect();
        Self { porphyrins: hetero.porphyrins.iter().map(currents).collect(), metals }
    }

    /// The shielding that the porphyrins give at a point, in ppm, and the variance of its isotropic part.
    pub fn shielding(&self, point: DVec3) -> (Shielding, f64) {
        let (mut matrix, mut variance) = ([[0.0; 3]; 3], 0.0);
        for Currents { centre, normal, loops } in &self.porphyrins {
            let weight = fade(point.distance(*centre), REACH[0], REACH[1]);
            if weight > 0.0 {
                let field = loops.iter().map(|(corners, current)| current * loop_field(corners, point)).sum::<DVec3>();
                // Only the part of the magnet's field along the normal drives a current.
                let field = field * weight * BENZENE;
                (0..9).for_each(|k| matrix[k / 3][k % 3] += 3.0 * field[k / 3] * normal[k % 3]);
                variance += (UNCERTAIN * field.length()).powi(2);
            }
        }
        (Shielding::from_matrix(matrix), variance)
    }

    /// The variance that unpaired electrons give to a shift at a point, in ppm², and whether that is noticeable.
    pub fn paramagnetic(&self, point: DVec3) -> (f64, bool) {
        let size =
            |&(metal, anisotropy): &(DVec3, f64)| PSEUDOCONTACT * anisotropy / point.distance(metal).max(2.0).powi(3);
        let variance = self.metals.iter().map(|metal| size(metal).powi(2)).sum();
        (variance, variance >= NOTICEABLE * NOTICEABLE)
    }
}

/// The field of a unit current around a polygon, by Biot and Savart, in units of μ₀/4π and Å.
fn loop_field(corners: &[DVec3], point: DVec3) -> DVec3 {
    let arm = |corner: &DVec3| (corner - point, corner.distance(point));
    let (mut from, mut field) = (corners.last().map(arm).unwrap_or_default(), DVec3::ZERO);
    for to in corners.iter().map(arm) {
        // The constant levels it off on the wire itself, where only a clash puts an atom.
        let product = from.1 * to.1;
        field += from.0.cross(to.0) * (from.1 + to.1) / (product * (product + from.0.dot(to.0)) + 0.1);
        from = to;
    }
    field
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use super::*;

    #[test]
    fn a_loop_has_a_circles_field_on_its_axis_and_a_dipoles_far_away() {
        let corners: Vec<_> =
            (0..60).map(|k| TAU * f64::from(k) / 60.0).map(|a| 3.0 * DVec3::new(a.cos(), a.sin(), 0.0)).collect();
        let on_axis = loop_field(&corners, 4.0 * DVec3::Z);
        assert!(on_axis.distance(TAU * 9.0 / 125.0 * DVec3::Z) < 0.002, "{on_axis}");
        let (moment, point) = (area(&corners), DVec3::new(40.0, 10.0, 30.0));
        let dipole = (3.0 * point.normalize() * moment.dot(point.normalize()) - moment) / point.length().powi(3);
        assert!(loop_field(&corners, point).distance(dipole) < 0.01 * dipole.length());
    }
}
