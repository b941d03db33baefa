//! NMR-STAR 3: an entity for each chain, and one list of shifts.

use std::io::{self, Write};

use super::star::{close, isotope, number, open, quoted, write_loop};
use super::{Chain, PROGRAM, chains};
use crate::{Prediction, Row};

const ENTRY: &str = "predicted";
const SHIFT_TAGS: &str = "ID Entity_assembly_ID Entity_ID Comp_index_ID Seq_ID Comp_ID Atom_ID Atom_type \
    Atom_isotope_number Val Val_err Ambiguity_code Auth_asym_ID Auth_seq_ID Auth_comp_ID Auth_atom_ID Details Entry_ID \
    Assigned_chem_shift_list_ID";

pub(super) fn write(prediction: &Prediction, output: &mut impl Write) -> io::Result<()> {
    let chains = chains(prediction);
    writeln!(output, "data_{ENTRY}")?;
    for (entity, chain) in (1..).zip(&chains) {
        let (name, id) = (format!("entity_{entity}"), entity.to_string());
        let items = [("Sf_category", "entity"), ("Sf_framecode", &name), ("Entry_ID", ENTRY), ("ID", &id)];
        let kind = [("Name", &*name), ("Type", "polymer"), ("Polymer_type", "polypeptide(L)")];
        open(output, &name, "Entity", &[&items[..], &kind].concat())?;
        let rows = (1..).zip(&chain.residues).map(|(index, (_, residue))| {
            format!("{index} {} {} {ENTRY} {entity}", number(&residue.id), residue.kind.code())
        });
        write_loop(output, "Entity_comp_index", "ID Auth_seq_ID Comp_ID Entry_ID Entity_ID", rows)?;
        close(output)?;
    }
    let details = format!("'Predicted by {PROGRAM}, not measured. Val_err is the error bar of the prediction.'");
    let name = "predicted_chemical_shifts";
    let items = [
        ("Sf_category", "assigned_chemical_shifts"),
        ("Sf_framecode", name),
        ("Entry_ID", ENTRY),
        ("ID", "1"),
        ("Details", &details),
    ];
    open(output, name, "Assigned_chem_shift_list", &items)?;
    let rows = (1..)
        .zip(&chains)
        .flat_map(|(entity, chain)| chain.rows.iter().map(move |row| cells(prediction, entity, chain, row)));
    write_loop(output, "Atom_chem_shift", SHIFT_TAGS, (1..).zip(rows).map(|(id, row)| format!("{id} {row}")))?;
    close(output)
}

fn cells(prediction: &Prediction, entity: usize, chain: &Chain, row: &Row) -> String {
    let Row { site, residue, shift, sigma, flags, .. } = row;
    let (index, kind) =
        (1 + chain.residues.partition_point(|own| own.0 < *residue), prediction.sequence[*residue].kind);
    let in_ring = !kind.rings().is_empty() && kind.site_of(&site.atom).is_some_and(|site| site.ends_with('%'));
    let (names, ambiguity) = (format!("{} {}", site.residue_name, site.atom), if in_ring { 3 } else { 1 });
    format!(
        "{entity} {entity} {index} {index} {names} {} {shift} {sigma:.3} {ambiguity} {} {} {names} {} {ENTRY} 1",
        isotope(&site.atom),
        quoted(chain.name),
        number(&site.residue),
        quoted(&flags.to_string())
    )
}
