//! Tables with a row for each shift, or a row for each residue and a column for each atom.

use std::path::Path;

use super::header::Header;
use super::{Fault, ListedShift, ShiftList, axes, ccpn, label, star};
use crate::table::{self, Cells, Table};
use crate::{Cause, limits};

/// The headers that people and programs use, in lower case and without what is not a letter or a digit.
const NUMBER: &str = "residuenumber residueno residuenum residueid resnumber resnum resno resid resi resseq num number \
    sequencecode seqcode seqid seqnum compindexid position";
/// These hold a name, a number or both.
const RESIDUE: &str =
    "residuename residuetype resname restype resn compid aminoacid aa residue res assignment group type label";
/// These may also count the rows, so they are the last resort.
const WEAK_NUMBER: &str = "seq no nr";
const ATOM: &str = "atom atomname atomid name nucleus atomtype";
const SHIFT: &str = "shift chemicalshift chemshift measuredshift value val cs ppm delta δ";
const CHAIN: &str = "chain chainid chaincode";
const INSERTION: &str = "insertioncode inscode icode";

const UNKNOWN: &str = "not NMR-STAR, NEF or a list of TALOS, NMRPipe, Sparky, NMRView, CcpNmr or CYANA, and no row is a \
    header with a residue number and either atom and shift, or atoms' names such as H, N and CA";
const SHORT_ROW: &str = "the row has fewer cells than the header, and blanks cannot show which is empty: write - for a \
    missing value, or use commas or tabs";

/// What a table's columns hold. Numbers count them from 0.
struct Columns {
    numbers: Vec<usize>,
    residues: Vec<usize>,
    chain: Option<usize>,
    insertion: Option<usize>,
    /// In a table with a row for each shift.
    atom: Option<usize>,
    shifts: Vec<ShiftColumn>,
}

struct ShiftColumn {
    column: usize,
    /// Empty where each row names its own.
    atom: String,
    offset: i32,
    state: String,
    list: usize,
}

impl Columns {
    fn of(headers: &[String]) -> Option<Self> {
        let headers: Vec<_> = headers.iter().take(limits::COLUMNS).map(|text| Header::new(text)).collect();
        let named = |alias: &str| Vec::from_iter((0..headers.len()).filter(|&column| headers[column].is(alias)));
        let own = |alias| named(alias).into_iter().find(|&column| headers[column].offset == 0);
        let all = |aliases: &'static str| Vec::from_iter(aliases.split(' ').filter_map(own));
        let first = |aliases| all(aliases).first().copied();
        let numbers = [all(NUMBER), all(RESIDUE), all(WEAK_NUMBER)].concat();
        let values = SHIFT.split(' ').map(named).find(|columns| !columns.is_empty());
        let atom = first(ATOM).filter(|_| values.is_some());
        let shift_column = |column: usize| {
            let header @ Header { offset, state, .. } = &headers[column];
            let name = if atom.is_some() { "" } else { header.atom()? };
            let found = ShiftColumn { column, atom: name.into(), offset: *offset, state: state.clone(), list: 0 };
            header.holds_shifts().then_some(found)
        };
        let candidates = values.filter(|_| atom.is_some()).unwrap_or_else(|| (0..headers.len()).collect());
        let shifts: Vec<_> = candidates.into_iter().filter_map(shift_column).collect();
        let (residues, chain, insertion) = (all(RESIDUE), first(CHAIN), first(INSERTION));
        let is_complete = !numbers.is_empty() && !shifts.is_empty();
        is_complete.then_some(Self { numbers, residues, chain, insertion, atom, shifts })
    }

    /// Puts two columns for one atom in two lists, with the other columns of the same state. Returns each list's state.
    fn divide_into_lists(&mut self) -> Vec<String> {
        let columns = &self.shifts;
        let same_atom = |a: &ShiftColumn, b: &ShiftColumn| (&a.atom, a.offset) == (&b.atom, b.offset);
        // A header that is repeated whole starts another list too.
        let key = |(place, own): (usize, &ShiftColumn)| {
            let repeats = columns[..place].iter().filter(|other| same_atom(own, other) && own.state == other.state);
            (own.state.clone(), repeats.count())
        };
        let (keys, mut lists) = (Vec::from_iter(columns.iter().enumerate().map(key)), Vec::new());
        for (own, key) in columns.iter().zip(&keys) {
            if columns.iter().filter(|other| same_atom(own, other)).count() > 1 && !lists.contains(key) {
                lists.push(key.clone());
            }
        }
        for (column, key) in self.shifts.iter_mut().zip(&keys) {
            column.list = lists.iter().position(|list| list == key).unwrap_or(0);
        }
        lists.into_iter().map(|list| list.0).collect()
    }

    /// Lets each list's columns for H and N trade places, if their values show that they should. True if any did.
    fn order_amide_axes(&mut self, table: &Table) -> bool {
        let (mut reordered, lists) = (false, self.shifts.iter().map(|own| own.list).max().unwrap_or(0) + 1);
        for list in 0..lists {
            let find =
                |names: &[&str]| self.shifts.iter().position(|own| own.list == list && names.contains(&&*own.atom));
            let (Some(proton), Some(nitrogen)) = (find(&["h", "hn", "1h", "1hn"]), find(&["n", "15n"])) else {
                continue;
            };
            let columns = [proton, nitrogen].map(|place| self.shifts[place].column);
            let peak = |row: Cells| (vec!["H", "N"], columns.map(|column| table::number(row.at(column))).into());
            if axes::reordering(&table.rows().map(peak).collect::<Vec<_>>(), 2).is_some() {
                [self.shifts[nitrogen].column, self.shifts[proton].column] = columns;
                reordered = true;
            }
        }
        reordered
    }

    /// With no atom yet.
    fn residue(&self, row: Cells) -> Option<ListedShift> {
        let is_name = |text: &&str| {
            text.starts_with(char::is_alphabetic)
                && label::residue(text).is_none_or(|own| own.0.len() == 1 && !own.2.is_empty())
        };
        let residues = || self.residues.iter().map(|&column| row.at(column));
        let name = residues().find(is_name);
        let (number, named) = self.numbers.iter().find_map(|&column| {
            // With no name elsewhere, the letter of 52A is the residue's and not an insertion code.
            let (text, lettered) = (row.at(column), name.is_none() && self.residues.contains(&column));
            let numbered = label::number(text).filter(|number| number.1.is_none() || !lettered);
            numbered
                .map(|number| (number, None))
                .or_else(|| label::name_and_number(text).map(|own| ((own.1, None), Some(own.0))))
        })?;
        let name = name.or(named).or_else(|| residues().find_map(label::residue).map(|own| own.0));
        let insertion = number.1.or(row.at(self.insertion).chars().next().filter(char::is_ascii_alphabetic));
        // An apostrophe keeps a spreadsheet from running a name as a formula.
        let chain = row.at(self.chain).trim_start_matches('\'').into();
        Some(ListedShift { chain, ..ListedShift::new(row.line(), (number.0, insertion), name.unwrap_or_default(), "") })
    }
}

/// The residue `offset` places after that of `shift`, which has no name. `before` is the residue of the rows above.
fn moved(shift: ListedShift, offset: i32, before: Option<(i32, Option<char>)>) -> ListedShift {
    let (number, insertion) = shift.number;
    // Only the rows' order tells where insertion codes come.
    let adjoins = |before: &(i32, _)| before.0 == number.saturating_sub(i32::from(insertion.is_none()));
    let number = match offset {
        0 => return shift,
        -1 => before.filter(adjoins).unwrap_or((number.saturating_sub(i32::from(insertion.is_none())), None)),
        _ => (number.saturating_add(offset), None),
    };
    ListedShift { number, residue_name: "".into(), ..shift }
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

fn find_table(text: &str) -> Result<Table, Fault> {
    let parse = |text: &str| {
        let is_header =
            |names: &[String]| star::is_header(names) || ccpn::is_header(names) || Columns::of(names).is_some();
        Table::parse_where(Path::new(""), text, is_header).map_err(|error| error.into_parts())
    };
    if let Some(table) = parse(text)? {
        return Ok(table);
    }
    let uncommented = with_header_uncommented(text);
    if let Some(table) = parse(&uncommented)? {
        return Ok(table);
    }
    let spaced =
        parse(&table::with_tabs(text))?.map_or_else(|| parse(&table::with_tabs(&uncommented)), |own| Ok(Some(own)));
    let table = spaced?.ok_or((None, Cause::Unsupported(UNKNOWN)))?;
    let has_atom_columns = Columns::of(table.headers()).is_some_and(|columns| columns.atom.is_none());
    let is_short = |row: &Cells| has_atom_columns && row.width() < table.columns().len();
    let short = table.rows().find(is_short).map(Cells::line);
    short.map_or(Ok(table), |line| Err((Some(line), Cause::Unsupported(SHORT_ROW))))
}

pub(super) fn read(text: &str, list: &mut ShiftList) -> Result<(), Fault> {
    let table = find_table(text)?;
    if star::is_header(table.columns()) {
        return star::read_table(&table, list);
    } else if ccpn::is_header(table.columns()) {
        return ccpn::read(&table, list);
    }
    let mut columns = Columns::of(table.headers()).ok_or((None, Cause::Unsupported(UNKNOWN)))?;
    list.states = columns.divide_into_lists();
    list.axes_reordered = columns.order_amide_axes(&table);
    let (mut before, mut latest) = (None, None);
    for row in table.rows() {
        let Some(residue) = columns.residue(row) else {
            let has_shift = columns.shifts.iter().any(|own| table::number(row.at(own.column)).is_some());
            list.unassigned.extend(has_shift.then_some(row.line()));
            continue;
        };
        if latest != Some(residue.number) {
            before = latest.replace(residue.number);
        }
        // A row's own atom may be one such as CA(i-1) too.
        let named = Some(Header::new(row.at(columns.atom))).filter(|atom| atom.offset != 0);
        for own in &columns.shifts {
            let atom =
                named.as_ref().map_or(columns.atom.map_or(&*own.atom, |column| row.at(column)), |atom| &atom.name);
            let shift = ListedShift { atom: atom.into(), list: own.list, ..residue.clone() };
            let offset = own.offset + named.as_ref().map_or(0, |atom| atom.offset);
            list.add(moved(shift, offset, before), row.at(own.column))?;
        }
    }
    Ok(())
}
