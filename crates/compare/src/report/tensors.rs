//! One self-contained HTML page of shift tensors.

use nmr_molecule::{ResidueId, ResidueKind};
use nmr_predict::{ShiftTensor, TensorPrediction, TensorRow};
use nmr_shift::Role;
use serde_json::{Value, json};

use super::page::{page, residue};

/// The page of the tensors of the file `structure`. It loads nothing, and shows the file's own names only as text.
pub fn tensor_page(structure: &str, prediction: &TensorPrediction) -> String {
    let (mut residues, mut peaks, mut tensors) = (Vec::new(), Vec::new(), Vec::new());
    let mut last: Option<&ResidueId> = None;
    for TensorRow { site, flags, summary, .. } in &prediction.rows {
        let Some((shift, kind)) = summary.shift.zip(ResidueKind::from_code(site.residue_name)) else { continue };
        let (ShiftTensor { isotropic, principal, errors, .. }, id) = (shift, &site.residue);
        if last != Some(id) {
            let follows =
                |last: &ResidueId| last.chain == id.chain && matches!(id.number.checked_sub(last.number), Some(0 | 1));
            residues.push(residue(id, kind, last.replace(id).is_some_and(follows)));
        }
        let (atom, role, none) = (site.atom.as_str(), Role::of_atom(&site.atom), Value::Null);
        peaks.push(json!([
            residues.len() - 1,
            atom,
            role,
            isotropic.shift.0,
            isotropic.sigma,
            flags.to_string(),
            none
        ]));
        tensors.push(json!([principal, errors, summary.beta, summary.order_parameter]));
    }
    let (mut warnings, left_out) = (prediction.warnings(), prediction.rows.len() - peaks.len());
    warnings
        .extend((left_out > 0).then(|| format!("{left_out} atoms have a shielding but no shift, and are not shown")));
    let data = json!({
        "structure": structure,
        "frames": prediction.frames,
        "warnings": warnings,
        "residues": residues,
        "peaks": peaks,
        "tensors": tensors,
    });
    page(data, &[include_str!("tensors.js")])
}
