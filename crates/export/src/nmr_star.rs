//! NMR-STAR 3: the assembly, an entity for each chain, the conditions, the referencing, and one list of shifts.

use std::io::{self, Write};

use nmr_predict::{Flag, Prediction, Row, Sample};

use crate::PROGRAM;
use crate::chains::{Chain, LinkedAtom, chains, links};
use crate::star::{close, error_bar, isotope, number, open, open_member, quoted, write_loop};

const ENTRY: &str = "predicted";
const SHIFT_TAGS: &str = "ID Entity_assembly_ID Entity_ID Comp_index_ID Seq_ID Comp_ID Atom_ID Atom_type \
    Atom_isotope_number Val Val_err Ambiguity_code Auth_asym_ID Auth_seq_ID Auth_comp_ID Auth_atom_ID Details Entry_ID \
    Assigned_chem_shift_list_ID";
const BOND_TAGS: &str = "ID Type Value_order Entity_assembly_ID_1 Entity_ID_1 Comp_ID_1 Comp_index_ID_1 Seq_ID_1 \
    Atom_ID_1 Entity_assembly_ID_2 Entity_ID_2 Comp_ID_2 Comp_index_ID_2 Seq_ID_2 Atom_ID_2 Entry_ID Assembly_ID";
const REFERENCE_TAGS: &str = "Atom_type Atom_isotope_number Mol_common_name Atom_group Chem_shift_units Chem_shift_val \
    Ref_method Ref_type Indirect_shift_ratio Entry_ID Chem_shift_reference_ID";
/// IUPAC's frequency ratios against the protons of DSS.
const REFERENCES: [(&str, &str); 3] =
    [("H", "internal direct 1.0"), ("C", "na indirect 0.251449530"), ("N", "na indirect 0.101329118")];
/// A larger step in the numbers at a gap is a new numbering, and says nothing of how many residues are missing.
const LONGEST_GAP: i64 = 1_000;

pub(crate) fn write(prediction: &Prediction, output: &mut impl Write) -> io::Result<()> {
    let chains = chains(prediction);
    let numbers: Vec<_> = chains.iter().map(sequence_numbers).collect();
    let is_paramagnetic = prediction.rows.iter().any(|row| row.flags.contains(Flag::Paramagnetic));
    writeln!(output, "data_{ENTRY}")?;
    write_assembly(&chains, &numbers, is_paramagnetic, output)?;
    for ((entity, chain), numbers) in (1..).zip(&chains).zip(&numbers) {
        write_entity(entity, chain, numbers, output)?;
    }

    frame(output, ["conditions", "sample_conditions", "Sample_condition_list"], 1, &[])?;
    let tags = "Type Val Val_units Entry_ID Sample_condition_list_ID";
    let Sample { ph, temperature, .. } = prediction.sample;
    let rows = [format!("pH {} pH {ENTRY} 1", ph.value()), format!("temperature {temperature} K {ENTRY} 1")];
    // The default conditions are an assumption, which a list of measured shifts must not state.
    let is_known = [ph != Sample::default().ph, temperature != Sample::default().temperature];
    let rows = rows.into_iter().zip(is_known).filter(|own| own.1 || !prediction.is_measured);
    write_loop(output, "Sample_condition_variable", tags, rows.map(|own| own.0))?;
    close(output)?;
    frame(output, ["referencing", "chem_shift_reference", "Chem_shift_reference"], 1, &[])?;
    let rows =
        REFERENCES.iter().map(|(atom, how)| format!("{} DSS 'methyl protons' ppm 0.00 {how} {ENTRY} 1", isotope(atom)));
    write_loop(output, "Chem_shift_ref", REFERENCE_TAGS, rows)?;
    close(output)?;

    let (name, details) = match prediction.is_measured {
        true => ("corrected", format!("'Measured shifts, re-referenced by {PROGRAM}.'")),
        false => {
            (ENTRY, format!("'Predicted by {PROGRAM}, not measured. Val_err is the error bar of the prediction.'"))
        }
    };
    let items = [
        ("Sample_condition_list_ID", "1"),
        ("Sample_condition_list_label", "$conditions"),
        ("Chem_shift_reference_ID", "1"),
        ("Chem_shift_reference_label", "$referencing"),
        ("Details", &details),
    ];
    frame(
        output,
        [&format!("{name}_chemical_shifts"), "assigned_chemical_shifts", "Assigned_chem_shift_list"],
        1,
        &items,
    )?;
    let rows = (1..).zip(&chains).zip(&numbers).flat_map(|((entity, chain), numbers)| {
        let rows = chain.rows.iter();
        rows.filter_map(move |row| Some(cells(prediction, [entity, numbers[chain.place(row.residue)?]], row)))
    });
    write_loop(output, "Atom_chem_shift", SHIFT_TAGS, (1..).zip(rows).map(|(id, row)| format!("{id} {row}")))?;
    close(output)
}

/// Opens a save frame, given its name, its category and the category of its tags.
fn frame(
    output: &mut impl Write,
    [name, category, tags]: [&str; 3],
    id: usize,
    items: &[(&str, &str)],
) -> io::Result<()> {
    let id = id.to_string();
    let common = [("Sf_category", category), ("Sf_framecode", name), ("Entry_ID", ENTRY), ("ID", &id)];
    open(output, name, tags, &[&common, items].concat())
}

/// Each residue's place in its entity, from 1, where the missing residues of a gap count too.
fn sequence_numbers(chain: &Chain) -> Vec<usize> {
    let mut numbers = vec![1];
    for (place, [before, after]) in chain.residues.array_windows().enumerate() {
        let step = i64::from(after.1.id.number) - i64::from(before.1.id.number);
        let gap = if (2..=LONGEST_GAP).contains(&step) { step as usize } else { 2 };
        numbers.push(numbers[place] + if chain.continues(place) { 1 } else { gap });
    }
    numbers
}

fn write_assembly(
    chains: &[Chain],
    numbers: &[Vec<usize>],
    is_paramagnetic: bool,
    output: &mut impl Write,
) -> io::Result<()> {
    let paramagnetic = if is_paramagnetic { "yes" } else { "no" };
    frame(output, ["assembly", "assembly", "Assembly"], 1, &[("Name", "assembly"), ("Paramagnetic", paramagnetic)])?;
    let rows = (1..)
        .zip(chains)
        .map(|(id, chain)| format!("{id} entity_{id} {id} $entity_{id} {} {ENTRY} 1", quoted(chain.name)));
    let tags = "ID Entity_assembly_name Entity_ID Entity_label PDB_chain_ID Entry_ID Assembly_ID";
    write_loop(output, "Entity_assembly", tags, rows)?;
    let atom = |(chain, place, name): LinkedAtom| {
        let (entity, index) = (chain + 1, numbers[chain][place]);
        format!("{entity} {entity} {} {index} {index} {name}", chains[chain].residues[place].1.kind.code())
    };
    let rings = chains.iter().enumerate().filter(|(_, chain)| chain.is_cyclic());
    let closures = rings.map(|(index, chain)| [(index, chain.residues.len() - 1, "C"), (index, 0, "N")]);
    let rows = (1..).zip(links(chains).into_iter().chain(closures)).map(|(id, link)| {
        let kind = if link.iter().all(|atom| atom.2 == "SG") { "disulfide" } else { "covalent" };
        format!("{id} {kind} single {} {ENTRY} 1", link.map(atom).join(" "))
    });
    write_loop(output, "Bond", BOND_TAGS, rows)?;
    close(output)
}

/// The structure does not name the residues of a gap, so they are UNK.
fn write_entity(entity: usize, chain: &Chain, numbers: &[usize], output: &mut impl Write) -> io::Result<()> {
    let name = format!("entity_{entity}");
    let items = [("Name", &*name), ("Type", "polymer"), ("Polymer_type", "polypeptide(L)")];
    frame(output, [&name, "entity", "Entity"], entity, &items)?;
    let residues = (1..=numbers.last().copied().unwrap_or_default()).map(|index| match numbers.binary_search(&index) {
        Ok(place) => (index, number(&chain.residues[place].1.id), chain.residues[place].1.kind.code()),
        Err(_) => (index, ".".into(), "UNK"),
    });
    let rows = residues.clone().map(|(index, number, name)| format!("{index} {number} {name} {ENTRY} {entity}"));
    write_loop(output, "Entity_comp_index", "ID Auth_seq_ID Comp_ID Entry_ID Entity_ID", rows)?;
    let rows = residues.map(|(index, _, name)| format!("{name} {index} {index} {ENTRY} {entity}"));
    write_loop(output, "Entity_poly_seq", "Mon_ID Num Comp_index_ID Entry_ID Entity_ID", rows)?;
    close(output)
}

fn cells(prediction: &Prediction, [entity, index]: [usize; 2], row: &Row) -> String {
    let Row { site, residue, shift, flags, .. } = row;
    let kind = prediction.sequence[*residue].kind;
    let in_ring = !kind.rings().is_empty() && kind.site_of(&site.atom).is_some_and(|site| site.ends_with('%'));
    let ambiguity = if in_ring { 3 } else { open_member(prediction, row).map_or(1, |_| 2) };
    let (names, sigma) = (format!("{} {}", site.residue_name, site.atom), error_bar(prediction, row));
    let (chain, number, details) = (quoted(&site.residue.chain), number(&site.residue), quoted(&flags.to_string()));
    let atom = format!("{entity} {entity} {index} {index} {names} {}", isotope(&site.atom));
    format!("{atom} {shift} {sigma} {ambiguity} {chain} {number} {names} {details} {ENTRY} 1")
}
