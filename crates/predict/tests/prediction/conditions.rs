//! The sample's pH, temperature and deuteration, the ends of its chains, and its disorder.

use nmr_predict::{Flag, Model, Options, Prediction, Row, Sample, Sequences, Stream};

use crate::sample::{Atoms, MODEL, edited, predict, row, ubiquitin};

fn at(ph: Option<f64>, temperature: Option<f64>, deuteration: Option<f64>) -> Options {
    Options { sample: Sample::given(ph, temperature, deuteration), ..Options::default() }
}

fn coil(sequence: &str, options: &Options) -> Vec<Row> {
    Prediction::coil("typed", &Sequences::parse("typed", sequence).unwrap(), options).unwrap().rows
}

fn folded(atoms: Atoms, options: &Options) -> Vec<Row> {
    MODEL.predict(Stream::of_atoms(atoms), options).unwrap().rows
}

#[track_caller]
fn shift(rows: &[Row], number: i32, atom: &str) -> f64 {
    row(rows, number, atom).unwrap().shift.0
}

/// The steps are those of Platzer, Okon and McIntosh, J. Biomol. NMR 60, 109 (2014).
#[test]
fn a_peptide_titrates_smoothly_by_the_published_steps() {
    for (letter, pka, atom, step) in [
        ('D', 3.86, "CB", 3.1),
        ('E', 4.34, "CG", 3.4),
        ('H', 6.45, "HE1", -0.92),
        ('C', 8.49, "CA", 2.1),
        ('Y', 9.76, "CZ", 10.4),
        ('K', 10.34, "CD", 5.0),
    ] {
        let of =
            |k: i32| shift(&coil(&format!("GG{letter}GG"), &at(Some(pka + 0.2 * f64::from(k)), None, None)), 3, atom);
        let curve: Vec<_> = (-15..=15).map(of).collect();
        assert!(((curve[30] - curve[0]) / step - 1.0).abs() < 0.05, "{letter}: {curve:?}");
        assert!(((curve[15] - curve[0]) / step - 0.5).abs() < 0.05, "{letter}: {curve:?}");
        assert!(curve.array_windows().all(|[a, b]| (0.0..0.15).contains(&((b - a) / step))), "{letter}: {curve:?}");
    }
}

#[test]
fn a_folded_protein_follows_the_ph_the_temperature_and_deuteration() {
    let [usual, acid, warm, heavy] =
        [at(None, None, None), at(Some(2.0), None, None), at(None, Some(318.0), None), at(None, None, Some(1.0))]
            .map(|options| folded(ubiquitin(76), &options));
    assert!((-3.6..-2.8).contains(&(shift(&acid, 64, "CG") - shift(&usual, 64, "CG"))));
    assert!((shift(&acid, 5, "CG1") - shift(&usual, 5, "CG1")).abs() < 0.01);
    let slopes =
        Vec::from_iter((2..=76).filter_map(|k| Some((row(&warm, k, "H")?.shift.0 - shift(&usual, k, "H")) * 50.0)));
    assert!(slopes.len() > 70 && slopes.iter().all(|slope| (-7.0..-2.0).contains(slope)), "in ppb/K: {slopes:?}");
    // The amide of Val 5 is bonded inside the sheet, and that of Gly 75 to water.
    assert!(shift(&warm, 75, "H") - shift(&usual, 75, "H") < shift(&warm, 5, "H") - shift(&usual, 5, "H") - 0.04);
    assert!((-1.2..-0.6).contains(&(shift(&heavy, 28, "CB") - shift(&usual, 28, "CB"))));
    assert_eq!(shift(&heavy, 28, "C"), shift(&usual, 28, "C"));
    assert!(
        MODEL
            .predict(Stream::of_atoms(ubiquitin(9)), &at(None, Some(25.0), None))
            .unwrap_err()
            .to_string()
            .contains("kelvin")
    );
}

#[test]
fn a_chain_that_ends_has_a_carboxylate() {
    for model in [Model::shipped(), Model::fast()].map(Result::unwrap) {
        let rows = model.predict(Stream::of_atoms(ubiquitin(76)), &Options::default()).unwrap().rows;
        assert!((shift(&rows, 76, "C") - 179.0).abs() < 1.5 && (shift(&rows, 76, "N") - 115.0).abs() < 3.0);
    }
    let (long, short) = (coil("GGAGG", &Options::default()), coil("GGA", &Options::default()));
    assert!(shift(&short, 3, "C") - shift(&long, 3, "C") > 3.0);
}

#[test]
fn a_histidine_has_the_tautomer_that_the_file_gives() {
    let [epsilon, delta] = ["HIE", "HID"].map(|name| {
        predict(edited(ubiquitin(76), |atom, _| {
            if atom.residue.number == 68 {
                atom.residue_name = name.into();
            }
        }))
    });
    assert!((6.0..8.0).contains(&(shift(&delta, 68, "CD2") - shift(&epsilon, 68, "CD2"))));
    for (rows, bare, protonated) in [(&epsilon, "ND1", "NE2"), (&delta, "NE2", "ND1")] {
        assert!((shift(rows, 68, bare) - 250.0).abs() < 6.0 && (shift(rows, 68, protonated) - 168.0).abs() < 6.0);
    }
}

#[test]
fn the_coil_knows_its_neighbours_and_skips_unknown_residues() {
    let [after_alanine, after_isoleucine] =
        ["GGAAGG", "GGIAGG"].map(|own| shift(&coil(own, &Options::default()), 4, "N"));
    assert!((3.5..6.0).contains(&(after_isoleucine - after_alanine)));
    let rows = coil("GGXAGG", &Options::default());
    assert!(
        rows.iter().all(|row| row.site.residue.number != 3) && row(&rows, 4, "N").unwrap().flags.contains(Flag::Gap)
    );
    assert!(row(&rows, 4, "N").unwrap().sigma > 1.5 && row(&rows, 4, "HB3").is_some());
}

#[test]
fn a_loose_tail_of_low_confidence_fades_to_the_coil() {
    let model = edited(ubiquitin(76), |atom, _| {
        let number = atom.residue.number as f32;
        atom.b_factor = Some(if number > 71.0 { 30.0 } else { 90.0 } + number / 10.0);
    });
    let [crystal, predicted] =
        [ubiquitin(76), model].map(|own| MODEL.predict(Stream::of_atoms(own), &Options::default()).unwrap());
    let secondary = |own: &Prediction, number| {
        let rows = own.rows.iter().filter(|row| row.site.residue.number == number);
        rows.filter_map(|row| own.secondary(row)).map(f64::abs).sum::<f64>()
    };
    assert!(secondary(&predicted, 75) < 0.15 * secondary(&crystal, 75));
    assert!((secondary(&predicted, 30) - secondary(&crystal, 30)).abs() < 1e-3);
}
