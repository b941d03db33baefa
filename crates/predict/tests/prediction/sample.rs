use std::fmt::Write;
use std::sync::LazyLock;

use nmr_molecule::{DVec3, ListedAtom};
use nmr_predict::{Error, Input, Model, Options, Prediction, Row, Source};
use tempfile::NamedTempFile;

pub const UBIQUITIN: &str = "../../testdata/1ubi.pdb";
pub static MODEL: LazyLock<Model> = LazyLock::new(|| Model::shipped().unwrap());

pub type Atoms = Vec<(ListedAtom, DVec3)>;

/// The first residues of ubiquitin. The first 17 are a hairpin.
pub fn ubiquitin(residues: i32) -> Atoms {
    let structure = nmr_formats::read_structure(&Source::Path(UBIQUITIN.into())).unwrap();
    let atoms = structure.listing.atoms.into_iter().zip(structure.frame.unwrap().positions);
    atoms.filter(|(atom, _)| atom.residue.number <= residues).collect()
}

pub fn edited(mut atoms: Atoms, mut edit: impl FnMut(&mut ListedAtom, &mut DVec3)) -> Atoms {
    atoms.iter_mut().for_each(|(atom, position)| edit(atom, position));
    atoms
}

/// An mmCIF file, which unlike PDB can hold any number of decimals.
pub fn file(models: &[Atoms], decimals: usize) -> NamedTempFile {
    let mut text = "data_sample\nloop_\n".to_owned();
    for column in
        "group_PDB auth_atom_id auth_comp_id auth_asym_id auth_seq_id Cartn_x Cartn_y Cartn_z pdbx_PDB_model_num"
            .split(' ')
    {
        writeln!(text, "_atom_site.{column}").unwrap();
    }
    for (model, atoms) in (1..).zip(models) {
        for (ListedAtom { name, residue_name, residue, .. }, position) in atoms {
            let xyz = position.to_array().map(|value| format!("{value:.decimals$}")).join(" ");
            writeln!(text, "ATOM {name} {residue_name} {} {} {xyz} {model}", residue.chain, residue.number).unwrap();
        }
    }
    text.push_str("#\n");
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    file
}

pub fn input(file: &NamedTempFile) -> Input {
    Input::structure(Source::Path(file.path().into()))
}

pub fn predict_with(models: &[Atoms], options: &Options) -> Result<Prediction, Error> {
    MODEL.predict(&input(&file(models, 9)), options)
}

pub fn predict(atoms: Atoms) -> Vec<Row> {
    predict_with(&[atoms], &Options::default()).unwrap().rows
}

pub fn row<'a>(rows: &'a [Row], number: i32, atom: &str) -> Option<&'a Row> {
    rows.iter().find(|row| row.site.residue.number == number && row.site.atom == atom)
}

/// The largest difference between two tables of the same atoms.
#[track_caller]
pub fn difference(first: &[Row], second: &[Row]) -> f64 {
    let names =
        |rows: &[Row]| rows.iter().map(|row| (row.site.residue.number, row.site.atom.clone())).collect::<Vec<_>>();
    assert_eq!(names(first), names(second));
    first.iter().zip(second).map(|(a, b)| (a.shift.0 - b.shift.0).abs()).fold(0.0, f64::max)
}
