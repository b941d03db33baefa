//! The rigid motion that carries positions and tensors from one frame to another.

use nalgebra::{Matrix3, Vector3};

use crate::Shielding;

/// A rotation, and then a translation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Superposition {
    rotation: Matrix3<f64>,
    translation: Vector3<f64>,
}

impl Default for Superposition {
    /// Moves nothing.
    fn default() -> Self {
        Self { rotation: Matrix3::identity(), translation: Vector3::zeros() }
    }
}

impl Superposition {
    /// Brings the first point of each pair nearest to the second, by least squares (Kabsch).
    ///
    /// With no points, or any that are not finite, it moves nothing.
    pub fn fit(pairs: &[[[f64; 3]; 2]]) -> Self {
        let centre = |side: usize| pairs.iter().map(|pair| Vector3::from(pair[side])).sum::<Vector3<f64>>();
        let [from, to] = [0, 1].map(|side| centre(side) / pairs.len() as f64);
        let outer = |pair: &[[f64; 3]; 2]| (Vector3::from(pair[1]) - to) * (Vector3::from(pair[0]) - from).transpose();
        let covariance: Matrix3<f64> = pairs.iter().map(outer).sum();
        let usable = !pairs.is_empty() && covariance.iter().all(|value| value.is_finite());
        let svd = usable.then(|| covariance.try_svd(true, true, f64::EPSILON, 1000)).flatten();
        let Some((left, right)) = svd.and_then(|svd| svd.u.zip(svd.v_t)) else { return Self::default() };
        let unmirrored = Vector3::new(1.0, 1.0, (left * right).determinant().signum());
        let rotation = left * Matrix3::from_diagonal(&unmirrored) * right;
        Self { rotation, translation: to - rotation * from }
    }

    /// Where a point goes.
    pub fn position(&self, point: [f64; 3]) -> [f64; 3] {
        (self.rotation * Vector3::from(point) + self.translation).into()
    }

    /// What a tensor becomes.
    pub fn tensor(&self, tensor: Shielding) -> Shielding {
        tensor.rotated(self.rotation.transpose().into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flat_group_is_turned_and_never_mirrored() {
        let moved = |[x, y, z]: [f64; 3]| [z + 5.0, x, y - 2.0];
        let fit = Superposition::fit(&[[0.0, 0.0, 0.0], [1.5, 0.0, 0.0], [2.0, 1.4, 0.0]].map(|p| [p, moved(p)]));
        let (found, expected) = (fit.position([1.0, 2.0, 3.0]), moved([1.0, 2.0, 3.0]));
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-9), "{found:?}");
        // What lay along x now lies along y.
        assert!((fit.tensor(Shielding([1.0, 0.0, 0.0, 0.0, 0.0, 0.0])).0[3] - 1.0).abs() < 1e-9);
    }
}
