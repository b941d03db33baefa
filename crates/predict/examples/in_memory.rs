//! Predicts the shifts of a dipeptide whose atoms and coordinates are in memory.

use std::io::{self, Write};

use nmr_predict::{DVec3, ListedAtom, Model, Options, Ph, ResidueId, Sample, Stream};

/// The heavy atoms of Gly-Ala, in Å.
const ATOMS: [(i32, &str, &str, [f64; 3]); 9] = [
    (1, "GLY", "N", [0.00, 0.00, 0.00]),
    (1, "GLY", "CA", [1.46, 0.00, 0.00]),
    (1, "GLY", "C", [2.01, 1.42, 0.00]),
    (1, "GLY", "O", [1.25, 2.39, 0.00]),
    (2, "ALA", "N", [3.33, 1.54, 0.00]),
    (2, "ALA", "CA", [3.99, 2.84, 0.00]),
    (2, "ALA", "C", [5.51, 2.69, 0.00]),
    (2, "ALA", "O", [6.03, 1.58, 0.00]),
    (2, "ALA", "CB", [3.54, 3.66, 1.21]),
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let atoms = ATOMS.map(|(number, residue_name, name, position)| {
        let residue = ResidueId { number, ..ResidueId::default() };
        let atom =
            ListedAtom { name: name.into(), residue_name: residue_name.into(), residue, ..ListedAtom::default() };
        (atom, DVec3::from(position))
    });
    let options = Options {
        sample: Sample { ph: Ph::Given(6.0), temperature: 310.0, ..Sample::default() },
        ..Options::default()
    };
    for row in Model::shipped()?.predict(Stream::of_atoms(atoms), &options)?.rows {
        writeln!(io::stdout(), "{} {} {} ± {:.3}", row.site.residue, row.site.atom, row.shift, row.sigma)?;
    }
    Ok(())
}
