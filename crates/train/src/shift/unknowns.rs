//! Fits what an entry leaves open of its sample to a model's present errors: its deuteration, and whether its chains end
//! where its structure does.

use nmr_shift::Nucleus;

/// A deuterated sample's level is drawn towards a half, as if by this many shifts that it moves by their spread.
const PRIOR: f64 = 1.0;

/// One peak's error, and how far each unknown would move it. All are in ppm.
pub(crate) struct Evidence {
    pub nucleus: Nucleus,
    pub residue: usize,
    /// Measured less predicted.
    pub error: f64,
    pub spread: f64,
    pub deuteration: f64,
    pub chain_end: f64,
}

/// What the likeliest sample adds to each peak. They are in the order of their residues.
pub(crate) fn explained(peaks: &[Evidence]) -> Vec<f64> {
    let level = deuteration(peaks);
    let of_stretch = |stretch: &[Evidence]| {
        let error =
            |own: &Evidence, end: f64| (own.error - level * own.deuteration - end * own.chain_end).abs() / own.spread;
        let ends = f64::from(stretch.iter().map(|own| error(own, 1.0) - error(own, 0.0)).sum::<f64>() < 0.0);
        Vec::from_iter(stretch.iter().map(|own| level * own.deuteration + ends * own.chain_end))
    };
    // Each stretch runs from one chain's end to the next one's.
    let mut ends: Vec<_> = peaks.iter().filter(|own| own.chain_end != 0.0).map(|own| own.residue).collect();
    ends.dedup();
    let is_last = |residue: usize| ends.contains(&residue) && !ends.contains(&(residue + 1));
    peaks.chunk_by(|a, b| a.residue == b.residue || !is_last(a.residue)).flat_map(of_stretch).collect()
}

/// The slope of the carbons' errors against their isotope shifts. An offset that all share may be referencing, and does
/// not count.
fn deuteration(peaks: &[Evidence]) -> f64 {
    let carbons = || peaks.iter().filter(|own| own.nucleus == Nucleus::C);
    let sum = |value: &dyn Fn(&Evidence) -> f64| carbons().map(|own| value(own) / own.spread.powi(2)).sum::<f64>();
    let mean = sum(&|own| own.deuteration) / sum(&|_| 1.0).max(1e-9);
    let error = |own: &Evidence| own.error.clamp(-3.0 * own.spread, 3.0 * own.spread);
    let slope = sum(&|own| (own.deuteration - mean) * error(own)) + 0.5 * PRIOR;
    (slope / (sum(&|own| (own.deuteration - mean).powi(2)) + PRIOR)).clamp(0.0, 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_level_and_each_chains_end_are_found_through_an_offset() {
        let peak = |residue: usize| {
            let (deuteration, chain_end) = (-0.5 * (residue % 3) as f64, if residue % 200 == 199 { 4.7 } else { 0.0 });
            let error = 0.3 + 0.8 * deuteration + if residue < 200 { chain_end } else { 0.0 };
            Evidence { nucleus: Nucleus::C, residue, error, spread: 0.8, deuteration, chain_end }
        };
        let peaks: Vec<_> = (0..400).map(peak).collect();
        assert!(peaks.iter().zip(explained(&peaks)).all(|(own, explained)| (own.error - 0.3 - explained).abs() < 0.05));
    }
}
