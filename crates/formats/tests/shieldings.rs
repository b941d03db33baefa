//! One made-up water molecule, as each program writes it.

use std::io::Cursor;

use nmr_formats::Error;
use nmr_formats::shieldings::{ShieldedAtoms, Shieldings, read_shieldings_from};
use nmr_molecule::DVec3;

const PROGRAMS: [(&str, &str); 3] =
    [("orca", "ORCA PBE def2-SVP NMR"), ("gaussian", "Gaussian #p PBEPBE/def2SVP NMR"), ("magres", "CASTEP PBE")];

fn sample(name: &str) -> String {
    std::fs::read_to_string(format!("../../testdata/formats/{name}.shielding")).unwrap()
}

fn read(text: &str) -> Result<Shieldings, Error> {
    read_shieldings_from("job", Cursor::new(text.to_owned()))
}

#[test]
fn each_program_gives_the_symmetric_tensors_in_the_frame_of_its_input() {
    for (program, theory) in PROGRAMS {
        let file = read(&sample(program).replace('\n', "\r\n")).unwrap();
        let ShieldedAtoms::Placed(calculation) = file.atoms else { panic!("{program} names no atoms") };
        let [oxygen, first, second] = &calculation.atoms[..] else { panic!("{program} has three atoms") };
        assert_eq!((file.theory.as_str(), oxygen.element.as_str(), first.element.as_str()), (theory, "O", "H"));
        assert_eq!((first.position, first.tensor), (DVec3::new(1.96, 2.0, 3.0), None));
        for (atom, expected) in
            [(oxygen, [330.0, 6.0, 2.0, 320.0, 3.0, 310.0]), (second, [25.0, -4.0, 0.0, 43.0, 0.0, 23.0])]
        {
            assert!(
                atom.tensor.unwrap().0.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-6),
                "{program}: {atom:?}"
            );
        }
    }
}

#[test]
fn a_cut_job_is_refused_or_whole() {
    for text in PROGRAMS.map(|(program, _)| sample(program)) {
        let whole = read(&text).unwrap();
        assert!((0..text.len()).all(|length| read(&text[..length]).ok().is_none_or(|read| read == whole)));
    }
}

#[test]
fn labels_read_the_same_after_a_spreadsheet() {
    let (text, saved) =
        (sample("labels"), sample("labels").replace(',', ";").replace('.', ",").replace("3d\n", "3d;;;\n"));
    let ShieldedAtoms::Named(labels) = read(&text).unwrap().atoms else { panic!("labels name their atoms") };
    let [oxygen, hydrogen] = &labels.rows[..] else { panic!("there are two rows") };
    assert_eq!((labels.heavy_atoms, oxygen.residue.to_string(), oxygen.step.z), (0x0a1b_2c3d, "A:7B".into(), -0.02));
    assert_eq!(
        (oxygen.tensor.unwrap().isotropic(), hydrogen.tensor, hydrogen.position.unwrap().x),
        (320.0, None, 1.96)
    );
    assert_eq!(read(&format!("\u{feff}{saved}")).unwrap().atoms, ShieldedAtoms::Named(labels));
}

#[test]
fn a_fault_is_named_with_its_line() {
    for (name, old, new, message) in [
        ("orca", "320.000", "*******", "line 13: a coordinate or shielding is not a valid number"),
        ("orca", "2H :", "3H :", "line 17: this tensor belongs to no atom"),
        ("gaussian", "Magnetic shielding", "Other", "no shielding tensors"),
        ("magres", "atom Angstrom", "atom Bohr", "line 7: lengths must be in Angstrom"),
        ("labels", "320.0", "", "line 4: yy is empty"),
        ("labels", "heavy_atoms", "hash", "not ORCA or Gaussian output"),
    ] {
        let found = read(&sample(name).replace(old, new)).unwrap_err().to_string();
        assert!(found.contains(message), "{found}");
    }
}
