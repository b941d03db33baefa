//! NEF 1.1: the metadata, the sequence and one list of shifts.

use std::io::{self, Write};
use std::time::SystemTime;

use super::star::{close, isotope, number, open, quoted, write_loop};
use super::{Chain, chains};
use crate::Prediction;

fn frame(output: &mut impl Write, category: &str, ending: &str, items: &[(&str, &str)]) -> io::Result<()> {
    let name = format!("{category}{ending}");
    open(output, &name, category, &[&[("sf_category", category), ("sf_framecode", &name)], items].concat())
}

pub(super) fn write(prediction: &Prediction, output: &mut impl Write) -> io::Result<()> {
    let chains = chains(prediction);
    // NEF needs a name for every chain.
    let mut spare = ["A".into()].into_iter().chain((1..).map(|k| format!("A{k}")));
    let spare = spare.find(|name| chains.iter().all(|chain| chain.name != name)).unwrap_or_default();
    let code = |chain: &Chain| quoted(if chain.name.is_empty() { &spare } else { chain.name });

    writeln!(output, "data_nef_predicted")?;
    let now = humantime::format_rfc3339_micros(SystemTime::now()).to_string();
    let now = now.trim_end_matches('Z');
    let format = [("format_name", "nmr_exchange_format"), ("format_version", "1.1"), ("program_name", "nmr")];
    let uuid = format!("nmr-{now}-{}", std::process::id());
    let run = [("program_version", env!("CARGO_PKG_VERSION")), ("creation_date", now), ("uuid", &uuid)];
    frame(output, "nef_nmr_meta_data", "", &[format, run].concat())?;
    close(output)?;

    frame(output, "nef_molecular_system", "", &[])?;
    let residues = chains.iter().flat_map(|chain| (0..chain.residues.len()).map(move |place| (chain, place)));
    let rows = (1..).zip(residues).map(|(index, (chain, place))| {
        let residue = chain.residues[place].1;
        let variant = if residue.disulfide { "-HG" } else { "." };
        let (number, name) = (number(&residue.id), residue.kind.code());
        format!("{index} {} {number} {name} {} {variant} .", code(chain), linking(chain, place))
    });
    write_loop(
        output,
        "nef_sequence",
        "index chain_code sequence_code residue_name linking residue_variant cis_peptide",
        rows,
    )?;
    close(output)?;

    frame(output, "nef_chemical_shift_list", "_predicted", &[])?;
    let rows =
        chains.iter().flat_map(|chain| chain.rows.iter().map(move |row| (chain, row))).filter_map(|(chain, row)| {
            let (atom, residue) = (prediction.peak_name(row)?, &row.site.residue);
            let (number, name, nucleus) = (number(residue), row.site.residue_name, isotope(atom));
            Some(format!("{} {number} {name} {atom} {} {:.3} {nucleus}", code(chain), row.shift, row.sigma))
        });
    let tags = "chain_code sequence_code residue_name atom_name value value_uncertainty element isotope_number";
    write_loop(output, "nef_chemical_shift", tags, rows)?;
    close(output)
}

fn linking(chain: &Chain, place: usize) -> &'static str {
    match (place == 0, place + 1 == chain.residues.len()) {
        (true, true) => "single",
        (true, false) => "start",
        (false, true) => "end",
        _ if chain.residues[place].1.neighbours.contains(&None) => "break",
        _ => "middle",
    }
}
