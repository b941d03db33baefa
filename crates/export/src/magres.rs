//! Writes tensors in the magres format, which ASE, Soprano and MagresView read.

use std::io::{self, Write};

use nmr_predict::{Site, TensorPrediction};

/// In Å: the least distance between the molecule and its periodic images.
const MARGIN: f64 = 20.0;

/// Writes each atom's position and shielding tensor. Flags and notes have no place in the format.
pub(crate) fn write(prediction: &TensorPrediction, out: &mut impl Write) -> io::Result<()> {
    let numbers = |values: &[f64]| values.iter().map(|value| format!(" {value:.4}")).collect::<String>();
    writeln!(out, "#$magres-abinitio-v1.0")?;
    writeln!(out, "[calculation]\ncalc_code nmr\ncalc_code_version {}\n[/calculation]", env!("CARGO_PKG_VERSION"))?;
    // Readers need a cell. It starts at the origin, and the atoms keep the file's frame.
    let [a, b, c] = [0, 1, 2].map(|axis| {
        let coordinates = || prediction.rows.iter().map(|row| row.position[axis]);
        (coordinates().fold(0.0, f64::max) - coordinates().fold(0.0, f64::min) + MARGIN).ceil()
    });
    writeln!(out, "[atoms]\nunits lattice Angstrom\nunits atom Angstrom")?;
    writeln!(out, "lattice{}", numbers(&[a, 0.0, 0.0, 0.0, b, 0.0, 0.0, 0.0, c]))?;
    for (index, row) in (1..).zip(&prediction.rows) {
        let element: String = row.site.atom.chars().take(1).collect();
        writeln!(out, "atom {element} {} {index}{}", label(&row.site), numbers(&row.position))?;
    }
    writeln!(out, "[/atoms]\n[magres]\nunits ms ppm")?;
    for (index, row) in (1..).zip(&prediction.rows) {
        writeln!(out, "ms {} {index}{}", label(&row.site), numbers(row.tensor.matrix().as_flattened()))?;
    }
    writeln!(out, "[/magres]")
}

/// As `CA_ALA46_A`. Spaces, `#` and brackets mean something in the format, so only plain characters are kept.
pub(crate) fn label(Site { residue, residue_name, atom }: &Site) -> String {
    let insertion: String = residue.insertion.into_iter().collect();
    let text = format!("{atom}_{residue_name}{}{insertion}_{}", residue.number, residue.chain);
    text.trim_end_matches('_').chars().map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' }).collect()
}
