//! Peak lists for Sparky and POKY.

use std::io::{self, Write};

use nmr_predict::Prediction;

use crate::refusal::{check_labels, refuse};

pub(crate) fn write(
    (format, element): (&str, char),
    prediction: &Prediction,
    output: &mut impl Write,
) -> io::Result<()> {
    check_labels(format, prediction, false)?;
    let peaks: Vec<_> = prediction.bonded_pairs().filter(|[heavy, _]| heavy.site.atom.starts_with(element)).collect();
    if peaks.is_empty() {
        return Err(refuse(format, format!("a result with no bonded {element} and H"), "ask for both atoms"));
    } else if let Some([row, _]) = peaks.iter().find(|[row, _]| row.site.residue.number < 0) {
        return Err(refuse(format, format!("a negative number ({})", row.site.residue), "renumber the residues"));
    }
    writeln!(output, "{:>16} {:>10} {:>10}\n", "Assignment", "w1", "w2")?;
    for [heavy, proton] in peaks {
        let kind = prediction.sequence[heavy.residue].kind;
        // A methyl is a pseudo-atom. A ring's two sides have one peak, under the name of the first.
        let group = prediction.peak_name(proton).and_then(|site| site.strip_suffix('%'));
        let methyl = group.filter(|_| kind.symmetric_pairs().is_empty());
        let name = methyl.map_or(proton.site.atom.to_string(), |stem| stem.replacen('H', "Q", 1));
        // Some readers take a bare HB2 for residue 2, so such a name repeats its residue.
        let group = format!("{}{}", kind.letter(), heavy.site.residue.number);
        let again = if name.ends_with(|c: char| c.is_ascii_digit()) { &group } else { "" };
        let assignment = format!("{group}{}-{again}{name}", heavy.site.atom);
        writeln!(output, "{assignment:>16} {:10.3} {:10.3}", heavy.shift.0, proton.shift.0)?;
    }
    Ok(())
}
