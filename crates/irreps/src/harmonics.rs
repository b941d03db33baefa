//! Real spherical harmonics of ranks 0, 1 and 2.

/// The number of harmonics. Those of rank `l` start at index `l * l`.
pub const HARMONICS: usize = 9;

/// The harmonics of a vector's direction, each with a mean square of 1 over the sphere (e3nn's `component`
/// normalisation). The zero vector has no direction, so its harmonics of ranks 1 and 2 are zero.
pub fn harmonics(vector: [f64; 3]) -> [f64; HARMONICS] {
    let length = vector.iter().map(|component| component * component).sum::<f64>().sqrt();
    let [x, y, z] = vector.map(|component| component / length.max(1e-12));
    let [root3, root5, root15] = [3.0, 5.0, 15.0].map(f64::sqrt);
    let (axial, rhombic) = (root5 * (y * y - 0.5 * (x * x + z * z)), 0.5 * root15 * (z * z - x * x));
    [1.0, root3 * x, root3 * y, root3 * z, root15 * x * z, root15 * x * y, axial, root15 * y * z, rhombic]
}
