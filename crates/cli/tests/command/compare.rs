use serde_json::Value;

use crate::desk::{Desk, SHIFTS, residues};

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("list.csv", SHIFTS);
    desk
}

fn json(desk: &Desk, arguments: &str) -> Value {
    serde_json::from_str(&desk.run(&format!("compare {arguments} --shifts list.csv --json --model fast"))).unwrap()
}

/// The protein, with every atom moved by up to 0.25 Å along x.
fn shaken() -> String {
    let moved = |(k, line): (usize, &str)| {
        let x = line[30..38].trim().parse::<f64>().unwrap() + 0.25 * (k as f64 * 2.4).sin();
        format!("{}{x:8.3}{}\n", &line[..30], &line[38..])
    };
    residues(1..=76).lines().enumerate().map(moved).collect()
}

#[test]
fn the_json_has_the_errors_of_the_table() {
    let desk = desk();
    let table = desk.run("shift a.pdb --model fast --atoms CA");
    let predicted: Vec<f64> =
        table.lines().skip(1).map(|row| row.split(',').nth(5).unwrap().parse().unwrap()).collect();
    let measured = SHIFTS
        .lines()
        .filter(|row| row.contains(",CA,"))
        .map(|row| row.rsplit(',').next().unwrap().parse::<f64>().unwrap());
    let mae = measured.zip(&predicted).map(|(measured, predicted)| (measured - predicted).abs()).sum::<f64>() / 17.0;
    let role = &json(&desk, "a.pdb")["roles"]["CA"];
    assert!(role["count"] == 17 && (role["mae"].as_f64().unwrap() - mae).abs() < 1e-3, "{role}");
    let text = desk.run("compare a.pdb --shifts list.csv");
    assert!(
        text.contains("matches chain A at 17 of the 76 residues") && text.contains("that the structure lacks: 18 GLU"),
        "{text}"
    );
}

#[test]
fn files_and_models_are_ranked_and_the_best_file_is_described() {
    let desk = desk();
    desk.write("a.pdb", residues(1..=76));
    desk.write("shaken.pdb", shaken());
    desk.write("both.pdb", format!("MODEL        1\n{}ENDMDL\nMODEL        2\n{}ENDMDL\n", shaken(), residues(1..=76)));
    let names = |result: &Value| {
        result["ranking"].as_array().unwrap().iter().map(|rank| rank["name"].to_string()).collect::<Vec<_>>().join(" ")
    };
    let result = json(&desk, "shaken.pdb a.pdb");
    assert_eq!((&*names(&result), &result["structure"]), (r#""a.pdb" "shaken.pdb""#, &"a.pdb".into()));
    let models = names(&json(&desk, "both.pdb"));
    assert!(
        models.ends_with(r#" "both.pdb, model 1""#) && models.contains("mean") && models.contains("model 2"),
        "{models}"
    );
    let frames = json(&desk, "a.pdb --trajectory both.pdb");
    assert_eq!((&frames["roles"], &*names(&frames)), (&json(&desk, "both.pdb")["roles"], ""));
}

#[test]
fn a_refusal_names_its_cause_and_writes_nothing() {
    let desk = desk();
    desk.write("other.csv", "residue,CA\nW1,57\nC2,58\nH3,55\nW4,57\n");
    assert!(
        desk.refusal("compare a.pdb --shifts other.csv --report out.html")
            .contains("a.pdb: other.csv is the list of another protein")
    );
    assert!(desk.refusal("compare a.pdb --shifts list.csv --annotate a.pdb").contains("is an input"));
    assert!(desk.refusal("compare a.pdb --shifts list.csv --list 2").contains("its last list is 1"));
    assert!(desk.refusal("compare list.csv --shifts a.pdb").contains("a.pdb: not NMR-STAR"));
    assert!(desk.refusal("shift a.pdb -o out.nef --secondary").contains("no column for --secondary"));
    assert_eq!(std::fs::read_dir(&desk.0).unwrap().count(), 3);
}

#[test]
fn a_secondary_shift_is_from_the_coil_value_of_its_place_in_the_sequence() {
    let desk = Desk::new();
    desk.write("turn.pdb", residues(15..=21));
    let table = desk.run("shift turn.pdb --secondary --atoms CA");
    let coil = |row: &str| {
        let cells: Vec<_> = row.split(',').collect();
        cells[5].parse::<f64>().unwrap() - cells[11].parse::<f64>().unwrap()
    };
    // Glu 16 is before Val, and Glu 18 before Pro. The values are those of Wishart and others, J. Biomol. NMR 5, 67.
    for (found, published) in table.lines().skip(2).map(coil).zip([56.6, 62.2, 54.2]) {
        assert!((found - published).abs() < 0.5, "{found} is not {published}");
    }
}
