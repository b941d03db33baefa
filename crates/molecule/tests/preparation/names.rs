use nmr_molecule::{DVec3, ListedAtom, ResidueKind};

use crate::sample::{Prepared, Sample, is};

#[test]
fn ubiquitin_has_its_formula() {
    let prepared = Sample::ubiquitin().prepare();
    let count =
        |symbol| prepared.protein.topology().atoms().iter().filter(|atom| atom.element.symbol() == symbol).count();
    assert_eq!(["C", "H", "N", "O", "S"].map(count), [378, 629, 105, 118, 1]);
    assert!(prepared.conformation.flags.iter().all(|flags| flags.iter().count() == 0));
}

#[test]
fn force_field_names_change_nothing() {
    let renamed =
        Sample::ubiquitin().rename(1, "NMET").rename(76, "CGLY").rename(68, "HSE").rename(6, "LYSH").edit(|atom, _| {
            atom.element = "".into();
            match (atom.residue_name.as_str(), atom.name.as_str()) {
                ("ILE", "CD1") => atom.name = "CD".into(),
                ("CGLY", "O") => atom.name = "OC1".into(),
                ("CGLY", "OXT") => atom.name = "OC2".into(),
                _ => {}
            }
        });
    renamed.prepare().assert_same(&Sample::ubiquitin().prepare());
}

#[test]
fn prochiral_methyls_are_named_by_handedness() {
    let swapped = Sample::ubiquitin().edit(|atom, _| match (atom.residue_name.as_str(), atom.name.as_str()) {
        ("VAL", "CG1") => atom.name = "CG2".into(),
        ("VAL", "CG2") => atom.name = "CG1".into(),
        ("LEU", "CD1") => atom.name = "CD2".into(),
        ("LEU", "CD2") => atom.name = "CD1".into(),
        _ => {}
    });
    let prepared = swapped.prepare();
    prepared.assert_same(&Sample::ubiquitin().prepare());
    for (number, name) in [(26, "CG1"), (50, "CD2")] {
        assert_eq!(prepared.position(number, name), Sample::ubiquitin().position(number, name));
    }
}

#[test]
fn a_files_hydrogens_change_nothing_whatever_their_names_or_places() {
    let changes: [fn(&mut ListedAtom, &mut DVec3); 3] = [
        |atom, position| {
            (atom.name, *position) = (["1DB", "HN"][atom.residue.number as usize % 2].into(), *position + 0.07)
        },
        |_, position| *position += 0.35 * DVec3::from((1000.0 * *position).to_array().map(f64::sin)),
        |_, position| *position = DVec3::ZERO,
    ];
    for change in changes {
        let changed = Sample::ubiquitin().with_hydrogens().edit(|atom, position| {
            if atom.name.starts_with('H') {
                change(atom, position);
            }
        });
        changed.prepare().assert_same(&Sample::ubiquitin().prepare());
    }
}

#[test]
fn the_most_occupied_conformer_is_taken_even_of_another_residue_type() {
    let mut sample = Sample::ubiquitin();
    let conformer = |letter, occupancy| {
        let residue = Sample::ubiquitin().keep(|atom| atom.residue.number == 20);
        residue.edit(|atom, _| (atom.conformer, atom.occupancy) = (Some(letter), Some(occupancy)))
    };
    let minor =
        conformer('A', 0.4).keep(|atom| atom.name != "OG").rename(20, "ALA").edit(|_, position| *position += 0.3);
    let first = sample.atoms.iter().position(|atom| is(&atom.0, 20, "N")).unwrap();
    sample.atoms.splice(first..first + 6, [minor.atoms, conformer('B', 0.6).atoms].concat());
    sample.prepare().assert_same(&Sample::ubiquitin().prepare());
}

#[test]
fn a_modified_residue_is_its_parent_whether_or_not_its_name_is_known() {
    for name in ["SEP", "X9Z"] {
        let prepared = Sample::ubiquitin().rename(57, name).attach(57, name, "P", ["CA", "CB", "OG"], 1.6).prepare();
        let names =
            |own: &Prepared| Vec::from_iter(own.protein.topology().atoms().iter().map(|atom| atom.name.clone()));
        let parent = Sample::ubiquitin().prepare();
        let mut expected = names(&parent);
        expected.remove(parent.atom(57, "HG").unwrap());
        assert_eq!(names(&prepared), expected);
        assert_eq!(prepared.residue(57).kind, ResidueKind::Ser);
        assert_eq!([prepared.flags(57, "H"), prepared.flags(8, "H")], ["modified", ""]);
        assert!(prepared.notes().contains(&format!("{name} A:57 as SER")));
    }
}

#[test]
fn an_unknown_residue_may_use_a_templates_names_for_other_atoms() {
    let unknown = Sample::ubiquitin().rename(63, "X9Z").edit(|atom, _| match atom.name.as_str() {
        "CG" if atom.residue.number == 63 => atom.name = "NZ".into(),
        "NZ" if atom.residue.number == 63 => atom.name = "CG".into(),
        _ => {}
    });
    assert_eq!(unknown.prepare().flags(63, "CA"), "rebuilt|modified");
}

#[test]
fn a_free_amino_acid_is_a_ligand() {
    let free = Sample::ubiquitin().keep(|atom| atom.residue.number == 76).edit(|atom, position| {
        (atom.residue.number, *position) = (200, *position + 30.0);
    });
    let mut sample = Sample::ubiquitin();
    sample.atoms.extend(free.atoms);
    let prepared = sample.prepare();
    assert_eq!(prepared.protein.topology().residues().len(), 76);
    assert!(prepared.notes().contains("GLY"));
}
