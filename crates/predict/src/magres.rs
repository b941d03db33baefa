//! Writes tensors in the magres format, which ASE, Soprano and MagresView read.

use std::io::{self, BufWriter, Write};

use crate::{Site, TensorPrediction};

/// Writes each atom's position and shielding tensor. Flags and notes have no place in the format.
pub fn write_magres(prediction: &TensorPrediction, output: impl Write) -> io::Result<()> {
    let mut out = BufWriter::new(output);
    let numbers = |values: &[f64]| values.iter().map(|value| format!(" {value:.4}")).collect::<String>();
    writeln!(out, "#$magres-abinitio-v1.0")?;
    writeln!(out, "[calculation]\ncalc_code nmr\ncalc_code_version {}\n[/calculation]", env!("CARGO_PKG_VERSION"))?;
    writeln!(out, "[atoms]\nunits atom Angstrom")?;
    for (index, row) in (1..).zip(&prediction.rows) {
        let element: String = row.site.atom.chars().take(1).collect();
        writeln!(out, "atom {element} {} {index}{}", label(&row.site), numbers(&row.position))?;
    }
    writeln!(out, "[/atoms]\n[magres]\nunits ms ppm")?;
    for (index, row) in (1..).zip(&prediction.rows) {
        writeln!(out, "ms {} {index}{}", label(&row.site), numbers(row.tensor.matrix().as_flattened()))?;
    }
    writeln!(out, "[/magres]")?;
    out.flush()
}

/// As `CA_ALA46_A`. Spaces, `#` and brackets mean something in the format, so only plain characters are kept.
fn label(Site { residue, residue_name, atom }: &Site) -> String {
    let insertion: String = residue.insertion.into_iter().collect();
    let text = format!("{atom}_{residue_name}{}{insertion}_{}", residue.number, residue.chain);
    text.trim_end_matches('_').chars().map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' }).collect()
}
