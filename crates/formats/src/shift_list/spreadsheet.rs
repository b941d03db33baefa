//! Tables with a row for each shift, or a row for each residue and a column for each atom.

use std::path::Path;

use super::{Fault, ListedShift, ShiftList, label};
use crate::Cause;
use crate::table::{Cells, Table};

/// The headers that people and programs use, in lower case and without what is not a letter or a digit.
const NUMBER: &str = "residuenumber residueno residuenum residueid resnumber resnum resno resid resi resseq num number \
    sequencecode seqid seqnum compindexid position";
/// These hold a name, a number or both.
const RESIDUE: &str =
    "residuename residuetype resname restype resn compid aminoacid aa residue res assignment group type";
/// These may also count the rows, so they are the last resort.
const WEAK_NUMBER: &str = "seq no nr";
const ATOM: &str = "atom atomname atomid name nucleus atomtype";
const SHIFT: &str = "shift chemicalshift chemshift measuredshift value val cs ppm delta δ";
const CHAIN: &str = "chain chainid chaincode";
const INSERTION: &str = "insertioncode inscode icode";

const UNKNOWN: &str = "not NMR-STAR, NEF, TALOS or Sparky, and no row is a header with a residue number and either atom \
    and shift, or atoms' names such as H, N and CA";

/// The names of a header's columns.
struct Columns {
    numbers: Vec<String>,
    residues: Vec<String>,
    chain: String,
    insertion: String,
    /// The atom's and the shift's, or else each of `wide`.
    long: Option<[String; 2]>,
    wide: Vec<String>,
}

/// A header without its unit.
fn bare(header: &str) -> &str {
    let unit = header.find(['(', '[', '/']).or(header.rfind("_ppm")).filter(|&start| start > 0);
    header[..unit.unwrap_or(header.len())].trim_matches('_')
}

fn atom_of(header: &str) -> Option<String> {
    let name = bare(header).trim_start_matches('δ').trim_end_matches("shift").replace('_', "");
    let place = name.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(['h', 'c', 'n'])?;
    let numbers = place.strip_prefix(|c| "abgdezhαβγδεζη".contains(c)).unwrap_or(place);
    let known = ["hn", "1hn", "co", "13co"].contains(&&*name) || numbers.chars().all(|c| "123xy%*#'′’".contains(c));
    known.then_some(name)
}

impl Columns {
    fn of(headers: &[String]) -> Option<Self> {
        let all = |aliases: &str| -> Vec<String> {
            let named =
                |alias: &str, header: &str| bare(header).chars().filter(|c| c.is_alphanumeric()).eq(alias.chars());
            aliases.split(' ').filter_map(|alias| headers.iter().find(|header| named(alias, header))).cloned().collect()
        };
        let first = |aliases| all(aliases).into_iter().next();
        let (residues, long) = (all(RESIDUE), first(ATOM).zip(first(SHIFT)).map(Into::into));
        let numbers = [all(NUMBER), residues.clone(), all(WEAK_NUMBER)].concat();
        let wide: Vec<_> = headers.iter().filter(|header| atom_of(header).is_some()).cloned().collect();
        let [chain, insertion] = [CHAIN, INSERTION].map(|aliases| first(aliases).unwrap_or_else(|| aliases.into()));
        (!numbers.is_empty() && (long.is_some() || !wide.is_empty())).then_some(Self {
            numbers,
            residues,
            chain,
            insertion,
            long,
            wide,
        })
    }

    /// With no atom yet.
    fn residue(&self, row: Cells) -> Option<ListedShift> {
        let is_name = |text: &&str| {
            text.starts_with(char::is_alphabetic)
                && label::residue(text).is_none_or(|own| own.0.len() == 1 && !own.2.is_empty())
        };
        let residues = || self.residues.iter().map(|column| row.text(column));
        let name = residues().find(is_name);
        let (number, named) = self.numbers.iter().find_map(|column| {
            // With no name elsewhere, the letter of 52A is the residue's and not an insertion code.
            let (text, lettered) = (row.text(column), name.is_none() && self.residues.contains(column));
            let numbered = label::number(text).filter(|number| number.1.is_none() || !lettered);
            numbered
                .map(|number| (number, None))
                .or_else(|| label::name_and_number(text).map(|own| ((own.1, None), Some(own.0))))
        })?;
        let name = name.or(named).or_else(|| residues().find_map(label::residue).map(|own| own.0));
        let insertion = number.1.or(row.text(&self.insertion).chars().next().filter(char::is_ascii_alphabetic));
        // An apostrophe keeps a spreadsheet from running a name as a formula.
        let chain = row.text(&self.chain).trim_start_matches('\'').into();
        Some(ListedShift { chain, ..ListedShift::new(row.line(), (number.0, insertion), name.unwrap_or_default(), "") })
    }
}

/// A header may start with `#`, either as a comment's mark or as the name of a column of numbers.
fn with_header_uncommented(text: &str) -> String {
    let uncommented = |line: &str| match line.strip_prefix('#') {
        Some(rest) if rest.starts_with([',', ';', '\t']) => format!("no{rest}\n"),
        rest => format!("{}\n", rest.unwrap_or(line)),
    };
    let rows = text.lines().take_while(|line| line.is_empty() || line.starts_with('#')).count();
    text.lines().enumerate().map(|(k, line)| if k < rows { uncommented(line) } else { format!("{line}\n") }).collect()
}

pub(super) fn read(text: &str, list: &mut ShiftList) -> Result<(), Fault> {
    let parse = |text: &str, accept: fn(Columns) -> bool| {
        Table::parse_where(Path::new(""), text, |headers| Columns::of(headers).is_some_and(accept))
            .map_err(|error| error.into_parts())
    };
    // Spaces cannot show an empty cell, so they separate only a table that has a row for each shift.
    let spaced =
        || text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join("\t") + "\n").collect::<String>();
    let mut table = parse(text, |_| true)?;
    if table.is_none() {
        table = parse(&with_header_uncommented(text), |_| true)?;
    }
    if table.is_none() {
        table = parse(&spaced(), |columns| columns.long.is_some())?;
    }
    let Some((columns, table)) = table.and_then(|table| Some((Columns::of(table.columns())?, table))) else {
        return Err((None, Cause::Unsupported(UNKNOWN)));
    };
    for row in table.rows() {
        let cells = match &columns.long {
            Some([atom, shift]) => vec![(row.text(atom).to_owned(), row.text(shift))],
            None => columns.wide.iter().filter_map(|column| Some((atom_of(column)?, row.text(column)))).collect(),
        };
        match columns.residue(row) {
            Some(shift) => cells
                .into_iter()
                .try_for_each(|(atom, value)| list.add(ListedShift { atom: atom.into(), ..shift.clone() }, value))?,
            None => list
                .unassigned
                .extend(cells.iter().any(|cell| crate::table::number(cell.1).is_some()).then_some(row.line())),
        }
    }
    Ok(())
}
