//! The fields of hetero groups that no network has learned: porphyrins' ring currents, and unpaired electrons.

use nmr_molecule::geometry::fade;
use nmr_molecule::{DVec3, Hetero, Porphyrin, add_slopes, slope};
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

impl Currents {
    fn new(hetero: &Hetero, own: &Porphyrin, positions: &[DVec3]) -> Self {
        let corners = |ring: &[usize]| Vec::from_iter(ring.iter().map(|&atom| positions[atom]));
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
        Self { centre, normal, loops }
    }

    /// The slopes by its centre, its normal and its corners of a sum of isotropic shieldings, each at a point and times a
    /// factor. `moved` gets the place of each point, and the slope by it.
    fn slopes(&self, points: &[(DVec3, f64)], mut moved: impl FnMut(usize, DVec3)) -> Self {
        let loops = self.loops.iter().map(|own| (vec![DVec3::ZERO; own.0.len()], 0.0)).collect();
        let mut slopes = Self { centre: DVec3::ZERO, normal: DVec3::ZERO, loops };
        for (place, &(point, factor)) in
            points.iter().enumerate().filter(|own| own.1.0.distance(self.centre) < REACH[1])
        {
            let (outward, weight) =
                (point - self.centre, |distance| BENZENE * factor * fade(distance, REACH[0], REACH[1]));
            let (mut field, mut by_point, scale) = (DVec3::ZERO, DVec3::ZERO, weight(outward.length()));
            for ((corners, current), (by_corners, _)) in self.loops.iter().zip(&mut slopes.loops) {
                field += current * loop_field(corners, point);
                by_point -= add_loop_slopes(corners, point, scale * current * self.normal, by_corners);
            }
            let of_fading = slope(outward.length(), weight) * field.dot(self.normal) * outward.normalize_or_zero();
            (slopes.centre, slopes.normal) = (slopes.centre - of_fading, slopes.normal + scale * field);
            moved(place, by_point + of_fading);
        }
        slopes
    }
}

impl Magnetism {
    /// Adds to `gradient` the slopes by the hetero atoms of a sum of the porphyrins' isotropic shieldings, each at a point
    /// and times a factor. `moved` gets the place of a point and a slope by it, once for each porphyrin.
    pub(crate) fn add_slopes(
        hetero: &Hetero,
        positions: &[DVec3],
        points: &[(DVec3, f64)],
        gradient: &mut [DVec3],
        mut moved: impl FnMut(usize, DVec3),
    ) {
        for own in &hetero.porphyrins {
            let slopes = Currents::new(hetero, own, positions).slopes(points, &mut moved);
            let corners =
                |own: &Currents| Vec::from_iter(own.loops.iter().flat_map(|own| own.0.clone()).chain([own.centre]));
            let atoms = Vec::from_iter(
                own.pyrroles.iter().flat_map(|&ring| &hetero.rings[ring].atoms).chain(&own.inner).copied(),
            );
            let by_corners = corners(&slopes);
            gradient[atoms[0]] += by_corners.iter().sum::<DVec3>();
            add_slopes(&mut positions.to_vec(), &atoms, gradient, |positions| {
                let currents = Currents::new(hetero, own, positions);
                let moves = corners(&currents)
                    .into_iter()
                    .zip(&by_corners)
                    .map(|(corner, slope)| slope.dot(corner - positions[atoms[0]]));
                moves.sum::<f64>() + slopes.normal.dot(currents.normal)
            });
        }
    }

    /// Finds them among the hetero groups, which have their atoms at `positions`.
    pub fn new(hetero: &Hetero, positions: &[DVec3]) -> Self {
        let metals = hetero.atoms.iter().zip(positions).map(|(atom, &position)| (position, atom.anisotropy));
        let metals = metals.filter(|metal| metal.1 > 0.0).collect();
        Self { porphyrins: hetero.porphyrins.iter().map(|own| Currents::new(hetero, own, positions)).collect(), metals }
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

/// Adds to `slopes` those by each corner of [`loop_field`] along `upstream`, and gives their sum.
fn add_loop_slopes(corners: &[DVec3], point: DVec3, upstream: DVec3, slopes: &mut [DVec3]) -> DVec3 {
    let mut total = DVec3::ZERO;
    for to in 0..corners.len() {
        let from = to.checked_sub(1).unwrap_or(corners.len() - 1);
        let [a, b] = [from, to].map(|corner| corners[corner] - point);
        let (product, sum) = (a.length() * b.length(), a.length() + b.length());
        let (divisor, along) = (product * (product + a.dot(b)) + 0.1, a.cross(b).dot(upstream));
        for (corner, own, other, of_cross) in [(from, a, b, b.cross(upstream)), (to, b, a, upstream.cross(a))] {
            let of_divisor = (2.0 * product + a.dot(b)) * other.length() * own.normalize_or_zero() + product * other;
            let slope = (sum * of_cross + along * (own.normalize_or_zero() - sum * of_divisor / divisor)) / divisor;
            slopes[corner] += slope;
            total += slope;
        }
    }
    total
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
