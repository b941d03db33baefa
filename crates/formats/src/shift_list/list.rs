//! A list of measured shifts, as each format's reader fills it.

use nmr_molecule::SmolStr;

use crate::{Cause, Error, limits, table};

/// One assigned shift, with the file's own names.
#[derive(Clone, Debug, PartialEq)]
pub struct ListedShift {
    /// Which of the file's lists it is in, from 0.
    pub list: usize,
    /// The chain's name, which is empty where the file has none.
    pub chain: SmolStr,
    /// The residue's number and insertion code.
    pub number: (i32, Option<char>),
    /// The residue's name, which is empty where the file has none.
    pub residue_name: SmolStr,
    /// The atom, pseudo-atom or wildcard.
    pub atom: SmolStr,
    /// In ppm.
    pub value: f64,
    /// Counted from 1.
    pub line: u64,
}

/// What a file of shifts holds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ShiftList {
    /// The file's name, as it was given.
    pub name: String,
    /// The name of a STAR file's data block, which for a BMRB entry is its id. It is empty for other formats.
    pub block: String,
    /// In the file's order. There is at least one.
    pub shifts: Vec<ListedShift>,
    /// The lines of shifts that are assigned to no residue.
    pub unassigned: Vec<u64>,
    /// For each of the first lists, what the file calls it, such as `apo`.
    pub states: Vec<String>,
    /// For each of the first lists, the conditions that the file states for it.
    pub conditions: Vec<Conditions>,
    /// The names of each chain's residues, with or without shifts, where the file lists them.
    pub sequences: Vec<Vec<SmolStr>>,
    /// Whether the values showed that some axes or columns were not in the order of their names.
    pub axes_reordered: bool,
}

/// What a file says of a list's sample.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Conditions {
    /// The pH.
    pub ph: Option<f64>,
    /// In K.
    pub temperature: Option<f64>,
}

/// A fault, and the line that it is on.
pub(super) type Fault = (Option<u64>, Cause);

impl ShiftList {
    /// How many lists the file has.
    pub fn count(&self) -> usize {
        self.shifts.iter().map(|shift| shift.list + 1).max().unwrap_or_default().max(self.states.len())
    }

    /// A list's number from 1, with what the file says of it: `list 2 (bound, pH 6.5, 310 K)`.
    pub fn describe(&self, list: usize) -> String {
        let Conditions { ph, temperature } = self.conditions.get(list).copied().unwrap_or_default();
        let state = self.states.get(list).filter(|state| !state.is_empty()).cloned();
        let parts = [state, ph.map(|ph| format!("pH {ph}")), temperature.map(|kelvin| format!("{kelvin} K"))];
        match Vec::from_iter(parts.into_iter().flatten()).join(", ") {
            parts if parts.is_empty() => format!("list {}", list + 1),
            parts => format!("list {} ({parts})", list + 1),
        }
    }

    /// Drops every list but one, which is counted from 1.
    /// # Errors
    /// Fails if that list has no shifts.
    pub fn keep(&mut self, number: usize) -> Result<(), Error> {
        let count = self.count();
        self.states.resize(count, String::new());
        self.shifts.retain(|shift| shift.list + 1 == number);
        let cause = || Cause::damaged(format!("it has no shifts in a list {number}; its last list is {count}"));
        if self.shifts.is_empty() { Err(Error::new(&self.name, None, cause())) } else { Ok(()) }
    }

    /// The conditions that the file states for its first list with shifts.
    pub fn stated_conditions(&self) -> Conditions {
        let first = self.shifts.iter().map(|shift| shift.list).min().unwrap_or_default();
        self.conditions.get(first).copied().unwrap_or_default()
    }

    /// Adds a row whose value is still text, unless that is one of the marks for no value.
    pub(super) fn add(&mut self, mut shift: ListedShift, value: &str) -> Result<(), Fault> {
        let blank = value.chars().all(|c| matches!(c, '-' | '–' | '—' | '.' | '?' | '*'));
        if blank || ["na", "n/a", "#n/a", "nan", "nd", "n.d.", "none", "null"].contains(&&*value.to_lowercase()) {
            return Ok(());
        }
        let number = table::number(value.trim_end_matches("ppm").trim_end());
        shift.value =
            number.ok_or_else(|| (Some(shift.line), Cause::Number { what: "the shift", text: value.into() }))?;
        // NMRPipe, CYANA and others write 9999 or 999 for no value.
        if [999.0, 9999.0].contains(&shift.value.abs().trunc()) {
            return Ok(());
        } else if shift.value.abs() > 1000.0 {
            return Err((Some(shift.line), Cause::damaged(format!("{value} is too large for a shift in ppm"))));
        }
        // NH names either atom of an amide, and the nitrogens of arginine that lie between them.
        if shift.atom.eq_ignore_ascii_case("NH") && !(20.0..95.0).contains(&shift.value) {
            shift.atom = if shift.value < 20.0 { "H" } else { "N" }.into();
        }
        // SHIFTX2 writes B for an oxidised cysteine.
        if shift.residue_name == "B" {
            shift.residue_name = "C".into();
        }
        limits::at_most(self.shifts.len() + 1, limits::SHIFTS, "shifts").map_err(|cause| (Some(shift.line), cause))?;
        self.shifts.push(shift);
        Ok(())
    }
}

impl ListedShift {
    /// One of the first list, with no chain and no value yet.
    pub(super) fn new(line: u64, number: (i32, Option<char>), residue_name: &str, atom: &str) -> Self {
        let (residue_name, atom) = (residue_name.into(), atom.into());
        Self { list: 0, chain: "".into(), number, residue_name, atom, value: 0.0, line }
    }
}

/// The lines that are not blank, with their numbers and words.
pub(super) fn words(text: &str) -> impl Iterator<Item = (u64, Vec<&str>)> {
    let rows = text.lines().map(|text| text.split_whitespace().collect::<Vec<_>>());
    (1..).zip(rows).filter(|row| !row.1.is_empty())
}

/// The same without the lines that are comments.
pub(super) fn rows(text: &str) -> impl Iterator<Item = (u64, Vec<&str>)> {
    words(text).filter(|row| !row.1[0].starts_with('#'))
}
