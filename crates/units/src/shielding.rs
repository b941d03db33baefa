//! The symmetric shielding tensor, and the conventions for describing it.

use std::f64::consts::{SQRT_2, TAU};

use nalgebra::{Matrix3, SymmetricEigen};

/// An absolute shielding tensor in ppm: the symmetric part, as xx, xy, xz, yy, yz, zz.
///
/// A larger shielding is a smaller shift.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Shielding(pub [f64; 6]);

impl Shielding {
    /// The symmetric part of a matrix.
    pub fn from_matrix(m: [[f64; 3]; 3]) -> Self {
        Self([(0, 0), (0, 1), (0, 2), (1, 1), (1, 2), (2, 2)].map(|(i, j)| (m[i][j] + m[j][i]) / 2.0))
    }

    /// All nine components.
    pub fn matrix(self) -> [[f64; 3]; 3] {
        let [xx, xy, xz, yy, yz, zz] = self.0;
        [[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]]
    }

    /// The inverse of [`Self::isotropic`] and [`Self::traceless`].
    pub fn from_parts(isotropic: f64, [xz, xy, axial, yz, rhombic]: [f64; 5]) -> Self {
        let (yy, half_difference) = (axial / 1.5f64.sqrt(), rhombic / SQRT_2);
        let [xx, zz] = [-half_difference, half_difference].map(|part| isotropic - yy / 2.0 + part);
        Self([xx, xy / SQRT_2, xz / SQRT_2, isotropic + yy, yz / SQRT_2, zz])
    }

    /// A third of the trace.
    pub fn isotropic(self) -> f64 {
        (self.0[0] + self.0[3] + self.0[5]) / 3.0
    }

    /// The rest, in e3nn's basis for rank 2. The five have the Frobenius norm of the traceless matrix.
    pub fn traceless(self) -> [f64; 5] {
        let [xx, xy, xz, yy, yz, zz] = self.0;
        [SQRT_2 * xz, SQRT_2 * xy, 1.5f64.sqrt() * (yy - self.isotropic()), SQRT_2 * yz, (zz - xx) / SQRT_2]
    }

    /// The Frobenius norm of the traceless part.
    pub fn size(self) -> f64 {
        self.traceless().iter().map(|own| own * own).sum::<f64>().sqrt()
    }

    /// The tensor of a molecule that was turned by this matrix, which is given by rows.
    pub fn rotated(self, rotation: [[f64; 3]; 3]) -> Self {
        let transposed = Matrix3::from(rotation);
        Self::from_matrix((transposed.transpose() * Matrix3::from(self.matrix()) * transposed).into())
    }

    /// The principal values and axes. They are NaN if the tensor is not finite.
    pub fn principal(self) -> Principal {
        let Some(eigen) = SymmetricEigen::try_new(Matrix3::from(self.matrix()), f64::EPSILON, 1000) else {
            return Principal { values: [f64::NAN; 3], axes: [[f64::NAN; 3]; 3] };
        };
        let mut order = [0, 1, 2];
        order.sort_by(|&a, &b| eigen.eigenvalues[a].total_cmp(&eigen.eigenvalues[b]));
        let [first, second] = [order[0], order[1]].map(|k| {
            let axis = eigen.eigenvectors.column(k);
            axis * axis[axis.iamax()].signum()
        });
        let values = order.map(|k| eigen.eigenvalues[k]);
        Principal { values, axes: [first, second, first.cross(&second)].map(Into::into) }
    }
}

/// A tensor in its own frame. The names follow IUPAC (Harris and others, Pure Appl. Chem. 80, 59).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Principal {
    /// σ11 ≤ σ22 ≤ σ33, from the least shielded to the most.
    pub values: [f64; 3],
    /// The unit vector of each value. The first two have their largest component positive, and the set is right-handed.
    pub axes: [[f64; 3]; 3],
}

impl Principal {
    /// The tensor that has these values and axes.
    pub fn tensor(&self) -> Shielding {
        let [a, b, c] = self.values;
        let axes = Matrix3::from(self.axes);
        Shielding([a, 0.0, 0.0, b, 0.0, c]).rotated(axes.transpose().into())
    }

    /// In radians: α, β and γ of the active rotation Rz(α) Ry(β) Rz(γ) that turns x, y and z into the three axes.
    pub fn euler_angles(&self) -> [f64; 3] {
        euler_angles(self.axes)
    }

    /// In radians: the Euler angles as simulation programs take them. They turn the frame of the principal axes, in
    /// Haeberlen's order, into the molecule's.
    pub fn haeberlen_angles(&self) -> [f64; 3] {
        let [least, middle, most] = self.axes;
        let axes = if self.anisotropy() >= 0.0 { self.axes } else { [most, middle.map(|own| -own), least] };
        euler_angles(Matrix3::from(axes).transpose().into())
    }

    /// Ω = σ33 − σ11.
    pub fn span(&self) -> f64 {
        self.values[2] - self.values[0]
    }

    /// κ = 3 (σiso − σ22) / Ω, from −1 to 1.
    pub fn skew(&self) -> f64 {
        ratio(-3.0 * self.departures()[1], self.span())
    }

    /// Δσ = σzz − (σxx + σyy) / 2, in Haeberlen's order: σzz is the farthest from σiso, and σyy the nearest.
    pub fn anisotropy(&self) -> f64 {
        1.5 * self.haeberlen()[2]
    }

    /// η = (σyy − σxx) / (σzz − σiso), from 0 to 1.
    pub fn asymmetry(&self) -> f64 {
        let [xx, yy, zz] = self.haeberlen();
        ratio(yy - xx, zz)
    }

    /// The values less their mean.
    pub fn departures(&self) -> [f64; 3] {
        self.values.map(|value| value - self.values.iter().sum::<f64>() / 3.0)
    }

    fn haeberlen(&self) -> [f64; 3] {
        let [least, middle, most] = self.departures();
        if most >= -least { [least, middle, most] } else { [most, middle, least] }
    }
}

/// Of the rotation with these columns. Where β is 0 or π, γ is 0.
fn euler_angles([x, y, z]: [[f64; 3]; 3]) -> [f64; 3] {
    let tilt = z[0].hypot(z[1]);
    let [alpha, gamma] = if tilt < 1e-9 { [(-y[0]).atan2(y[1]), 0.0] } else { [z[1].atan2(z[0]), y[2].atan2(-x[2])] };
    [alpha.rem_euclid(TAU), tilt.atan2(z[2]), gamma.rem_euclid(TAU)]
}

/// An isotropic tensor has a skew and an asymmetry of zero.
fn ratio(numerator: f64, denominator: f64) -> f64 {
    if denominator.abs() < 1e-9 { 0.0 } else { numerator / denominator }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TENSOR: Shielding = Shielding([3.0, -1.0, 0.5, 7.0, 2.0, -4.0]);

    fn assert_close<const N: usize>(found: [f64; N], expected: [f64; N]) {
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-9), "{found:?} is not {expected:?}");
    }

    #[test]
    fn the_parts_give_back_the_tensor() {
        assert_close(Shielding::from_parts(TENSOR.isotropic(), TENSOR.traceless()).0, TENSOR.0);
    }

    #[test]
    fn the_traceless_part_is_in_the_basis_of_the_harmonics() {
        let direction = [0.36, -0.48, 0.8];
        let outer = Shielding::from_matrix(direction.map(|a| direction.map(|b| a * b * 7.5f64.sqrt())));
        assert_close(outer.traceless(), nmr_irreps::harmonics(direction)[4..].try_into().unwrap());
    }

    #[test]
    fn an_amide_nitrogen_has_its_textbook_description() {
        let turn = [[0.0, 0.0, 1.0], [0.8, 0.6, 0.0], [-0.6, 0.8, 0.0]];
        let principal = Shielding([20.0, 0.0, 0.0, 160.0, 0.0, 180.0]).rotated(turn).principal();
        assert_close(principal.values, [20.0, 160.0, 180.0]);
        assert_close(principal.axes[0], [0.0, 0.8, -0.6]);
        let described = [principal.span(), principal.skew(), principal.anisotropy(), principal.asymmetry()];
        assert_close(described, [160.0, -0.75, -150.0, 0.2]);
    }

    #[test]
    fn the_principal_values_and_the_euler_angles_give_back_the_tensor() {
        use nalgebra::{Rotation3, Vector3};
        for tensor in [TENSOR, Shielding([2.0, 1.0, 0.0, 3.0, 0.0, 9.0]), Shielding([5.0, 0.0, 0.0, 1.0, 0.0, 9.0])] {
            let principal = tensor.principal();
            assert_close(principal.tensor().0, tensor.0);
            let [alpha, beta, gamma] = principal.euler_angles();
            let about = |axis, angle| Rotation3::from_axis_angle(&axis, angle);
            let turn =
                about(Vector3::z_axis(), alpha) * about(Vector3::y_axis(), beta) * about(Vector3::z_axis(), gamma);
            assert_close(Principal { axes: turn.into_inner().into(), ..principal }.tensor().0, tensor.0);
        }
    }

    #[test]
    fn an_isotropic_tensor_has_no_shape() {
        let principal = Shielding::from_parts(31.0, [0.0; 5]).principal();
        assert_close([principal.span(), principal.skew(), principal.asymmetry()], [0.0; 3]);
    }
}
