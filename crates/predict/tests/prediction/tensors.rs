use std::sync::LazyLock;

use glam::{DMat3, DQuat, DVec3};
use nmr_molecule::{ListedAtom, ResidueKind};
use nmr_predict::{Options, Shielding, TensorModel, TensorRow};

use crate::sample::{Atoms, edited, file, input, ubiquitin};

static MODEL: LazyLock<TensorModel> = LazyLock::new(|| TensorModel::shipped().unwrap());
static REFERENCE: LazyLock<Vec<TensorRow>> = LazyLock::new(|| predict(&[ubiquitin(76)]));
const TURN: DVec3 = DVec3::new(0.7, -1.2, 2.0);

fn predict(models: &[Atoms]) -> Vec<TensorRow> {
    MODEL.predict(&input(&file(models, 9)), &Options::default()).unwrap().rows
}

fn row<'a>(rows: &'a [TensorRow], number: i32, atom: &str) -> &'a TensorRow {
    rows.iter().find(|row| row.site.residue.number == number && row.site.atom == atom).unwrap()
}

fn turned(atoms: Atoms) -> Atoms {
    edited(atoms, |_, position| *position = DQuat::from_scaled_axis(TURN) * *position + 40.0)
}

/// The norm of the difference, as a share of the norm of the second's traceless part.
fn departure(found: Shielding, expected: Shielding) -> f64 {
    let [a, b] = [found, expected].map(Shielding::matrix);
    let squares: f64 = a.as_flattened().iter().zip(b.as_flattened()).map(|(a, b)| (a - b).powi(2)).sum();
    (squares / expected.traceless().iter().map(|value| value * value).sum::<f64>()).sqrt()
}

#[track_caller]
fn assert_same(found: &[TensorRow], expected: &[TensorRow]) {
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(expected) {
        assert!(
            found.site == expected.site && departure(found.tensor, expected.tensor) < 1e-3,
            "{found:?} is not {expected:?}"
        );
    }
}

/// The atoms of a table, hydrogens and all.
fn listed(rows: &[TensorRow]) -> Atoms {
    let atom = |row: &TensorRow| ListedAtom {
        name: row.site.atom.clone(),
        residue_name: row.site.residue_name.into(),
        residue: row.site.residue.clone(),
        ..ListedAtom::default()
    };
    rows.iter().map(|row| (atom(row), row.position.into())).collect()
}

#[test]
fn every_atom_gets_a_tensor_that_turns_with_the_structure() {
    let rotation = DMat3::from_quat(DQuat::from_scaled_axis(TURN)).transpose().to_cols_array_2d();
    let expected: Vec<_> =
        REFERENCE.iter().map(|row| TensorRow { tensor: row.tensor.rotated(rotation), ..row.clone() }).collect();
    assert_eq!(expected.len(), 1231);
    assert_same(&predict(&[turned(ubiquitin(76))]), &expected);
}

#[test]
fn amide_nitrogens_have_their_known_anisotropy() {
    let amides: Vec<_> = REFERENCE.iter().filter(|row| row.site.atom == "H").collect();
    let (mut span, mut angle) = (0.0, 0.0);
    for hydrogen in &amides {
        let nitrogen = row(&REFERENCE, hydrogen.site.residue.number, "N");
        let (principal, bond) =
            (nitrogen.tensor.principal(), DVec3::from(hydrogen.position) - DVec3::from(nitrogen.position));
        span += principal.span() / amides.len() as f64;
        angle += bond.normalize().dot(principal.axes[0].into()).abs().acos().to_degrees() / amides.len() as f64;
    }
    assert!((140.0..200.0).contains(&span) && (10.0..30.0).contains(&angle), "{span} ppm, {angle}°");
}

#[test]
fn frames_are_superposed_chain_by_chain_before_they_are_averaged() {
    let second =
        |atoms| edited(atoms, |atom, position| (atom.residue.chain, position.x) = ("B".into(), position.x + 200.0));
    let first = [ubiquitin(17), second(ubiquitin(17))].concat();
    let averaged = predict(&[first.clone(), [turned(ubiquitin(17)), second(turned(turned(ubiquitin(17))))].concat()]);
    let single = predict(&[first]);
    assert_same(&averaged, &single);
    let in_place =
        |(mean, one): (&TensorRow, &TensorRow)| DVec3::from(mean.position).distance(one.position.into()) < 1e-6;
    assert!(
        averaged.iter().all(|row| row.frames == 2 && row.spread < 0.01) && averaged.iter().zip(&single).all(in_place)
    );
}

#[test]
fn a_tensor_follows_the_name_that_the_file_gives_its_atom() {
    assert_same(&predict(&[listed(&REFERENCE)]), &REFERENCE);
    let twin = |residue: &str, name: &str| {
        let methyls = [["CG1", "CG2"], ["HG11", "HG21"], ["HG12", "HG23"], ["HG13", "HG22"]];
        let mut pairs = ResidueKind::from_code(residue).unwrap().symmetric_pairs().to_vec();
        pairs.extend(match residue {
            "VAL" => &methyls[..],
            "PHE" | "TYR" => &[["HD1", "HD2"], ["HE1", "HE2"]],
            "ARG" => &[["HH11", "HH21"], ["HH12", "HH22"]],
            _ => &[["HB2", "HB3"]],
        });
        pairs
            .iter()
            .find_map(|pair| Some(pair[1 - pair.iter().position(|&own| own == name)?]))
            .unwrap_or(name)
            .to_owned()
    };
    let traded =
        predict(&[edited(listed(&REFERENCE), |atom, _| atom.name = twin(&atom.residue_name, &atom.name).into())]);
    for original in REFERENCE.iter() {
        let found = row(&traded, original.site.residue.number, &twin(original.site.residue_name, &original.site.atom));
        assert!(departure(found.tensor, original.tensor) < 1e-3, "{found:?} is not {original:?}");
    }
}

#[test]
fn a_methyl_protons_tensor_turns_with_its_group() {
    let [alpha, beta] = ["CA", "CB"].map(|name| DVec3::from(row(&REFERENCE, 46, name).position));
    let turn = DQuat::from_axis_angle((beta - alpha).normalize(), 1.0);
    let rows = predict(&[edited(listed(&REFERENCE), |atom, position| {
        if atom.residue.number == 46 && atom.name.starts_with("HB") {
            *position = beta + turn * (*position - beta);
        }
    })]);
    // A proton is most shielded along its bond.
    let proton = row(&rows, 46, "HB1");
    let bond = (turn * (DVec3::from(row(&REFERENCE, 46, "HB1").position) - beta)).normalize();
    assert!(bond.dot(proton.tensor.principal().axes[2].into()).abs() > 0.85);
}

#[test]
fn an_open_end_is_taken_as_a_chain_that_goes_on() {
    let at = |end| departure(row(&predict(&[ubiquitin(end)]), end, "C").tensor, row(&REFERENCE, end, "C").tensor);
    let departures = [12, 20, 27, 33, 41, 50, 58, 64, 72].map(at);
    assert!(departures.iter().sum::<f64>() < 0.2 * departures.len() as f64, "{departures:?}");
}
