//! The PDB format: how records make up models.

mod atom;
mod header;
mod numbering;
mod record;

use crate::Cause;
use crate::lines::Lines;
use crate::models::{ModelReader, Records};
use atom::AtomParser;
use header::Header;
use record::Record;
pub(crate) use record::is_record;

/// Models are set apart by MODEL and ENDMDL, by ENDMDL alone, or by END, as VMD does.
#[derive(Default)]
pub(crate) struct Reader {
    header: Header,
    first_count: Option<usize>,
    /// Whether a CRYST1 between two models is the earlier one's. It is, if the first model had none above it.
    cells_trail: bool,
}

/// A model as far as it has been read.
#[derive(Default)]
struct Partial {
    records: Records,
    parser: AtomParser,
    /// Whether a MODEL record began it.
    opened: bool,
    follows_ter: bool,
    /// A line that is no record. Rosetta appends a table of such lines, so only a later atom makes it damage.
    stray_line: Option<u32>,
}

impl ModelReader for Reader {
    fn next_model(&mut self, lines: &mut Lines) -> Result<Option<Records>, Cause> {
        let mut model = Partial::default();
        let closed = self.read_to_end_of_model(&mut model, lines)?;
        let short = self.first_count.is_some_and(|count| (1..count).contains(&model.records.len()));
        if !closed && (model.opened || short) {
            return Err(Cause::CutShort("a model, which has no ENDMDL"));
        }
        let mut records = model.records;
        if records.is_empty() {
            return Ok(None);
        }
        if !closed && !model.follows_ter && self.header.is_from_archive() {
            return Err(Cause::CutShort("the atoms: a wwPDB entry ends with TER or END"));
        }
        if self.first_count.is_none() {
            self.first_count = Some(records.len());
            self.cells_trail = !self.header.has_cell_record();
        }
        self.read_trailer(lines)?;
        records.listing.origin = self.header.origin();
        records.frame.cell = self.header.simulation_box();
        Ok(Some(records))
    }
}

impl Reader {
    /// True if a record closed the model, false if the file ended.
    fn read_to_end_of_model(&mut self, model: &mut Partial, lines: &mut Lines) -> Result<bool, Cause> {
        while lines.advance()? {
            let empty = model.records.is_empty();
            match Record::of(lines) {
                Record::Atom => model.add_atom(lines)?,
                Record::Ter => model.follows_ter = true,
                Record::Model if empty => model.opened = true,
                // Joined files may lack an ENDMDL. With all of the first model's atoms, nothing else is lost.
                Record::Model if self.first_count == Some(model.records.len()) => {
                    lines.hold();
                    return Ok(true);
                }
                Record::Model => return Err(Cause::damaged("a MODEL starts before the atoms above it have an ENDMDL")),
                Record::End if !empty => return Ok(true),
                Record::End if model.opened => return Err(Cause::damaged("a MODEL holds no atoms")),
                Record::End | Record::Trailer => {}
                Record::Header => self.header.note(lines)?,
                Record::Unknown if empty => {}
                Record::Unknown => model.stray_line = model.stray_line.or(lines.number()),
                Record::MisnamedAtom => return Err(Cause::damaged("coordinates that are not in an ATOM record")),
                Record::Fragment => return Err(Cause::CutShort("a record")),
            }
        }
        Ok(false)
    }

    /// Reads on to the next model or the end, so that the gzip checksum of a file with one model is tested at once.
    fn read_trailer(&mut self, lines: &mut Lines) -> Result<(), Cause> {
        while lines.advance()? {
            match Record::of(lines) {
                Record::End | Record::Trailer | Record::Unknown => {}
                Record::Header if self.cells_trail || !lines.text().starts_with(b"CRYST1") => {
                    self.header.note(lines)?
                }
                _ => {
                    lines.hold();
                    break;
                }
            }
        }
        Ok(())
    }
}

impl Partial {
    fn add_atom(&mut self, lines: &Lines) -> Result<(), Cause> {
        if let Some(stray) = self.stray_line {
            return Err(Cause::damaged(format!("line {stray}, among the atoms, is not a PDB record")));
        }
        let (mut atom, position) = self.parser.parse(lines)?;
        atom.follows_ter = std::mem::take(&mut self.follows_ter);
        self.records.push(atom, position)
    }
}
