//! The loops of shifts in NMR-STAR 2.1, NMR-STAR 3 and NEF.

use std::collections::BTreeMap;
use std::io::{BufReader, Cursor};

use super::{Fault, ListedShift, ShiftList, label};
use crate::lines::Lines;
use crate::star::{Token, Tokenizer};
use crate::{Cause, limits};

/// For the value, the atom, the residue's name, its number, the author's number, the chain and the author's chain:
/// the tags that hold it, in lower case and best first.
const TAGS: [&[&str]; 7] = [
    &["_atom_chem_shift.val", "_chem_shift_value", "_nef_chemical_shift.value"],
    &["_atom_chem_shift.atom_id", "_atom_name", "_nef_chemical_shift.atom_name"],
    &["_atom_chem_shift.comp_id", "_residue_label", "_nef_chemical_shift.residue_name"],
    &[
        "_atom_chem_shift.seq_id",
        "_atom_chem_shift.comp_index_id",
        "_residue_seq_code",
        "_nef_chemical_shift.sequence_code",
    ],
    &["_atom_chem_shift.auth_seq_id", "_residue_author_seq_code"],
    &["_atom_chem_shift.entity_assembly_id", "_atom_chem_shift.entity_id", "_nef_chemical_shift.chain_code"],
    &["_atom_chem_shift.auth_asym_id"],
];

/// A row's line, and its cells in the order of [`TAGS`].
type Row = (u64, [String; 7]);

pub(super) fn read(text: String, list: &mut ShiftList) -> Result<(), Fault> {
    let (mut lines, mut tokens) = (Lines::new(BufReader::new(Box::new(Cursor::new(text)))), Tokenizer::default());
    let loops = loops(&mut tokens, &mut lines).map_err(|cause| (lines.number().map(u64::from), cause))?;
    for (index, rows) in loops.iter().enumerate() {
        let mut chains: BTreeMap<_, Vec<_>> = BTreeMap::new();
        rows.iter().for_each(|row| chains.entry(&row.1[5]).or_default().push(row));
        let mut named: BTreeMap<_, usize> = BTreeMap::new();
        chains.values().for_each(|rows| *named.entry(&rows[0].1[6]).or_default() += 1);
        // The author's labels are those that users know, but depositions often leave them incomplete or repeat them.
        let authored =
            |rows: &Vec<&Row>| (has_authors_numbers(rows), !rows[0].1[6].is_empty() && named[&rows[0].1[6]] == 1);
        let authored: BTreeMap<_, _> =
            chains.iter().map(|(chain, rows)| (*chain, (authored(rows), &rows[0].1[6]))).collect();
        for (line, [value, atom, name, number, authors_number, chain, _]) in rows {
            let ((by_number, by_chain), authors_chain) = authored[chain];
            // NEF marks a chain that is not yet assigned with @ or #.
            let number = label::number(if by_number { authors_number } else { number })
                .filter(|_| !chain.starts_with(['@', '#']));
            let Some(number) = number else {
                list.unassigned.push(*line);
                continue;
            };
            let chain = if by_chain { authors_chain } else { chain }.into();
            list.add(ListedShift { list: index, chain, ..ListedShift::new(*line, number, name, atom) }, value)?;
        }
    }
    Ok(())
}

/// Whether every residue has an author's number, and these rise with the entry's own.
fn has_authors_numbers(rows: &[&Row]) -> bool {
    let numbers = rows.iter().map(|row| Some((label::number(&row.1[3]), label::number(&row.1[4])?)));
    numbers.collect::<Option<Vec<_>>>().is_some_and(|mut numbers| {
        numbers.sort_unstable();
        numbers.dedup();
        numbers.array_windows().all(|[a, b]| (a.0 != b.0 || a.0.is_none()) && a.1 < b.1)
    })
}

fn loops(tokens: &mut Tokenizer, lines: &mut Lines) -> Result<Vec<Vec<Row>>, Cause> {
    let mut found = Vec::new();
    tokens.advance(lines)?;
    while let Some(token) = tokens.token() {
        tokens.advance(lines)?;
        if token != Token::Loop {
            continue;
        }
        let mut tags = Vec::new();
        while tokens.token() == Some(Token::Tag) {
            tags.push(String::from_utf8_lossy(tokens.text(lines)).to_lowercase());
            limits::at_most(tags.len(), limits::COLUMNS, "columns")?;
            tokens.advance(lines)?;
        }
        let places = TAGS.map(|names| names.iter().find_map(|name| tags.iter().position(|tag| tag == name)));
        if places[0].is_some() && places[1].is_some() {
            found.push(rows(tokens, lines, tags.len(), places)?);
        }
    }
    Ok(found)
}

fn rows(
    tokens: &mut Tokenizer,
    lines: &mut Lines,
    width: usize,
    places: [Option<usize>; 7],
) -> Result<Vec<Row>, Cause> {
    let (mut rows, mut column) = (Vec::<Row>::new(), 0);
    while tokens.token().is_some_and(Token::is_value) {
        if column == 0 {
            limits::at_most(rows.len() + 1, limits::SHIFTS, "shifts")?;
            rows.push((lines.number().unwrap_or_default().into(), Default::default()));
        }
        if let (Some(cell), Some(row)) = (places.iter().position(|&place| place == Some(column)), rows.last_mut()) {
            row.1[cell] = String::from_utf8_lossy(tokens.text(lines)).trim().into();
        }
        column = (column + 1) % width;
        tokens.advance(lines)?;
    }
    match tokens.token() {
        None => Err(Cause::CutShort("the loop of shifts, which has no stop_")),
        _ if column != 0 => {
            Err(Cause::damaged("a row in the loop of shifts that ends here has too few or too many values"))
        }
        _ => Ok(rows),
    }
}
