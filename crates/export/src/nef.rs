//! NEF 1.1: the metadata, the sequence and one list of shifts.

use std::io::{self, Write};
use std::time::SystemTime;

use nmr_molecule::ResidueKind::*;
use nmr_molecule::{End, Monomer, State};
use nmr_predict::Prediction;

use crate::chains::{Chain, LinkedAtom, chains, links};
use crate::star::{close, error_bar, isotope, number, open, open_member, quoted, write_loop};

fn frame(output: &mut impl Write, category: &str, ending: &str, items: &[(&str, &str)]) -> io::Result<()> {
    let name = format!("{category}{ending}");
    open(output, &name, category, &[&[("sf_category", category), ("sf_framecode", &name)], items].concat())
}

pub(crate) fn write(prediction: &Prediction, output: &mut impl Write) -> io::Result<()> {
    let chains = chains(prediction);
    // NEF needs a name for every chain.
    let mut spare = ["A".into()].into_iter().chain((1..).map(|k| format!("A{k}")));
    let spare = spare.find(|name| chains.iter().all(|chain| chain.name != name)).unwrap_or_default();
    let code = |chain: &Chain| quoted(if chain.name.is_empty() { &spare } else { chain.name });

    let origin = if prediction.is_measured { "corrected" } else { "predicted" };
    writeln!(output, "data_nef_{origin}")?;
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
        let (number, name, linking) = (number(&residue.id), residue.kind.code(), linking(chain, place));
        format!("{index} {} {number} {name} {linking} {} {}", code(chain), variant(residue, linking), residue.cis)
    });
    let tags = "index chain_code sequence_code residue_name linking residue_variant cis_peptide";
    write_loop(output, "nef_sequence", tags, rows)?;
    let atom = |(chain, place, name): LinkedAtom| {
        let residue = chains[chain].residues[place].1;
        format!("{} {} {} {name}", code(&chains[chain]), number(&residue.id), residue.kind.code())
    };
    let tags = "chain_code_1 sequence_code_1 residue_name_1 atom_name_1 chain_code_2 sequence_code_2 residue_name_2 atom_name_2";
    write_loop(output, "nef_covalent_links", tags, links(&chains).into_iter().map(|link| link.map(atom).join(" ")))?;
    close(output)?;

    frame(output, "nef_chemical_shift_list", &format!("_{origin}"), &[])?;
    let rows =
        chains.iter().flat_map(|chain| chain.rows.iter().map(move |row| (chain, row))).filter_map(|(chain, row)| {
            let (atom, residue) = (prediction.peak_name(row)?, &row.site.residue);
            let (number, name, nucleus) = (number(residue), row.site.residue_name, isotope(atom));
            let open = open_member(prediction, row).map(|(site, member)| unassigned_name(site, member));
            let (atom, sigma) = (open.as_deref().unwrap_or(atom), error_bar(prediction, row));
            Some(format!("{} {number} {name} {atom} {} {sigma} {nucleus}", code(chain), row.shift))
        });
    let tags = "chain_code sequence_code residue_name atom_name value value_uncertainty element isotope_number";
    write_loop(output, "nef_chemical_shift", tags, rows)?;
    close(output)
}

/// The name of a member of a pair with no stereo assignment: `HBx` for `HB2`, and `HDy%` for `HD2%`.
fn unassigned_name(site: &str, member: usize) -> String {
    let stem = site.trim_end_matches('%');
    format!("{}{}{}", &stem[..stem.len() - 1], ["x", "y"][member], &site[stem.len()..])
}

/// An end beside a cap or missing residues has the form of a residue inside a chain.
fn linking(chain: &Chain, place: usize) -> &'static str {
    let (residue, is_last) = (chain.residues[place].1, place + 1 == chain.residues.len());
    let starts = matches!(residue.ends[0], End::Terminus { .. });
    let is_linked = residue.cross_links.iter().any(|link| link.atom == "C");
    let ends = matches!(residue.ends[1], End::Terminus { .. } | End::Open) && !is_linked;
    match (starts, ends) {
        _ if chain.is_cyclic() && (place == 0 || is_last) => "cyclic",
        (true, true) => "single",
        (false, true) => "end",
        _ if !is_last && !chain.continues(place) => "break",
        (true, false) => "start",
        (false, false) => "middle",
    }
}

/// The atoms that a residue has or lacks against the dictionary's form, in which histidine has its proton on ND1.
fn variant(residue: &Monomer, linking: &str) -> String {
    let is_linked = |atom: &str| residue.cross_links.iter().any(|link| link.atom == atom);
    let side_chain = match (residue.kind, residue.state) {
        (Lys, _) if is_linked("NZ") => "-HZ2,-HZ3",
        (Asp, _) if is_linked("CG") => "-OD2",
        (Asn, _) if is_linked("CG") => "-HD21,-HD22,-ND2",
        (Glu, _) if is_linked("CD") => "-OE2",
        (Gln, _) if is_linked("CD") => "-HE21,-HE22,-NE2",
        (Ser, _) if is_linked("OG") => "-HG",
        (Thr, _) if is_linked("OG1") => "-HG1",
        (Cys, state) if is_linked("SG") || state != State::Standard => "-HG",
        (Tyr, state) if is_linked("OH") || state != State::Standard => "-HH",
        (His, State::Standard) => "-HD1,+HE2",
        (His | Glu, State::Protonated) => "+HE2",
        (Asp, State::Protonated) => "+HD2",
        (Lys, State::Deprotonated) => "-HZ3",
        (Arg, State::Deprotonated) => "-HH12",
        _ => "",
    };
    let [amine, acid] = residue.ends.map(|end| end == End::Terminus { charged: false });
    let amine = match (amine && linking != "break", is_linked("N")) {
        (false, _) => "",
        (true, false) => "-H3",
        (true, true) => "-H2,-H3",
    };
    let changes = [amine, side_chain, if acid { "+HXT" } else { "" }];
    let text = changes.into_iter().filter(|change| !change.is_empty()).collect::<Vec<_>>().join(",");
    if text.is_empty() { ".".into() } else { text }
}
