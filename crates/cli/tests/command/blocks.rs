//! A model's input blocks, from its settings to its checkpoint.

use nmr_predict::Model;

use crate::desk::{Desk, residues};

const SMALL: &str = "stages = [{ encoders = 'off', epochs = 1, learning_rate = 0.01 }]\n";

#[test]
fn a_model_reads_the_blocks_of_its_settings_and_no_others() {
    let desk = Desk::with_corpus();
    desk.write(
        "few.toml",
        format!("{SMALL}model = {{ blocks = ['torsions', 'hetero_contacts'], residue_context = false }}"),
    );
    desk.run("train shift --data manifest.csv --config few.toml --out run");
    let info = desk.run("info run/model.safetensors");
    assert!(info.contains("labels v1, torsions v1, hetero_contacts v1, neighbour_graph v1, rotamers v1\n"), "{info}");

    let zinc = "HETATM 9999 ZN    ZN A 200      29.500  23.000   2.500  1.00 10.00          ZN\n";
    desk.write("zinc.pdb", residues(1..=17) + zinc);
    let shifts = |file: &str| -> Vec<String> {
        let table = desk.run(&format!("shift {file} --model run/model.safetensors --atoms CA"));
        table.lines().skip(1).map(|row| row.split(',').nth(5).unwrap().into()).collect()
    };
    let (bare, bound) = (shifts("a.pdb"), shifts("zinc.pdb"));
    assert!(bare[0] != bound[0] && bare[8] == bound[8]);
}

#[test]
fn a_block_that_the_program_lacks_is_refused_by_name() {
    let desk = Desk::with_corpus();
    desk.write("odd.toml", "model.blocks = ['torsions', 'moon_phase']");
    assert!(desk.refusal("train shift --data manifest.csv --config odd.toml --out run").contains("named moon_phase"));

    let model = Model::fast().unwrap();
    let refusal = |name: &str, version: u32| {
        let mut manifest = model.manifest().clone();
        (manifest.config.blocks[0], manifest.fitted.inputs.blocks[1].name) = (name.into(), name.into());
        manifest.fitted.inputs.blocks[1].version = version;
        desk.write("newer.safetensors", manifest.checkpoint(model.weights().unwrap()).unwrap());
        desk.refusal("shift a.pdb --model newer.safetensors")
    };
    assert!(refusal("moon_phase", 1).contains("named moon_phase"));
    assert!(refusal("torsions", 2).contains("version 2 of the input block torsions"));
}

#[test]
fn a_teacher_and_a_screen_are_checkpoints_that_the_settings_name() {
    let desk = Desk::with_corpus();
    desk.write(
        "alone.toml",
        format!("{SMALL}taught_epochs = 0\nscreen_lists = false\nteacher = 'none'\nscreen = 'none'"),
    );
    desk.run("train shift --data manifest.csv --config alone.toml --out first");
    desk.write("guided.toml", format!("{SMALL}teacher = 'first/model.safetensors'\nscreen = 'none'"));
    assert!(desk.refusal("train shift --data manifest.csv --config guided.toml --out second").contains("none: "));
    desk.write(
        "guided.toml",
        format!("{SMALL}teacher = 'first/model.safetensors'\nscreen = 'first/model.safetensors'"),
    );
    desk.run("train shift --data manifest.csv --config guided.toml --out second");
}

#[test]
fn the_shipped_checkpoints_hold_no_dead_weight() {
    assert!(Model::fast().unwrap().weights().unwrap().keys().all(|name| name.starts_with("frames.")));
    let weights = Model::shipped().unwrap().weights().unwrap();
    let stored: Vec<_> = weights.values().flat_map(|array| array.stored_rows()).flat_map(|row| row.1).collect();
    assert!(stored.iter().filter(|&&&value| value == 0.0).count() * 20 < stored.len());
}
