//! The restraint of ubiquitin's measured shifts.

use nmr_compare::{Comparison, Restraint, ShiftList, training_warning};
use nmr_predict::{DVec3, Frame, Input, Model, Options, Source};

fn restraint(edit: impl Fn(&str) -> f64) -> Restraint {
    let (input, mut list) = (Input::structure(Source::Path("../../testdata/1ubi.pdb".into())), list());
    list.shifts.iter_mut().for_each(|own| own.value += edit(&own.atom));
    Restraint::new(&Model::fast().unwrap(), &input, &list, &Options::default()).unwrap()
}

fn list() -> ShiftList {
    ShiftList::read("../../testdata/ubiquitin_shifts.csv".as_ref()).unwrap()
}

fn shaken(frame: &Frame, size: f64, seed: f64) -> Frame {
    let step = |k: usize| DVec3::from([1.1, 2.3, 3.7].map(|rate| (seed + rate * k as f64).sin()));
    Frame { positions: frame.positions.iter().enumerate().map(|(k, at)| at + size * step(k)).collect(), cell: None }
}

#[test]
fn the_forces_on_replicas_match_central_differences() {
    let restraint = restraint(|_| 0.0);
    let replicas = [1.0, 2.0].map(|seed| shaken(restraint.structure().1, 0.08, seed));
    let (_, forces) = restraint.evaluate(&replicas).unwrap();
    for atom in (0..600).step_by(67) {
        let energy = |step: DVec3| {
            let mut moved = replicas.clone();
            moved[1].positions[atom] += step;
            restraint.evaluate(&moved).unwrap().0
        };
        let expected = DVec3::from(DVec3::AXES.map(|axis| (energy(-2e-3 * axis) - energy(2e-3 * axis)) / 4e-3));
        assert!(
            forces[1][atom].distance(expected) < 0.01 * expected.length() + 1e-3,
            "{atom}: {}, not {expected}",
            forces[1][atom]
        );
    }
}

#[test]
fn the_energy_is_the_comparisons_and_rises_with_damage_but_not_with_referencing() {
    let (own, moved) = (restraint(|_| 0.0), restraint(|atom| [0.3, 2.5, -1.0]["HCN".find(&atom[..1]).unwrap()]));
    let (frame, energy) =
        (own.structure().1, |restraint: &Restraint, frame: Frame| restraint.evaluate(&[frame]).unwrap().0);
    let start = energy(&own, frame.clone());
    assert!((start - own.comparison.energy(&own.prediction)).abs() < 1e-6 && start > 10.0);
    assert!((energy(&moved, frame.clone()) - start).abs() < 1e-4);
    assert!(energy(&own, shaken(frame, 0.2, 0.0)) > 1.3 * start);
    assert!(own.evaluate(&[]).is_err() && own.evaluate(&[Frame::default()]).is_err());
}

#[test]
fn errors_within_the_flat_bottom_cost_nothing_however_pairs_are_named() {
    let (prediction, mut list) = (restraint(|_| 0.0).prediction, list());
    let like = list.shifts[0].clone();
    list.shifts.clear();
    for (k, row) in prediction.rows.iter().enumerate().filter(|own| ["CA", "HB2", "HB3"].contains(&&*own.1.site.atom)) {
        let is_alanine = row.site.residue_name == "ALA";
        let atom = match &*row.site.atom {
            "HB2" => "HB3",
            "HB3" => "HB2",
            other => other,
        }
        .into();
        let (number, residue_name, value) =
            ((row.site.residue.number, None), row.site.residue_name.into(), row.shift.0 + 0.03 * (k as f64).sin());
        list.shifts.extend((!is_alanine).then(|| nmr_formats::ListedShift {
            number,
            residue_name,
            atom,
            value,
            ..like.clone()
        }));
    }
    assert_eq!(Comparison::new(&prediction, &list).unwrap().energy(&prediction), 0.0);
}

#[test]
fn a_training_entry_is_known_by_its_data_block_or_its_name() {
    let model = Model::shipped().unwrap();
    let is_known = |name: &str, block: &str| {
        training_warning(&ShiftList { name: name.into(), block: block.into(), ..list() }, &model).is_some()
    };
    assert!(is_known("lists/bmr16664_3.str.gz", "") && is_known("mine.str", "16664") && is_known("BMRB-16664.csv", ""));
    assert!(!is_known("16664.csv", "") && !is_known("bmr166640.str", "") && !is_known("mine.nef", "nef_project"));
}
