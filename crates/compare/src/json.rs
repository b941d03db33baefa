//! A comparison as JSON.

use nmr_molecule::{Flag, Flags, SmolStr};
use nmr_predict::Prediction;
use serde_json::{Value, json};

use crate::{AliasedPeak, Comparison, Finding, ListUse, Rank, Residual, StereoAssignment};

/// A comparison of `prediction`, which is that of the file `structure`, and any ranking that it is part of.
pub fn to_json(structure: &str, prediction: &Prediction, comparison: &Comparison, ranking: &[Rank]) -> Value {
    let Comparison { matching, residuals, roles, nuclei, findings, stereo, .. } = comparison;
    let chains = matching.chains.iter().map(|chain| {
        let copies: Vec<_> = chain.copies.iter().map(SmolStr::as_str).collect();
        json!({
            "list_chain": chain.name.as_str(), "structure_chains": copies, "listed": chain.listed,
            "matched": chain.matched, "numbering_offsets": chain.offsets, "message": chain.to_string(),
        })
    });
    let list = |(number, own): (usize, &ListUse)| json!({"number": number, "description": own.description, "used": own.is_used});
    let assignment = |&StereoAssignment { residue, sites, swapped, probability }: &StereoAssignment| {
        let (atoms, shifts) = (sites.map(|site| site.0), sites.map(|site| site.1));
        in_residue(
            prediction,
            residue,
            json!({"atoms": atoms, "shifts": shifts, "swapped": swapped, "probability": probability}),
        )
    };
    let shift = |residual: &Residual| {
        let &Residual { residue, site, role, measured, predicted, sigma, .. } = residual;
        let mut flags = Flags::default();
        residual.outputs.iter().for_each(|&row| flags |= prediction.rows[row].flags);
        let values = json!({
            "atom": site, "role": role, "measured": measured, "predicted": predicted, "sigma": sigma,
            "random_coil": prediction.random_coil(residue, site), "z": comparison.z(residual),
            "explained": residual.explained, "set_aside": residual.set_aside,
            "flags": flags.iter().map(Flag::name).collect::<Vec<_>>(),
        });
        in_residue(prediction, residue, values)
    };
    let mut object = rounded(json!({
        "structure": structure,
        "frames": prediction.frames,
        "effective_frames": prediction.effective_frames(),
        "lists": (1..).zip(&matching.lists).map(list).collect::<Vec<_>>(),
        "chains": chains.collect::<Vec<_>>(),
        "left_out": matching.omissions(),
        "roles": roles,
        "nuclei": nuclei,
        "findings": findings.iter().map(finding).collect::<Vec<_>>(),
        "outliers": comparison.outliers().into_iter().map(|outlier| shift(outlier.0)).collect::<Vec<_>>(),
        "stereo": stereo.iter().map(assignment).collect::<Vec<_>>(),
        "ranking": ranking,
        "shifts": residuals.iter().map(shift).collect::<Vec<_>>(),
    }));
    // It keeps all its digits, since users take differences of it.
    object["energy"] = json!(comparison.energy(prediction));
    object
}

fn finding(own: &Finding) -> Value {
    let residues = Vec::from_iter(own.residues().into_iter().map(ToString::to_string));
    let mut object = json!({"kind": own.kind(), "role": own.role(), "message": own.to_string(), "residues": residues});
    match own {
        Finding::Aliased { width, peaks, .. } => {
            let peak = |AliasedPeak { residue, site, listed, unfolded }: &AliasedPeak| json!({"residue": residue.to_string(), "atom": site, "listed": listed, "unfolded": unfolded});
            (object["width"], object["peaks"]) = (json!(width), peaks.iter().map(peak).collect());
        }
        Finding::Deuterated { level } => object["level"] = json!(level),
        _ => {}
    }
    object
}

fn in_residue(prediction: &Prediction, residue: usize, mut object: Value) -> Value {
    let residue = &prediction.sequence[residue];
    object["chain"] = json!(residue.id.chain.as_str());
    object["residue_number"] = json!(residue.id.number);
    object["insertion_code"] = json!(residue.id.insertion.map(String::from).unwrap_or_default());
    object["residue_name"] = json!(residue.kind.code());
    object
}

/// With four decimals in every number.
pub(crate) fn rounded(value: Value) -> Value {
    match value {
        Value::Number(number) if number.is_f64() => json!(number.as_f64().map(|number| (number * 1e4).round() / 1e4)),
        Value::Array(values) => values.into_iter().map(rounded).collect(),
        Value::Object(values) => values.into_iter().map(|(key, value)| (key, rounded(value))).collect(),
        other => other,
    }
}
