//! The mmCIF format: how the rows of `_atom_site` make up models.

mod assemblies;
mod atom_site;
mod header;

use crate::Cause;
use crate::lines::Lines;
use crate::models::ModelReader;
use crate::records::Records;
use crate::star::Tokenizer;
use atom_site::{AtomSite, Step};
use header::Header;

const CUT: Cause = Cause::Truncated("the _atom_site loop");

#[derive(Default)]
pub(crate) struct Reader {
    tokens: Tokenizer,
    header: Header,
    state: State,
    first_count: Option<usize>,
}

#[derive(Default)]
enum State {
    #[default]
    Start,
    /// The loop, whose current row is the first of the next model.
    Row(Box<AtomSite>),
    /// The file ends in the first row after a whole model.
    Truncation,
    End,
}

impl ModelReader for Reader {
    fn next_model(&mut self, lines: &mut Lines) -> Result<Option<Records>, Cause> {
        let site = match std::mem::replace(&mut self.state, State::End) {
            State::Start => self.first_row(lines)?,
            State::Row(site) => Some(site),
            State::Truncation => return Err(CUT),
            State::End => None,
        };
        let Some(site) = site else { return Ok(None) };
        let mut records = self.read_rows(site, lines)?;
        self.first_count.get_or_insert(records.len());
        records.listing.origin = self.header.evidence.origin();
        records.may_have_copies = self.header.evidence.may_have_copies();
        records.frame.cell = self.header.simulation_box();
        Ok(Some(records))
    }
}

impl Reader {
    fn first_row(&mut self, lines: &mut Lines) -> Result<Option<Box<AtomSite>>, Cause> {
        self.tokens.advance(lines)?;
        let Some(tags) = self.header.read_to_atom_site(&mut self.tokens, lines)? else { return Ok(None) };
        let mut site = Box::new(AtomSite::new(&tags)?);
        match site.next_row(&mut self.tokens, lines)? {
            Step::Row => Ok(Some(site)),
            Step::Truncation => Err(CUT),
            Step::End => Ok(None),
        }
    }

    /// Reads the rows of the current row's model, and sets the state that follows them.
    fn read_rows(&mut self, mut site: Box<AtomSite>, lines: &mut Lines) -> Result<Records, Cause> {
        let (mut records, mut chains) = (Records::default(), Vec::new());
        let model = site.model()?;
        loop {
            let atom = site.atom()?;
            let starts_chain = records.listing.atoms.last().is_none_or(|last| last.residue.chain != atom.residue.chain);
            if starts_chain && let Some(sequence) = self.header.sequences.get(&site.entity()) {
                records.listing.sequences.entry(atom.residue.chain.clone()).or_insert_with(|| sequence.clone());
            }
            records.push(atom, site.position()?)?;
            chains.push(site.label_chain());
            let complete = self.first_count == Some(records.len());
            self.state = match site.next_row(&mut self.tokens, lines)? {
                Step::Row if site.model()? == model => continue,
                Step::Row if site.model()? > model => State::Row(site),
                // The model number ends a row, so a cut can turn 12 into 1.
                Step::Row if self.tokens.touches_end(lines) => return Err(CUT),
                Step::Row => return Err(Cause::damaged("the models are not in order of their numbers")),
                Step::Truncation if complete => State::Truncation,
                Step::Truncation => return Err(CUT),
                Step::End if self.stops_early(&site, lines, records.len()) => return Err(CUT),
                Step::End => self.read_trailer(lines)?,
            };
            records.listing.assemblies =
                crate::assemblies::resolve(&self.header.assemblies.generators(), chains.iter());
            return Ok(records);
        }
    }

    /// Whether a file that ends with a whole row has lost the rows after it.
    fn stops_early(&self, site: &AtomSite, lines: &Lines, count: usize) -> bool {
        let ends_with_row = self.tokens.token().is_none() && site.line() == lines.number();
        // The wwPDB and AlphaFold cite the dictionary, and close each category with a `#` line.
        let would_close = self.header.cites_dictionary() && self.tokens.passed_comment();
        ends_with_row && self.first_count.map_or(would_close, |first| count < first)
    }

    fn read_trailer(&mut self, lines: &mut Lines) -> Result<State, Cause> {
        match self.header.read_to_atom_site(&mut self.tokens, lines) {
            Ok(None) => Ok(State::End),
            Ok(Some(_)) => Err(Cause::Unsupported("the file holds several structures; save one to a file")),
            // Every model is whole, so this must not be taken for a cut last one.
            Err(cause @ Cause::Truncated(_)) if self.first_count.is_some() => Err(Cause::damaged(cause.to_string())),
            Err(cause) => Err(cause),
        }
    }
}
