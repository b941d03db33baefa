//! Checkpoints and unfinished training runs of each format, as the program wrote them then.

use std::fs;
use std::path::Path;

use nmr_checkpoint::FORMAT_VERSION;

use crate::desk::Desk;

/// The columns after these follow from them, and an axis can change its sign.
const TO_THE_TENSOR: usize = 12;

fn desk_of(format: u64) -> Desk {
    let (desk, stored) = (Desk::new(), Path::new("../../testdata/stored").join(format.to_string()));
    for folder in ["", "shift", "shielding"].map(Path::new) {
        for file in
            fs::read_dir(stored.join(folder)).unwrap().map(|entry| entry.unwrap().path()).filter(|own| own.is_file())
        {
            desk.write(folder.join(file.file_name().unwrap()).to_str().unwrap(), fs::read(&file).unwrap());
        }
    }
    desk
}

#[track_caller]
fn assert_predicts(desk: &Desk, kind: &str, table: &str, within: f64) {
    let found = desk.run(&format!("{kind} peptide.pdb --model {kind}/model.safetensors"));
    let expected = String::from_utf8(desk.read(&format!("{kind}/{table}.csv"))).unwrap();
    assert_eq!(found.lines().count(), expected.lines().count());
    for (found, expected) in found.lines().zip(expected.lines()) {
        for (found, expected) in found.split(',').zip(expected.split(',')).take(TO_THE_TENSOR) {
            let near =
                found.parse().ok().zip(expected.parse().ok()).is_some_and(|(a, b): (f64, f64)| (a - b).abs() < within);
            assert!(near || found == expected, "{kind}, {table}: {found} is not {expected}");
        }
    }
}

#[test]
fn each_formats_models_predict_as_they_did_and_its_runs_end_as_they_would_have() {
    for desk in (1..=FORMAT_VERSION).map(desk_of) {
        for kind in ["shift", "shielding"] {
            assert_predicts(&desk, kind, "stopped", 0.002);
            desk.run(&format!("train {kind} --data manifest.csv --config {kind}.toml --out {kind}"));
            // Another instruction set rounds each step differently.
            assert_predicts(&desk, kind, "finished", 0.02);
        }
    }
}
