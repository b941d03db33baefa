//! Rotations and their action on each rank.

use crate::Coupling;

/// A proper rotation of space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rotation([[f64; 3]; 3]);

impl Rotation {
    /// The right-handed turn about a vector by its length in radians.
    pub fn from_scaled_axis(vector: [f64; 3]) -> Self {
        let angle = vector.iter().map(|component| component * component).sum::<f64>().sqrt();
        let [x, y, z] = vector.map(|component| component / angle.max(f64::MIN_POSITIVE));
        let (sin, cos) = angle.sin_cos();
        let versine = 1.0 - cos;
        Self([
            [versine * x * x + cos, versine * x * y - sin * z, versine * x * z + sin * y],
            [versine * x * y + sin * z, versine * y * y + cos, versine * y * z - sin * x],
            [versine * x * z - sin * y, versine * y * z + sin * x, versine * z * z + cos],
        ])
    }

    /// The rotated vector.
    pub fn apply(&self, vector: [f64; 3]) -> [f64; 3] {
        self.0.map(|row| row[0] * vector[0] + row[1] * vector[1] + row[2] * vector[2])
    }

    /// The rows of the Wigner D matrix, which rotates the components of one channel of this rank.
    pub fn wigner_d(&self, rank: usize) -> Vec<Vec<f64>> {
        (1..=rank).fold(vec![vec![1.0]], |lower, rank| self.raise(&lower, rank))
    }

    /// Projects the product of the matrices of ranks `rank - 1` and 1 on to `rank`.
    fn raise(&self, lower: &[Vec<f64>], rank: usize) -> Vec<Vec<f64>> {
        let components = 2 * rank + 1;
        let coupling = Coupling::new([rank - 1, 1, rank]);
        let mut matrix = vec![vec![0.0; components]; components];
        for &([i, j, row], left) in coupling.entries() {
            for &([k, l, column], right) in coupling.entries() {
                matrix[row][column] += components as f64 * left * lower[i][k] * self.0[j][l] * right;
            }
        }
        matrix
    }
}
