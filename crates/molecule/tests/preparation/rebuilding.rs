use nmr_molecule::geometry::torsion;
use nmr_molecule::{Element, Flag};

use crate::sample::{Sample, is};

fn backbone(name: &str) -> bool {
    matches!(name, "N" | "CA" | "C" | "O" | "OXT")
}

#[test]
fn a_buried_side_chain_is_rebuilt_where_the_crystal_has_it() {
    let whole = Sample::ubiquitin();
    for (number, tip) in [(4, "CZ"), (45, "CZ"), (59, "OH"), (26, "CG2"), (30, "CD1"), (55, "OG1")] {
        let cut = whole.clone().keep(|atom| atom.residue.number != number || backbone(&atom.name) || atom.name == "CB");
        let prepared = cut.prepare();
        let distance = prepared.position(number, tip).distance(whole.position(number, tip));
        assert!(distance < 1.5, "{tip} of {number} is {distance} Å away");
        assert_eq!(prepared.flags(number, "CA"), "rebuilt");
        assert_eq!(prepared.notes(), format!("rebuilt the missing atoms of A:{number}\n"));
    }
}

#[test]
fn a_single_atom_follows_from_those_around_it() {
    let whole = Sample::ubiquitin();
    for (number, name) in [(30, "O"), (28, "CB"), (5, "CG1"), (41, "NE2"), (59, "OH"), (68, "NE2")] {
        let prepared = whole.clone().keep(|atom| !is(atom, number, name)).prepare();
        let distance = prepared.position(number, name).distance(whole.position(number, name));
        assert!(distance < 0.3, "{name} of {number} is {distance} Å away");
    }
}

#[test]
fn a_bare_backbone_gets_side_chains_that_do_not_overlap() {
    let whole = Sample::ubiquitin().prepare();
    let prepared = Sample::ubiquitin().keep(|atom| backbone(&atom.name)).prepare();
    let (atoms, positions) = (prepared.protein.topology().atoms(), &prepared.conformation.positions);
    assert_eq!(atoms, whole.protein.topology().atoms());
    let heavy: Vec<_> = (0..atoms.len()).filter(|&atom| atoms[atom].element != Element::H).collect();
    for (&a, &b) in heavy.iter().flat_map(|a| heavy.iter().map(move |b| (a, b))).filter(|(a, b)| a < b) {
        let distance = positions[a].distance(positions[b]);
        let allowed = if atoms[a].bonded.contains(&b) { 1.1..1.9 } else { 2.0..f64::INFINITY };
        assert!(allowed.contains(&distance), "{:?} and {:?} are {distance} Å apart", atoms[a], atoms[b]);
    }
    let chi = |p: &crate::sample::Prepared, n| torsion(["N", "CA", "CB", "CG"].map(|name| p.position(n, name)));
    let agrees = |n| chi(&whole, n).iter().zip(chi(&prepared, n)).map(|(a, b)| a * b).sum::<f64>() > 0.7;
    assert!([4, 15, 43, 45, 50, 56, 59, 67, 69].into_iter().filter(|&n| agrees(n)).count() >= 7);
    assert!(prepared.conformation.flags[prepared.atom(5, "H").unwrap()].contains(Flag::Rebuilt));
}
