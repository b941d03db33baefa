//! Joins a structure and a file of tensors into the very conformation that the tensors were computed for.

use std::collections::HashMap;

use nmr_formats::shieldings::{Labels, ShieldedAtoms, read_shieldings};
use nmr_molecule::{Frame, ListedAtom, Listing, Preparation, Protein, ResidueId, View};
use nmr_predict::Conformer;
use nmr_units::Shielding;

use super::calculations;
use super::conformed::{Conformed, Record};
use crate::Error;
use crate::corpus::Entry;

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
        let (protein, frame, _) = entry.models(entry.sample, View::Protein)?;
        let structure = Conformed::new(protein, &frame, &entry.structure.display().to_string())?;
        let path = entry.labels()?;
        let file = read_shieldings(path)?;
        let (records, tensors) = match &file.atoms {
            ShieldedAtoms::Named(labels) => {
                (by_name(&structure, labels), labels.rows.iter().flat_map(|row| row.tensor).count())
            }
            ShieldedAtoms::Placed(calculation) => (
                calculations::records(&structure, calculation),
                calculation.atoms.iter().flat_map(|atom| atom.tensor).count(),
            ),
        };
        let (labels, other) = (path.into(), entry.structure.clone());
        let mut records = records.map_err(|cause| Error::OtherStructure { labels, structure: other, cause })?;
        records.sort_by_key(|record| record.residue);
        let residues =
            structure.protein.topology().residues().iter().map(|residue| (residue.id.clone(), residue.kind.code()));
        let place = path.display().to_string();
        Ok(Self { place, residues: residues.collect(), records, theory: file.theory, tensors })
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
        let mut tensors = vec![None; conformed.namesakes.len()];
        for (atom, &namesake) in conformed.namesakes.iter().enumerate() {
            tensors[namesake] = conformed.as_listed.record(atom).and_then(|record| records[record].tensor);
        }
        Ok((conformed, tensors))
    }
}

/// The conformation that an entry's tensors were computed for.
pub(crate) fn labelled_conformer(entry: &Entry) -> Result<Conformer, Error> {
    let labelled = Labelled::read(entry)?;
    let Conformed { protein, conformation, .. } = labelled.without(&[])?.0;
    Ok(Conformer::new(labelled.place, protein.topology().clone(), conformation.positions))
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
