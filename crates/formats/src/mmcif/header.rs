//! The categories around `_atom_site`, which give an mmCIF file's origin, cell, sequences and assemblies.

use std::collections::HashMap;
use std::sync::Arc;

use nmr_molecule::{Cell, SmolStr};

use super::assemblies::Assemblies;
use crate::lines::Lines;
use crate::origin::Evidence;
use crate::star::{Token, Tokenizer};
use crate::{Cause, field, limits};

const CELL_ITEMS: [&str; 6] = ["length_a", "length_b", "length_c", "angle_alpha", "angle_beta", "angle_gamma"];
const SEQUENCE_ITEMS: [&str; 3] = ["entity_id", "num", "mon_id"];

#[derive(Default)]
pub(super) struct Header {
    pub evidence: Evidence,
    pub assemblies: Assemblies,
    cell: [Option<f64>; 6],
    cites_dictionary: bool,
    /// By entity, the names of its residues.
    pub sequences: HashMap<SmolStr, Arc<[SmolStr]>>,
}

impl Header {
    /// Notes all from the current token up to the first value of an `_atom_site` loop, and returns that loop's tags.
    pub fn read_to_atom_site(
        &mut self,
        tokens: &mut Tokenizer,
        lines: &mut Lines,
    ) -> Result<Option<Vec<String>>, Cause> {
        while let Some(token) = tokens.token() {
            match token {
                Token::Tag => self.read_item(tokens, lines)?,
                Token::Loop => {
                    let tags = read_tags(tokens, lines)?;
                    if tags[0].starts_with("_atom_site.") {
                        return Ok(Some(tags));
                    }
                    self.read_loop(&tags, tokens, lines)?;
                }
                Token::Value | Token::Null if tokens.touches_end(lines) => return Err(Cause::Truncated("a keyword")),
                Token::Value | Token::Null => return Err(Cause::damaged("a value has no tag")),
                Token::Block | Token::Save | Token::Stop => _ = tokens.advance(lines)?,
            }
        }
        Ok(None)
    }

    fn read_item(&mut self, tokens: &mut Tokenizer, lines: &mut Lines) -> Result<(), Cause> {
        let tag = read_tag(tokens, lines)?;
        match tokens.advance(lines)? {
            Some(token) if token.is_value() => self.note(Meaning::of(&tag), tokens.text(lines))?,
            Some(_) => return Err(Cause::damaged(format!("{tag} has no value"))),
            None => return Err(Cause::Truncated("an item")),
        }
        tokens.advance(lines).map(drop)
    }

    fn read_loop(&mut self, tags: &[String], tokens: &mut Tokenizer, lines: &mut Lines) -> Result<(), Cause> {
        let meanings: Vec<_> = tags.iter().map(|tag| Meaning::of(tag)).collect();
        let (mut column, mut row, mut residues) = (0, <[SmolStr; 3]>::default(), Vec::new());
        while tokens.token().is_some_and(Token::is_value) {
            self.note(meanings[column], tokens.text(lines))?;
            if let Some(Meaning::Sequence(item)) = meanings[column] {
                row[item] = field::name(field::within_limit(tokens.text(lines))?);
            }
            column = if column + 1 == tags.len() { 0 } else { column + 1 };
            if column == 0 && !row[0].is_empty() {
                residues.push(std::mem::take(&mut row));
                limits::at_most(residues.len(), limits::ATOMS, "residues in the sequences")?;
            }
            tokens.advance(lines)?;
        }
        // A place with several kinds of residue has a row for each.
        residues.dedup_by(|a, b| a[..2] == b[..2]);
        for entity in residues.chunk_by(|a, b| a[0] == b[0]) {
            self.sequences.insert(entity[0][0].clone(), entity.iter().map(|row| row[2].clone()).collect());
        }
        match tokens.token() {
            _ if column == 0 => Ok(()),
            Some(_) => Err(Cause::damaged(format!("the loop of {} ends inside a row", tags[0]))),
            None => Err(Cause::Truncated("a loop")),
        }
    }

    fn note(&mut self, meaning: Option<Meaning>, value: &[u8]) -> Result<(), Cause> {
        match meaning.filter(|_| !value.is_empty()) {
            Some(Meaning::Method) => self.evidence.note_method(value),
            Some(Meaning::Prose) => self.evidence.note_prose(value),
            Some(Meaning::SpaceGroup) => self.evidence.note_space_group(value),
            Some(Meaning::Resolution) => self.evidence.density = true,
            Some(Meaning::ModelArchive) => self.evidence.prediction = true,
            Some(Meaning::FractionalFrame) => self.evidence.fractional_frame = true,
            Some(Meaning::Dictionary) => self.cites_dictionary = true,
            Some(Meaning::Cell(index)) => self.cell[index] = Some(field::number(value, "a field of _cell")?),
            Some(Meaning::Assembly(column)) => self.assemblies.note(column, value),
            Some(Meaning::Sequence(_)) | None => {}
        }
        Ok(())
    }

    pub fn simulation_box(&self) -> Option<Cell> {
        let [a, b, c, alpha, beta, gamma] = self.cell;
        Cell::from_parameters([a?, b?, c?], [alpha?, beta?, gamma?]).filter(|_| self.evidence.cell_is_a_box())
    }

    pub fn cites_dictionary(&self) -> bool {
        self.cites_dictionary
    }
}

/// What an item tells us.
#[derive(Clone, Copy)]
enum Meaning {
    Method,
    Resolution,
    Prose,
    /// One of ModelCIF's categories, which describe a computed model.
    ModelArchive,
    SpaceGroup,
    FractionalFrame,
    Dictionary,
    Cell(usize),
    Sequence(usize),
    Assembly(usize),
}

impl Meaning {
    fn of(tag: &str) -> Option<Self> {
        match tag.split_once('.')? {
            ("_exptl", "method") => Some(Self::Method),
            ("_refine", "ls_d_res_high") | ("_em_3d_reconstruction", "resolution") => Some(Self::Resolution),
            ("_struct", "title") | ("_software", "name") => Some(Self::Prose),
            ("_symmetry", "space_group_name_h-m") | ("_space_group", "name_h-m_alt") => Some(Self::SpaceGroup),
            ("_atom_sites", "fract_transf_matrix[1][1]") => Some(Self::FractionalFrame),
            ("_audit_conform", _) => Some(Self::Dictionary),
            ("_cell", item) => CELL_ITEMS.iter().position(|&name| name == item).map(Self::Cell),
            ("_entity_poly_seq", item) => SEQUENCE_ITEMS.iter().position(|&name| name == item).map(Self::Sequence),
            (category, _) if category.starts_with("_ma_") => Some(Self::ModelArchive),
            (category, item) => Assemblies::column(category, item).map(Self::Assembly),
        }
    }
}

/// The current tag, in lower case.
fn read_tag(tokens: &Tokenizer, lines: &Lines) -> Result<String, Cause> {
    Ok(String::from_utf8_lossy(field::within_limit(tokens.text(lines))?).to_ascii_lowercase())
}

/// The tags after `loop_`: at least one.
fn read_tags(tokens: &mut Tokenizer, lines: &mut Lines) -> Result<Vec<String>, Cause> {
    let mut tags = Vec::new();
    while tokens.advance(lines)? == Some(Token::Tag) {
        limits::at_most(tags.len() + 1, limits::COLUMNS, "columns in a loop")?;
        tags.push(read_tag(tokens, lines)?);
    }
    match tokens.token() {
        None => Err(Cause::Truncated("a loop")),
        Some(_) if tags.is_empty() => Err(Cause::damaged("a loop has no tags")),
        Some(_) => Ok(tags),
    }
}
