//! Files that hold one structure, as programs and the wwPDB write them.

use crate::desk::{Desk, cell, models, moved, only, residues};

const CRYSTAL: &str = "EXPDTA    X-RAY DIFFRACTION\n";
const FLAGS: usize = 9;

fn as_chain_b(records: &str) -> String {
    records.lines().map(|line| format!("{}B{}\n", &line[..21], &line[22..])).collect()
}

#[test]
fn a_crystals_models_are_an_assembly_if_they_lie_apart() {
    let (desk, one) = (Desk::new(), residues(1..=7));
    let copy = moved(&one, [0.0, 0.0, 12.0], |_| true);
    let chains = desk.shifts(format!("{one}TER\n{}", as_chain_b(&copy)));
    assert_eq!(desk.shifts(format!("{CRYSTAL}{}", models(&[&one, &copy]))), chains);
    for ensemble in [format!("{CRYSTAL}{}", models(&[&one, &one])), models(&[&one, &copy])] {
        assert_eq!(cell(&desk.shifts(ensemble), "A,2,", 8), "2");
    }
}

#[test]
fn joined_files_of_different_molecules_are_one_structure() {
    let (desk, first, second) = (Desk::new(), residues(1..=7), as_chain_b(&residues(11..=17)));
    let expected = desk.shifts(format!("{first}TER\n{second}END\n"));
    assert_eq!(desk.shifts(format!("{first}END\n{second}END\n")), expected);
    assert_eq!(desk.shifts(format!("{first}END\n{second}")), expected);
}

#[test]
fn an_end_is_a_gap_where_the_sequence_goes_on() {
    let sequence = "SEQRES   1 A   12  MET GLN ILE PHE VAL LYS THR LEU THR GLY LYS THR\n";
    let flags = |range| {
        let table = Desk::new().shifts(format!("{sequence}{}END\n", residues(range)));
        [table.lines().nth(1), table.lines().last()].map(|row| row.unwrap().ends_with(",gap,"))
    };
    assert_eq!([flags(1..=12), flags(3..=12), flags(1..=6)], [[false, false], [true, false], [false, true]]);
}

#[test]
fn other_programs_columns_are_read() {
    let (desk, plain) = (Desk::new(), residues(19..=23));
    let expected = desk.shifts(&plain);
    let each = |change: &dyn Fn(&str) -> String| plain.lines().map(|line| change(line) + "\n").collect::<String>();
    let pqr = each(&|line| format!("{} -0.3000 1.8500", &line[..54]));
    let words = each(&|line| line[..54].split_whitespace().collect::<Vec<_>>().join(" ") + " -0.3 1.85");
    let pdbqt = each(&|line| format!("{}    -0.300 {:2}", &line[..66], line[13..14].replace('O', "OA")));
    for text in [pqr, words, pdbqt] {
        assert_eq!(desk.shifts(text), expected);
    }
    assert_eq!(desk.shifts(plain.replace("ASP A", "ASPTA")), expected);
    let long_chain = each(&|line| format!("{}ABL{}", &line[..21], &line[22..]));
    assert_eq!(desk.shifts(long_chain), expected.replace("\nA,", "\nABL,"));
}

#[test]
fn an_atom_that_some_models_lack_is_built_in_those() {
    let (desk, whole) = (Desk::new(), residues(72..=76));
    let cut = only(&whole, |line| !line.contains("OXT"));
    let table = desk.shifts(models(&[&whole, &cut]));
    assert_eq!(desk.shifts(models(&[&cut, &whole])), table);
    assert_eq!([8, FLAGS].map(|column| cell(&table, "A,76,,GLY,C,", column)), ["2", "rebuilt|unconverged"]);
}

#[test]
fn a_pattern_that_no_shell_expanded_gives_its_files() {
    let desk = Desk::new();
    desk.write("b.pdb", residues(1..=5));
    desk.run("shift *.pdb --out-dir out");
    assert_eq!(desk.read("out/b.csv"), desk.run("shift b.pdb").as_bytes());
    assert_eq!(desk.read("out/a.csv"), desk.run("shift a.pdb").as_bytes());
}
