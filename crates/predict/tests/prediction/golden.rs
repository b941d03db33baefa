//! The shipped models keep their values for ubiquitin.

use std::path::Path;

use nmr_formats::table::Table;
use nmr_predict::{Input, Model, Options, Site, Source, TensorModel};

use crate::sample::UBIQUITIN;

#[track_caller]
fn assert_golden(model: &str, columns: &[&str], rows: &[(&Site, Vec<f64>)]) {
    let table = Table::read(Path::new(&format!("../../testdata/golden/{model}.csv")), columns).unwrap();
    assert!(table.rows().count() > 100);
    for expected in table.rows() {
        let key = (expected.text("residue_number").parse().unwrap(), expected.text("atom"));
        let (_, found) = rows.iter().find(|(site, _)| (site.residue.number, site.atom.as_str()) == key).unwrap();
        for (column, found) in columns.iter().zip(found) {
            let expected: f64 = expected.text(column).parse().unwrap();
            assert!((found - expected).abs() < 0.001, "{model}, {key:?}: {column} is {found}, not {expected}");
        }
    }
}

#[test]
fn the_shipped_models_keep_their_values() {
    let (input, options) = (Input::structure(Source::Path(UBIQUITIN.into())), Options::default());
    for name in ["default", "fast"] {
        let prediction = Model::shipped_as(name).unwrap().unwrap().predict(&input, &options).unwrap();
        let rows: Vec<_> = prediction.rows.iter().map(|row| (&row.site, vec![row.shift.0, row.sigma])).collect();
        assert_golden(name, &["shift", "sigma"], &rows);
    }
    let prediction = TensorModel::shipped().unwrap().predict(&input, &options).unwrap();
    let rows: Vec<_> = prediction.rows.iter().map(|row| (&row.site, row.tensor.0.to_vec())).collect();
    assert_golden("shielding", &["xx", "xy", "xz", "yy", "yz", "zz"], &rows);
}
