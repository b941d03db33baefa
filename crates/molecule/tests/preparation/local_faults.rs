use nmr_molecule::DVec3;

use crate::sample::{Sample, is};

fn moved(number: i32, name: &'static str, place: impl Fn(DVec3) -> DVec3) -> Sample {
    Sample::ubiquitin().edit(|atom, position| {
        if is(atom, number, name) {
            *position = place(*position);
        }
    })
}

#[test]
fn a_repeated_atom_counts_once() {
    let mut doubled = Sample::ubiquitin();
    doubled.atoms = doubled.atoms.iter().flat_map(|atom| [atom.clone(), atom.clone()]).collect();
    doubled.prepare().assert_same(&Sample::ubiquitin().prepare());
    assert!(doubled.prepare().notes().contains("counts once"));
}

#[test]
fn a_misplaced_atom_is_rebuilt_as_a_missing_one_is() {
    let carbon = Sample::ubiquitin().position(11, "CE");
    let without = Sample::ubiquitin().keep(|atom| !is(atom, 11, "NZ")).prepare();
    for place in [DVec3::ZERO, carbon, carbon + 3.0] {
        let prepared = moved(11, "NZ", |_| place).prepare();
        prepared.assert_same(&without);
        assert_eq!(prepared.conformation.flags, without.conformation.flags);
        assert!(prepared.notes().contains("count as missing: A:11 NZ"));
    }
}

#[test]
fn an_open_ring_is_closed() {
    let prepared = moved(68, "NE2", |position| position + 2.5).prepare();
    for carbon in ["CD2", "CE1"] {
        assert!((prepared.position(68, "NE2").distance(prepared.position(68, carbon)) - 1.35).abs() < 0.1);
    }
    assert_eq!([prepared.flags(68, "CA"), prepared.flags(24, "CA")], ["rebuilt", ""]);
}

#[test]
fn a_conformer_is_taken_whole() {
    let in_side_chain = |name: &str| ["CG", "CD", "CE", "NZ"].contains(&name);
    let mut sample = Sample::ubiquitin();
    let mut others = Vec::new();
    for (atom, position) in sample.atoms.iter_mut().filter(|own| own.0.residue.number == 11) {
        if in_side_chain(&atom.name) {
            // The last atom alone favours the other conformer.
            let share = if atom.name == "NZ" { 0.4 } else { 0.7 };
            (atom.conformer, atom.occupancy) = (Some('B'), Some(1.0 - share));
            others.push((atom.clone(), *position + 2.0));
            (atom.conformer, atom.occupancy) = (Some('A'), Some(share));
        }
    }
    sample.atoms.extend(others);
    sample.prepare().assert_same(&Sample::ubiquitin().prepare());
}

#[test]
fn residues_that_lost_their_insertion_codes_get_new_ones() {
    let prepared = Sample::ubiquitin().edit(|atom, _| atom.residue.number = atom.residue.number.min(74)).prepare();
    prepared.assert_same(&Sample::ubiquitin().prepare());
    assert!(prepared.notes().contains("insertion codes of A:74A, A:74B"), "{}", prepared.notes());
}
