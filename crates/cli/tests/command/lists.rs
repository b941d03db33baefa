//! Shift lists as people type them and programs export them.

use serde_json::Value;

use crate::desk::{Desk, SHIFTS, residues};

const PLAIN: &str = "num,res,H,N,CA\n2,GLN,8.9,123.0,55.0\n3,ILE,8.3,115.2,59.6\n4,PHE,8.6,118.6,55.1\n";
const STAR_TAGS: [&str; 4] = ["Seq_ID", "Comp_ID", "Atom_ID", "Val"];

/// The shifts that were compared.
#[track_caller]
fn compared(list: &str, more: &str) -> Value {
    let desk = Desk::new();
    desk.write("list", list);
    let printed = desk.run(&format!("compare a.pdb --shifts list --json --model fast{more}"));
    serde_json::from_str::<Value>(&printed).unwrap()["shifts"].take()
}

/// The shifts of [`PLAIN`], a row for each.
fn long_rows(separator: &str) -> String {
    let of_residue = |row: &str| {
        let cells: Vec<_> = row.split(',').collect();
        let shifts = ["H", "N", "CA"].into_iter().zip(&cells[2..]);
        shifts.map(|(atom, shift)| [cells[0], cells[1], atom, shift].join(separator) + "\n").collect::<String>()
    };
    PLAIN.lines().skip(1).map(of_residue).collect()
}

#[test]
fn one_list_is_the_same_in_every_layout() {
    let expected = compared(PLAIN, "");
    assert_eq!(expected.as_array().unwrap().len(), 9);
    let tags = STAR_TAGS.map(|tag| format!("_Atom_chem_shift.{tag}"));
    for list in [
        PLAIN.replace(",H,", ",NH,"),
        PLAIN.replace(',', " "),
        "num,res,H (ppm),N,CA(i-1)\n2,GLN,8.9,123.0,\n3,ILE,8.3,115.2,55.0\n4,PHE,8.6,118.6,59.6\n5,VAL,,,55.1\n"
            .into(),
        format!("{}\n{}", STAR_TAGS.join(","), long_rows(",")),
        format!("{}\n{}", tags.join(","), long_rows(",")),
        format!("loop_\n{}\n{}", tags.join("\n"), long_rows(" ")),
    ] {
        assert_eq!(compared(&list, ""), expected, "{list}");
    }
}

#[test]
fn two_columns_for_one_atom_are_two_lists() {
    let both = "residue,H (apo),H (bound)\nQ2,8.9,9.2\nI3,8.3,8.0\nF4,8.6,8.1\n";
    assert_eq!(compared(both, ""), compared("residue,H\nQ2,8.9\nI3,8.3\nF4,8.6\n", ""));
    assert_eq!(compared(both, " --list 2"), compared("residue,H\nQ2,9.2\nI3,8.0\nF4,8.1\n", ""));
}

#[test]
fn a_peak_lists_axes_are_told_by_their_values() {
    let in_order = "Assignment w1 w2\n\nQ2N-H 123.0 8.9\nI3N-H 115.2 8.3\nF4N-H 118.6 8.6\n";
    let swapped = "Assignment w1 w2\n\nQ2N-H 8.9 123.0\nI3N-H 8.3 115.2\nF4N-H 8.6 118.6\n";
    assert_eq!(compared(swapped, ""), compared(in_order, ""));
}

#[test]
fn a_lists_ph_holds_unless_another_is_given() {
    let desk = Desk::new();
    desk.write("tail.pdb", residues(64..=72));
    desk.run("shift tail.pdb --ph 4.5 -o acid.str");
    let error = |more: &str| {
        let printed = desk.run(&format!("compare tail.pdb --shifts acid.str --json{more}"));
        serde_json::from_str::<Value>(&printed).unwrap()["roles"]["CB"]["mae"].as_f64().unwrap()
    };
    assert!(error("") < 1e-3 && error(" --ph 7") > 5e-3);
}

#[test]
fn a_comparison_goes_on_past_a_bad_file() {
    let desk = Desk::new();
    desk.write("list.csv", SHIFTS);
    desk.write("empty.pdb", "");
    let output = desk.command("compare empty.pdb none.pdb a.pdb --shifts list.csv").output().unwrap();
    assert_eq!(output.stdout, desk.run("compare a.pdb --shifts list.csv").as_bytes());
    let told = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.code() == Some(1) && told.contains("none.pdb") && told.contains("2 of 3 files"), "{told}");
}
