//! A PDB file with each residue's disagreement in the B-factor column.

use std::fmt::Write;

use nmr_molecule::{Conformation, Protein, ResidueKind};
use nmr_predict::Prediction;

use crate::{Comparison, Error};

const REMARKS: &str = "REMARK 999 B IS THE RMS ERROR OF THE RESIDUE'S SHIFTS, IN ERROR BARS.
REMARK 999 A RESIDUE WITH NO MEASURED SHIFT HAS B 0 AND OCCUPANCY 0.5.
";

/// Writes the heavy atoms of `proteins`, which are those that the prediction was made for.
/// # Errors
/// Fails if a chain's name, a residue's number or a coordinate does not fit the PDB format.
pub fn annotated_pdb(
    proteins: &[(Protein, Conformation)],
    prediction: &Prediction,
    comparison: &Comparison,
) -> Result<String, Error> {
    let mut sums = vec![[0.0; 2]; prediction.sequence.len()];
    for (residual, z) in comparison.residuals.iter().filter_map(|own| Some((own, comparison.z(own)?))) {
        let mut copies: Vec<_> = residual.outputs.iter().map(|&row| prediction.rows[row].residue).collect();
        copies.sort_unstable();
        copies.dedup();
        copies.into_iter().for_each(|residue| sums[residue] = [sums[residue][0] + z * z, sums[residue][1] + 1.0]);
    }
    let (mut text, mut sums, mut serial) = (REMARKS.to_owned(), sums.into_iter(), 0);
    for (protein, Conformation { positions, .. }) in proteins {
        let topology = protein.topology();
        let chains = topology.residues().chunk_by(|a, b| a.chain == b.chain);
        for (residues, place) in chains.flat_map(|chain| (0..chain.len()).map(move |k| (chain, k))) {
            let (residue, [squares, count]) = (&residues[place], sums.next().unwrap_or_default());
            let (id, code) = (&residue.id, residue.id.insertion.unwrap_or(' '));
            if id.chain.len() > 1 || !code.is_ascii() || !(-999..=9999).contains(&id.number) {
                return Err(Error::NotForPdb(format!(
                    "the residue {id}: chains need one letter, and numbers four digits"
                )));
            }
            let [occupancy, b] =
                if count > 0.0 { [1.0, f64::min((squares / count).sqrt(), 99.99)] } else { [0.5, 0.0] };
            for index in residue.atoms.clone().filter(|&atom| !topology.atoms()[atom].name.starts_with('H')) {
                let (atom, [x, y, z]) = (&topology.atoms()[index], positions[index].to_array());
                if ![x, y, z].iter().all(|value| (-999.999..9999.999).contains(value)) {
                    return Err(Error::NotForPdb(format!("the coordinates of residue {id}, which need more digits")));
                }
                let is_methyl = atom.name == "CA" && matches!(residue.kind, ResidueKind::Ace | ResidueKind::Nme);
                let name = if is_methyl { "CH3" } else { &atom.name };
                let (kind, chain, number, element) = (residue.kind.code(), &id.chain, id.number, atom.element.symbol());
                serial = serial % 99_999 + 1;
                let place = format!("{serial:5}  {name:<3} {kind} {chain:1}{number:4}{code}");
                let _ = writeln!(text, "ATOM  {place}   {x:8.3}{y:8.3}{z:8.3}{occupancy:6.2}{b:6.2}{element:>12}");
            }
            text += if place + 1 == residues.len() { "TER\n" } else { "" };
        }
    }
    Ok(text + "END\n")
}
