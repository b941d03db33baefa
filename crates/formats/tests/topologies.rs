//! PSF and prmtop files.

mod common;

use common::*;
use nmr_molecule::ResidueId;

#[test]
fn both_formats_give_all_bonds_and_no_coordinates() {
    let expected = [[0, 1], [1, 2], [2, 3], [2, 4], [4, 5], [5, 6], [5, 8], [6, 7], [9, 10], [9, 11]];
    for name in TOPOLOGIES {
        let structure = structure(gzip(sample(name))).unwrap();
        let mut bonds = structure.listing.bonds.unwrap();
        bonds.sort();
        assert_eq!((bonds.as_slice(), structure.frame), (expected.as_slice(), None), "{name}");
    }
}

#[test]
fn psf_may_have_blank_segments_insertion_codes_and_no_bonds() {
    let atoms = "PSF\n\n       2 !NATOM\n\
                 \x20      1 PROA 52A  HSD  CA   CT1    0.070000       12.0110           0\n\
                 \x20      2      -1   TIP3 OH2    58  -0.834000       15.9994           0\n";
    for text in [atoms.to_owned(), format!("{atoms}\n       0 !NBOND: bonds\n")] {
        let listing = listing(text);
        let first = ResidueId { segment: "PROA".into(), number: 52, insertion: Some('A'), ..ResidueId::default() };
        assert_eq!(listing.atoms[0].residue, first);
        assert_eq!(listing.atoms[1].residue, ResidueId { number: -1, ..ResidueId::default() });
        assert_eq!((listing.atoms[1].name.as_str(), listing.bonds), ("OH2", None));
    }
}

#[test]
fn prmtop_keeps_the_labels_of_its_pdb_file() {
    let text = sample_text("tiny.prmtop").replace("       1       2       3\n", "      41      41       0\n");
    let atoms = listing(text + "%FLAG RESIDUE_ICODE\n%COMMENT trimmed\n%FORMAT(20a4)\n    B\n").atoms;
    let read = [0, 4, 11].map(|k| format!("{} {}", atoms[k].residue, atoms[k].element));
    assert_eq!(read, ["A:41 N", "A:41B N", "3 H"]);
}

#[test]
fn damage_is_refused() {
    let cases = [
        ("tiny.psf", "12 !NATOM", "13 !NATOM", "line 19: atom 13 of 13 is missing"),
        ("tiny.psf", "12 !NATOM", "11 !NATOM", "!NBOND does not follow the 11 atoms"),
        ("tiny.psf", "10 !NBOND", "9 !NBOND", "more bonds than the 9"),
        ("tiny.psf", "10        12\n", "10        13\n", "a bond names atom 13, but there are 12"),
        ("tiny.psf", "GLY      CA ", "", "line 8: atom 2 of 12 is missing or incomplete"),
        ("tiny.prmtop", "FLAG RESIDUE_LABEL", "FLAG OTHER", "no RESIDUE_LABEL section"),
        ("tiny.prmtop", "H1  H2  ", "H1  ", "ATOM_NAME does not hold the 12 values"),
        ("tiny.prmtop", "       1       5      10", "       1      10       5", "RESIDUE_POINTER does not divide"),
        ("tiny.prmtop", "      27      33", "      27      36", "holds 36, which points to no atom"),
    ];
    for (name, from, to, cause) in cases {
        assert_says(refusal(sample_text(name).replacen(from, to, 1)), cause);
    }
}
