use glam::DQuat;
use nmr_molecule::{AsListed, Cell, DVec3, Placing};

use crate::sample::{Sample, is};

/// The file's name for an atom, and the position that belongs to it.
fn named(sample: &Sample, placing: Placing, number: i32, name: &str) -> (Option<String>, DVec3) {
    let prepared = sample.prepare();
    let as_listed = AsListed::new(&prepared.protein, &prepared.frame).unwrap();
    let listed = as_listed.conformation(&prepared.protein, &prepared.frame, placing).unwrap();
    let atom = prepared.atom(number, name).unwrap();
    let record = as_listed.listed(&prepared.protein, atom).map(|record| record.name.to_string());
    (record, listed.conformation.positions[listed.namesakes[atom]])
}

fn renamed(sample: &Sample, number: i32, names: &[(&str, &str)]) -> Sample {
    sample.clone().edit(|atom, _| {
        if let Some((_, new)) = names.iter().find(|(old, _)| is(atom, number, old)) {
            atom.name = (*new).into();
        }
    })
}

#[test]
fn a_methyl_keeps_its_rotation_but_not_its_bond_lengths() {
    let standard = Sample::ubiquitin().with_hydrogens();
    let (alpha, beta) = (standard.position(28, "CA"), standard.position(28, "CB"));
    let turn = DQuat::from_axis_angle((beta - alpha).normalize(), 0.9);
    let riding = standard.clone().edit(|atom, position| {
        if atom.residue.number == 28 && atom.name.starts_with("HB") {
            *position = beta + turn * (*position - beta) * 0.88;
        }
    });
    for name in ["HB1", "HB2", "HB3"] {
        let expected = beta + turn * (standard.position(28, name) - beta);
        assert!(named(&riding, Placing::Rotation, 28, name).1.distance(expected) < 1e-9);
        assert!(named(&riding, Placing::Exact, 28, name).1.distance(riding.position(28, name)) < 1e-9);
    }
}

#[test]
fn a_hydroxyl_keeps_its_torsion_and_else_gets_a_real_geometry() {
    let bare = Sample::ubiquitin();
    let listed = bare.clone().attach(20, "SER", "HG1", ["CA", "CB", "OG"], 0.85);
    let (name, position) = named(&listed, Placing::Rotation, 20, "HG");
    let path = |last| [bare.position(20, "CA"), bare.position(20, "CB"), bare.position(20, "OG"), last];
    assert_eq!(name.as_deref(), Some("HG1"));
    assert!((nmr_molecule::geometry::torsion(path(position))[0] + 1.0).abs() < 1e-9);

    let (name, position) = named(&bare, Placing::Rotation, 20, "HG");
    let [_, carbon, oxygen, _] = path(position);
    assert_eq!(name, None);
    assert!(((carbon - oxygen).angle_between(position - oxygen).to_degrees() - 109.5).abs() < 0.01);
}

#[test]
fn twins_keep_the_files_names_whatever_their_handedness() {
    let standard = Sample::ubiquitin().with_hydrogens();
    let methyls = [("CG1", "CG2"), ("HG11", "HG22"), ("HG12", "HG21"), ("HG13", "HG23")];
    for (number, pairs) in [(4, &[("HB2", "HB3")][..]), (25, &[("HD21", "HD22")]), (5, &methyls)] {
        let both: Vec<_> = pairs.iter().flat_map(|&(a, b)| [(a, b), (b, a)]).collect();
        let traded = renamed(&standard, number, &both);
        for (name, _) in both {
            assert!(
                named(&traded, Placing::Rotation, number, name).1.distance(traded.position(number, name)) < 1e-9,
                "{name}"
            );
        }
    }
}

#[test]
fn other_names_take_those_that_are_left() {
    let standard = Sample::ubiquitin().with_hydrogens();
    let charmm = renamed(&standard, 4, &[("HB2", "HB1"), ("HB3", "HB2"), ("H", "HN")]);
    let old = renamed(&standard, 4, &[("HB2", "2HB"), ("HB3", "1HB")]);
    for (sample, name, listed) in
        [(&charmm, "HB2", "HB2"), (&charmm, "HB3", "HB1"), (&charmm, "H", "HN"), (&old, "HB2", "2HB")]
    {
        let (record, position) = named(sample, Placing::Rotation, 4, name);
        assert_eq!(record.as_deref(), Some(listed));
        assert!(position.distance(sample.position(4, listed)) < 1e-9);
    }
}

#[test]
fn a_hydrogen_across_the_box_is_found() {
    let whole = Sample::ubiquitin().attach(20, "SER", "HG", ["CA", "CB", "OG"], 0.96);
    let mut split = whole.clone().edit(|atom, position| position.x += if is(atom, 20, "HG") { 90.0 } else { 0.0 });
    split.cell = Cell::from_parameters([90.0; 3], [90.0; 3]);
    assert!(named(&split, Placing::Rotation, 20, "HG").1.distance(named(&whole, Placing::Rotation, 20, "HG").1) < 1e-9);
}

#[test]
fn an_acids_proton_is_reported() {
    let prepared = Sample::ubiquitin().attach(21, "ASP", "HD2", ["CB", "CG", "OD2"], 0.96).prepare();
    let note = AsListed::new(&prepared.protein, &prepared.frame).unwrap().note().unwrap().to_string();
    assert!(note.ends_with("A:21 HD2"), "{note}");
}
