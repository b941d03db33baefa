//! Internal coordinates. Lengths are in Å and angles in radians.

use glam::DVec3;

/// The cosine and sine of the torsion from `near` to `far` about `axis`, right-handed as in IUPAC's convention.
///
/// Both are zero where the torsion is undefined.
pub fn torsion_between(near: DVec3, axis: DVec3, far: DVec3) -> [f64; 2] {
    let axis = axis.normalize_or_zero();
    let [near, far] = [near, far].map(|arm| arm.reject_from_normalized(axis).normalize_or_zero());
    [near.dot(far), near.cross(far).dot(axis)]
}

/// The cosine and sine of the torsion a–b–c–d.
pub fn torsion([a, b, c, d]: [DVec3; 4]) -> [f64; 2] {
    torsion_between(a - b, c - b, d - c)
}

/// The point d at `length` from c, with `angle` b–c–d and `torsion` a–b–c–d.
pub fn place(path: [DVec3; 3], length: f64, angle: f64, torsion: f64) -> DVec3 {
    placer(path, length, angle)(torsion)
}

/// As [`place`], for any torsion.
#[inline]
pub(crate) fn placer([a, b, c]: [DVec3; 3], length: f64, angle: f64) -> impl Fn(f64) -> DVec3 {
    let axis = (c - b).normalize_or_zero();
    let (zero, (sin, cos)) = ((a - b).reject_from_normalized(axis).normalize_or_zero(), angle.sin_cos());
    move |torsion| c + length * ((zero * torsion.cos() + axis.cross(zero) * torsion.sin()) * sin - axis * cos)
}

/// One up to `start`, zero from `end`, and a smooth step between them.
#[inline]
pub fn fade(value: f64, start: f64, end: f64) -> f64 {
    let t = ((end - value) / (end - start)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// Positive where `second` lies a right-handed third of a turn from `first`, about the bond from `parent` to `centre`.
pub(crate) fn handedness([parent, centre, first, second]: [DVec3; 4]) -> f64 {
    (first - centre).cross(parent - centre).dot(second - centre)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clockwise_quarter_turn_is_positive() {
        let [cos, sin] = torsion([DVec3::X, DVec3::ZERO, DVec3::Z, DVec3::Z + DVec3::Y]);
        assert!(cos.abs() < 1e-12 && (sin - 1.0).abs() < 1e-12);
    }

    #[test]
    fn a_placed_point_has_its_internal_coordinates() {
        let [a, b, c] = [DVec3::new(1.0, 2.0, 0.5), DVec3::new(0.2, 1.0, 0.0), DVec3::new(0.5, -0.3, 0.7)];
        let d = place([a, b, c], 1.5, 1.9, -1.1);
        let [cos, sin] = torsion([a, b, c, d]);
        assert!((d.distance(c) - 1.5).abs() < 1e-12);
        assert!(((b - c).angle_between(d - c) - 1.9).abs() < 1e-6);
        assert!((sin.atan2(cos) + 1.1).abs() < 1e-12);
    }
}
