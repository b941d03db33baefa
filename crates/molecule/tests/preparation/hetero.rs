use nmr_molecule::{Cell, DVec3, Frame, HeteroKind, Listing, Protein};

use crate::sample::{Prepared, Sample};

const RING: [&str; 7] = ["CB", "CG", "CD1", "CD2", "CE1", "CE2", "CZ"];

/// Ubiquitin, with copies of some atoms of one residue as a ligand that is moved by `offset`.
fn with_ligand(number: i32, names: &[&str], offset: DVec3) -> Sample {
    let add = |sample: Sample, name: &&str| {
        let position = sample.position(number, name) + offset;
        sample.add(200, "LIG", &name.replace("CA", "CX"), position)
    };
    names.iter().fold(Sample::ubiquitin(), add)
}

/// Toluene, stacked on the outside of Phe 4.
fn with_toluene() -> Sample {
    let [a, b, c] = ["CG", "CE1", "CE2"].map(|name| Sample::ubiquitin().position(4, name));
    let normal = (b - a).cross(c - a).normalize();
    let centre = Sample::ubiquitin().position(26, "CB");
    with_ligand(4, &RING, 7.0 * normal * normal.dot(a - centre).signum())
}

fn rings(prepared: &Prepared) -> Vec<(usize, bool)> {
    prepared.protein.topology().hetero().rings.iter().map(|ring| (ring.atoms.len(), ring.aromatic)).collect()
}

#[test]
fn a_ligand_has_its_elements_bonds_and_rings() {
    let prepared = with_toluene().prepare();
    let hetero = prepared.protein.topology().hetero();
    assert_eq!((hetero.groups[0].kind, hetero.groups[0].name.as_str()), (HeteroKind::Ligand, "LIG"));
    assert_eq!(hetero.atoms.iter().map(|atom| atom.bonded.len()).collect::<Vec<_>>(), [1, 3, 2, 2, 2, 2, 2]);
    assert!(hetero.atoms.iter().all(|atom| atom.element == "C" && atom.bonded_to_protein.is_empty()));
    assert_eq!(rings(&prepared), [(6, true)]);

    let copy = |number, names| {
        let outwards = Sample::ubiquitin().position(number, "CG") - Sample::ubiquitin().position(26, "CB");
        rings(&with_ligand(number, names, 9.0 * outwards.normalize()).prepare())
    };
    assert_eq!(copy(68, &["CG", "ND1", "CD2", "CE1", "NE2"]), [(5, true)]);
    assert_eq!(copy(19, &["N", "CA", "CB", "CG", "CD"]), [(5, false)]);
}

#[test]
fn a_metal_and_a_modification_are_bonded_to_the_protein() {
    let [nitrogen, one, other] = ["NE2", "CG", "ND1"].map(|name| Sample::ubiquitin().position(68, name));
    let site = nitrogen + 2.1 * (nitrogen - one.midpoint(other)).normalize();
    let sample = Sample::ubiquitin().rename(65, "SEP").attach(65, "SEP", "P", ["CA", "CB", "OG"], 1.6);
    let prepared = sample.add(200, "ZN", "ZN", site).prepare();
    let hetero = prepared.protein.topology().hetero();
    let found: Vec<_> = hetero
        .atoms
        .iter()
        .map(|own| (hetero.groups[own.group].kind, &*own.element, &own.bonded_to_protein[..]))
        .collect();
    let [oxygen, nitrogen] = [(65, "OG"), (68, "NE2")].map(|(number, name)| [prepared.atom(number, name).unwrap()]);
    assert_eq!(found, [(HeteroKind::Modification, "P", &oxygen[..]), (HeteroKind::Metal, "ZN", &nitrogen[..])]);
}

#[test]
fn a_ligand_is_whole_and_beside_the_protein_in_every_frame_of_a_periodic_box() {
    let (cell, sample) = (Cell::from_parameters([60.0, 62.0, 64.0], [80.0, 70.0, 60.0]).unwrap(), with_toluene());
    let relative =
        |own: &nmr_molecule::Conformation| Vec::from_iter(own.hetero_positions.iter().map(|at| at - own.positions[0]));
    let (expected, ring) = (relative(&sample.prepare().conformation), sample.position(200, "CG"));
    let wrapped = |step: DVec3| {
        let moved = sample.clone().edit(|_, at| *at = *at - ring + step - cell.lattice_part(*at - ring + step));
        Sample { cell: Some(cell), ..moved }.prepare()
    };
    let first = wrapped(cell.vectors().iter().sum::<DVec3>() / 2.0);
    assert_eq!(rings(&first), [(6, true)]);
    for step in 0..20 {
        let frame = wrapped(DVec3::new(7.0, 11.0, 5.0) * f64::from(step)).frame;
        let found = relative(&first.protein.conformation(&frame).unwrap());
        assert!(found.iter().zip(&expected).all(|(a, b)| a.distance(*b) < 1e-6), "{step}");
    }
}

#[test]
fn an_isolated_chain_keeps_the_groups_that_touch_it() {
    let site = Sample::ubiquitin().position(76, "OXT") + 2.0;
    let sample = Sample::ubiquitin().with_copy("B", DVec3::X * 60.0).add(200, "MG", "MG", site);
    let (atoms, positions) = sample.atoms.into_iter().unzip();
    let (listing, frame) = (Listing { atoms, ..Listing::default() }, Frame { positions, cell: None });
    let chains = Protein::prepare_apart(listing.into(), &frame, &sample.preparation).unwrap();
    assert_eq!(chains.iter().map(|own| own.topology().hetero().groups.len()).collect::<Vec<_>>(), [1, 0]);
}
