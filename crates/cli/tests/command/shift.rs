use std::fs;
use std::path::Path;
use std::process::{Output, Stdio};

use crate::desk::{Desk, SHIFTS, residues};

const HEADER: &str =
    "chain,residue_number,insertion_code,residue_name,atom,shift,sigma,spread,frames,flags,standard_error";

#[test]
fn a_table_is_the_same_by_every_route() {
    let desk = Desk::new();
    let table = desk.run("shift a.pdb");
    assert!(table.starts_with(&format!("{HEADER}\nA,1,,MET,CA,5")));
    assert_eq!(desk.run("shift a.pdb --threads 3"), table);
    assert_eq!(desk.run("shift a.pdb -o out.csv --threads 1"), "");
    assert_eq!(desk.read("out.csv"), table.as_bytes());
    let stdin = fs::File::open(desk.0.path().join("a.pdb")).unwrap();
    assert_eq!(desk.command("shift -").stdin(stdin).output().unwrap().stdout, table.as_bytes());
}

#[test]
fn bad_input_names_its_line_and_leaves_earlier_output_whole() {
    let desk = Desk::new();
    desk.write("bad.pdb", residues(1..=17).replace("26.997", "26.9x7"));
    desk.write("out.csv", "earlier");
    let message = desk.refusal("shift bad.pdb -o out.csv --per-frame frames.npy");
    assert!(message.contains("bad.pdb") && message.contains("line 3") && message.contains("26.9x7"), "{message}");
    assert_eq!(desk.read("out.csv"), b"earlier");
    assert_eq!(fs::read_dir(&desk.0).unwrap().count(), 3);
    assert!(desk.refusal("shift a.pdb -o ./a.pdb").contains("is an input"));
}

#[test]
fn a_batch_goes_on_past_a_bad_file_and_overwrites_no_table() {
    let desk = Desk::new();
    desk.write("empty.pdb", "");
    desk.write("other/a.pdb", residues(1..=5));
    desk.write("z.ent", residues(1..=5));
    let message = desk.refusal("shift empty.pdb a.pdb other/a.pdb z.ent --out-dir out");
    assert!(
        message.contains("empty.pdb") && message.contains("already an output of a.pdb") && message.contains("2 of 4")
    );
    assert_eq!(desk.read("out/a.csv"), desk.run("shift a.pdb").as_bytes());
    assert_eq!(desk.read("out/z.csv"), desk.run("shift z.ent").as_bytes());
}

#[test]
fn a_cut_last_model_is_reported_and_the_whole_ones_are_used() {
    let desk = Desk::new();
    let models: String = (1..=3).map(|number| format!("MODEL     {number:4}\n{}ENDMDL\n", residues(1..=5))).collect();
    desk.write("cut.pdb", &models[..models.len() - 500]);
    let Output { stdout, stderr, .. } = desk.command("shift cut.pdb --per-frame frames.csv").output().unwrap();
    let table = String::from_utf8(stdout).unwrap();
    assert!(table.starts_with(&format!("{HEADER}\n")));
    assert!(table.lines().skip(1).all(|line| line.contains(",0.000,2,")));
    assert!(String::from_utf8(stderr).unwrap().contains("cut short"));
    assert_eq!(String::from_utf8(desk.read("frames.csv")).unwrap().lines().count(), 2 * table.lines().count() - 1);
}

#[test]
fn a_checkpoint_that_is_not_one_is_refused_by_name() {
    let desk = Desk::new();
    let shipped = Path::new(env!("CARGO_MANIFEST_DIR")).join("../models/models/default.safetensors");
    let bytes = fs::read(shipped).unwrap();
    assert!(bytes.len() < 8_000_000);
    desk.write("whole", &bytes);
    desk.write("half", &bytes[..bytes.len() / 2]);
    assert_eq!(desk.run("shift a.pdb --model whole"), desk.run("shift a.pdb"));
    assert!(desk.run("info").contains("frame network"));
    assert!(desk.refusal("shift a.pdb --model half").contains("half: damaged"));
    assert!(desk.refusal("info a.pdb").contains("a.pdb: damaged, or not a safetensors file"));
}

const TRAIN: &str = "train shift --data manifest.csv --config small.toml --out";

#[test]
fn training_learns_and_its_log_agrees_with_evaluate() {
    let desk = Desk::with_corpus();
    desk.run(&format!("{TRAIN} run"));
    let log = String::from_utf8(desk.read("run/metrics.jsonl")).unwrap();
    let epochs: Vec<serde_json::Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let number = |value: &serde_json::Value| value.as_f64().unwrap();
    assert_eq!(epochs.len(), 12);
    assert!(number(&epochs[11]["loss"]) < 0.6 * number(&epochs[0]["loss"]));

    let best = epochs[8..].iter().min_by(|a, b| number(&a["score"]).total_cmp(&number(&b["score"]))).unwrap();
    let scores = desk.run("evaluate --data manifest.csv --model run/model.safetensors --json");
    let scores: serde_json::Value = serde_json::from_str(&scores).unwrap();
    assert!((number(&scores["CA"]["mae"]) - number(&best["mae"]["CA"])).abs() < 0.01);
    // The corpus has no side-chain shifts, so the model gives none.
    assert!(!desk.run("shift a.pdb --model run/model.safetensors").contains(",CG"));
}

#[test]
fn a_stopped_or_killed_run_resumes_to_the_same_model() {
    let desk = Desk::with_corpus();
    desk.run(&format!("{TRAIN} whole"));
    desk.run(&format!("{TRAIN} pieces --max-minutes 0"));
    let mut child = desk.command(&format!("{TRAIN} pieces")).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = std::io::BufRead::lines(std::io::BufReader::new(child.stderr.take().unwrap()));
    assert!(lines.any(|line| line.unwrap().starts_with("stage 2, epoch 2")));
    child.kill().and_then(|()| child.wait()).unwrap();
    desk.run(&format!("{TRAIN} pieces --max-minutes 0.002"));
    desk.run(&format!("{TRAIN} pieces --threads 1"));
    assert!(desk.read("pieces/model.safetensors") == desk.read("whole/model.safetensors"));

    assert!(desk.refusal("train shift --data manifest.csv --out whole").contains("another configuration"));
    desk.write("1.pdb", residues(1..=16));
    assert!(desk.refusal(&format!("{TRAIN} whole")).contains("other data"));
}

#[test]
fn a_shipped_model_is_fine_tuned_on_a_list_in_any_format() {
    let desk = Desk::with_corpus();
    // Every CA of this laboratory is 1 ppm too high, and its numbers start at 101.
    let row = |line: &str| {
        let [number, name, atom, shift] = line.split(',').collect::<Vec<_>>()[..] else { panic!() };
        format!("1{number:0>2} {name} {atom} {}\n", shift.parse::<f64>().unwrap() + f64::from(atom == "CA"))
    };
    desk.write(
        "own.tab",
        format!("VARS RESID RESNAME ATOMNAME SHIFT\n{}", SHIFTS.lines().skip(1).map(row).collect::<String>()),
    );
    desk.write("own.csv", "entry,split,structure,shifts\none,train,1.pdb,own.tab\ntwo,train,16.pdb,own.tab\nheld,validation,31.pdb,own.tab");
    desk.write(
        "own.toml",
        "stages = [{ encoders = 'off', epochs = 10, learning_rate = 0.001 }]\noffset_forgiven = 0.0",
    );
    desk.run("train shift --data own.csv --init fast --config own.toml --out run");
    let error = |model: &str| {
        let scores = desk.run(&format!("evaluate --data own.csv --split train --json --model {model}"));
        serde_json::from_str::<serde_json::Value>(&scores).unwrap()["CA"]["mae"].as_f64().unwrap()
    };
    assert!(error("run/model.safetensors") < 0.9 * error("fast"));
    // It keeps the atoms that the new lists lack, and the record of where it came from.
    let rows = |model: &str| desk.run(&format!("shift a.pdb --model {model}")).lines().count();
    assert_eq!(rows("run/model.safetensors"), rows("fast"));
    assert_eq!(desk.run("info --entries run/model.safetensors"), desk.run("info --entries fast") + "one\ntwo\n");
}

#[test]
fn joined_models_give_the_mean_of_their_shifts() {
    let desk = Desk::with_corpus();
    for (run, members) in [("one", 1), ("two", 2)] {
        desk.write("small.toml", format!("seed = {members}\nmodel = {{ members = {members}, channels = 2 }}"));
        desk.run(&format!("{TRAIN} {run} --max-minutes 0"));
    }
    desk.run("train join one/model.safetensors two/model.safetensors --data manifest.csv --out three");
    let [one, two, three] = ["one/model.safetensors", "two/model.safetensors", "three"].map(|model| {
        let table = desk.run(&format!("shift a.pdb --model {model}"));
        table.lines().skip(1).map(|row| row.split(',').nth(5).unwrap().parse().unwrap()).collect::<Vec<f64>>()
    });
    assert!(one != two && (0..one.len()).all(|k| (one[k] + 2.0 * two[k] - 3.0 * three[k]).abs() < 0.004));
    assert!(desk.refusal("train join three fast --data manifest.csv --out four").contains("fast cannot join three"));
}

#[test]
fn a_shift_list_of_another_protein_is_refused() {
    let desk = Desk::with_corpus();
    desk.write("61.csv", "chain,residue_number,residue_name,atom,shift\nA,62,GLN,CA,53.6\nA,63,TRP,CA,57.9\n");
    assert!(desk.refusal("evaluate --data manifest.csv").contains("61.csv is the list of another protein"));
    assert!(desk.refusal("evaluate --data manifest.csv --split tset").contains("\"train\", \"validation\""));
}

#[test]
fn chosen_atoms_get_their_rows_of_the_whole_table() {
    let desk = Desk::new();
    for command in ["shift a.pdb", "shift a.pdb --model Fast", "shielding a.pdb"] {
        let whole = desk.run(command);
        let rows = |names: &[&str]| {
            whole.lines().filter(|row| names.contains(&row.split(',').nth(4).unwrap())).collect::<Vec<_>>()
        };
        for (atoms, names) in [
            ("backbone", &["atom", "H", "HA", "HA2", "HA3", "N", "CA", "CB", "C"][..]),
            ("hn,HG21,CD1", &["atom", "H", "HG21", "CD1"]),
        ] {
            assert_eq!(desk.run(&format!("{command} --atoms {atoms}")).lines().collect::<Vec<_>>(), rows(names));
        }
    }
    let warnings = desk.command("shift a.pdb --atoms CA,CAA").output().unwrap().stderr;
    assert!(String::from_utf8(warnings).unwrap().contains("no atom that is predicted is named CAA"));
    assert!(desk.refusal("shift a.pdb --atoms CAA").contains("predicts none of these atoms"));
}

#[test]
fn each_command_has_examples_and_completions() {
    let desk = Desk::new();
    let completions = desk.run("completions bash");
    for command in ["shift", "compare", "shielding", "features", "info", "train", "evaluate", "completions"] {
        assert!(desk.run(&format!("{command} --help")).contains(&format!("Examples:\n  nmr {command} ")));
        assert!(completions.contains(&format!("nmr,{command})")), "{command}");
    }
}

#[test]
fn a_file_with_a_shipped_models_name_counts_only_if_it_is_asked_for() {
    let (desk, commands) = (Desk::new(), ["shift a.pdb", "shift a.pdb --trajectory a.pdb"]);
    let before = commands.map(|command| desk.run(command));
    ["default", "md"].iter().for_each(|name| desk.write(name, "a job script"));
    assert_eq!(commands.map(|command| desk.run(command)), before);
}

#[test]
fn a_device_that_is_not_there_is_refused_with_the_remedy() {
    let desk = Desk::new();
    let remedy = if cfg!(feature = "cuda") { "GPU 99 cannot be opened" } else { "--features cuda" };
    assert!(desk.refusal("shift a.pdb --device cuda:99").contains(remedy));
    assert!(desk.refusal("shift a.pdb --device gpu").contains("write cpu, cuda"));
    assert_eq!(desk.run("shift a.pdb --device CPU"), desk.run("shift a.pdb"));
}
