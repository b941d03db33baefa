use nmr_molecule::geometry::place;
use nmr_molecule::{DVec3, Element, State};

use crate::sample::{Prepared, Sample, is};

/// The names of a residue's atoms that get no row.
fn stand_ins(prepared: &Prepared, number: i32) -> Vec<&str> {
    let atoms = prepared.residue(number).atoms.clone().filter(|&atom| prepared.protein.is_stand_in(atom));
    atoms.map(|atom| prepared.protein.topology().atoms()[atom].name.as_str()).collect()
}

#[test]
fn an_isopeptide_bond_is_no_clash() {
    let sample = Sample::ubiquitin();
    let site = place(["CD", "CE", "NZ"].map(|name| sample.position(48, name)), 1.33, 2.1, std::f64::consts::PI);
    // A dipeptide, whose carbonyl carbon has the nitrogen where it had OXT.
    let [carbon, leaving] = ["C", "OXT"].map(|name| sample.position(76, name));
    let turn =
        glam::DQuat::from_rotation_arc((leaving - carbon).normalize(), (sample.position(48, "NZ") - site).normalize());
    let tail = sample.clone().keep(|atom| atom.residue.number >= 75 && atom.name != "OXT").edit(|atom, position| {
        (atom.residue.chain, atom.residue.number) = ("B".into(), atom.residue.number + 100);
        *position = site + turn * (*position - carbon);
    });
    let mut linked = sample.keep(|atom| (48..=49).contains(&atom.residue.number));
    linked.atoms.extend(tail.atoms);
    let prepared = linked.prepare();
    let bonded = &prepared.protein.topology().atoms()[prepared.atom(48, "NZ").unwrap()].bonded;
    assert!(bonded.len() == 3 && bonded.contains(&prepared.atom(176, "C").unwrap()));
    assert_eq!([prepared.flags(48, "NZ"), prepared.flags(176, "C")], ["modified"; 2]);
    assert_eq!(stand_ins(&prepared, 48), ["NZ", "HZ"]);
}

#[test]
fn an_atom_that_a_modification_is_bonded_to_is_a_stand_in_and_loses_its_proton() {
    let prepared = Sample::ubiquitin().rename(65, "SEP").attach(65, "SEP", "P", ["CA", "CB", "OG"], 1.6).prepare();
    assert_eq!((stand_ins(&prepared, 65), prepared.atom(65, "HG")), (vec!["OG"], None));
    assert_eq!(stand_ins(&prepared, 20), [""; 0]);
}

#[test]
fn homoserine_gets_no_ring_from_its_name() {
    let side_chain = ["CG", "ND1", "CD2", "CE1", "NE2"];
    let sample = Sample::ubiquitin().rename(68, "HSE");
    let [carbon, oxygen]: [DVec3; 2] = ["CG", "ND1"].map(|name| sample.position(68, name));
    let sample = sample.keep(|atom| !side_chain.iter().any(|name| is(atom, 68, name)));
    let prepared = sample.add(68, "HSE", "C4", carbon).add(68, "HSE", "O3", oxygen).prepare();
    let atoms = &prepared.protein.topology().atoms()[prepared.residue(68).atoms.clone()];
    assert_eq!(atoms.iter().filter(|atom| atom.element == Element::N).count(), 1);
    assert_eq!(prepared.flags(68, "CA"), "modified");
}

#[test]
fn thiolates_on_one_metal_are_no_disulfide() {
    let cysteine = Sample::ubiquitin().keep(|atom| (19..=21).contains(&atom.residue.number)).rename(20, "CYS");
    let cysteine = cysteine.edit(|atom, _| atom.name = atom.name.replace("OG", "SG").into());
    let [carbon, sulfur] = ["CB", "SG"].map(|name| cysteine.position(20, name));
    let outwards = (sulfur - carbon).normalize();
    let (middle, across) = (sulfur + 1.35 * outwards, outwards.any_orthonormal_vector());
    let turn = glam::DQuat::from_axis_angle(across, std::f64::consts::PI);
    let mut pair = cysteine.clone();
    pair.atoms.extend(
        cysteine
            .edit(|atom, at| (atom.residue.number, *at) = (atom.residue.number + 100, middle + turn * (*at - middle)))
            .atoms,
    );
    assert_eq!(pair.prepare().residue(20).state, State::Disulfide);
    assert_eq!(pair.add(200, "ZN", "ZN", middle + 1.9 * across).prepare().residue(20).state, State::Standard);
}
