//! An output is what its name says, and harms no other file.

use std::io::Read;

use crate::desk::{Desk, residues};

#[test]
fn the_ending_decides_what_is_written() {
    let desk = Desk::new();
    for command in ["shift", "shielding"] {
        let table = desk.run(&format!("{command} a.pdb"));
        for name in ["out.csv.gz", "out.tsv", "out.json"] {
            desk.run(&format!("{command} a.pdb -o {name}"));
        }
        let mut unpacked = String::new();
        flate2::read::GzDecoder::new(&desk.read("out.csv.gz")[..]).read_to_string(&mut unpacked).unwrap();
        assert_eq!(unpacked, table);
        assert_eq!(desk.read("out.tsv"), table.replace(',', "\t").as_bytes());
        let json: serde_json::Value = serde_json::from_slice(&desk.read("out.json")).unwrap();
        let rows = json.as_object().unwrap().values().filter_map(|value| Some(value.as_array()?.len())).max();
        assert_eq!(rows, Some(table.lines().count() - 1));
        for name in ["out.xlsx", "out.csv.zip", "out.pdb"] {
            assert!(desk.refusal(&format!("{command} a.pdb -o {name}")).contains("is not written as"));
        }
    }
}

#[test]
fn a_structure_is_never_replaced_by_a_table() {
    let desk = Desk::new();
    for name in ["other.pdb", "other"] {
        desk.write(name, residues(1..=5));
        desk.refusal(&format!("shift a.pdb -o {name}"));
        assert_eq!(desk.read(name), residues(1..=5).as_bytes());
    }
}

#[cfg(unix)]
#[test]
fn standard_output_is_appended_to_and_a_pipe_is_written() {
    let desk = Desk::new();
    let table = desk.run("shift a.pdb");
    desk.write("log", "earlier\n");
    let log = std::fs::File::options().append(true).open(desk.0.path().join("log")).unwrap();
    assert!(desk.command("shift a.pdb -o /dev/stdout").stdout(log).status().unwrap().success());
    assert_eq!(desk.read("log"), format!("earlier\n{table}").as_bytes());

    assert!(std::process::Command::new("mkfifo").arg(desk.0.path().join("pipe")).status().unwrap().success());
    let mut writer = desk.command("shift a.pdb -o pipe").spawn().unwrap();
    assert_eq!(desk.read("pipe"), table.as_bytes());
    assert!(writer.wait().unwrap().success());
    assert!(desk.refusal("shift a.pdb -o pipe").contains("no program reads"));
}

#[test]
fn a_chains_name_stays_text_in_a_spreadsheet() {
    let renamed =
        residues(1..=3).lines().map(|line| format!("{}=1,2{}\n", &line[..21], &line[22..])).collect::<String>();
    assert!(Desk::new().shifts(renamed).lines().nth(1).unwrap().starts_with("\"'=1,2\",1,,MET,CA,"));
}
