//! A fitted centre and scale for one channel.

use serde::{Deserialize, Serialize};

/// Maps a channel to and from the values that a network sees.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Normaliser {
    /// What is subtracted from a value first.
    pub centre: f32,
    /// What the difference is then divided by.
    pub scale: f32,
}

impl Normaliser {
    /// Changes nothing.
    pub const IDENTITY: Self = Self { centre: 0.0, scale: 1.0 };

    /// Gives `values` a mean of zero and a standard deviation of one.
    pub fn standardising(values: impl IntoIterator<Item = f32>) -> Self {
        let [mean, mean_square] = moments(values);
        Self::new(mean, mean_square - mean * mean)
    }

    /// Gives `values` a root mean square of one, with no centre: a vector's components keep their rotation rule.
    pub fn scaling(values: impl IntoIterator<Item = f32>) -> Self {
        Self::new(0.0, moments(values)[1])
    }

    /// A channel that never varied keeps its scale.
    fn new(centre: f64, variance: f64) -> Self {
        Self { centre: centre as f32, scale: if variance > 1e-12 { variance.sqrt() as f32 } else { 1.0 } }
    }

    /// Converts a value from the channel's units to the network's.
    #[inline]
    pub fn normalise(self, value: f32) -> f32 {
        (value - self.centre) / self.scale
    }

    /// Converts a value from the network's units to the channel's.
    #[inline]
    pub fn restore(self, value: f32) -> f32 {
        value * self.scale + self.centre
    }
}

fn moments(values: impl IntoIterator<Item = f32>) -> [f64; 2] {
    let add = |[count, sum, squares]: [f64; 3], value: f64| [count + 1.0, sum + value, squares + value * value];
    let [count, sum, squares] = values.into_iter().map(f64::from).fold([0.0; 3], add);
    [sum, squares].map(|total| total / count.max(1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scaling_has_no_centre() {
        assert_eq!(Normaliser::scaling([1.0, 7.0]), Normaliser { centre: 0.0, scale: 5.0 });
    }

    #[test]
    fn a_constant_or_empty_channel_is_not_divided_by_zero() {
        assert_eq!(Normaliser::standardising([3.0, 3.0]), Normaliser { centre: 3.0, scale: 1.0 });
        assert_eq!(Normaliser::standardising([]), Normaliser::IDENTITY);
    }
}
