//! Amber topologies, in the `%FLAG` format of Amber 7 and later.

mod sections;

use nmr_molecule::{ListedAtom, Listing, ResidueId, SmolStr};

use crate::lines::Lines;
use crate::{Cause, element, limits};
use sections::Sections;

/// Places in POINTERS, under the names that Amber gives them.
const NATOM: usize = 0;
const NBONH: usize = 2;
const NRES: usize = 11;
const NBONA: usize = 12;

pub(crate) fn read(lines: &mut Lines) -> Result<Listing, Cause> {
    let sections = Sections::read(lines)?;
    let atoms = sections.atoms()?;
    let mut bonds = sections.bonds("BONDS_INC_HYDROGEN", NBONH, atoms.len())?;
    bonds.extend(sections.bonds("BONDS_WITHOUT_HYDROGEN", NBONA, atoms.len())?);
    Ok(Listing { atoms, bonds: Some(bonds), ..Listing::default() })
}

fn missing(flag: &str) -> Cause {
    Cause::damaged(format!("the file is cut short or incomplete: it has no {flag} section"))
}

fn wrong_length(flag: &str, count: usize) -> Cause {
    Cause::damaged(format!("the file is cut short or damaged: {flag} does not hold the {count} values stated"))
}

impl Sections {
    fn pointer(&self, place: usize) -> Result<usize, Cause> {
        let pointers = self.integers.get("POINTERS").ok_or_else(|| missing("POINTERS"))?;
        let count = pointers.get(place).and_then(|&count| usize::try_from(count).ok());
        count.ok_or_else(|| Cause::damaged("POINTERS is incomplete or holds a negative count"))
    }

    fn optional_integers(&self, flag: &str, count: usize) -> Result<Option<&[i32]>, Cause> {
        match self.integers.get(flag) {
            Some(values) if values.len() != count => Err(wrong_length(flag, count)),
            values => Ok(values.map(Vec::as_slice)),
        }
    }

    fn required_integers(&self, flag: &str, count: usize) -> Result<&[i32], Cause> {
        self.optional_integers(flag, count)?.ok_or_else(|| missing(flag))
    }

    fn optional_names(&self, flag: &str, count: usize) -> Result<Option<&[SmolStr]>, Cause> {
        let Some(names) = self.names.get(flag) else { return Ok(None) };
        match names.split_at_checked(count) {
            Some((names, filler)) if filler.iter().all(SmolStr::is_empty) => Ok(Some(names)),
            _ => Err(wrong_length(flag, count)),
        }
    }

    fn required_names(&self, flag: &str, count: usize) -> Result<&[SmolStr], Cause> {
        let names = self.optional_names(flag, count)?.ok_or_else(|| missing(flag))?;
        if names.iter().any(SmolStr::is_empty) { Err(wrong_length(flag, count)) } else { Ok(names) }
    }

    fn atoms(&self) -> Result<Vec<ListedAtom>, Cause> {
        let count = limits::atom_count(self.pointer(NATOM)?)?;
        let names = self.required_names("ATOM_NAME", count)?;
        let numbers = self.optional_integers("ATOMIC_NUMBER", count)?;
        let labels = self.required_names("RESIDUE_LABEL", self.pointer(NRES)?)?;
        let ends = self.residue_ends(labels.len(), count)?;
        let mut atoms = Vec::with_capacity(count);
        for ((label, residue), end) in labels.iter().zip(self.residue_ids(labels.len())?).zip(ends) {
            atoms.extend((atoms.len()..end).map(|index| ListedAtom {
                name: names[index].clone(),
                residue_name: label.clone(),
                residue: residue.clone(),
                element: numbers.map(|numbers| element::from_atomic_number(numbers[index])).unwrap_or_default(),
                ..ListedAtom::default()
            }));
        }
        Ok(atoms)
    }

    /// For each residue, the index past its last atom.
    fn residue_ends(&self, residues: usize, atoms: usize) -> Result<Vec<usize>, Cause> {
        let firsts = self.required_integers("RESIDUE_POINTER", residues)?;
        let mut bounds: Vec<i64> = firsts.iter().map(|&first| i64::from(first) - 1).collect();
        bounds.push(atoms as i64);
        if bounds[0] != 0 || !bounds.is_sorted_by(|a, b| a < b) {
            return Err(Cause::damaged("RESIDUE_POINTER does not divide the atoms into residues"));
        }
        Ok(bounds[1..].iter().map(|&end| end as usize).collect())
    }

    /// Residues count from 1, unless ParmEd's addPDB has kept the labels of the PDB file.
    fn residue_ids(&self, count: usize) -> Result<impl Iterator<Item = ResidueId>, Cause> {
        let numbers = self.optional_integers("RESIDUE_NUMBER", count)?;
        let chains = self.optional_names("RESIDUE_CHAINID", count)?;
        let codes = self.optional_names("RESIDUE_ICODE", count)?;
        Ok((0..count).zip(1..).map(move |(index, serial)| match chains.map(|chains| &chains[index]) {
            // A star marks solvent that the PDB file did not have.
            Some(chain) if chain == "*" => ResidueId { number: serial, ..ResidueId::default() },
            chain => ResidueId {
                chain: chain.cloned().unwrap_or_default(),
                number: numbers.map_or(serial, |numbers| numbers[index]),
                insertion: codes.and_then(|codes| codes[index].chars().next()),
                ..ResidueId::default()
            },
        }))
    }

    /// A bond is two offsets into an array of coordinates, so three times an index, and a type.
    fn bonds(&self, flag: &str, pointer: usize, atoms: usize) -> Result<Vec<[u32; 2]>, Cause> {
        let count = limits::at_most(self.pointer(pointer)?, limits::BONDS, "bonds")?;
        let index = |offset: i32| match u32::try_from(offset / 3) {
            Ok(index) if offset % 3 == 0 && (index as usize) < atoms => Ok(index),
            _ => Err(Cause::damaged(format!("{flag} holds {offset}, which points to no atom"))),
        };
        let (bonds, _) = self.required_integers(flag, 3 * count)?.as_chunks();
        bonds.iter().map(|&[first, second, _]| Ok([index(first)?, index(second)?])).collect()
    }
}
