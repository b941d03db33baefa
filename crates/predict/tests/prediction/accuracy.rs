use std::path::Path;

use nmr_formats::table::Table;
use nmr_predict::{Flag, Input, Model, Options, Row, Source};

use crate::sample::{MODEL, UBIQUITIN, edited, file, input, predict, row, ubiquitin};

#[test]
fn ubiquitins_backbone_is_near_its_measured_shifts() {
    let input = Input::structure(Source::Path(UBIQUITIN.into()));
    // The median of each atom type errs by about twice as much.
    assert_near(&MODEL.predict(&input, &Options::default()).unwrap().rows, [0.3, 0.18, 1.9, 0.7, 0.8]);
    assert_near(
        &Model::fast().unwrap().predict(&input, &Options::default()).unwrap().rows,
        [0.36, 0.2, 2.1, 0.75, 0.85],
    );
}

fn assert_near(rows: &[Row], limits: [f64; 5]) {
    let table = Table::read(Path::new("../../testdata/ubiquitin_shifts.csv"), &["atom", "shift"]).unwrap();
    for (atom, most) in ["H", "HA", "N", "CA", "CB"].into_iter().zip(limits) {
        let error = |cells: nmr_formats::table::Cells| {
            let predicted = row(rows, cells.number("residue_number").unwrap() as i32, atom)?;
            Some((predicted.shift.0 - cells.number("shift").unwrap()).abs())
        };
        let errors: Vec<_> = table.rows().filter(|cells| cells.text("atom") == atom).filter_map(error).collect();
        let mean = errors.iter().sum::<f64>() / errors.len() as f64;
        assert!(errors.len() > 55 && mean < most, "{atom}: {mean} ppm over {} atoms", errors.len());
    }
}

#[test]
fn error_bars_hold_for_ubiquitin_and_widen_with_damage() {
    let table = Table::read(Path::new("../../testdata/ubiquitin_shifts.csv"), &["atom", "shift"]).unwrap();
    let shaken = edited(ubiquitin(76), |_, position| position.x += 0.3 * (position.y * 97.0).sin());
    for model in [Model::shipped(), Model::fast()].map(Result::unwrap) {
        let rows_of = |atoms| model.predict(&input(&file(&[atoms], 3)), &Options::default()).unwrap().rows;
        let rows = rows_of(ubiquitin(76));
        let size = |cells: nmr_formats::table::Cells| {
            let predicted = row(&rows, cells.number("residue_number").unwrap() as i32, cells.text("atom"))?;
            Some((predicted.shift.0 - cells.number("shift").unwrap()).abs() / predicted.sigma)
        };
        let sizes: Vec<_> = table.rows().filter_map(size).collect();
        let within = sizes.iter().filter(|&&size| size <= 1.0).count() as f64 / sizes.len() as f64;
        assert!((0.62..0.9).contains(&within), "{within}");
        let widening =
            |pairs: Vec<(&Row, &Row)>| pairs.iter().map(|(a, b)| b.sigma / a.sigma).sum::<f64>() / pairs.len() as f64;
        assert!(widening(rows.iter().zip(&rows_of(shaken.clone())).collect()) > 1.05);
        let mut cut = ubiquitin(76);
        cut.retain(|(atom, _)| !(30..33).contains(&atom.residue.number));
        let cut = rows_of(cut);
        let flagged = cut.iter().filter(|own| own.flags.contains(Flag::Gap));
        assert!(
            widening(
                flagged.filter_map(|own| Some((row(&rows, own.site.residue.number, &own.site.atom)?, own))).collect()
            ) > 1.15
        );
    }
}

#[test]
fn rows_are_what_a_spectrometer_sees() {
    let rows = predict(ubiquitin(76));
    let shift = |number, atom| row(&rows, number, atom).map(|row| row.shift.0);
    for (number, first, second) in [(28, "HB1", "HB3"), (50, "HD21", "HD22"), (45, "HD1", "HD2"), (59, "CE1", "CE2")] {
        assert_eq!(shift(number, first).unwrap(), shift(number, second).unwrap());
    }
    for (number, first, second) in [(50, "HD11", "HD21"), (47, "HA2", "HA3"), (45, "HB2", "HB3")] {
        assert!((shift(number, first).unwrap() - shift(number, second).unwrap()).abs() > 0.1);
    }
    for (number, atom) in [(1, "N"), (1, "H"), (1, "H1"), (19, "H"), (5, "O"), (68, "HE2")] {
        assert_eq!(shift(number, atom), None, "{atom} of {number}");
    }
}
