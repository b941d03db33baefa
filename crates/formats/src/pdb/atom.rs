//! ATOM and HETATM records. Ranges count columns from 0, and comments from 1 as the format does.

use std::collections::HashSet;

use nmr_molecule::{DVec3, ListedAtom, ResidueId, SmolStr};

use super::layout::{self, Layout};
use super::numbering::residue_number;
use crate::field::{self, columns};
use crate::lines::Lines;
use crate::{Cause, element};

const COORDINATES_END: usize = 54;
const ELEMENT_END: usize = 78;

/// Names that a chain's first letter may follow in column 21.
const PLAIN_RESIDUES: [&[u8]; 23] = [
    b"ALA", b"ARG", b"ASN", b"ASP", b"CYS", b"GLN", b"GLU", b"GLY", b"HIS", b"ILE", b"LEU", b"LYS", b"MET", b"PHE",
    b"PRO", b"SER", b"THR", b"TRP", b"TYR", b"VAL", b"MSE", b"HOH", b"UNK",
];

/// GROMACS's and CHARMM's four-letter names that start with one of those.
const FORCE_FIELD_RESIDUES: [&[u8]; 20] = [
    b"ARGN", b"ASN1", b"ASPH", b"ASPP", b"CYS1", b"CYS2", b"CYSH", b"CYSP", b"GLUH", b"GLUP", b"HIS1", b"HIS2",
    b"HISA", b"HISB", b"HISD", b"HISE", b"HISH", b"HISP", b"LYSH", b"LYSN",
];

/// Reads the atoms of one model. Some columns can only be understood from the records before them.
#[derive(Default)]
pub(super) struct AtomParser {
    layout: Option<Layout>,
    /// The columns of the previous record that name its residue, and what they were read as.
    residue_columns: Vec<u8>,
    residue: Residue,
    first_atom_of_residue: Vec<u8>,
    long_chains: HashSet<[u8; 2]>,
    previous_length: usize,
}

#[derive(Clone, Default)]
struct Residue {
    name: SmolStr,
    id: ResidueId,
}

impl AtomParser {
    pub fn parse(&mut self, lines: &Lines) -> Result<(ListedAtom, DVec3), Cause> {
        let (line, layout) = (lines.text(), *self.layout.get_or_insert_with(|| Layout::of(lines.text())));
        self.check_length(lines, layout)?;
        let (mut atom, position) = match (layout, layout::pushed_by(line)) {
            (Layout::Words, _) => layout::from_words(line)?,
            (_, None) => self.read_columns(line, layout)?,
            (_, Some(push)) => {
                let (mut atom, position) = self.read_columns(&[&line[..22], &line[22 + push..]].concat(), layout)?;
                atom.residue.chain = field::name(&line[21..22 + push]);
                (atom, position)
            }
        };
        atom.line = lines.number();
        Ok((atom, position))
    }

    fn read_columns(&mut self, line: &[u8], layout: Layout) -> Result<(ListedAtom, DVec3), Cause> {
        if line.len() < COORDINATES_END {
            return Err(Cause::damaged("the ATOM record ends before its coordinates do"));
        }
        let position = field::position([30, 38, 46].map(|start| columns(line, start..start + 8)))?;
        self.follow_residue(line, layout)?;
        let Residue { name: residue_name, id: residue } = self.residue.clone();
        let mut atom =
            ListedAtom { name: field::name(columns(line, 12..16)), residue_name, residue, ..Default::default() };
        if layout != Layout::Charges {
            atom.conformer = field::letter(columns(line, 16..17));
            atom.occupancy = field::optional_number(columns(line, 54..60));
            atom.b_factor = field::optional_number(columns(line, 60..66));
        }
        if layout == Layout::AutoDock {
            atom.element = layout::autodock_element(columns(line, 77..79));
        } else if layout == Layout::Standard && !ends_with_card_number(line) {
            atom.residue.segment = field::name(columns(line, 72..76));
            atom.element = element::from_symbol(columns(line, 76..ELEMENT_END));
        }
        Ok((atom, position))
    }

    /// Gives back the fourth letter of residue names that were taken for a chain's first, as in `ASPTA  21`. Such a
    /// chain continues the numbers of a neighbour that has its second letter alone.
    pub fn finish(self, atoms: &mut [ListedAtom]) {
        if self.long_chains.is_empty() {
            return;
        }
        let mut residues: Vec<_> = atoms.chunk_by_mut(|a, b| a.residue == b.residue && !b.follows_ter).collect();
        let forwards = (1..residues.len()).map(|index| (index, index - 1));
        for (index, neighbour) in forwards.clone().chain(forwards.rev().map(|(later, earlier)| (earlier, later))) {
            let (own, other) = (&residues[index][0], &residues[neighbour][0]);
            let (earlier, later) = if index < neighbour { (own, other) } else { (other, own) };
            let continues = !later.follows_ter && later.residue.number.checked_sub(earlier.residue.number) == Some(1);
            let Some((letter, chain)) = own.residue.chain.split_at_checked(1) else { continue };
            if continues && chain.len() == 1 && chain == other.residue.chain && own.residue_name.len() == 3 {
                let (name, chain) = (SmolStr::from_iter([&own.residue_name, letter]), SmolStr::new(chain));
                residues[index]
                    .iter_mut()
                    .for_each(|atom| (atom.residue_name, atom.residue.chain) = (name.clone(), chain.clone()));
            }
        }
    }

    /// A line may end after its coordinates, but a last one with no ending must reach as far as the one before.
    fn check_length(&mut self, lines: &Lines, layout: Layout) -> Result<(), Cause> {
        let line = lines.text();
        let is_short = || match layout {
            Layout::Words => layout::from_words(line).is_err(),
            _ => line.len() < self.previous_length.clamp(COORDINATES_END, ELEMENT_END),
        };
        if !lines.is_terminated() && is_short() {
            return Err(Cause::Truncated("an ATOM record"));
        }
        let rest = line.get(COORDINATES_END..).unwrap_or_default();
        if rest.len() >= COORDINATES_END && (field::mentions(rest, "ATOM ") || field::mentions(rest, "HETATM")) {
            return Err(Cause::damaged("two ATOM records share a line: a line ending is missing"));
        }
        self.previous_length = line.trim_ascii_end().len();
        Ok(())
    }

    fn follow_residue(&mut self, line: &[u8], layout: Layout) -> Result<(), Cause> {
        let (residue_columns, name) = (&line[if layout == Layout::Charges { 16 } else { 17 }..27], &line[12..17]);
        // Where stars stand for the number, only the return of the first atom's name shows a new residue.
        let starts_again = line[22] == b'*' && name == self.first_atom_of_residue;
        if residue_columns != self.residue_columns || starts_again {
            self.residue = self.read_residue(line)?;
            if layout == Layout::Charges && line[16] != b' ' {
                self.residue.name = field::name(columns(line, 16..20));
            }
            residue_columns.clone_into(&mut self.residue_columns);
            name.clone_into(&mut self.first_atom_of_residue);
        }
        Ok(())
    }

    fn read_residue(&mut self, line: &[u8]) -> Result<Residue, Cause> {
        let previous = self.residue.id.number;
        let chain_start = if self.has_long_chain(line) { 20 } else { 21 };
        let mut chain = columns(line, chain_start..22);
        let mut insertion = field::letter(columns(line, 26..27));
        let number = if line[26].is_ascii_digit() {
            // NAMD, CHARMM and ParmEd let a fifth digit take the insertion code's column.
            insertion = None;
            field::number(columns(line, 22..27), "the residue number")?
        } else if let Some(number) = self.number_over_chain(line) {
            chain = b"";
            number
        } else {
            insertion = insertion.filter(|&code| code != '*');
            residue_number(columns(line, 22..26), previous)?
        };
        let id = ResidueId { chain: field::name(chain), number, insertion, ..ResidueId::default() };
        Ok(Residue { name: field::name(columns(line, 17..chain_start)), id })
    }

    /// Amber's LEaP, which writes no chains, lets a fifth digit take the chain's column.
    fn number_over_chain(&self, line: &[u8]) -> Option<i32> {
        let previous = &self.residue.id;
        let continues = |number: &i32| *number >= 10_000 && *number - 1 == previous.number && previous.chain.is_empty();
        field::parse(&line[21..26]).filter(continues)
    }

    /// Column 21 holds the first of two chain letters for gemmi and Phenix, and a residue's fourth for force fields.
    fn has_long_chain(&mut self, line: &[u8]) -> bool {
        let chain = [line[20], line[21]];
        if chain.contains(&b' ') {
            return false;
        }
        // Nucleotides and ions are right-justified, so their first column is blank.
        let plain = line[17] == b' ' || PLAIN_RESIDUES.contains(&&line[17..20]);
        if plain && !FORCE_FIELD_RESIDUES.contains(&&line[17..21]) {
            self.long_chains.insert(chain);
        }
        self.long_chains.contains(&chain)
    }
}

/// Entries from before 1996 keep their id and a line number in columns 73 to 80, such as `1UBQ 142`.
fn ends_with_card_number(line: &[u8]) -> bool {
    line.len() >= 80
        && line[72].is_ascii_digit()
        && line[79].is_ascii_digit()
        && columns(line, 77..80).iter().all(u8::is_ascii_digit)
}
