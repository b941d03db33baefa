//! GRO files.

mod common;

use common::*;
use nmr_molecule::{Cell, DVec3};

const ATOM: &str = "99999NGLYXHW112    1   0.126  -1.624  11.679\n";
const BOX: &str = "   5.00000   6.00000   7.00000\n";

#[test]
fn touching_fields_and_velocities_are_read() {
    let structure = structure(format!("title\n1\n{}  0.1227 -0.0580  0.0434\n{BOX}", ATOM.trim_end())).unwrap();
    let (atom, frame) = (&structure.listing.atoms[0], structure.frame.unwrap());
    assert_eq!((atom.residue.number, atom.residue_name.as_str(), atom.name.as_str()), (99_999, "NGLYX", "HW112"));
    assert_close(&frame.positions, &[DVec3::new(1.26, -16.24, 116.79)]);
    assert_cell(frame.cell, Cell::from_parameters([50.0, 60.0, 70.0], [90.0; 3]));
}

#[test]
fn any_precision_is_read() {
    let (frames, _) = frames(format!("\n1\n{}   0.123456-100.654321   1.000001\n{BOX}", &ATOM[..20])).unwrap();
    assert!(frames[0].positions[0].abs_diff_eq(DVec3::new(1.23456, -1006.54321, 10.00001), 1e-9));
}

#[test]
fn titles_may_be_blank_and_the_end_untidy() {
    let frame = format!("\n1\n{ATOM}{BOX}");
    for text in [frame.repeat(2), frame.repeat(2) + "\n\n", frame.repeat(2).trim_end().to_owned()] {
        let (frames, cut) = frames(text).unwrap();
        assert_eq!((frames.len(), cut), (2, None));
    }
}

#[test]
fn boxes_may_be_huge_or_empty() {
    let cell = |line: &str| frames(format!("title\n1\n{ATOM}{line}\n")).unwrap().0[0].cell;
    assert_cell(cell("1000.000002000.000003000.00000"), Cell::from_parameters([1e4, 2e4, 3e4], [90.0; 3]));
    assert_eq!(cell("0 0 0"), None);
}

#[test]
fn a_wrong_count_or_a_cut_is_refused() {
    assert_says(refusal(format!("title\n2\n{ATOM}{BOX}")), "line 4: atom 2 of 2 is missing");
    assert_says(refusal(format!("title\n1\n{ATOM}{ATOM}{BOX}")), "line 4: the line after the stated number of atoms");
    assert_says(refusal(format!("title\n2\n{ATOM}")), "cut short inside the atoms");
    assert_says(refusal(format!("title\n1\n{ATOM}")), "has no box");
    assert_says(refusal(format!("title\n1\n{ATOM}{}", &BOX[..27])), "cut short inside the box");
    assert_says(refusal(format!("title\n3000001\n{ATOM}")), "line 2: past the limit of 3000000 atoms");
}
