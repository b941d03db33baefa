//! Looks for the pseudocontact shifts of one paramagnetic centre in the errors of a list's protons.

use nalgebra::{Matrix5, Vector5};
use nmr_molecule::{DVec3, Grid};

use crate::statistics::surprise;

/// In Å: nearer to a centre, a shift also has a contact part, and is not fitted.
pub(crate) const CONTACT: f64 = 6.0;
/// In Å: the size of a field is given at this distance. Large errors within it of each other make a cluster.
const NEAR: f64 = 10.0;
/// In Å: protons farther from that cluster are not looked at.
const REACH: f64 = 30.0;
/// The fewest errors of 2.5 error bars in a cluster.
const FEWEST: usize = 4;
/// The least rise of the log-likelihood, and the least size in ppm, which is past that of a ring that the structure lacks.
const LEAST_GAIN: f64 = 17.0;
const LEAST_SIZE: f64 = 0.25;
/// The most that one proton adds to that rise. A misplaced ring moves a few protons far, and a centre moves many.
const MOST_OF_ONE: f64 = 3.0;

/// A proton's position, and its error and error bar in ppm.
pub(crate) type Point = (DVec3, f64, f64);

/// The shifts around a centre with an anisotropic susceptibility.
#[derive(Clone, Copy)]
pub(crate) struct Field {
    pub centre: DVec3,
    components: Vector5<f64>,
    gain: f64,
}

/// The five shapes of a field, each with a root mean square of 1 at [`NEAR`].
fn shapes(offset: DVec3) -> Vector5<f64> {
    let (DVec3 { x, y, z }, root) = (offset.normalize_or_zero(), 15f64.sqrt());
    let angular = [x * y, y * z, x * z, (x * x - y * y) / 2.0, (3.0 * z * z - 1.0) / 12f64.sqrt()];
    Vector5::from(angular) * root * (NEAR / offset.length().max(CONTACT)).powi(3)
}

impl Field {
    /// In ppm.
    pub fn at(&self, position: DVec3) -> f64 {
        self.components.dot(&shapes(position - self.centre))
    }

    /// In ppm: the root mean square at 10 Å.
    pub fn size(&self) -> f64 {
        self.components.norm()
    }

    /// The best field with this centre, by least squares that are reweighted against outliers.
    fn fitted(centre: DVec3, points: &[Point]) -> Self {
        let outside = points.iter().filter(|point| point.0.distance(centre) > CONTACT);
        let rows: Vec<_> = outside.map(|&(at, error, sigma)| (shapes(at - centre) / sigma, error / sigma)).collect();
        let mut components = Vector5::zeros();
        for _ in 0..5 {
            let (mut matrix, mut right) = (Matrix5::identity() * 0.1, Vector5::zeros());
            for (shapes, z) in &rows {
                // A strong field is also less certain, since the atoms move in it.
                let variance = 1.0 + 0.02 * shapes.dot(&components).powi(2);
                let weight = (variance + (z - shapes.dot(&components)).powi(2) / 4.0).recip();
                matrix.ger(weight, shapes, shapes, 1.0);
                right.axpy(weight * z, shapes, 1.0);
            }
            components = matrix.cholesky().map_or(components, |matrix| matrix.solve(&right));
        }
        let gain = rows
            .iter()
            .map(|(shapes, z)| (surprise(*z) - surprise(z - shapes.dot(&components))).min(MOST_OF_ONE))
            .sum();
        Self { centre, components, gain }
    }

    /// The best of the fields whose centres are up to `reach` steps away along each axis.
    fn best_near(centre: DVec3, step: f64, reach: i32, points: &[Point]) -> Option<Self> {
        let steps = || (-reach..=reach).map(|count| f64::from(count) * step);
        let offsets = steps().flat_map(|x| steps().flat_map(move |y| steps().map(move |z| DVec3::new(x, y, z))));
        offsets.map(|offset| Self::fitted(centre + offset, points)).max_by(|a, b| a.gain.total_cmp(&b.gain))
    }

    /// The field that explains the errors, if one does.
    pub fn find(points: &[Point]) -> Option<Self> {
        let large: Vec<_> = points.iter().filter(|point| point.1.abs() > 2.5 * point.2).collect();
        let grid = Grid::new(large.iter().map(|point| point.0).enumerate(), NEAR);
        let cluster = |point: &&Point| {
            let (mut count, mut weight, mut sum) = (0, 0.0, DVec3::ZERO);
            grid.for_each_near(point.0, NEAR, |other, _| {
                let own = large[other].1.abs().min(3.0);
                (count, weight, sum) = (count + 1, weight + own, sum + own * large[other].0);
            });
            (count >= FEWEST && weight >= FEWEST as f64).then_some((weight, sum / weight))
        };
        let (_, middle) = large.iter().filter_map(cluster).max_by(|a, b| a.0.total_cmp(&b.0))?;
        let points: Vec<_> = points.iter().copied().filter(|point| point.0.distance(middle) < REACH).collect();
        let mut best = Self::best_near(middle, 3.5, 2, &points)?;
        for step in [2.0, 1.2, 0.7, 0.4] {
            best = Self::best_near(best.centre, step, 1, &points).filter(|own| own.gain > LEAST_GAIN / 4.0)?;
        }
        Some(best).filter(|best| best.gain > LEAST_GAIN && best.size() > LEAST_SIZE)
    }
}
