//! Joins a structure and a file of tensors into the very conformation that the tensors were computed for.

use std::collections::HashMap;

use nmr_formats::shieldings::{Labels, ShieldedAtoms, read_shieldings};
use nmr_molecule::{AsListed, DVec3, Frame, ListedAtom, Listing, Placing, Preparation, Protein, ResidueId, SmolStr};
use nmr_predict::Conformer;
use nmr_units::Shielding;

use super::calculations;
use crate::Error;
use crate::corpus::Entry;

/// One atom of a labelled protein.
#[derive(Clone, Debug)]
pub(super) struct Record {
    /// The index of its residue in the structure's topology.
    pub residue: usize,
    pub name: SmolStr,
    pub position: DVec3,
    pub tensor: Option<Shielding>,
}

/// A prepared protein with every hydrogen where its file has it.
pub(super) struct Conformed {
    pub protein: Protein,
    /// Named by handedness.
    pub positions: Vec<DVec3>,
    /// For each atom, the index in `positions` of the one that has its name in the file.
    pub namesakes: Vec<usize>,
    pub as_listed: AsListed,
}

impl Conformed {
    fn new(protein: Protein, frame: &Frame, place: &str) -> Result<Self, Error> {
        let refused = nmr_predict::Error::molecule(place);
        let as_listed = AsListed::new(&protein, frame).map_err(&refused)?;
        let listed = as_listed.conformation(&protein, frame, Placing::Exact).map_err(refused)?;
        Ok(Self { protein, positions: listed.conformation.positions, namesakes: listed.namesakes, as_listed })
    }

    /// An atom under the file's name, with no tensor.
    pub(super) fn record(&self, atom: usize) -> Record {
        let own = &self.protein.topology().atoms()[atom];
        Record {
            residue: own.residue,
            name: own.name.clone(),
            position: self.positions[self.namesakes[atom]],
            tensor: None,
        }
    }
}

/// All atoms of an entry, in the order of their residues.
pub(super) struct Labelled {
    place: String,
    /// The place and name of each residue.
    pub residues: Vec<(ResidueId, &'static str)>,
    records: Vec<Record>,
    pub theory: String,
    /// How many tensors the file has, whether or not they can be used.
    pub tensors: usize,
}

impl Labelled {
    pub(super) fn read(entry: &Entry) -> Result<Self, Error> {
        let (protein, frame) = entry.first_model(entry.ph)?;
        let structure = Conformed::new(protein, &frame, &entry.structure.display().to_string())?;
        let file = read_shieldings(&entry.labels)?;
        let (records, tensors) = match &file.atoms {
            ShieldedAtoms::Named(labels) => {
                (by_name(&structure, labels), labels.rows.iter().flat_map(|row| row.tensor).count())
            }
            ShieldedAtoms::Placed(calculation) => (
                calculations::records(&structure, calculation),
                calculation.atoms.iter().flat_map(|atom| atom.tensor).count(),
            ),
        };
        let mut records = records.map_err(|cause| Error::OtherStructure {
            labels: entry.labels.clone(),
            structure: entry.structure.clone(),
            cause,
        })?;
        records.sort_by_key(|record| record.residue);
        let residues =
            structure.protein.topology().residues().iter().map(|residue| (residue.id.clone(), residue.kind.code()));
        Ok(Self {
            place: entry.labels.display().to_string(),
            residues: residues.collect(),
            records,
            theory: file.theory,
            tensors,
        })
    }

    /// The protein less the residues of these indices, and each of its atoms' tensors.
    pub(super) fn without(&self, missing: &[usize]) -> Result<(Conformed, Vec<Option<Shielding>>), Error> {
        let records: Vec<_> = self.records.iter().filter(|record| !missing.contains(&record.residue)).collect();
        let listed = |record: &&Record| {
            let (residue, name) = self.residues[record.residue].clone();
            ListedAtom { name: record.name.clone(), residue_name: name.into(), residue, ..ListedAtom::default() }
        };
        let listing = Listing { atoms: records.iter().map(listed).collect(), ..Listing::default() };
        let frame = Frame { positions: records.iter().map(|record| record.position).collect(), cell: None };
        let protein = Protein::prepare(listing.into(), &frame, &Preparation::default());
        let conformed =
            Conformed::new(protein.map_err(nmr_predict::Error::molecule(&self.place))?, &frame, &self.place)?;
        let mut tensors = vec![None; conformed.positions.len()];
        for (atom, &namesake) in conformed.namesakes.iter().enumerate() {
            tensors[namesake] = conformed.as_listed.record(atom).and_then(|record| records[record].tensor);
        }
        Ok((conformed, tensors))
    }
}

/// The conformation that an entry's tensors were computed for.
pub(crate) fn labelled_conformer(entry: &Entry) -> Result<Conformer, Error> {
    let labelled = Labelled::read(entry)?;
    let Conformed { protein, positions, .. } = labelled.without(&[])?.0;
    Ok(Conformer::new(labelled.place, protein.topology().clone(), positions))
}

/// Heavy atoms come from the structure, which must be the one that was labelled, and hydrogens from the labels.
fn by_name(structure: &Conformed, labels: &Labels) -> Result<Vec<Record>, String> {
    let topology = structure.protein.topology();
    let key = |id: &ResidueId| (id.chain.clone(), id.number, id.insertion);
    let residues: HashMap<_, _> =
        topology.residues().iter().enumerate().map(|(k, residue)| (key(&residue.id), k)).collect();
    let (mut records, mut hasher) = (Vec::new(), crc32fast::Hasher::new());
    for row in &labels.rows {
        let missing = || format!("the structure has no atom {} in residue {}", row.atom, row.residue);
        let residue = *residues.get(&key(&row.residue)).ok_or_else(missing)?;
        let position = match row.position {
            Some(position) => position,
            None => {
                let position = structure.record(topology.find(residue, &row.atom).ok_or_else(missing)?).position;
                // Through text, so that ties round as they did in the table that the labels were made from.
                let counts =
                    position.to_array().map(|value| format!("{value:.3}").replace('.', "").parse().unwrap_or(i32::MAX));
                hasher.update(counts.map(i32::to_le_bytes).as_flattened());
                position + row.step
            }
        };
        records.push(Record { residue, name: row.atom.clone(), position, tensor: row.tensor });
    }
    if hasher.finalize() == labels.heavy_atoms {
        Ok(records)
    } else {
        Err("the hash of the heavy atoms differs".into())
    }
}
