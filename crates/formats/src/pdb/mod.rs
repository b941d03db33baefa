//! The PDB format: how records make up models.

mod assemblies;
mod atom;
mod header;
mod layout;
mod numbering;
mod record;

use crate::lines::Lines;
use crate::models::ModelReader;
use crate::records::Records;
use crate::{Cause, field};
use atom::AtomParser;
use header::Header;
use record::Record;
pub(crate) use record::is_record;

/// Models are set apart by MODEL and ENDMDL, by ENDMDL alone, or by END, as VMD does.
#[derive(Default)]
pub(crate) struct Reader {
    header: Header,
    model: Partial,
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
    ends_with_hetero_atom: bool,
    /// A line that is no record. Rosetta appends a table of such lines, so only a later atom makes it damage.
    stray_line: Option<u32>,
}

impl ModelReader for Reader {
    fn next_model(&mut self, lines: &mut Lines) -> Result<Option<Records>, Cause> {
        let closed = self.read_to_end_of_model(lines)?;
        if !closed && self.model.opened {
            return Err(Cause::Truncated("a model, which has no ENDMDL"));
        }
        let residues = || self.model.records.listing.atoms.chunk_by(|a, b| a.residue == b.residue).count();
        let stops_in_chain = !closed && !self.model.follows_ter && !self.model.ends_with_hetero_atom;
        if stops_in_chain && !self.model.records.is_empty() && self.header.promises_more_than(residues()) {
            return Err(Cause::Truncated("the atoms: a wwPDB entry ends with TER or END, or has all of its residues"));
        }
        let Partial { mut records, parser, .. } = std::mem::take(&mut self.model);
        if records.is_empty() {
            return Ok(None);
        }
        if self.first_count.is_none() {
            self.first_count = Some(records.len());
            self.cells_trail = !self.header.has_cell_record();
        }
        parser.finish(&mut records.listing.atoms);
        records.listing.sequences = self.header.sequences().clone();
        records.unclosed = !closed;
        records.ends_a_file = (closed && ends_a_file(lines)) | self.read_trailer(lines)?;
        records.may_have_copies = self.header.evidence.may_have_copies();
        records.listing.origin = self.header.evidence.origin();
        records.frame.cell = self.header.simulation_box();
        let chains = records.listing.atoms.iter().map(|atom| &atom.residue.chain);
        records.listing.assemblies = crate::assemblies::resolve(&self.header.assemblies.generators, chains);
        Ok(Some(records))
    }

    fn unfinished(&mut self) -> Records {
        std::mem::take(&mut self.model).records
    }
}

/// Whether the line is END, and not ENDMDL.
fn ends_a_file(lines: &Lines) -> bool {
    field::columns(lines.text(), 0..6) == b"END"
}

impl Reader {
    /// True if a record closed the model, false if the file ended.
    fn read_to_end_of_model(&mut self, lines: &mut Lines) -> Result<bool, Cause> {
        let model = &mut self.model;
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
                Record::Fragment => return Err(Cause::Truncated("a record")),
            }
        }
        Ok(false)
    }

    /// Reads on to the next model or the end, so that the gzip checksum of a file with one model is tested at once.
    /// True if it passed an END.
    fn read_trailer(&mut self, lines: &mut Lines) -> Result<bool, Cause> {
        let mut passed_end = false;
        while lines.advance()? {
            match Record::of(lines) {
                Record::End => passed_end |= ends_a_file(lines),
                Record::Trailer | Record::Unknown => {}
                Record::Header if self.cells_trail || !lines.text().starts_with(b"CRYST1") => {
                    self.header.note(lines)?
                }
                _ => {
                    lines.hold();
                    break;
                }
            }
        }
        Ok(passed_end)
    }
}

impl Partial {
    fn add_atom(&mut self, lines: &Lines) -> Result<(), Cause> {
        if let Some(stray) = self.stray_line {
            return Err(Cause::damaged(format!("line {stray}, among the atoms, is not a PDB record")));
        }
        let (mut atom, position) = self.parser.parse(lines)?;
        atom.follows_ter = std::mem::take(&mut self.follows_ter);
        self.ends_with_hetero_atom = lines.text().starts_with(b"HETATM");
        self.records.push(atom, position)
    }
}
