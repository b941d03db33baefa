use nmr_molecule::{DVec3, ListedAtom, ResidueId};
use nmr_predict::{Error, Input, Options, Prediction, Weights};

use crate::sample::{Atoms, MODEL, difference, edited, file, input, predict, predict_with, row, ubiquitin};

/// A hairpin that is bent, turned and moved differently in each model.
fn model(number: i32) -> Atoms {
    let k = f64::from(number);
    let bend = |p: DVec3| p + 0.3 * k * DVec3::new((p.y / 3.0).sin(), (p.z / 3.0).sin(), 0.0);
    edited(ubiquitin(17), |_, position| *position = glam::DQuat::from_rotation_x(k) * bend(*position) + 40.0 * k)
}

fn of_models(change: impl FnOnce(&mut Input)) -> Result<Prediction, Error> {
    let file = file(&[0, 1, 2].map(model), 9);
    let mut input = input(&file);
    change(&mut input);
    MODEL.predict(&input, &Options::default())
}

fn weights(text: &str) -> Option<Weights> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    Weights::read(file.path()).ok()
}

#[test]
fn the_shifts_are_averaged_with_their_weights() {
    let singles = [0, 1, 2].map(|number| predict(model(number)));
    assert!(difference(&singles[0], &singles[2]) > 0.5);
    for (text, shares, frames) in [("", [1.0 / 3.0; 3], 3), ("1\n0\n3\n", [0.25, 0.0, 0.75], 2)] {
        for (index, row) in of_models(|input| input.weights = weights(text)).unwrap().rows.iter().enumerate() {
            let mean = |of: &dyn Fn(f64) -> f64| {
                singles.iter().zip(shares).map(|(rows, share)| share * of(rows[index].shift.0)).sum::<f64>()
            };
            let expected = mean(&|shift| shift);
            assert!((row.shift.0 - expected).abs() < 1e-9);
            assert!((row.spread - mean(&|shift| (shift - expected).powi(2)).sqrt()).abs() < 1e-6);
            assert_eq!(row.frames, frames);
        }
    }
}

#[test]
fn frames_are_counted_through_all_trajectories() {
    let (topology, files) = (file(&[model(0)], 9), [file(&[model(0), model(1)], 9), file(&[model(2), model(0)], 9)]);
    let trajectories = files.iter().map(|file| file.path().into()).collect();
    let input = Input { trajectories, frames: "2:3".parse().unwrap(), ..input(&topology) };
    assert_eq!(MODEL.predict(&input, &Options::default()).unwrap().rows, predict(model(2)));
}

#[test]
fn counts_that_do_not_match_are_refused() {
    let message = |change: &dyn Fn(&mut Input)| of_models(change).unwrap_err().to_string();
    let shorter = file(&[ubiquitin(5)], 3);
    assert!(message(&|input| input.trajectories.push(shorter.path().into())).contains("has 43 atoms in a frame"));
    assert!(message(&|input| input.weights = weights("1\n1\n")).contains("has 2 weights, but more frames"));
    assert!(message(&|input| input.weights = weights("1\n1\n1\n1\n")).contains("has 4 weights, but 3 frames"));
    assert!(message(&|input| input.frames = "3:".parse().unwrap()).contains("none of its 3 frames"));
}

#[test]
fn models_may_differ_in_waters_and_protons_but_not_in_residues() {
    let residue = ResidueId { chain: "A".into(), number: 90, ..ResidueId::default() };
    let water = ListedAtom { name: "O".into(), residue_name: "HOH".into(), residue, ..ListedAtom::default() };
    let wet = [model(0), vec![(water, DVec3::ZERO)]].concat();
    let tyrosinate =
        edited(ubiquitin(60), |atom, _| atom.residue_name = atom.residue_name.replace("TYR", "TYM").into());
    let options = Options::default();
    assert_eq!(difference(&predict_with(&[model(0), wet], &options).unwrap().rows, &predict(model(0))), 0.0);
    let rows = predict_with(&[tyrosinate, ubiquitin(60)], &options).unwrap().rows;
    assert_eq!([row(&rows, 59, "HH").unwrap().frames, row(&rows, 59, "CZ").unwrap().frames], [1, 2]);
    assert!(rows.is_sorted_by_key(|row| row.site.residue.number));
    assert!(matches!(predict_with(&[ubiquitin(5), ubiquitin(6)], &options), Err(Error::DifferentModel(_))));
}
