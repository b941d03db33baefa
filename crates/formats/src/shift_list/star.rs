//! The shifts of NMR-STAR 2.1, NMR-STAR 3 and NEF, in loops or in a table with their tags as headers.

use std::collections::BTreeMap;
use std::io::{BufReader, Cursor};

use nmr_molecule::{Sample, SmolStr};

use super::{Conditions, Fault, ListedShift, ShiftList, label};
use crate::lines::Lines;
use crate::star::{Token, Tokenizer};
use crate::table::{self, Table};
use crate::{Cause, field, limits};

/// For the value, the atom, the residue's name, its number, the author's number, the chain, the author's chain and
/// the list: the tags that hold it, in lower case and best first.
const TAGS: [&[&str]; 8] = [
    &["_atom_chem_shift.val", "_chem_shift_value", "_nef_chemical_shift.value"],
    &["_atom_chem_shift.atom_id", "_atom_name", "_nef_chemical_shift.atom_name"],
    &[
        "_atom_chem_shift.comp_id",
        "_residue_label",
        "_nef_chemical_shift.residue_name",
        "_nef_chemical_shift.residue_type",
    ],
    &[
        "_atom_chem_shift.seq_id",
        "_atom_chem_shift.comp_index_id",
        "_residue_seq_code",
        "_nef_chemical_shift.sequence_code",
    ],
    &["_atom_chem_shift.auth_seq_id", "_residue_author_seq_code"],
    &["_atom_chem_shift.entity_assembly_id", "_atom_chem_shift.entity_id", "_nef_chemical_shift.chain_code"],
    &["_atom_chem_shift.auth_asym_id"],
    &["_atom_chem_shift.assigned_chem_shift_list_id"],
];
/// The same for a condition's name and its value.
const CONDITION_TAGS: [&[&str]; 2] =
    [&["_sample_condition_variable.type", "_variable_type"], &["_sample_condition_variable.val", "_variable_value"]];
/// The same for the name, the number and the chain of a residue of a sequence.
const SEQUENCE_TAGS: [&[&str]; 3] = [
    &["_entity_comp_index.comp_id", "_residue_label", "_nef_sequence.residue_name", "_nef_sequence.residue_type"],
    &["_entity_comp_index.id", "_residue_seq_code", "_nef_sequence.sequence_code"],
    &["_nef_sequence.chain_code"],
];
/// The items by which a list of shifts points to the save frame of its conditions.
const CONDITION_LINKS: [&str; 2] =
    ["_assigned_chem_shift_list.sample_condition_list_label", "_sample_conditions_label"];

/// What the name of each of NEF's lists starts with.
const NEF_LIST: &str = "nef_chemical_shift_list_";

/// A row's line, and its cells in the order of [`TAGS`].
type Row<const N: usize = 8> = (u64, [String; N]);

pub(super) fn read(text: String, list: &mut ShiftList) -> Result<(), Fault> {
    list.block = text.lines().find_map(|line| line.trim().strip_prefix("data_")).unwrap_or_default().into();
    let (mut lines, mut tokens) = (Lines::new(BufReader::new(Box::new(Cursor::new(text)))), Tokenizer::default());
    let entry = Entry::read(&mut tokens, &mut lines).map_err(|cause| (lines.number().map(u64::from), cause))?;
    list.conditions = entry.lists.iter().map(|(_, name, _)| entry.conditions_of(name)).collect();
    list.states = entry.lists.iter().map(|(.., frame)| frame.trim_start_matches(NEF_LIST).into()).collect();
    list.sequences.clone_from(&entry.sequences);
    add_lists(entry.lists.iter().map(|(rows, ..)| &rows[..]), list)
}

/// Where a table has each of [`TAGS`], in full or less its category. NEF's short names are those of any table.
fn places(columns: &[String]) -> [Option<usize>; 8] {
    let is_named = |tag: &str, column: &str| {
        let short = tag.strip_prefix("_atom_chem_shift.").unwrap_or(tag);
        [tag, &tag[1..], short].contains(&column)
    };
    TAGS.map(|tags| tags.iter().find_map(|tag| columns.iter().position(|column| is_named(tag, column))))
}

pub(super) fn is_header(columns: &[String]) -> bool {
    matches!(places(columns), [Some(_), Some(_), Some(_), Some(_), ..])
}

/// Reads a table for which [`is_header`] holds.
pub(super) fn read_table(table: &Table, list: &mut ShiftList) -> Result<(), Fault> {
    let places = places(table.columns());
    let cell = |text: &str| if matches!(text, "." | "?") { String::new() } else { text.into() };
    let mut rows: Vec<Row> = table.rows().map(|row| (row.line(), places.map(|place| cell(row.at(place))))).collect();
    rows.sort_by_key(|row| label::number(&row.1[7]));
    add_lists(rows.chunk_by(|a, b| a.1[7] == b.1[7]), list)
}

fn add_lists<'a>(lists: impl Iterator<Item = &'a [Row]>, list: &mut ShiftList) -> Result<(), Fault> {
    for (index, rows) in lists.enumerate() {
        let mut chains: BTreeMap<_, Vec<_>> = BTreeMap::new();
        rows.iter().for_each(|row| chains.entry(&row.1[5]).or_default().push(row));
        let mut named: BTreeMap<_, usize> = BTreeMap::new();
        chains.values().for_each(|rows| *named.entry(&rows[0].1[6]).or_default() += 1);
        // The author's labels are those that users know, but depositions often leave them incomplete or repeat them.
        let authored =
            |rows: &Vec<&Row>| (has_authors_numbers(rows), !rows[0].1[6].is_empty() && named[&rows[0].1[6]] == 1);
        let authored: BTreeMap<_, _> =
            chains.iter().map(|(chain, rows)| (*chain, (authored(rows), &rows[0].1[6]))).collect();
        for (line, [value, atom, name, number, authors_number, chain, ..]) in rows {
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

/// What is read of a file's save frames.
#[derive(Default)]
struct Entry {
    /// The rows of each list, and the names of the save frames of its conditions and of itself, or nothing.
    lists: Vec<(Vec<Row>, String, String)>,
    /// By the name of their save frame.
    conditions: BTreeMap<String, Conditions>,
    sequences: Vec<Vec<SmolStr>>,
}

impl Entry {
    fn read(tokens: &mut Tokenizer, lines: &mut Lines) -> Result<Self, Cause> {
        let (mut entry, mut frame, mut conditions) = (Self::default(), String::new(), String::new());
        let text = |tokens: &Tokenizer, lines: &Lines| String::from_utf8_lossy(tokens.text(lines)).to_lowercase();
        tokens.advance(lines)?;
        while let Some(token) = tokens.token() {
            let word = if token.is_value() { String::new() } else { text(tokens, lines) };
            tokens.advance(lines)?;
            if token == Token::Save {
                (frame, conditions) = (word["save_".len()..].into(), String::new());
            } else if CONDITION_LINKS.contains(&word.as_str()) {
                conditions = text(tokens, lines).trim_start_matches('$').into();
            } else if token == Token::Loop {
                let mut tags = Vec::new();
                while tokens.token() == Some(Token::Tag) {
                    tags.push(text(tokens, lines));
                    limits::at_most(tags.len(), limits::COLUMNS, "columns")?;
                    tokens.advance(lines)?;
                }
                let place = |names: &[&str]| names.iter().find_map(|name| tags.iter().position(|tag| tag == name));
                if let places @ [Some(_), Some(_), ..] = TAGS.map(place) {
                    let rows = rows(tokens, lines, tags.len(), places)?;
                    if tokens.token().is_none() && !frame.is_empty() {
                        return Err(Cause::Truncated("the loop of shifts, which has no stop_ and no save_"));
                    }
                    entry.lists.push((rows, conditions.clone(), frame.clone()));
                } else if let places @ [Some(_), Some(_)] = CONDITION_TAGS.map(place) {
                    // A fault here costs only the conditions.
                    let rows = rows(tokens, lines, tags.len(), places).unwrap_or_default();
                    let value = |name: &str| {
                        let row = rows.iter().find(|row| row.1[0].trim_end_matches('*').eq_ignore_ascii_case(name));
                        table::number(&row?.1[1])
                    };
                    // Some depositors give degrees Celsius.
                    let kelvin = value("temperature").map(|own| if own < 100.0 { own + 273.15 } else { own });
                    let temperature = kelvin.filter(|&own| Sample::given(None, Some(own), None).check().is_ok());
                    let ph = value("ph").filter(|ph| (1.0..=14.0).contains(ph));
                    entry.conditions.insert(frame.clone(), Conditions { ph, temperature });
                } else if let places @ [Some(_), Some(_), _] = SEQUENCE_TAGS.map(place)
                    && tags.iter().all(|tag| !tag.contains("atom_name"))
                {
                    let rows = rows(tokens, lines, tags.len(), places).unwrap_or_default();
                    let names = |rows: &[Row<3>]| rows.iter().map(|row| row.1[0].as_str().into()).collect();
                    entry.sequences.extend(rows.chunk_by(|a, b| a.1[2] == b.1[2]).map(names));
                }
            }
        }
        Ok(entry)
    }

    /// The conditions of this name, or the only ones that the file has.
    fn conditions_of(&self, name: &str) -> Conditions {
        let only = || self.conditions.values().next().filter(|_| self.conditions.len() == 1);
        self.conditions.get(name).or_else(only).copied().unwrap_or_default()
    }
}

fn rows<const N: usize>(
    tokens: &mut Tokenizer,
    lines: &mut Lines,
    width: usize,
    places: [Option<usize>; N],
) -> Result<Vec<Row<N>>, Cause> {
    let (mut rows, mut column) = (Vec::<Row<N>>::new(), 0);
    while tokens.token().is_some_and(Token::is_value) {
        if column == 0 {
            limits::at_most(rows.len() + 1, limits::SHIFTS, "shifts")?;
            rows.push((lines.number().unwrap_or_default().into(), std::array::from_fn(|_| String::new())));
        }
        if let (Some(cell), Some(row)) = (places.iter().position(|&place| place == Some(column)), rows.last_mut()) {
            row.1[cell] = String::from_utf8_lossy(tokens.text(lines)).trim().into();
        }
        // A last number with nothing after it may have lost digits.
        let decimals = |row: &Row<N>| field::decimals(row.1[0].as_bytes());
        let is_shorter = || rows.last_chunk().is_some_and(|[earlier, last]| decimals(last) < decimals(earlier));
        if tokens.touches_end(lines) && places[0] == Some(column) && is_shorter() {
            return Err(Cause::Truncated("the last shift"));
        }
        column = (column + 1) % width;
        tokens.advance(lines)?;
    }
    match tokens.token() {
        _ if column == 0 => Ok(rows),
        None => Err(Cause::Truncated("a row in the loop of shifts")),
        Some(_) => Err(Cause::damaged("a row in the loop of shifts that ends here has too few or too many values")),
    }
}
