//! Ligands, metals and modified residues.

use std::f64::consts::FRAC_PI_2;

use glam::DQuat;
use nmr_predict::{DVec3, Flag, ListedAtom, Model, Options, ResidueId, Row, Sample, Stream, TensorModel};

use crate::sample::{Atoms, MODEL, difference, edited, row, ubiquitin};

fn rows(model: &Model, atoms: Atoms, options: &Options) -> Vec<Row> {
    model.predict(Stream::of_atoms(atoms), options).unwrap().rows
}

fn position(atoms: &Atoms, number: i32, name: &str) -> DVec3 {
    atoms.iter().find(|own| own.0.residue.number == number && own.0.name == name).unwrap().1
}

/// Ubiquitin with one more group, whose atoms each have an element and a position.
pub fn with_group(name: &str, group: impl IntoIterator<Item = (&'static str, DVec3)>) -> Atoms {
    let (mut atoms, residue) = (ubiquitin(76), ResidueId { chain: "L".into(), number: 1, ..ResidueId::default() });
    let like = ListedAtom { residue, residue_name: name.into(), ..atoms[0].0.clone() };
    let atom = |(k, (element, at)): (usize, (&str, _))| {
        let name = if name == element { name.into() } else { format!("{element}{k}").into() };
        (ListedAtom { name, element: element.into(), ..like.clone() }, at)
    };
    atoms.extend(group.into_iter().enumerate().map(atom));
    atoms
}

/// The tip of Leu 8, and the direction from the protein's middle to it.
pub fn surface() -> (DVec3, DVec3) {
    let atoms = ubiquitin(76);
    let (tip, middle) = (position(&atoms, 8, "CG"), position(&atoms, 26, "CB"));
    (tip, (tip - middle).normalize())
}

/// Ubiquitin with a porphyrin over Leu 8.
pub fn with_porphyrin() -> Atoms {
    let (tip, outwards) = surface();
    let quarter = [
        ("N", 2.04, 0.0),
        ("C", 2.85, 1.1),
        ("C", 2.85, -1.1),
        ("C", 4.22, 0.68),
        ("C", 4.22, -0.68),
        ("C", 2.43, 2.43),
    ];
    let turned =
        |k: i32| DQuat::from_rotation_arc(DVec3::Z, outwards) * DQuat::from_rotation_z(FRAC_PI_2 * f64::from(k));
    let ring = (0..4).flat_map(|k| {
        quarter.map(|(element, x, y)| (element, tip + 5.0 * outwards + turned(k) * DVec3::new(x, y, 0.0)))
    });
    with_group("POR", ring)
}

/// Ubiquitin with a phosphate on Ser 57.
pub fn with_phosphoserine() -> Atoms {
    let mut atoms = ubiquitin(76);
    let (oxygen, place) =
        (position(&atoms, 57, "OG"), atoms.iter().rposition(|own| own.0.residue.number == 57).unwrap());
    let along = (oxygen - position(&atoms, 57, "CA")).normalize();
    let (phosphorus, (across, up)) = (oxygen + 1.6 * along, along.any_orthonormal_pair());
    let oxygens =
        [0.0f64, 2.1, 4.2].map(|angle| phosphorus + 0.5 * along + 1.42 * (angle.cos() * across + angle.sin() * up));
    for (name, at) in ["P", "O1P", "O2P", "O3P"].into_iter().zip([phosphorus].into_iter().chain(oxygens)) {
        atoms
            .insert(place, (ListedAtom { name: name.into(), element: name[..1].into(), ..atoms[place].0.clone() }, at));
    }
    atoms.iter_mut().filter(|own| own.0.residue.number == 57).for_each(|own| own.0.residue_name = "SEP".into());
    atoms
}

#[test]
fn an_aromatic_side_chain_that_is_cut_loose_moves_its_neighbours_as_before() {
    for (model, number) in [(&*MODEL, 45), (&*MODEL, 59), (&Model::fast().unwrap(), 45)] {
        let loose = edited(ubiquitin(76), |atom, _| match (atom.residue.number == number, atom.name.as_str()) {
            (false, _) => {}
            (true, "N" | "CA" | "C" | "O" | "CB") => atom.residue_name = "ALA".into(),
            (true, _) => (atom.residue_name, atom.residue.chain) = ("LIG".into(), "L".into()),
        });
        let (mut protein, ligand): (Vec<_>, Vec<_>) = loose.into_iter().partition(|own| own.0.residue_name != "LIG");
        protein.extend(ligand);
        let (whole, bare) =
            (rows(model, ubiquitin(76), &Options::default()), Options { without_ligands: true, ..Options::default() });
        let cut = rows(model, protein.clone(), &Options::default());
        let is_near = |own: &&Row| own.flags.contains(Flag::Ligand) && (own.site.residue.number - number).abs() > 1;
        let near: Vec<_> = cut.iter().filter(is_near).filter(|own| own.site.atom.starts_with('H')).collect();
        let moved = |rows: &[Row]| {
            let shift = |rows, own: &Row| row(rows, own.site.residue.number, &own.site.atom).unwrap().shift.0;
            (near.iter().map(|own| (shift(rows, own) - shift(&whole, own)).powi(2)).sum::<f64>() / near.len() as f64)
                .sqrt()
        };
        assert!(near.len() > 30 && moved(&cut) < 0.05, "{number}: {}", moved(&cut));
        assert!(moved(&rows(model, protein, &bare)) > 0.15);
    }
}

#[test]
fn a_porphyrin_shields_what_lies_on_its_axis_in_both_models() {
    let (complex, bare) = (with_porphyrin(), Options { without_ligands: true, ..Options::default() });
    let (bound, free) = (rows(&MODEL, complex.clone(), &Options::default()), rows(&MODEL, complex.clone(), &bare));
    assert!(difference(&free, &rows(&MODEL, ubiquitin(76), &Options::default())) < 1e-4);
    let [bound_methyl, free_methyl] = [&bound, &free].map(|rows| row(rows, 8, "HD11").unwrap());
    assert!((-5.0..-1.0).contains(&(bound_methyl.shift.0 - free_methyl.shift.0)), "{bound_methyl:?}");
    assert!(bound_methyl.flags.contains(Flag::Ligand) && bound_methyl.sigma > 1.5 * free_methyl.sigma);
    let [bound, free] = [Options::default(), bare].map(|options| {
        let rows = TensorModel::shipped().unwrap().predict(Stream::of_atoms(complex.clone()), &options).unwrap().rows;
        rows.iter().find(|row| row.site.residue.number == 8 && row.site.atom == "HD11").unwrap().tensor.isotropic()
    });
    assert!(bound - free > 0.7);
}

#[test]
fn a_metal_is_paramagnetic_if_it_must_be_or_is_said_to_be() {
    let (tip, outwards) = surface();
    for (metal, paramagnetic, expected) in
        [("ZN", false, false), ("ZN", true, true), ("FE", false, false), ("FE", true, true), ("CO", false, true)]
    {
        let options = Options { sample: Sample { paramagnetic, ..Sample::default() }, ..Options::default() };
        let prediction =
            MODEL.predict(Stream::of_atoms(with_group(metal, [(metal, tip + 5.0 * outwards)])), &options).unwrap();
        let near = row(&prediction.rows, 8, "HA").unwrap();
        assert_eq!((near.flags.contains(Flag::Paramagnetic), near.sigma > 0.6), (expected, expected), "{metal}");
        assert_eq!(prediction.warnings().concat().contains("diamagnetic"), metal == "FE" && !paramagnetic);
    }
}

#[test]
fn a_phosphoserine_is_no_serine() {
    let (atoms, plain) = (with_phosphoserine(), rows(&MODEL, ubiquitin(76), &Options::default()));
    let modified = rows(&MODEL, atoms, &Options::default());
    let [before, after] = [&plain, &modified].map(|rows| row(rows, 57, "CB").unwrap());
    assert!((1.0..3.5).contains(&(after.shift.0 - before.shift.0)) && after.flags.contains(Flag::Modified));
    assert!(row(&modified, 57, "HG").is_none());
}

#[test]
fn a_group_on_top_of_the_protein_or_of_itself_gives_finite_values() {
    let (tip, outwards) = surface();
    for at in [tip, tip + 4.0 * outwards] {
        let rows =
            rows(&MODEL, with_group("LIG", [("C", at), ("O", at), ("N", at + 1.3 * outwards)]), &Options::default());
        assert!(rows.iter().all(|row| row.shift.0.is_finite() && row.sigma < 60.0));
    }
}
