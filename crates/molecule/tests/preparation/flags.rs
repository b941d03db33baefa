use nmr_molecule::{DVec3, ListedAtom, Origin};

use crate::sample::{Sample, is};

#[test]
fn ignored_molecules_flag_their_surroundings_and_solvent_does_not() {
    let [nitrogen, across] = ["NE2", "CG"].map(|name| Sample::ubiquitin().position(68, name));
    let beside = nitrogen + (nitrogen - across).normalize() * 2.8;
    let cases: [(_, &[_], _); 9] = [
        ("ZN", &["ZN"], "metal"),
        ("GOL", &["C1", "O1"], "ligand"),
        ("DG", &["P", "C1'"], "nucleic_acid"),
        ("CLA", &["MG", "CHA", "NA"], "ligand|metal"),
        ("CYN", &["C", "N"], "ligand"),
        ("HOH", &["O"], ""),
        ("SOLV", &["OW", "HW1", "HW2"], ""),
        ("SOD", &["SOD"], ""),
        ("CL", &["CL"], ""),
    ];
    for (residue, names, flag) in cases {
        let prepared =
            names.iter().fold(Sample::ubiquitin(), |sample, name| sample.add(200, residue, name, beside)).prepare();
        assert_eq!([prepared.flags(68, "HE1"), prepared.flags(24, "H")], [flag, ""], "{residue}");
        assert!(prepared.notes().contains(if flag.is_empty() { "water and bulk ions" } else { residue }));
        prepared.assert_same(&Sample::ubiquitin().prepare());
    }
}

#[test]
fn a_residue_with_no_alpha_carbon_is_reported_and_leaves_a_gap() {
    let prepared = Sample::ubiquitin().keep(|atom| !is(atom, 47, "CA")).prepare();
    assert!(prepared.notes().contains("lack of N, CA or C: A:47"));
    assert_eq!([46, 48, 49, 30].map(|number| prepared.flags(number, "CA")), ["gap", "gap", "gap", ""]);
}

#[test]
fn a_clash_or_a_strained_bond_is_flagged_where_it_is() {
    let sample = Sample::ubiquitin();
    let towards = (sample.position(52, "OD2") - sample.position(27, "NZ")).clamp_length_max(1.3);
    let prepared = sample.edit(|atom, position| *position += towards * f64::from(is(atom, 27, "NZ"))).prepare();
    assert!(prepared.flags(52, "CG").contains("clash"));
    assert_eq!([prepared.flags(27, "N"), prepared.flags(5, "N")], ["distorted", ""]);
}

#[test]
fn the_b_factor_column_is_plddt_only_in_a_prediction() {
    let flags = |origin, scale: f32| {
        let confidence = |number| Some(scale * if number > 72 { 45.0 } else { 92.0 });
        let sample = Sample::ubiquitin().edit(|atom, _| atom.b_factor = confidence(atom.residue.number));
        let prepared = Sample { origin, ..sample }.prepare();
        [prepared.flags(72, "CA"), prepared.flags(73, "CA")]
    };
    for (origin, scale) in [(Origin::Prediction, 1.0), (Origin::Prediction, 0.01), (Origin::Unstated, 1.0)] {
        assert_eq!(flags(origin, scale), ["", "low_plddt"]);
    }
    assert_eq!(flags(Origin::Experiment, 1.0), ["", ""]);
    assert_eq!(Sample { origin: Origin::Unstated, ..Sample::ubiquitin() }.prepare().flags(5, "CA"), "");
}

#[test]
fn a_column_with_no_header_is_plddt_if_no_b_factors_look_so() {
    let low = |value: &dyn Fn(&ListedAtom) -> f32| {
        let sample = Sample::ubiquitin().edit(|atom, _| atom.b_factor = Some(value(atom)));
        let prepared = Sample { origin: Origin::Unstated, ..sample }.prepare();
        (1..=76).filter(|&number| prepared.flags(number, "CA") == "low_plddt").count()
    };
    let outer = |atom: &ListedAtom| f32::from(atom.name.contains(['G', 'D', 'E', 'Z']));
    let level = |atom: &ListedAtom| if atom.residue.number > 72 { 45.0 } else { 92.0 };
    assert_eq!(low(&|atom| 30.0 + (atom.residue.number % 20) as f32), 76);
    assert_eq!(low(&|atom| level(atom) - 5.0 * outer(atom)), 4);
    assert_eq!(low(&|atom| (level(atom) - 5.0 * outer(atom)) / 100.0), 4);
    assert_eq!(low(&|atom| level(atom) + 5.0 * outer(atom)), 0);
    assert_eq!(low(&|_| 20.0), 0);
}

#[test]
fn an_ion_that_several_residues_hold_is_no_solvent() {
    // The carbonyl groups at the end of the helix point to one place.
    let sample = Sample::ubiquitin();
    let site = [32, 33].map(|number| sample.position(number, "O")).iter().sum::<DVec3>() / 2.0;
    let prepared = sample.add(200, "K", "K", site).prepare();
    assert_eq!(prepared.flags(33, "C"), "metal");
    assert!(!prepared.notes().contains("bulk"));
}

#[test]
fn linker_residues_are_no_ligands() {
    let beside = Sample::ubiquitin().position(76, "C") + DVec3::X * 3.0;
    let prepared = Sample::ubiquitin().add(77, "LL2", "Q1", beside).add(77, "LL2", "Q2", beside + 1.0).prepare();
    assert_eq!(prepared.flags(76, "CA"), "");
    assert!(prepared.notes().contains("linkers"));
}
