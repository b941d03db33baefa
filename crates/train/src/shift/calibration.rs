//! Scales each role's error bars to the errors of proteins that training did not fit.

use std::collections::BTreeMap;

use nmr_compare::Residual;
use nmr_shift::Role;

/// The shares of normal errors that lie within one and two standard deviations.
const NORMAL_SHARES: [f64; 2] = [0.683, 0.954];
/// A factor is drawn towards 1 as if this many more shifts had asked for none.
const PRIOR: f64 = 30.0;

/// A list is faulty in a role where its typical error, in error bars, is this many times that of the typical list.
const FAULTY: f64 = 1.7;

/// The value that this share of `sizes` is under.
fn quantile(sizes: &mut [f64], share: f64) -> Option<f64> {
    sizes.sort_by(f64::total_cmp);
    sizes.get((share * sizes.len() as f64) as usize).copied()
}

/// The factors for the residuals of each list, given `earlier` ones that their error bars already hold.
///
/// A list that is misreferenced or out of register in a role says nothing of other lists, and does not count there. Real
/// errors have longer tails than normal ones, so the factors that would be right at 1 σ and at 2 σ differ. This is their
/// geometric mean, in which the first counts twice.
pub(crate) fn calibration<'a>(
    lists: impl Iterator<Item = &'a [Residual]> + Clone,
    earlier: &BTreeMap<Role, f64>,
) -> BTreeMap<Role, f64> {
    let factor = |role| {
        let of_list = |list: &[Residual]| {
            let mut sizes =
                Vec::from_iter(list.iter().filter(|own| own.role == role).map(|own| own.error().abs() / own.sigma));
            Some((quantile(&mut sizes, 0.5)?, sizes))
        };
        let lists: Vec<_> = lists.clone().filter_map(of_list).collect();
        let typical = quantile(&mut Vec::from_iter(lists.iter().map(|list| list.0)), 0.5).unwrap_or_default();
        let mut sizes: Vec<_> =
            lists.into_iter().filter(|list| list.0 <= FAULTY * typical).flat_map(|list| list.1).collect();
        let count = sizes.len() as f64;
        let [one, two] = NORMAL_SHARES.map(|share| quantile(&mut sizes, share).map_or(1.0, |size| size.max(0.1)));
        let change = (one * one * two / 2.0).cbrt().powf(count / (count + PRIOR));
        (role, change * earlier.get(&role).unwrap_or(&1.0))
    };
    Role::ALL.map(factor).into()
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;
    use rand_distr::StandardNormal;

    use super::*;

    #[test]
    fn faulty_lists_do_not_widen_the_error_bars() {
        let mut random = ChaCha8Rng::seed_from_u64(0);
        let mut residual = |spread: f64| Residual {
            residue: 0,
            origin: [0; 2],
            site: "C",
            role: Role::Carbonyl,
            outputs: Vec::new(),
            measured: spread * random.sample::<f64, _>(StandardNormal),
            predicted: 0.0,
            sigma: 1.0,
            explained: 0.0,
            set_aside: None,
        };
        let lists = Vec::from_iter(
            (0..30).map(|list| Vec::from_iter((0..200).map(|_| residual(if list < 3 { 3.0 } else { 0.8 })))),
        );
        let factors = calibration(lists.iter().map(Vec::as_slice), &BTreeMap::new());
        assert!((factors[&Role::Carbonyl] - 0.8).abs() < 0.03 && factors[&Role::Amide] == 1.0, "{factors:?}");
    }
}
