use nmr_molecule::Ph;
use nmr_molecule::State::{self, *};

use crate::sample::Sample;

/// The states of His 68, Asp 21, Glu 18, Lys 48 and Tyr 59.
fn states(mut sample: Sample, ph: f64) -> [State; 5] {
    sample.preparation.sample.ph = Ph::Assumed(ph);
    let prepared = sample.prepare();
    [68, 21, 18, 48, 59].map(|number| prepared.residue(number).state)
}

#[test]
fn the_ph_decides_where_the_file_is_silent() {
    assert_eq!(states(Sample::ubiquitin(), 7.0), [Standard; 5]);
    assert_eq!(states(Sample::ubiquitin(), 5.0), [Protonated, Standard, Standard, Standard, Standard]);
    assert_eq!(states(Sample::ubiquitin(), 2.0), [Protonated, Protonated, Protonated, Standard, Standard]);
    assert_eq!(states(Sample::ubiquitin(), 12.0), [Standard, Standard, Standard, Deprotonated, Deprotonated]);
}

#[test]
fn residue_names_outrank_the_ph() {
    let named = Sample::ubiquitin().rename(68, "HID").rename(21, "ASH").rename(48, "LYN");
    assert_eq!(states(named.clone(), 5.0), [DeltaTautomer, Protonated, Standard, Deprotonated, Standard]);
    let prepared = named.prepare();
    assert!(prepared.atom(68, "HD1").is_some() && prepared.atom(68, "HE2").is_none());
}

#[test]
fn hydrogens_outrank_the_ph() {
    let listed = Sample::ubiquitin().with_hydrogens();
    assert_eq!(states(listed.clone(), 2.0), [Standard; 5]);
    assert_eq!(states(listed.clone(), 12.0), [Standard; 5]);
    let more =
        listed.attach(68, "HIS", "H", ["NE2", "CE1", "ND1"], 1.0).attach(21, "ASP", "H", ["CB", "CG", "OD1"], 1.0);
    assert_eq!(states(more, 7.0), [Protonated, Protonated, Standard, Standard, Standard]);
}

#[test]
fn riding_hydrogens_with_no_hydroxyls_do_not_make_a_tyrosinate() {
    let mut sample = Sample::ubiquitin().with_hydrogens();
    let oxygens: Vec<_> = sample.atoms.iter().filter(|atom| atom.0.name.starts_with('O')).map(|atom| atom.1).collect();
    sample
        .atoms
        .retain(|(atom, position)| !atom.name.starts_with('H') || oxygens.iter().all(|o| o.distance(*position) > 1.1));
    assert_eq!(states(sample, 7.0), [Standard; 5]);
}

#[test]
fn a_given_ph_outranks_the_files_charges_but_not_its_tautomer() {
    let at = |ph| {
        let mut sample = Sample::ubiquitin().rename(68, "HID").with_hydrogens();
        sample.preparation.sample.ph = Ph::Given(ph);
        let prepared = sample.prepare();
        ([68, 21, 48].map(|number| prepared.residue(number).state), prepared.notes().contains("overrides"))
    };
    assert_eq!(at(7.0), ([DeltaTautomer, Standard, Standard], false));
    assert_eq!(at(2.0), ([Protonated, Protonated, Standard], true));
}

#[test]
fn drude_particles_and_lone_pairs_are_no_protons() {
    let listed = Sample::ubiquitin().with_hydrogens();
    let on_nitrogen = listed.position(68, "ND1");
    let polarisable = listed
        .add(68, "HIS", "DND1", on_nitrogen)
        .attach(68, "HIS", "LP1A", ["NE2", "CE1", "ND1"], 0.35)
        .attach(21, "ASP", "LP1A", ["CB", "CG", "OD1"], 0.35)
        .attach(21, "ASP", "DOD1", ["CB", "CG", "OD1"], 0.1);
    assert_eq!(states(polarisable.clone(), 7.0), [Standard; 5]);
    assert_eq!(polarisable.prepare().notes(), "");
}
