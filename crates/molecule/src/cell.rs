//! Periodic boxes.

use glam::{DMat3, DVec3};

/// Boxes thinner than this, in Å, are placeholders: files with no box often state 0 or 1 Å.
const THINNEST: f64 = 5.0;

/// A periodic box of any shape.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    edges: DMat3,
    inverse: DMat3,
}

impl Cell {
    /// The box with these edge vectors in Å, or `None` if they are a placeholder or enclose no volume.
    pub fn from_vectors([a, b, c]: [DVec3; 3]) -> Option<Self> {
        let edges = DMat3::from_cols(a, b, c);
        let volume = edges.determinant().abs();
        let thick = [a.cross(b), b.cross(c), c.cross(a)].iter().all(|face| volume / face.length() >= THINNEST);
        (volume.is_finite() && thick).then(|| Self { edges, inverse: edges.inverse() })
    }

    /// The box with lengths a, b, c in Å and angles α, β, γ in degrees, with a along x and b in the xy plane.
    pub fn from_parameters([a, b, c]: [f64; 3], angles: [f64; 3]) -> Option<Self> {
        let [alpha, beta, gamma] = angles.map(f64::to_radians);
        let x = beta.cos();
        let y = (alpha.cos() - x * gamma.cos()) / gamma.sin();
        let third = DVec3::new(x, y, (1.0 - x * x - y * y).sqrt());
        Self::from_vectors([a * DVec3::X, b * DVec3::new(gamma.cos(), gamma.sin(), 0.0), c * third])
    }

    /// The edge vectors in Å.
    pub fn vectors(&self) -> [DVec3; 3] {
        [self.edges.x_axis, self.edges.y_axis, self.edges.z_axis]
    }

    /// The volume in Å³.
    pub fn volume(&self) -> f64 {
        self.edges.determinant().abs()
    }

    /// The lattice vector to subtract from `vector` to bring it into the box centred on the origin.
    ///
    /// For a vector with an image shorter than half the box's thickness, that gives the shortest image.
    pub fn lattice_part(&self, vector: DVec3) -> DVec3 {
        self.edges * (self.inverse * vector).round()
    }

    /// The 27 lattice vectors that reach this box and those around it.
    pub(crate) fn surrounding(&self) -> impl Iterator<Item = DVec3> {
        let edges = self.edges;
        (0..27).map(move |k| edges * (DVec3::new(f64::from(k % 3), f64::from(k / 3 % 3), f64::from(k / 9)) - 1.0))
    }
}
