//! The GRO format of GROMACS: a title, a count, the atoms and a box, for each frame.

use nmr_molecule::{Cell, DVec3, ListedAtom, ResidueId};

use crate::field::{self, columns};
use crate::lines::Lines;
use crate::models::ModelReader;
use crate::records::Records;
use crate::units::ANGSTROMS_PER_NM;
use crate::{Cause, limits};

const COORDINATES_START: usize = 20;

#[derive(Default)]
pub(crate) struct Reader {
    /// What the previous frame led into; `None` before the first.
    next: Option<Next>,
    /// How many numbers the previous box had.
    box_fields: usize,
}

#[derive(Clone, Copy)]
enum Next {
    /// The line with the atom count.
    Count,
    End,
}

impl ModelReader for Reader {
    fn next_model(&mut self, lines: &mut Lines) -> Result<Option<Records>, Cause> {
        match self.next {
            None => _ = lines.require("the title")?,
            Some(Next::Count) => {}
            Some(Next::End) => return Ok(None),
        }
        let count = field::number(lines.require("a frame's header")?.trim_ascii(), "the atom count")?;
        let mut records = read_atoms(lines, limits::atom_count(count)?)?;
        records.frame.cell = self.read_box(lines)?;
        self.next = Some(pass_title(lines)?);
        Ok(Some(records))
    }
}

/// A title may be blank, and editors leave blank lines at the end, so only what follows tells which it is.
fn pass_title(lines: &mut Lines) -> Result<Next, Cause> {
    let mut blanks = 0;
    while lines.advance()? {
        if !lines.text().trim_ascii().is_empty() {
            if blanks > 0 {
                lines.hold();
            }
            return Ok(Next::Count);
        }
        blanks += 1;
    }
    Ok(Next::End)
}

fn read_atoms(lines: &mut Lines, count: usize) -> Result<Records, Cause> {
    let mut records = Records::default();
    let mut width = None;
    while records.len() < count {
        let line = lines.require("the atoms")?;
        width = width.or_else(|| coordinate_width(line));
        let Some(width) = width.filter(|width| line.len() >= COORDINATES_START + 3 * width && !is_box(line)) else {
            let next = records.len() + 1;
            return Err(Cause::damaged(format!("atom {next} of {count} is missing or has no whole coordinates")));
        };
        let starts = [0, 1, 2].map(|axis| COORDINATES_START + axis * width);
        let position = field::position(starts.map(|start| columns(line, start..start + width)))?;
        records.push(read_atom(lines)?, position * ANGSTROMS_PER_NM)?;
    }
    if records.is_empty() { Err(Cause::NoAtoms) } else { Ok(records) }
}

/// Any precision is allowed: the distance between two decimal points gives it.
fn coordinate_width(line: &[u8]) -> Option<usize> {
    let mut points = (COORDINATES_START..line.len()).filter(|&column| line[column] == b'.');
    let first = points.next()?;
    Some(points.next()? - first)
}

fn is_box(line: &[u8]) -> bool {
    columns(line, 0..5).contains(&b'.')
}

fn read_atom(lines: &Lines) -> Result<ListedAtom, Cause> {
    let line = lines.text();
    let number = field::number(columns(line, 0..5), "the residue number")?;
    let (name, residue_name) = (field::name(columns(line, 10..15)), field::name(columns(line, 5..10)));
    let residue = ResidueId { number, ..ResidueId::default() };
    Ok(ListedAtom { name, residue_name, residue, line: lines.number(), ..ListedAtom::default() })
}

impl Reader {
    fn read_box(&mut self, lines: &mut Lines) -> Result<Option<Cell>, Cause> {
        if !lines.advance()? {
            return Err(Cause::Truncated("a frame, which has no box"));
        }
        let fields = box_fields(lines.text());
        if !lines.is_terminated() && self.box_is_cut(lines.text(), &fields) {
            return Err(Cause::Truncated("the box"));
        }
        self.box_fields = fields.len();
        let numbers = fields.iter().map(|text| field::parse(text).filter(|value: &f64| value.is_finite()));
        let vectors = match numbers.collect::<Option<Vec<f64>>>().as_deref() {
            Some(&[ax, by, cz]) => [[ax, 0.0, 0.0], [0.0, by, 0.0], [0.0, 0.0, cz]],
            Some(&[ax, by, cz, ay, az, bx, bz, cx, cy]) => [[ax, ay, az], [bx, by, bz], [cx, cy, cz]],
            _ => return Err(Cause::damaged("the line after the stated number of atoms is no box of 3 or 9 numbers")),
        };
        Ok(Cell::from_vectors(vectors.map(|vector| DVec3::from(vector) * ANGSTROMS_PER_NM)))
    }

    /// For a last line with no ending, which editors also leave.
    fn box_is_cut(&self, line: &[u8], fields: &[&[u8]]) -> bool {
        let decimals = |text: Option<&&[u8]>| text.and_then(|text| field::decimals(text));
        !matches!(fields.len(), 3 | 9)
            || fields.len() < self.box_fields
            || line.ends_with(b" ")
            || decimals(fields.last()) < decimals(fields.first())
    }
}

/// The box is in free format, but GROMACS's numbers touch from -100 nm or 1000 nm on. Each has five decimals then.
fn box_fields(line: &[u8]) -> Vec<&[u8]> {
    let mut fields = Vec::new();
    for mut word in field::words(line) {
        while let Some(end) = end_of_first_number(word) {
            fields.push(&word[..end]);
            word = &word[end..];
        }
        fields.push(word);
    }
    fields
}

/// Where a word must be split, if it has a second decimal point.
fn end_of_first_number(word: &[u8]) -> Option<usize> {
    let end = word.iter().position(|&byte| byte == b'.')? + ".00000".len();
    word.get(end..)?.contains(&b'.').then_some(end)
}
