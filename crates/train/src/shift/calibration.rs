//! Scales each role's error bars to the errors of proteins that training did not fit.

use std::collections::BTreeMap;

use nmr_compare::Residual;
use nmr_shift::Role;

/// The shares of normal errors that lie within one and two standard deviations.
const NORMAL_SHARES: [f64; 2] = [0.683, 0.954];
/// A factor is drawn towards 1 as if this many more shifts had asked for none.
const PRIOR: f64 = 30.0;

/// The factors, given `earlier` ones that the residuals' error bars already hold.
///
/// Real errors have longer tails than normal ones, so the factors that would be right at 1 σ and at 2 σ differ. This
/// is their geometric mean.
pub(crate) fn calibration<'a>(
    residuals: impl Iterator<Item = &'a Residual> + Clone,
    earlier: &BTreeMap<Role, f64>,
) -> BTreeMap<Role, f64> {
    let factor = |role| {
        let of_role = residuals.clone().filter(|residual| residual.role == role);
        let mut sizes: Vec<_> = of_role.map(|own| own.error().abs() / own.sigma).collect();
        sizes.sort_by(f64::total_cmp);
        let count = sizes.len() as f64;
        let [one, two] = NORMAL_SHARES.map(|share| sizes.get((share * count) as usize).map_or(1.0, |k| k.max(0.1)));
        let change = (one * two / 2.0).sqrt().powf(count / (count + PRIOR));
        (role, change * earlier.get(&role).unwrap_or(&1.0))
    };
    Role::ALL.map(factor).into()
}
