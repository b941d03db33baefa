//! The rows of the `_atom_site` loop.

use nmr_molecule::{DVec3, ListedAtom, ResidueId, SmolStr};

use crate::lines::Lines;
use crate::star::{Token, Tokenizer};
use crate::{Cause, element, field};

/// The items that are read. Each `Label` item stands in where the author's is missing or null.
#[derive(Clone, Copy, PartialEq)]
enum Item {
    X,
    Y,
    Z,
    Atom,
    LabelAtom,
    Residue,
    LabelResidue,
    Chain,
    LabelChain,
    Number,
    LabelNumber,
    Insertion,
    Conformer,
    Element,
    Occupancy,
    BFactor,
    Model,
    Entity,
}

const ITEMS: [(Item, &str); 18] = [
    (Item::X, "cartn_x"),
    (Item::Y, "cartn_y"),
    (Item::Z, "cartn_z"),
    (Item::Atom, "auth_atom_id"),
    (Item::LabelAtom, "label_atom_id"),
    (Item::Residue, "auth_comp_id"),
    (Item::LabelResidue, "label_comp_id"),
    (Item::Chain, "auth_asym_id"),
    (Item::LabelChain, "label_asym_id"),
    (Item::Number, "auth_seq_id"),
    (Item::LabelNumber, "label_seq_id"),
    (Item::Insertion, "pdbx_pdb_ins_code"),
    (Item::Conformer, "label_alt_id"),
    (Item::Element, "type_symbol"),
    (Item::Occupancy, "occupancy"),
    (Item::BFactor, "b_iso_or_equiv"),
    (Item::Model, "pdbx_pdb_model_num"),
    (Item::Entity, "label_entity_id"),
];

/// A loop needs one item of each set.
const NEEDED: [(&[Item], &str); 6] = [
    (&[Item::X], "Cartn_x"),
    (&[Item::Y], "Cartn_y"),
    (&[Item::Z], "Cartn_z"),
    (&[Item::Atom, Item::LabelAtom], "auth_atom_id or label_atom_id"),
    (&[Item::Residue, Item::LabelResidue], "auth_comp_id or label_comp_id"),
    (&[Item::Number, Item::LabelNumber], "auth_seq_id or label_seq_id"),
];

/// What came of reading a row.
pub(super) enum Step {
    Row,
    /// The file ends inside it.
    Truncation,
    /// The loop has no more.
    End,
}

/// The loop's columns and its current row.
pub(super) struct AtomSite {
    columns: Vec<Option<Item>>,
    values: [Vec<u8>; ITEMS.len()],
    line: Option<u32>,
}

impl AtomSite {
    pub fn new(tags: &[String]) -> Result<Self, Cause> {
        let item = |tag: &String| ITEMS.iter().find(|(_, name)| tag.strip_prefix("_atom_site.") == Some(name));
        let columns: Vec<_> = tags.iter().map(|tag| item(tag).map(|&(item, _)| item)).collect();
        match NEEDED.iter().find(|(items, _)| !columns.iter().flatten().any(|item| items.contains(item))) {
            Some((_, names)) => Err(Cause::damaged(format!("the _atom_site loop has no column {names}"))),
            None => Ok(Self { columns, values: Default::default(), line: None }),
        }
    }

    /// Reads a row: the first from the current token, a later one from the next. It stays on the row's last token,
    /// so that a fault in the row is reported on its line.
    pub fn next_row(&mut self, tokens: &mut Tokenizer, lines: &mut Lines) -> Result<Step, Cause> {
        match self.read_values(tokens, lines) {
            Err(Cause::Truncated(_)) => Ok(Step::Truncation),
            Ok(Step::Row) if tokens.touches_end(lines) && self.last_value_is_cut() => Ok(Step::Truncation),
            step => step,
        }
    }

    fn read_values(&mut self, tokens: &mut Tokenizer, lines: &mut Lines) -> Result<Step, Cause> {
        for (index, item) in self.columns.iter().enumerate() {
            let token = if index == 0 && self.line.is_none() { tokens.token() } else { tokens.advance(lines)? };
            match token {
                Some(Token::Value | Token::Null) => {}
                _ if index == 0 => return Ok(Step::End),
                Some(_) => return Err(Cause::damaged("the _atom_site loop ends inside a row")),
                None => return Ok(Step::Truncation),
            }
            if let Some(item) = item {
                field::within_limit(tokens.text(lines))?.clone_into(&mut self.values[*item as usize]);
            }
        }
        self.line = lines.number().or(Some(u32::MAX));
        Ok(Step::Row)
    }

    /// For a row with nothing after it, not even a line ending. A lost digit would be a wrong value.
    fn last_value_is_cut(&self) -> bool {
        let decimals = |item| field::decimals(self.value(item));
        match self.columns.last() {
            Some(&Some(item @ (Item::X | Item::Y | Item::Z))) => {
                [Item::X, Item::Y, Item::Z].into_iter().any(|other| decimals(other) > decimals(item))
            }
            _ => false,
        }
    }

    fn value(&self, item: Item) -> &[u8] {
        self.values[item as usize].trim_ascii()
    }

    fn either(&self, author: Item, label: Item) -> &[u8] {
        self.value(if self.value(author).is_empty() { label } else { author })
    }

    /// The line that the latest whole row ends on.
    pub fn line(&self) -> Option<u32> {
        self.line
    }

    /// The row's model number, where the file has them.
    pub fn model(&self) -> Result<Option<i64>, Cause> {
        let text = self.value(Item::Model);
        (!text.is_empty()).then(|| field::number(text, "the model number")).transpose()
    }

    pub fn entity(&self) -> SmolStr {
        field::name(self.value(Item::Entity))
    }

    /// The chain as an assembly names it.
    pub fn label_chain(&self) -> SmolStr {
        field::name(self.either(Item::LabelChain, Item::Chain))
    }

    pub fn position(&self) -> Result<DVec3, Cause> {
        field::position([Item::X, Item::Y, Item::Z].map(|item| self.value(item)))
    }

    pub fn atom(&self) -> Result<ListedAtom, Cause> {
        let (number, suffix) = match self.either(Item::Number, Item::LabelNumber) {
            // Only polymers have a label_seq_id.
            b"" => (0, None),
            text => field::residue_number(text)?,
        };
        let chain = field::name(self.either(Item::Chain, Item::LabelChain));
        let insertion = field::letter(self.value(Item::Insertion)).or(suffix);
        Ok(ListedAtom {
            name: field::name(self.either(Item::Atom, Item::LabelAtom)),
            residue_name: field::name(self.either(Item::Residue, Item::LabelResidue)),
            residue: ResidueId { chain, number, insertion, ..ResidueId::default() },
            element: element::from_symbol(self.value(Item::Element)),
            conformer: field::letter(self.value(Item::Conformer)),
            occupancy: field::optional_number(self.value(Item::Occupancy)),
            b_factor: field::optional_number(self.value(Item::BFactor)),
            follows_ter: false,
            line: self.line,
        })
    }
}
