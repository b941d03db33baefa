//! Between tensors in ppm and the six values that the network gives.

use std::array::from_fn;
use std::collections::BTreeMap;

use nmr_units::{Normaliser, Shielding};
use serde::{Deserialize, Serialize};

/// One isotropic value and five of rank 2.
pub const COMPONENTS: usize = 6;
/// A class's isotropic spread is drawn towards its element's, as if by this many more labels.
const PRIOR: f64 = 5.0;
/// In ppm. A class with one label has no spread at all.
const SMALLEST_SCALE: f64 = 0.05;

/// The fitted centre and scales of one class of atoms.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TargetNormaliser {
    /// For the isotropic part.
    pub isotropic: Normaliser,
    /// The RMS of the five rank-2 components. They share it and have no centre, so that they rotate as they should.
    pub traceless: f32,
}

impl TargetNormaliser {
    /// Fits one to each class that has labels. A class is written `RESIDUE:ATOM`.
    pub fn fit(labels: impl IntoIterator<Item = (String, Shielding)>) -> BTreeMap<String, Self> {
        let mut classes: BTreeMap<_, Vec<_>> = BTreeMap::new();
        labels.into_iter().for_each(|(class, tensor)| classes.entry(class).or_default().push(tensor));
        let element = |class: &str| class.rsplit(':').next().and_then(|atom| atom.chars().next());
        // For each class: the count, the mean, and the sum of squares about it.
        let moments = |tensors: &[Shielding]| {
            let mean = tensors.iter().map(|tensor| tensor.isotropic()).sum::<f64>() / tensors.len() as f64;
            [tensors.len() as f64, mean, tensors.iter().map(|tensor| (tensor.isotropic() - mean).powi(2)).sum()]
        };
        let mut pooled: BTreeMap<_, [f64; 2]> = BTreeMap::new();
        for (class, tensors) in &classes {
            let ([count, _, squares], sums) = (moments(tensors), pooled.entry(element(class)).or_default());
            *sums = [sums[0] + count, sums[1] + squares];
        }
        let fit = |(class, tensors): (&String, &Vec<Shielding>)| {
            let ([count, mean, squares], [all, all_squares]) = (moments(tensors), pooled[&element(class)]);
            let spread = ((squares + PRIOR * all_squares / all) / (count + PRIOR)).sqrt().max(SMALLEST_SCALE);
            let components = tensors.iter().flat_map(|tensor| tensor.traceless()).map(|value| value as f32);
            let isotropic = Normaliser { centre: mean as f32, scale: spread as f32 };
            (class.clone(), Self { isotropic, traceless: Normaliser::scaling(components).scale })
        };
        classes.iter().map(fit).collect()
    }

    /// Converts a tensor from ppm to the network's units.
    pub fn normalise(self, tensor: Shielding) -> [f32; COMPONENTS] {
        let (isotropic, traceless) = (self.isotropic.normalise(tensor.isotropic() as f32), tensor.traceless());
        from_fn(|k| k.checked_sub(1).map_or(isotropic, |k| traceless[k] as f32 / self.traceless))
    }

    /// Converts a tensor from the network's units to ppm.
    pub fn restore(self, [isotropic, traceless @ ..]: [f32; COMPONENTS]) -> Shielding {
        let traceless = traceless.map(|value| f64::from(value * self.traceless));
        Shielding::from_parts(self.isotropic.restore(isotropic).into(), traceless)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_isotropic_part_has_a_centre() {
        let tensors = [110.0, 130.0].map(|isotropic| Shielding::from_parts(isotropic, [20.0; 5]));
        let normaliser = TargetNormaliser::fit(tensors.map(|tensor| ("GLY:N".to_owned(), tensor)))["GLY:N"];
        assert_eq!(normaliser.normalise(tensors[0]), [-1.0, 1.0, 1.0, 1.0, 1.0, 1.0]);
        assert_eq!(normaliser.restore([0.0; 6]), Shielding::from_parts(120.0, [0.0; 5]));
        assert_eq!(normaliser.restore([1.0; 6]), tensors[1]);
    }
}
