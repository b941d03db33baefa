//! Prints the prepared atoms of a structure's first model as CSV, with all hydrogens: `complete FILE`.

use std::io::Write;

use nmr_formats::{Source, read_structure};
use nmr_molecule::{Preparation, Protein};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let structure = read_structure(&Source::Path(std::env::args().nth(1).ok_or("give a structure")?.into()))?;
    let frame = structure.frame.ok_or("the file has no coordinates")?;
    let protein = Protein::prepare(structure.listing.into(), &frame, &Preparation::default())?;
    let mut out = std::io::stdout().lock();
    writeln!(out, "chain,residue_number,residue_name,atom,x,y,z")?;
    for (atom, position) in protein.topology().atoms().iter().zip(protein.conformation(&frame)?.positions) {
        let (residue, [x, y, z]) = (&protein.topology().residues()[atom.residue], position.to_array());
        writeln!(
            out,
            "{},{},{},{},{x:.3},{y:.3},{z:.3}",
            residue.id.chain,
            residue.id.number,
            residue.kind.code(),
            atom.name
        )?;
    }
    Ok(())
}
