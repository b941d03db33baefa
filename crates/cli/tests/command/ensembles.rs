//! Ensembles and trajectories, with the faults that generators and people leave in them.

use crate::desk::{Desk, cell, models, moved, only, residues};

const SHIFT: usize = 5;
const FRAMES: usize = 8;

fn number(line: &str) -> i32 {
    line[22..26].trim().parse().unwrap()
}

/// The hairpin, with its second strand moved a little.
fn other_conformation() -> String {
    moved(&residues(1..=17), [0.1, 0.15, 0.0], |line| number(line) > 9)
}

#[test]
fn a_broken_bond_takes_only_its_surroundings_out_of_its_frame() {
    let (desk, sound) = (Desk::new(), residues(19..=34));
    let broken = moved(&sound, [0.0, 0.0, 3.5], |line| number(line) == 34);
    desk.write("first.pdb", models(&[&broken, &sound, &sound]));
    let (table, warnings) = desk.run_with_warnings("shift first.pdb");
    assert_eq!(desk.shifts(models(&[&sound, &sound, &broken])), table);
    assert!(warnings.contains("out of 1 frame, first in first.pdb, frame 0, where A:33 C and A:34 N"), "{warnings}");
    assert_eq!(["A,34,,GLU,CA,", "A,20,,SER,CA,"].map(|site| cell(&table, site, FRAMES)), ["2", "3"]);
    assert_eq!(cell(&table, "A,34,,GLU,CA,", SHIFT), cell(&desk.shifts(&sound), "A,34,,GLU,CA,", SHIFT));
}

#[test]
fn two_atoms_at_one_place_spoil_only_their_frame() {
    let (desk, sound) = (Desk::new(), residues(19..=34));
    let carbon = sound.lines().find(|line| line.contains("CE  LYS A  33")).unwrap();
    let collapse = |line: &str| match line.contains("NZ  LYS A  33") {
        true => format!("{}{}\n", &line[..30], &carbon[30..76]),
        false => format!("{line}\n"),
    };
    let table = desk.shifts(models(&[&sound, &sound.lines().map(collapse).collect::<String>()]));
    assert_eq!(["A,33,,LYS,CA,", "A,20,,SER,CA,"].map(|site| cell(&table, site, FRAMES)), ["1", "2"]);
}

#[test]
fn a_frame_of_no_weight_may_be_unusable() {
    let (desk, sound) = (Desk::new(), residues(1..=17));
    desk.write("run.pdb", models(&[&sound, &moved(&sound, [40.0, 0.0, 0.0], |line| number(line) > 9)]));
    desk.write("weights", "1\n0\n");
    assert!(desk.refusal("shift a.pdb --trajectory run.pdb").contains("run.pdb, frame 1: "));
    let table = desk.run("shift a.pdb --trajectory run.pdb --weights weights");
    assert_eq!(cell(&table, "A,5,,VAL,N,", SHIFT), cell(&desk.run("shift a.pdb"), "A,5,,VAL,N,", SHIFT));
}

#[test]
fn missing_side_chains_are_packed_in_each_frame() {
    let desk = Desk::new();
    let backbone = |records: &str| only(records, |line| ["N", "CA", "C", "O", "CB"].contains(&line[12..16].trim()));
    let turned =
        |line: &str| format!("{}{}{}{}{}\n", &line[..30], &line[38..46], &line[46..54], &line[30..38], &line[54..]);
    desk.write("one.pdb", backbone(&residues(1..=17)));
    desk.write("other.pdb", backbone(&other_conformation()).lines().map(turned).collect::<String>());
    assert_eq!(desk.run("shift one.pdb --trajectory other.pdb"), desk.run("shift other.pdb"));
}

#[test]
fn a_trajectory_with_names_is_matched_by_them() {
    let (desk, records) = (Desk::new(), residues(1..=17));
    let mut lines: Vec<_> = records.lines().collect();
    lines.sort_by_key(|line| (number(line), &line[12..16]));
    desk.write("sorted.pdb", lines.join("\n") + "\nEND\n");
    assert_eq!(desk.run("shift a.pdb --trajectory sorted.pdb"), desk.run("shift a.pdb"));
}

#[test]
fn weights_follow_their_frames_in_any_layout() {
    let desk = Desk::new();
    desk.write("two.pdb", models(&[&residues(1..=17), &other_conformation()]));
    let table = |text: &str| {
        desk.write("weights", text);
        desk.run("shift two.pdb --model fast --weights weights")
    };
    let expected = table("0.25\n0.75\n");
    assert_ne!(table("0.75\n0.25\n"), expected);
    for text in [
        "frame,weight\n1,0.75\n0,0.25\n",
        "0 0.25\n1 0.75\n",
        "#! FIELDS time weight\n 0.0 0.25\n 10.0 0.75\n",
        "#! FIELDS time logweight\n 0.0 0.0\n 10.0 1.0986122887\n",
    ] {
        assert_eq!(table(text), expected, "{text}");
    }
}

#[test]
fn ambers_text_coordinates_are_named_with_their_converter() {
    let desk = Desk::new();
    desk.write("run.mdcrd", format!("title\n{}", format!("{}\n", "  27.343".repeat(10)).repeat(40)));
    desk.write("frame.rst7", format!("title\n  132\n{}", format!("{}\n", "  27.3430000".repeat(6)).repeat(66)));
    for file in ["run.mdcrd", "frame.rst7"] {
        assert!(desk.refusal(&format!("shift a.pdb --trajectory {file}")).contains("cpptraj"));
    }
}

#[test]
fn a_model_that_is_not_selected_may_be_unusable() {
    let (desk, sound) = (Desk::new(), residues(1..=17));
    let collapsed = moved(&sound, [3.0, 0.0, 0.0], |line| line.contains(" CA "));
    desk.write("two.pdb", models(&[&collapsed, &sound]));
    assert_eq!(desk.run("shift two.pdb --frames 1:"), desk.run("shift a.pdb"));
}
