//! Brings a checkpoint or a training run of format 1 to format 2.
//!
//! Format 1 named no input blocks. It always meant the ones below, and kept their normalisers in four lists.

use nmr_checkpoint::Checkpoint;
use nmr_units::Normaliser;
use serde_json::{Value, json};

/// The blocks of atoms, each with its number of scalars.
#[rustfmt::skip]
const BLOCKS: [(&str, usize); 10] = [
    ("torsions", 20), ("backbone_hydrogen_bonds", 3), ("backbone_geometry", 2), ("flexibility", 2), ("hydrogen_bonds", 3),
    ("ring_currents", 1), ("peptide_anisotropy", 1), ("electric_field", 1), ("crowding", 2), ("applicability", 8),
];

/// Migrates a shift model, a shielding model, or a run of either. What does not fit format 1 is left for the reader of
/// format 2 to refuse.
pub fn migrate(Checkpoint { manifest, tensors }: &mut Checkpoint<Value>) {
    let take = |object: &mut Value, key: &str| object.as_object_mut()?.remove(key);
    let (Some(mut config), Some(mut fitted @ Value::Object(_))) =
        (take(manifest, "config").or(take(manifest, "settings")), take(manifest, "fitted"))
    else {
        return;
    };
    let model = if config.get("model").is_some() { &mut config["model"] } else { &mut config };
    if !model.is_object() || take(manifest, "inputs_version") != Some(json!(1)) {
        return;
    }
    model["blocks"] = BLOCKS.map(|block| block.0).into();
    // A model with no encoder stored message layers all the same.
    tensors.retain(|name, _| model["encoders"] != "off" || !name.contains(".encoder.layers."));

    let mut inputs = take(&mut fitted, "inputs").filter(Value::is_object).unwrap_or(json!({}));
    for key in ["vocabularies", "inherited", "scalars", "field", "extras", "producers"] {
        take(&mut fitted, key).into_iter().for_each(|value| inputs[key] = value);
    }
    let block = |name: &str, rows: &str, ranks: Value| json!({ "name": name, "version": 1, "rows": rows, "normalisers": ranks });
    let mut scalars =
        take(&mut inputs, "scalars").and_then(|own| own.as_array().cloned()).unwrap_or_default().into_iter();
    let (field, none) = (take(&mut inputs, "field"), json!([[], [], []]));
    let mut blocks = vec![block("labels", "atoms", none.clone())];
    for (name, count) in BLOCKS {
        let (own, vectors) =
            (Vec::from_iter(scalars.by_ref().take(count)), field.iter().filter(|_| name == "electric_field"));
        blocks.push(block(name, "atoms", json!([own, Vec::from_iter(vectors), []])));
    }
    if model["bond_frames"] == true {
        blocks.push(block("bond_frames", "atoms", json!([7, 3, 5].map(|count| vec![Normaliser::IDENTITY; count]))));
    }
    blocks.push(block("neighbour_graph", "edges", none));
    for (key, name) in [("rotamers", "rotamers"), ("context", "residue_context")] {
        let normalisers = take(&mut fitted, key).filter(|own| *own != json!([]));
        blocks.extend(normalisers.map(|own| block(name, "residues", json!([own, [], []]))));
    }
    inputs["blocks"] = blocks.into();
    fitted["inputs"] = inputs;
    (manifest["config"], manifest["fitted"]) = (config, fitted);
}
