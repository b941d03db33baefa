use nmr_molecule::{DVec3, End, ResidueKind, State};

use crate::sample::{Sample, is};

const FAR: DVec3 = DVec3::splat(100.0);

fn chain_names(sample: &Sample) -> Vec<String> {
    let mut names: Vec<_> =
        sample.prepare().protein.topology().residues().iter().map(|r| r.id.chain.to_string()).collect();
    names.dedup();
    names
}

#[test]
fn bonds_come_from_geometry_and_not_from_numbers() {
    let renumbered = Sample::ubiquitin().edit(|atom, _| atom.residue.number *= -7);
    renumbered.prepare().assert_same(&Sample::ubiquitin().prepare());

    let hidden_gap = Sample::ubiquitin().keep(|atom| atom.residue.number != 10).edit(|atom, _| {
        atom.residue.number -= i32::from(atom.residue.number > 10);
    });
    let prepared = hidden_gap.prepare();
    assert_eq!((prepared.residue(9).after, prepared.residue(10).before), (End::Gap, End::Gap));
    assert_eq!(prepared.residue(9).chain, prepared.residue(10).chain);
    assert!(prepared.atom(10, "H").is_some() && prepared.atom(10, "H2").is_none());
}

#[test]
fn a_gap_is_no_terminus_where_a_fusions_numbers_fall_back() {
    let fusion = Sample::ubiquitin().keep(|atom| atom.residue.number != 10).edit(|atom, _| {
        atom.residue.number += 1000 * i32::from(atom.residue.number < 10);
    });
    assert!(fusion.prepare().notes().contains("broken between A:1009 and A:11"));
}

#[test]
fn the_last_residue_is_a_carboxylate_only_with_oxt() {
    assert_eq!(Sample::ubiquitin().prepare().residue(76).after, End::Terminus { charged: true });
    assert_eq!(Sample::ubiquitin().keep(|atom| atom.name != "OXT").prepare().residue(76).after, End::Open);
}

#[test]
fn a_bond_may_join_the_last_listed_residue_to_the_first() {
    let mut sample = Sample::ubiquitin();
    let start = sample.atoms.iter().position(|atom| is(&atom.0, 30, "N")).unwrap();
    sample.atoms.rotate_left(start);
    let prepared = sample.prepare();
    assert_eq!((prepared.residue(29).after, prepared.residue(30).before), (End::Bonded(0), End::Bonded(75)));
    assert_eq!(prepared.position(30, "H"), Sample::ubiquitin().prepare().position(30, "H"));
}

#[test]
fn caps_are_found_as_residues_and_as_charmm_patches() {
    let core = Sample::ubiquitin().keep(|atom| match atom.residue.number {
        22 => matches!(atom.name.as_str(), "CA" | "C" | "O"),
        34 => matches!(atom.name.as_str(), "N" | "CA"),
        number => (23..34).contains(&number),
    });
    let residues = core.clone().rename(22, "ACE").rename(34, "NME").edit(|atom, _| {
        if atom.name == "CA" && matches!(atom.residue.number, 22 | 34) {
            atom.name = "CH3".into();
        }
    });
    let patches = core.rename(22, "ILE").rename(34, "LYS").edit(|atom, _| match atom.residue.number {
        22 => (atom.residue.number, atom.name) = (23, format!("{}Y", atom.name).into()),
        34 => (atom.residue.number, atom.name) = (33, format!("{}T", atom.name).into()),
        _ => {}
    });
    let prepared = residues.prepare();
    prepared.assert_same(&patches.prepare());
    assert_eq!([prepared.residue(22).kind, prepared.residue(34).kind], [ResidueKind::Ace, ResidueKind::Nme]);
    assert_eq!(prepared.position(23, "H"), Sample::ubiquitin().prepare().position(23, "H"));
}

#[test]
fn chains_that_the_file_does_not_tell_apart_get_names() {
    let blank = Sample::ubiquitin().edit(|atom, _| atom.residue.chain = "".into());
    assert_eq!(chain_names(&blank), [""]);
    assert_eq!(chain_names(&blank.clone().with_copy("", FAR)), ["A", "B"]);
    assert_eq!(chain_names(&Sample::ubiquitin().with_copy("A", FAR)), ["A", "B"]);
    let segments = blank.with_copy("", FAR).edit(|atom, position| {
        atom.residue.segment = if position.x > 80.0 { "PROB" } else { "PROA" }.into();
    });
    assert_eq!(chain_names(&segments), ["PROA", "PROB"]);
}

#[test]
fn a_disulfide_joins_chains_and_stays_oxidised_when_its_partner_is_dropped() {
    let cysteine = Sample::ubiquitin().keep(|atom| (72..=74).contains(&atom.residue.number));
    let cysteine = cysteine.keep(|atom| atom.residue.number != 73 || !atom.name.starts_with("CD")).rename(73, "CYS");
    let mut sample = cysteine.edit(|atom, _| {
        if is(atom, 73, "CG") {
            atom.name = "SG".into();
        }
    });
    assert!(sample.prepare().atom(73, "HG").is_some());

    // The partner is this chain after a half turn about an axis through the middle of the bond.
    let sulfur = sample.position(73, "SG");
    let outward = (sulfur - sample.position(73, "CA")).normalize();
    let (middle, axis) = (sulfur + 1.02 * outward, outward.any_orthonormal_vector());
    let partner = sample.clone().edit(|atom, position| {
        atom.residue.chain = "B".into();
        *position = 2.0 * (middle + (*position - middle).project_onto(axis)) - *position;
    });
    sample.atoms.extend(partner.atoms);
    let both = sample.prepare();
    assert_eq!(both.protein.topology().atoms()[both.atom(73, "SG").unwrap()].bonded.len(), 2);
    assert!(both.notes().contains("A–B"));

    sample.preparation.chains = Some(vec!["B".into()]);
    let alone = sample.prepare();
    assert_eq!((alone.residue(73).state, alone.atom(73, "HG")), (State::Disulfide, None));
    assert_eq!(alone.protein.topology().residues().len(), 3);
}
