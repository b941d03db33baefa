//! NMRPipe's tables: the one that TALOS reads, and SPARTA+'s `pred.tab`.

use std::io::{self, Write};

use nmr_molecule::Monomer;
use nmr_predict::{Prediction, Row};

use crate::PROGRAM;
use crate::chains::chains;
use crate::refusal::{check_labels, refuse};

const ATOMS: [&str; 8] = ["N", "H", "HA", "HA2", "HA3", "CA", "CB", "C"];
/// The longest stretch of missing residues that the sequence fills with X.
const LONGEST_GAP: i64 = 10_000;

pub(crate) fn write(format: &str, prediction: &Prediction, output: &mut impl Write) -> io::Result<()> {
    check_labels(format, prediction, false)?;
    let rows: Vec<_> = prediction.rows.iter().filter(|row| ATOMS.contains(&row.site.atom.as_str())).collect();
    let residues: Vec<_> = chains(prediction).into_iter().flat_map(|chain| chain.residues).map(|own| own.1).collect();
    let (Some(first), false) = (residues.first(), rows.is_empty()) else {
        return Err(refuse(format, "side chains", "ask for backbone atoms too"));
    };
    let mut sequence = vec![letter(first)];
    for [before, residue] in residues.array_windows() {
        let missing = i64::from(residue.id.number) - i64::from(before.id.number) - 1;
        if !(0..=LONGEST_GAP).contains(&missing) {
            let step = format!("the step from residue {} to {}", before.id, residue.id);
            return Err(refuse(format, step, "renumber the residues"));
        }
        sequence.extend(std::iter::repeat_n('X', missing as usize).chain([letter(residue)]));
    }
    match prediction.is_measured {
        true => writeln!(output, "REMARK Measured shifts, re-referenced by {PROGRAM}.")?,
        false => writeln!(output, "REMARK Shifts predicted by {PROGRAM}, not measured.")?,
    }
    if format == "sparta" {
        writeln!(
            output,
            "REMARK RC_SHIFT is the shift of a disordered chain with this sequence, or else SHIFT itself."
        )?;
        writeln!(output, "REMARK HM_SHIFT and EF_SHIFT are 0: SHIFT holds these effects, but not as separate terms.")?;
    }
    writeln!(output, "\nDATA FIRST_RESID {}\n", first.id.number)?;
    for line in sequence.chunks(50) {
        writeln!(output, "DATA SEQUENCE {}", line.chunks(10).map(String::from_iter).collect::<Vec<_>>().join(" "))?;
    }
    if format == "sparta" {
        writeln!(output, "\nVARS   RESID RESNAME ATOMNAME SS_SHIFT SHIFT RC_SHIFT HM_SHIFT EF_SHIFT SIGMA")?;
        writeln!(output, "FORMAT %4d %4s %4s %9.3f %9.3f %9.3f %9.3f %9.3f %9.3f\n")?;
    } else {
        writeln!(output, "\nVARS   RESID RESNAME ATOMNAME SHIFT\nFORMAT %4d %1s %4s %8.3f\n")?;
    }
    for row @ Row { site, residue, shift, sigma, .. } in rows {
        let (number, letter, shift) = (site.residue.number, letter(&prediction.sequence[*residue]), shift.0);
        let atom = if site.atom == "H" { "HN" } else { &site.atom };
        if format == "sparta" {
            let secondary = prediction.secondary(row).unwrap_or(0.0);
            let values = [secondary, shift, shift - secondary, 0.0, 0.0, *sigma].map(|value| format!("{value:9.3}"));
            writeln!(output, "{number:4} {letter:>4} {atom:>4} {}", values.join(" "))?;
        } else {
            writeln!(output, "{number:4} {letter} {atom:>4} {shift:8.3}")?;
        }
    }
    Ok(())
}

fn letter(residue: &Monomer) -> char {
    if residue.is_oxidised() { 'c' } else { residue.kind.letter() }
}
