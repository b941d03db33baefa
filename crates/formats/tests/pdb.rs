//! PDB files as their many writers make them.

mod common;

use common::*;
use nmr_formats::{Source, read_structure};
use nmr_molecule::{Cell, DVec3, ListedAtom, Origin, ResidueId};

const ATOM: &str = "ATOM      1  CA BMET A  52A     27.343 -24.294   2.683  0.60 14.70      PROA C  \n";
const BOX: &str = "CRYST1   90.000   80.000   70.000  90.00  90.00  60.00 P 1           1\n";

/// `ATOM` with `text` from a column on, counted from 1.
fn with(column: usize, text: &str) -> String {
    let mut line = ATOM.to_owned();
    line.replace_range(column - 1..column - 1 + text.len(), text);
    line
}

fn atom(text: &str) -> ListedAtom {
    listing(text).atoms.remove(0)
}

/// The numbers read from records with these columns 22 to 27.
fn numbers(fields: &[&str]) -> Vec<i32> {
    let text: String = fields.iter().map(|field| with(22, field)).collect();
    listing(text).atoms.iter().map(|atom| atom.residue.number).collect()
}

fn model(atoms: usize) -> String {
    format!("MODEL        1\n{}ENDMDL\n", ATOM.repeat(atoms))
}

#[test]
fn ubiquitin_is_read_whole() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../testdata/1ubi.pdb");
    let structure = read_structure(&Source::Path(path.into())).unwrap();
    let (atoms, frame) = (structure.listing.atoms, structure.frame.unwrap());
    assert_eq!((atoms.len(), structure.listing.origin, frame.cell), (683, Origin::Experiment, None));
    assert_eq!(frame.positions[0], DVec3::new(27.343, 24.294, 2.683));
    assert_eq!(atoms.iter().position(|atom| atom.follows_ter), Some(602));
    assert_eq!(structure.later_models.count(), 0);
}

#[test]
fn every_column_is_read() {
    let expected = ListedAtom {
        name: "CA".into(),
        residue_name: "MET".into(),
        residue: ResidueId { chain: "A".into(), segment: "PROA".into(), number: 52, insertion: Some('A') },
        element: "C".into(),
        conformer: Some('B'),
        occupancy: Some(0.6),
        b_factor: Some(14.7),
        follows_ter: true,
        line: Some(2),
    };
    assert_eq!(atom(&format!("TER\n{ATOM}")), expected);
    assert_eq!(structure(ATOM).unwrap().frame.unwrap().positions, [DVec3::new(27.343, -24.294, 2.683)]);
}

#[test]
fn encodings_and_line_endings_change_nothing() {
    let expected = listing(format!("REMARK\n{ATOM}"));
    assert_eq!(listing(format!("\u{feff}REMARK\r\n{}", ATOM.replace('\n', "\r\n"))), expected);
    assert_eq!(listing([b"REMARK 1.8 \xc5\n", ATOM.as_bytes()].concat()), expected);
    assert_eq!(listing([gzip("REMARK\n"), gzip(ATOM.trim_end())].concat()), expected);
}

#[test]
fn missing_and_junk_columns_stay_empty() {
    let short = atom(&ATOM[..54]);
    assert_eq!((short.occupancy, short.b_factor, short.element.as_str()), (None, None, ""));
    assert_eq!(atom(&with(77, "  ")).element, "");
    assert_eq!(atom(&with(77, "X1")).element, "");
    assert_eq!(atom(&with(77, "Zn2+")).element, "ZN");
    assert_eq!(atom(&with(61, "******")).b_factor, None);
    let old = atom(&with(73, "1UBQ 142"));
    assert_eq!((old.residue.segment.as_str(), old.element.as_str()), ("", ""));
}

#[test]
fn a_fourth_letter_is_told_from_a_long_chain() {
    let fields = ["NGLNA", "TIP3 ", "LYSHA", "ALAAB", "NAGAB", " DAXY", "GLY  "];
    let atoms = listing(fields.map(|field| with(18, field)).concat()).atoms;
    let read: Vec<_> = atoms.iter().map(|atom| format!("{}/{}", atom.residue_name, atom.residue.chain)).collect();
    assert_eq!(read, ["NGLN/A", "TIP3/", "LYSH/A", "ALA/AB", "NAG/AB", "DA/XY", "GLY/"]);
}

#[test]
fn residue_numbers_count_on_past_four_digits() {
    assert_eq!(numbers(&["A  -5 ", "A2710 ", "A9999 ", "A   0 "]), [-5, 2710, 9999, 0]);
    assert_eq!(numbers(&["AA000 ", "AA00Z ", "AA010 ", "Aa000 "]), [10_000, 10_035, 10_036, 1_223_056], "hybrid-36");
    assert_eq!(numbers(&["A9999 ", "A2710 ", "A2710 ", "A2711 ", "A271a "]), [9999, 10_000, 10_000, 10_001, 10_010]);
    assert_eq!(numbers(&["AA00F ", "AA010 "]), [10_015, 10_016], "OpenMM");
    assert_eq!(numbers(&["A9999 ", "A10000", "A10001"]), [9999, 10_000, 10_001], "NAMD");
    assert_eq!(numbers(&[" 9999 ", "10000 ", "10000 ", "10001 "]), [9999, 10_000, 10_000, 10_001], "LEaP");
    assert_eq!(numbers(&["1   7 ", "1   8 "]), [7, 8], "a chain named 1");
}

#[test]
fn starred_residues_are_told_apart_by_their_first_atom() {
    let water = ["OH2", "H1 ", "H2 "].map(|name| with(7, &format!("*****  {name} TIP3 **** "))).concat();
    let read: Vec<_> = listing(water.repeat(2)).atoms.iter().map(|atom| atom.residue.number).collect();
    assert_eq!(read, [10_000, 10_000, 10_000, 10_001, 10_001, 10_001]);
}

#[test]
fn the_header_gives_the_origin() {
    let origin = |header: &str| listing(format!("{header}\n{ATOM}")).origin;
    assert_eq!(origin("EXPDTA    SOLUTION NMR"), Origin::Experiment);
    assert_eq!(origin("REMARK   3   RESOLUTION RANGE HIGH (ANGSTROMS) : 1.80"), Origin::Experiment);
    assert_eq!(origin("REMARK 200 STARTING MODEL: ALPHAFOLD\nEXPDTA    X-RAY DIFFRACTION"), Origin::Experiment);
    assert_eq!(origin("TITLE     ALPHAFOLD MONOMER V2.0 PREDICTION FOR UBIQUITIN"), Origin::Prediction);
    assert_eq!(origin("PARENT N/A"), Origin::Prediction);
    assert_eq!(origin("EXPDTA    THEORETICAL MODEL, MODELLER"), Origin::Unstated);
}

#[test]
fn only_a_simulation_has_a_box() {
    let cell = |header: &str| structure(format!("{header}{ATOM}")).unwrap().frame.unwrap().cell;
    let expected = Cell::from_parameters([90.0, 80.0, 70.0], [90.0, 90.0, 60.0]);
    assert_cell(cell(BOX), expected);
    assert_cell(cell(&format!("{}\n", &BOX[..54])), expected);
    assert_eq!(cell(&BOX.replace("P 1  ", "P 61 ")), None);
    assert_eq!(cell(&format!("EXPDTA    X-RAY DIFFRACTION\n{BOX}")), None);
    assert_eq!(cell(&format!("{BOX}SCALE1      0.011111  0.000000  0.000000        0.00000\n")), None);
    assert_eq!(cell("CRYST1\n"), None);
}

#[test]
fn each_model_takes_its_own_box() {
    let edges = |text: String| -> Vec<f64> {
        frames(text).unwrap().0.iter().map(|frame| frame.cell.unwrap().vectors()[0].x).collect()
    };
    let (one, other) = (model(1), BOX.replacen("90.000", "91.000", 1));
    assert_eq!(edges(format!("{BOX}{one}{one}")), [90.0, 90.0]);
    assert_eq!(edges(format!("{BOX}{one}TITLE     t= 1\n{other}{one}")), [90.0, 91.0]);
    assert_eq!(edges(format!("{one}{BOX}{one}{other}")), [90.0, 91.0]);
}

#[test]
fn models_are_set_apart_in_any_way() {
    let texts = [
        format!("{}END\n", model(2).repeat(3)),
        format!("{ATOM}{ATOM}ENDMDL\n").repeat(3),
        format!("{ATOM}{ATOM}END\n").repeat(3),
        format!("{ATOM}{ATOM}END\n{ATOM}{ATOM}END\n{ATOM}{ATOM}"),
        format!("{}MODEL 2\n{ATOM}{ATOM}{}", model(2), model(2)),
    ];
    for text in texts {
        let (frames, cut) = frames(&text).unwrap();
        assert_eq!((frames.len(), cut), (3, None), "{text}");
    }
}

#[test]
fn a_later_model_has_a_listing_only_where_its_atoms_differ() {
    let text = [model(1), model(1).replace("14.70", "99.00"), model(2), model(1).replace("MET", "HOH")].concat();
    let counts = structure(&text).unwrap().later_models.map(|model| model.unwrap().listing.map(|l| l.atoms.len()));
    assert_eq!(counts.collect::<Vec<_>>(), [None, Some(2), Some(1)]);
    assert_eq!(trajectory_refusal(&text), "file, frame 2: 2 atoms, where the first frame has 1");
    assert_says(trajectory_refusal(model(1) + &model(1).replace("MET", "ALA")), "not the topology's");
}

#[test]
fn a_cut_last_model_is_reported() {
    for text in [format!("{}MODEL 3\n{ATOM}", model(2).repeat(2)), format!("{ATOM}{ATOM}END\n").repeat(2) + ATOM] {
        let mut models = structure(text).unwrap().later_models;
        assert_eq!(models.by_ref().map(Result::unwrap).count(), 1);
        assert_eq!(
            models.truncation().unwrap().to_string(),
            "file: frame 2 is cut short; the 2 whole frames were read"
        );
    }
}

#[test]
fn a_cut_first_model_is_refused() {
    for length in [3, 43, 60, 77] {
        assert_says(refusal(format!("{ATOM}{}", &ATOM[..length])), "file, line 2: the file is cut short");
    }
    assert_says(refusal(format!("MODEL 1\n{ATOM}")), "no ENDMDL");
    let entry = format!("REMARK   4 1UBI COMPLIES WITH FORMAT V. 3.15, 01-DEC-08\n{ATOM}");
    assert_says(refusal(&entry), "a wwPDB entry ends with TER or END");
    assert_eq!(listing(entry + "TER\n").atoms.len(), 1);
    let packed = gzip(format!("{ATOM}END\n{}", "REMARK\n".repeat(20_000)));
    assert_says(refusal(&packed[..packed.len() - 1]), "gzip data is cut short");
}

#[test]
fn damage_is_refused_by_line_and_cause() {
    let cases = [
        (with(31, "     nan"), "line 2: atom 2 has an impossible coordinate: NaN"),
        (with(39, "    -inf"), "line 2: atom 2 has an impossible coordinate: -inf"),
        (with(47, "********"), "line 2: the z coordinate is not a valid number: \"********\""),
        (with(23, " 1.5"), "line 2: the residue number is not a valid number"),
        (format!("{}\n", &ATOM[..50]), "line 2: the ATOM record ends before its coordinates do"),
        (with(1, "ATXM"), "line 2: coordinates that are not in an ATOM record"),
        (ATOM.replace('\n', "\r"), "line 2: two ATOM records share a line"),
        (ATOM[40..].to_owned(), "line 3: line 2, among the atoms, is not a PDB record"),
        ("\0\0\0\0\n".to_owned(), "line 2: the text is damaged"),
        ("MODEL 2\n".to_owned(), "line 2: a MODEL starts before"),
    ];
    for (line, cause) in cases {
        assert_says(refusal(format!("{ATOM}{line}{ATOM}")), cause);
    }
}

#[test]
fn a_score_table_after_the_atoms_is_no_damage() {
    assert_eq!(listing(format!("{ATOM}TER\nlabel fa_atr fa_rep\npose -412.5 50.1\n")).atoms.len(), 1);
}
