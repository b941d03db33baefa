use std::fmt::Write;

use nmr_graph::Label;
use nmr_predict::{Manifest, Model, TensorModel};
use serde_json::Value;

use crate::desk::{Desk, residues};

/// DFT tensors of the first ten residues of ubiquitin.
const LABELS: &str = include_str!("../../../../testdata/ubiquitin_1_10_labels.csv");
const TRAIN: &str = "train shielding --data tensors.csv --config tensors.toml --out";

/// With a corpus of that one peptide, whose tensors are in the file `labels`.
fn desk_with(labels: &str) -> Desk {
    let desk = Desk::with_corpus();
    desk.write("ten.pdb", residues(1..=10));
    desk.write("labels", labels);
    desk.write(
        "tensors.csv",
        "entry,split,structure,shielding\nten,train,ten.pdb,labels\nagain,validation,ten.pdb,labels\n",
    );
    desk.write("tensors.toml", "epochs = 40\n[model]\nchannels = 4\nradial_width = 4");
    desk
}

fn scores(desk: &Desk, model: &str) -> Value {
    serde_json::from_str(&desk.run(&format!("evaluate --shielding --data tensors.csv --json{model}"))).unwrap()
}

/// The labels as ORCA would print them, for the residues up to `last`. With `turned`, the axes are y, z, x.
fn as_orca(last: i32, turned: bool) -> String {
    let pdb = residues(1..=10);
    let order = if turned { [1, 2, 0] } else { [0, 1, 2] };
    let (mut atoms, mut tensors) = (Vec::new(), String::new());
    for cells in LABELS.lines().skip(3).map(|line| line.split(',').collect::<Vec<_>>()) {
        let record = pdb.lines().position(|line| (line[22..26].trim(), line[12..16].trim()) == (cells[1], cells[4]));
        let at = |k: usize| record.map_or(cells[11 + k], |line| &pdb.lines().nth(line).unwrap()[30 + 8 * k..][..8]);
        if cells[1].parse::<i32>().unwrap() <= last {
            atoms.push((
                record.unwrap_or(usize::MAX),
                format!("{} {}\n", &cells[4][..1], order.map(at).join(" ")),
                cells,
            ));
        }
    }
    atoms.sort_by_key(|atom| atom.0);
    for (index, (.., cells)) in atoms.iter().enumerate().filter(|(_, atom)| !atom.2[5].is_empty()) {
        let rows = order.map(|i| order.map(|j| cells[5 + [[0, 1, 2], [1, 3, 4], [2, 4, 5]][i][j]]).join(" "));
        writeln!(tensors, " Nucleus {index}X :\nTotal shielding tensor (ppm):\n{}", rows.join("\n")).unwrap();
    }
    let atoms: String = atoms.into_iter().map(|atom| atom.1).collect();
    format!("* O   R   C   A *\nCARTESIAN COORDINATES (ANGSTROEM)\n---\n{atoms}\n{tensors}ORCA TERMINATED NORMALLY\n")
}

#[test]
fn the_table_starts_with_its_promised_columns() {
    let desk = Desk::new();
    let table = desk.run("shielding a.pdb --per-frame frames.csv");
    let columns = "chain,residue_number,insertion_code,residue_name,atom,isotropic,xx,xy,xz,yy,yz,zz,";
    assert!(table.starts_with(&format!("{columns}sigma11,")));
    assert_eq!(desk.run("shielding a.pdb --threads 3"), table);
    let frames = String::from_utf8(desk.read("frames.csv")).unwrap();
    let first = |text: &str| text.lines().map(|line| line.split(',').take(12).collect::<String>()).collect::<Vec<_>>();
    assert_eq!(first(&frames), first(&table));
    assert!(desk.run("info --shielding").contains("PBE/pcSseg-1"));
}

#[test]
fn the_shipped_model_agrees_with_dft_on_a_peptide_that_it_never_saw() {
    let scores = scores(&desk_with(LABELS), "");
    for (role, mae, traceless) in [("N", 4.0, 0.15), ("CA", 2.0, 0.3), ("C", 2.0, 0.12), ("other H", 0.3, 0.25)] {
        let errors = ["mae", "traceless"].map(|key| scores[role][key].as_f64().unwrap());
        assert!(errors[0] < mae && errors[1] < traceless, "{role}: {errors:?}");
    }
}

#[test]
fn training_learns_and_resumes_exactly() {
    let desk = desk_with(LABELS);
    desk.run(&format!("{TRAIN} whole"));
    desk.run(&format!("{TRAIN} pieces --max-minutes 0.002"));
    desk.run(&format!("{TRAIN} pieces --threads 1"));
    assert!(desk.read("pieces/model.safetensors") == desk.read("whole/model.safetensors"));
    assert!(scores(&desk, " --model whole/model.safetensors")["C"]["traceless"].as_f64().unwrap() < 0.5);

    assert!(desk.run("info whole/model.safetensors").starts_with("shielding model"));
    assert!(
        desk.refusal("shift a.pdb --model whole/model.safetensors")
            .contains("holds a shielding model, not a shift model")
    );
    let output = desk.command("shielding a.pdb --model whole/model.safetensors").output().unwrap();
    assert!(String::from_utf8(output.stderr).unwrap().contains("no atoms like these, which get no rows: A:10 N"));
}

#[test]
fn labels_with_all_positions_train_even_where_a_lone_residue_becomes_a_ligand() {
    let pdb = residues(1..=10);
    let placed = |line: &str| {
        let mut cells: Vec<_> = line.split(',').collect();
        if let Some(own) = pdb.lines().find(|own| (own[22..26].trim(), own[12..16].trim()) == (cells[1], cells[4])) {
            cells.splice(11..14, [30, 38, 46].map(|start| own[start..start + 8].trim()));
        }
        (cells[1] != "9").then(|| cells.join(",") + "\n")
    };
    let rows: String = LABELS.lines().skip(2).filter_map(placed).collect();
    let desk = desk_with(&format!("# theory: any\n# heavy_atoms: 00000000\n{rows}"));
    desk.run(&format!("{TRAIN} run"));
    assert!(scores(&desk, " --model run/model.safetensors")["C"]["traceless"].as_f64().unwrap() < 0.5);
}

#[test]
fn labels_of_other_coordinates_are_refused() {
    let desk = desk_with(LABELS);
    desk.write("ten.pdb", residues(1..=10).replace("26.997", "26.998"));
    assert!(desk.refusal(&format!("{TRAIN} run")).contains("labels was not computed for ten.pdb: the hash"));
    desk.write("ten.pdb", residues(21..=30));
    desk.write("labels", as_orca(10, false));
    assert!(desk.refusal(&format!("{TRAIN} other")).contains("labels was not computed for ten.pdb: no residue"));
}

#[test]
fn a_calculation_in_any_frame_scores_as_the_labels_do_and_a_fragment_loses_its_edge() {
    let expected = scores(&desk_with(LABELS), "");
    for turned in [false, true] {
        let found = scores(&desk_with(&as_orca(10, turned)), "");
        for (role, key) in
            ["H", "N", "other H"].into_iter().flat_map(|role| ["labels", "mae", "traceless"].map(|key| (role, key)))
        {
            let [found, expected] = [&found, &expected].map(|scores| scores[role][key].as_f64().unwrap());
            assert!((found - expected).abs() < 1e-3, "{role} {key}: {found} is not {expected}");
        }
    }
    assert_eq!(scores(&desk_with(&as_orca(6, false)), "")["CA"]["labels"], 5);
}

#[test]
fn transfer_copies_the_encoder_into_each_branch_and_nothing_else() {
    let desk = desk_with(LABELS);
    desk.run(&format!("{TRAIN} parent"));
    desk.write(
        "start.toml",
        "stages = [{ encoders = 'independent', epochs = 1, learning_rate = 0.001 }]\nmodel.encoders = 'independent'",
    );
    let train = "train shift --data manifest.csv --config start.toml --max-minutes 0 --out";
    desk.run(&format!("{train} child --init parent/model.safetensors"));
    let parent = TensorModel::from_bytes("parent", &desk.read("parent/model.safetensors")).unwrap();
    let bytes = desk.read("child/model.safetensors");
    let nmr_checkpoint::Checkpoint { manifest, tensors } = Manifest::<nmr_shift::ShiftModel>::read(&bytes).unwrap();
    let (old, new) = (&parent.network().fitted().inputs, &manifest.fitted.inputs);
    assert_eq!(old.blocks, new.blocks[..old.blocks.len()]);
    assert!(new.rows(Label::Pair) > old.rows(Label::Pair) && new.categories(Label::Pair).contains(&"TYR:CZ".into()));

    let inherited = parent.weights().unwrap();
    for branch in ["H", "C", "N"] {
        let of_layers = inherited.iter().filter(|(name, _)| name.contains(".layers."));
        assert_eq!(of_layers.filter(|(name, array)| tensors[&format!("{branch}.{name}")] == **array).count(), 18);
        for (label, name, columns) in Label::TABLES {
            let (from, to) = (
                &inherited[&format!("encoder.embeddings.{name}")],
                &tensors[&format!("{branch}.encoder.embeddings.{name}")],
            );
            for (category, row) in old.categories(label).iter().zip(from.values.chunks(columns)) {
                assert_eq!(
                    &to.values[new.vocabularies[&label].row(category).unwrap() as usize * columns..][..columns],
                    row
                );
            }
        }
    }
    desk.write(
        "start.toml",
        format!(
            "{}\nmodel.channels = 4\nmodel.radial_width = 4\nmodel.bond_frames = true",
            String::from_utf8(desk.read("start.toml")).unwrap()
        ),
    );
    assert!(desk.refusal(&format!("{train} child")).contains("another model to start from"));
    assert!(
        tensors
            .iter()
            .filter(|(name, _)| name.ends_with("by_pair.weight"))
            .all(|(_, table)| table.values.iter().all(|&v| v == 0.0))
    );
    assert!(desk.refusal(&format!("{train} wide --init")).contains("[model] does not fit the model"));
    assert!(
        Model::from_bytes("child", &bytes).is_ok()
            && desk.run("shift a.pdb --model child/model.safetensors").contains(",CA,")
    );
}

#[test]
fn a_parents_layers_wait_through_a_stage_with_no_encoder() {
    let desk = desk_with(LABELS);
    desk.run(&format!("{TRAIN} parent"));
    let stages = "{ encoders = 'off', epochs = 1, learning_rate = 0.001 }, { encoders = 'shared', epochs = 1, learning_rate = 1e-9 }";
    desk.write("start.toml", format!("stages = [{stages}]"));
    desk.run("train shift --data manifest.csv --config start.toml --out child --init parent/model.safetensors");
    let parent = TensorModel::from_bytes("parent", &desk.read("parent/model.safetensors")).unwrap().weights().unwrap();
    let child = Model::from_bytes("child", &desk.read("child/model.safetensors")).unwrap().weights().unwrap();
    let name = "encoder.layers.1.radial_output.weight";
    assert_eq!(child[&format!("shared.{name}")], parent[name]);
}
