//! The columns of a table of tensors that follow from a row's tensor and summary.

use std::array::from_fn;

use nmr_predict::{Estimate, Shielding, Shift, ShiftTensor, TensorSummary};

/// The names of what [`describe`] gives.
#[rustfmt::skip]
pub const DESCRIPTION_COLUMNS: [&str; 16] = [
    "sigma11", "sigma22", "sigma33", "span", "skew", "anisotropy", "asymmetry",
    "axis11_x", "axis11_y", "axis11_z", "axis22_x", "axis22_y", "axis22_z", "axis33_x", "axis33_y", "axis33_z",
];
/// The names of what [`summarise`] gives.
#[rustfmt::skip]
pub const SUMMARY_COLUMNS: [&str; 19] = [
    "delta_iso", "delta11", "delta22", "delta33", "delta_iso_error", "delta11_error", "delta22_error", "delta33_error",
    "euler_alpha", "euler_beta", "euler_gamma", "beta", "order_parameter",
    "mean_sigma11", "mean_sigma22", "mean_sigma33", "mean_delta11", "mean_delta22", "mean_delta33",
];

/// A tensor's principal values, shape and axes, in the order of [`DESCRIPTION_COLUMNS`].
pub fn describe(tensor: Shielding) -> Vec<f64> {
    let principal = tensor.principal();
    let shape = [principal.span(), principal.skew(), principal.anisotropy(), principal.asymmetry()];
    [&principal.values, &shape[..], principal.axes.as_flattened()].concat()
}

/// The values of [`SUMMARY_COLUMNS`], with NaN for an empty cell.
pub fn summarise(tensor: Shielding, summary: &TensorSummary) -> Vec<f64> {
    const NONE: [f64; 3] = [f64::NAN; 3];
    let parts =
        |own: ShiftTensor| (own.isotropic.shift.0, own.principal, own.isotropic.sigma, own.errors, own.mean_principal);
    let (shift, principal, sigma, errors, means) = summary.shift.map_or((f64::NAN, NONE, f64::NAN, NONE, NONE), parts);
    let angles = tensor.principal().euler_angles().map(f64::to_degrees);
    let motion = [summary.beta.unwrap_or(f64::NAN), summary.order_parameter];
    [&[shift][..], &principal, &[sigma], &errors, &angles, &motion, &summary.mean_principal, &means].concat()
}

/// The inverse of [`summarise`].
pub fn summary_of(cells: [f64; SUMMARY_COLUMNS.len()]) -> TensorSummary {
    let three = |start: usize| from_fn(|k| cells[start + k]);
    let isotropic = Estimate { shift: Shift(cells[0]), sigma: cells[4] };
    let shift = ShiftTensor { isotropic, principal: three(1), errors: three(5), mean_principal: three(16) };
    TensorSummary {
        shift: cells[..4].iter().all(|own| own.is_finite()).then_some(shift),
        beta: Some(cells[11]).filter(|own| own.is_finite()),
        order_parameter: cells[12],
        mean_principal: three(13),
    }
}
