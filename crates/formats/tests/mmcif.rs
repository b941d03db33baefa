//! mmCIF files and the STAR syntax under them.

mod common;

use common::*;
use nmr_molecule::{Cell, DVec3, ListedAtom, Origin, ResidueId};

const LABELS: &str = "label_atom_id label_comp_id label_asym_id label_seq_id Cartn_x Cartn_y Cartn_z";
const ROW: &str = "CA GLY A 1 1.000 2.000 3.000";
const CELL: &str = "_cell.length_a 90\n_cell.length_b 80\n_cell.length_c 70\n\
                    _cell.angle_alpha 90\n_cell.angle_beta 90\n_cell.angle_gamma 60\n";

fn site(items: &str, rows: &str) -> String {
    let tags: String = items.split(' ').map(|item| format!("_atom_site.{item}\n")).collect();
    format!("loop_\n{tags}{rows}")
}

fn file(header: &str, rows: &str) -> String {
    format!("data_test\n{header}{}", site(LABELS, rows))
}

fn models(numbers: &[u32]) -> String {
    let rows: String = numbers.iter().map(|number| format!("{ROW} {number}\n")).collect();
    site(&format!("{LABELS} pdbx_PDB_model_num"), &rows)
}

#[test]
fn the_authors_labels_come_first_in_any_column_order() {
    let items = format!(
        "auth_seq_id B_iso_or_equiv {LABELS} AUTH_ASYM_ID auth_comp_id auth_atom_id pdbx_PDB_ins_code label_alt_id \
         occupancy type_symbol"
    );
    let text = site(&items, &format!("-3 14.7 {ROW} Hx MSE SE B A 0.6 Se\n? ? {ROW} . ? ? ? . ? ?\n"));
    let structure = structure(text).unwrap();
    let author = ListedAtom {
        name: "SE".into(),
        residue_name: "MSE".into(),
        residue: ResidueId { chain: "Hx".into(), number: -3, insertion: Some('B'), ..ResidueId::default() },
        element: "SE".into(),
        conformer: Some('A'),
        occupancy: Some(0.6),
        b_factor: Some(14.7),
        follows_ter: false,
        line: Some(18),
    };
    let label = ListedAtom {
        name: "CA".into(),
        residue_name: "GLY".into(),
        residue: ResidueId { chain: "A".into(), number: 1, ..ResidueId::default() },
        line: Some(19),
        ..ListedAtom::default()
    };
    assert_eq!(structure.listing.atoms, [author, label]);
    assert_eq!(structure.frame.unwrap().positions, [DVec3::new(1.0, 2.0, 3.0); 2]);
}

#[test]
fn quotes_comments_and_text_fields_follow_star() {
    let names = ["\"O5'\"", "O3'", "'a'b'", "'loop_'", "'_x y'", "'?'", "a#b", ";N\n;", "# a comment\nC\n"];
    let rows = names.map(|name| format!("{name} GLY A 1\n1 2 3\n")).concat();
    let atoms = listing(file("_struct.title\n;loop_\n_atom_site.id\n'\n;\n", &rows)).atoms;
    let read: Vec<_> = atoms.iter().map(|atom| atom.name.as_str()).collect();
    assert_eq!(read, ["O5'", "O3'", "a'b", "loop_", "_x y", "?", "a#b", "N", "C"]);
}

#[test]
fn categories_before_or_after_the_atoms_give_the_origin() {
    let cases = [
        ("_exptl.method 'X-RAY DIFFRACTION'\n_software.name AlphaFold\n", Origin::Experiment),
        ("loop_\n_exptl.entry_id\n_exptl.method\nX 'SOLUTION NMR'\n", Origin::Experiment),
        ("_exptl.method 'THEORETICAL MODEL'\n_ma_qa_metric.type pLDDT\n", Origin::Prediction),
        ("_software.name ColabFold\n", Origin::Prediction),
        ("_refine.ls_d_res_high ?\n", Origin::Unstated),
    ];
    for (header, origin) in cases {
        assert_eq!(listing(file(header, ROW)).origin, origin, "{header}");
        assert_eq!(listing(file("", &format!("{ROW}\n{header}"))).origin, origin, "{header}");
    }
}

#[test]
fn only_a_simulation_has_a_box() {
    let cell = |more: &str| structure(file(&format!("{CELL}{more}"), ROW)).unwrap().frame.unwrap().cell;
    let expected = Cell::from_parameters([90.0, 80.0, 70.0], [90.0, 90.0, 60.0]);
    assert_cell(cell(""), expected);
    assert_cell(cell("_symmetry.space_group_name_H-M 'P 1'\n"), expected);
    assert_eq!(cell("_symmetry.space_group_name_H-M 'P 61'\n"), None);
    assert_eq!(cell("_atom_sites.fract_transf_matrix[1][1] 0.011\n"), None);
    assert_eq!(cell("_exptl.method 'ELECTRON MICROSCOPY'\n"), None);
}

#[test]
fn a_short_last_model_is_cut_unless_the_file_goes_on() {
    let (whole, cut) = frames(models(&[1, 1, 2, 2, 3])).unwrap();
    assert_eq!((whole.len(), cut.unwrap().whole_frames), (2, 2));
    let last = structure(models(&[1, 1, 2]) + "#\n").unwrap().later_models.next().unwrap().unwrap();
    assert_eq!(last.listing.unwrap().atoms.len(), 1);
}

#[test]
fn a_cut_model_number_starts_no_new_model() {
    let (whole, cut) = frames(models(&[11, 11, 12, 12]).trim_end_matches("2\n")).unwrap();
    assert_eq!((whole.len(), cut.unwrap().whole_frames), (1, 1));
}

#[test]
fn cut_and_damaged_files_are_refused() {
    let cases = [
        (file("", &format!("{ROW}\nCA GLY")), "line 11: the file is cut short inside the _atom_site loop"),
        (file("", &ROW[..ROW.len() - 1]), "cut short inside the _atom_site loop"),
        (file("_audit_conform.dict_name mmcif_pdbx.dic\n#\n", &format!("{ROW}\n")), "cut short"),
        (file("", &format!("{ROW}\nloop_\n_a.b\n_a.c\n1\n")), "cut short inside a loop"),
        (file("_struct.title\n;open\n", ROW), "cut short inside a text field"),
        (file("", "CA GLY A 1\n_a.b c\n"), "line 11: the _atom_site loop ends inside a row"),
        (file("", &format!("CA GLY A 1 nan 2 3\n{ROW}\n")), "line 10: atom 1 has an impossible coordinate"),
        (file("", "CA GLY A 1 ? 2 3\n"), "line 10: the x coordinate is not a valid number"),
        (file("_a.b 'open\n", ROW), "line 2: a quoted value is not closed"),
        (file("", &format!("{ROW}\n")).repeat(2), "several structures"),
        (site("Cartn_x Cartn_y", "1 2\n"), "no column Cartn_z"),
        (models(&[1, 2, 1]), "not in order"),
        ("data_test\n_a.b c\n".to_owned(), "holds no atoms"),
    ];
    for (text, cause) in cases {
        assert_says(refusal(text), cause);
    }
}
