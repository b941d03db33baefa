//! The records that give a PDB file's origin, cell, sequences and assemblies.

use std::collections::BTreeMap;
use std::sync::Arc;

use nmr_molecule::{Cell, SmolStr};

use super::assemblies::Assemblies;
use crate::Cause;
use crate::field::{self, columns};
use crate::lines::Lines;
use crate::origin::Evidence;

#[derive(Default)]
pub(super) struct Header {
    pub evidence: Evidence,
    pub assemblies: Assemblies,
    /// From the latest CRYST1: GROMACS and MDAnalysis write one for each model.
    cell: Option<Cell>,
    has_cell_record: bool,
    from_archive: bool,
    sequences: BTreeMap<SmolStr, Arc<[SmolStr]>>,
    /// The chain whose SEQRES records are being read, and its residues so far.
    open_sequence: Option<(SmolStr, Vec<SmolStr>)>,
    /// The residues that REMARK 465 lists as missing.
    unobserved: usize,
}

impl Header {
    pub fn note(&mut self, lines: &Lines) -> Result<(), Cause> {
        let line = lines.text();
        match columns(line, 0..6) {
            b"CRYST1" if !lines.is_terminated() => return Err(Cause::Truncated("a CRYST1 record")),
            b"CRYST1" => self.note_cell(line)?,
            b"SCALE1" | b"SCALE2" | b"SCALE3" => self.evidence.fractional_frame = true,
            b"EXPDTA" => self.evidence.note_method(line),
            // OpenFold and ESMFold list their templates so.
            b"PARENT" => self.evidence.prediction = true,
            b"REMARK" if states_compliance(line) => self.from_archive = true,
            b"REMARK" if states_resolution(line) => self.evidence.density = true,
            b"REMARK" if lists_missing_residue(line) => self.unobserved += 1,
            b"REMARK" if columns(line, 6..10) == b"350" => {
                self.assemblies.note(&String::from_utf8_lossy(columns(line, 10..80)))
            }
            b"SEQRES" => self.note_sequence(line),
            _ => self.evidence.note_prose(line),
        }
        Ok(())
    }

    fn note_cell(&mut self, line: &[u8]) -> Result<(), Cause> {
        self.has_cell_record = true;
        // Some converters write the record's name alone.
        if columns(line, 6..54).is_empty() {
            self.cell = None;
            return Ok(());
        }
        let mut values = [0.0; 6];
        for (value, range) in values.iter_mut().zip([6..15, 15..24, 24..33, 33..40, 40..47, 47..54]) {
            *value = field::number(columns(line, range), "a field of CRYST1")?;
        }
        let [a, b, c, angles @ ..] = values;
        self.cell = Cell::from_parameters([a, b, c], angles);
        self.evidence.note_space_group(columns(line, 55..66));
        Ok(())
    }

    fn note_sequence(&mut self, line: &[u8]) {
        let chain = field::name(columns(line, 10..12));
        if columns(line, 6..10) == b"1" || self.open_sequence.as_ref().is_some_and(|open| open.0 != chain) {
            self.close_sequence();
        }
        let (_, names) = self.open_sequence.get_or_insert((chain, Vec::new()));
        names.extend(field::words(columns(line, 19..70)).map(field::name));
    }

    fn close_sequence(&mut self) {
        self.sequences.extend(self.open_sequence.take().map(|(chain, names)| (chain, names.into())));
    }

    pub fn sequences(&mut self) -> &BTreeMap<SmolStr, Arc<[SmolStr]>> {
        self.close_sequence();
        &self.sequences
    }

    /// Whether this is the header of a wwPDB entry that may have more residues than this.
    pub fn promises_more_than(&mut self, residues: usize) -> bool {
        let listed: usize = self.sequences().values().map(|names| names.len()).sum();
        self.from_archive && (listed == 0 || listed > residues + self.unobserved)
    }

    pub fn has_cell_record(&self) -> bool {
        self.has_cell_record
    }

    pub fn simulation_box(&self) -> Option<Cell> {
        self.cell.filter(|_| self.evidence.cell_is_a_box())
    }
}

/// REMARK 2 of the wwPDB, or REMARK 3 of Phenix and Refmac, which write no EXPDTA.
fn states_resolution(line: &[u8]) -> bool {
    let text = columns(line, 10..72);
    matches!(columns(line, 6..10), b"2" | b"3")
        && text.starts_with(b"RESOLUTION")
        && text.iter().any(u8::is_ascii_digit)
}

/// `REMARK 465     MET A     1`.
fn lists_missing_residue(line: &[u8]) -> bool {
    columns(line, 6..10) == b"465" && field::parse::<i32>(columns(line, 21..26)).is_some()
}

/// `REMARK   4 1UBI COMPLIES WITH FORMAT V. 3.30`.
fn states_compliance(line: &[u8]) -> bool {
    columns(line, 6..10) == b"4" && columns(line, 16..24) == b"COMPLIES"
}
