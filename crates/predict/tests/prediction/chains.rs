use nmr_predict::{Options, Row};

use crate::sample::{Atoms, difference, edited, predict, predict_with, row, ubiquitin};

/// The two strands of a hairpin, as two chains.
fn strands() -> Atoms {
    let mut atoms =
        edited(ubiquitin(17), |atom, _| atom.residue.chain = if atom.residue.number < 9 { "A" } else { "B" }.into());
    atoms.retain(|(atom, _)| atom.residue.number != 9);
    atoms
}

fn alone(chain: &str) -> Vec<Row> {
    predict(strands().into_iter().filter(|(atom, _)| atom.residue.chain == chain).collect())
}

fn with(chains: &[&str], isolate: bool) -> Vec<Row> {
    let options = Options { chains: chains.iter().map(ToString::to_string).collect(), isolate, ..Options::default() };
    predict_with(&[strands()], &options).unwrap().rows
}

#[test]
fn a_selected_chain_keeps_its_partners() {
    let second: Vec<_> = with(&[], false).into_iter().filter(|row| row.site.residue.chain == "B").collect();
    assert!(difference(&with(&["B"], false), &second) < 1e-4);
    // The amide of 15 is bonded to the other strand.
    assert!(row(&second, 15, "H").unwrap().shift.0 > row(&alone("B"), 15, "H").unwrap().shift.0 + 0.2);
}

#[test]
fn an_isolated_chain_is_as_if_alone_in_its_file() {
    assert_eq!(with(&["B"], true), alone("B"));
    let first = alone("A");
    let later = |row: Row| Row { residue: row.residue + first[first.len() - 1].residue + 1, ..row };
    assert_eq!(with(&[], true), [first.clone(), alone("B").into_iter().map(later).collect()].concat());
}

#[test]
fn chains_that_touch_are_named() {
    let warnings = predict_with(&[strands()], &Options::default()).unwrap().warnings();
    assert!(warnings.iter().any(|line| line.starts_with("chains touch") && line.ends_with("A–B")), "{warnings:?}");
}
