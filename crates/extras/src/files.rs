//! Reads files of inputs, and holds them against a model and a structure.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use nmr_checkpoint::Container;
use nmr_graph::{ElectronicPair, Extras, PAIR_EDGE_DESCRIPTORS, Producer, Program, Slot, side_by_side};
use nmr_molecule::{DVec3, Element, Topology};

use crate::conformer::{Keys, ResidueKey, residue_keys};
use crate::header::{self, RANKS};
use crate::{Conformer, Error, Unfit};

/// In Å: one atom in two files of the same structure, after rounding.
const SAME_PLACE: f64 = 0.01;

#[derive(Debug)]
struct InputFile {
    name: String,
    producer: Producer,
    keys: Keys,
    /// Empty for a residue embedding, which serves any conformation.
    positions: Vec<DVec3>,
    values: Extras,
}

/// The files of inputs for one structure, at most one of each kind. Clones share them.
#[derive(Clone, Debug, Default)]
pub struct InputFiles {
    files: Vec<Arc<InputFile>>,
    /// One that was named but does not exist. It is reported once a model says what it should hold.
    absent: Option<PathBuf>,
}

/// The inputs of a model for one protein.
#[derive(Clone, Debug, Default)]
pub struct Supplied {
    files: Vec<Arc<InputFile>>,
}

impl InputFiles {
    /// Reads files that `nmr features` or a helper wrote.
    /// # Errors
    /// Fails if a file is damaged, or two hold the same kind of input.
    pub fn read(paths: &[impl AsRef<Path>]) -> Result<Self, Error> {
        let (mut files, mut absent) = (Vec::<Arc<InputFile>>::new(), None);
        for path in paths.iter().map(AsRef::as_ref) {
            let (bytes, name) = (std::fs::read(path), path.display().to_string());
            if bytes.as_ref().is_err_and(|cause| cause.kind() == ErrorKind::NotFound) {
                absent = Some(path.into());
                continue;
            }
            let bytes = bytes.map_err(|cause| Error::Io { path: path.into(), cause })?;
            let file = InputFile::parse(&name, &bytes)
                .map_err(|cause| Error::File { name: name.clone(), cause: cause.to_string() })?;
            if let Some(other) = files.iter().find(|other| other.slot() == file.slot()) {
                return Err(Error::File { name, cause: format!("{} holds inputs of the same kind", other.name) });
            }
            files.push(file.into());
        }
        files.sort_by_key(|file| file.slot());
        Ok(Self { files, absent })
    }

    /// The producers of a new model that reads these slots: the files', or for a missing file the usual one.
    pub fn producers(&self, slots: impl IntoIterator<Item = Slot>) -> Vec<Producer> {
        let usual = |program, model: &str| Producer { program, model: model.into(), version: String::new() };
        let producer = |slot| match (self.files.iter().find(|file| file.slot() == slot), slot) {
            (Some(file), _) => file.producer.clone(),
            (None, Slot::Mopac) => crate::Mopac::producer(),
            (None, Slot::Aimnet) => usual(Program::Aimnet, "aimnet2_wb97m-d3_ens.jpt"),
            (None, Slot::Residues) => usual(Program::Esm, "facebook/esm2_t12_35M_UR50D"),
        };
        slots.into_iter().map(producer).collect()
    }

    /// Checks that there is a file from each of `producers` and no other, and that each is keyed as `topology`.
    /// # Errors
    /// Fails if a producer's file is missing, or is for another protein or version.
    pub fn supply(&self, producers: &[Producer], topology: &Topology) -> Result<Supplied, Error> {
        let keys = if producers.is_empty() { Vec::new() } else { residue_keys(topology) };
        let missing = |path: &PathBuf| format!("{} does not exist", path.display());
        for producer in producers {
            let cause = match self.files.iter().find(|file| file.slot() == producer.program.slot()) {
                None => Some(self.absent.as_ref().map_or("they were not given".into(), missing)),
                Some(file) if !file.producer.is_same(producer) => {
                    Some(format!("{} holds those of {}", file.name, file.producer))
                }
                Some(file) => file.difference(&keys).map(|what| format!("{} is for {what}", file.name)),
            };
            cause.map_or(Ok(()), |cause| Err(Unfit { producer: producer.clone(), cause }))?;
        }
        if let Some(path) = &self.absent {
            return Err(Error::Io { path: path.clone(), cause: ErrorKind::NotFound.into() });
        }
        match self.files.iter().find(|file| !producers.iter().any(|producer| producer.is_same(&file.producer))) {
            Some(file) => Err(Error::Unread { name: file.name.clone(), producer: file.producer.clone() }),
            None => Ok(Supplied { files: self.files.clone() }),
        }
    }

    /// Whether these are the inputs of `producer` for exactly this conformer.
    pub fn fit(&self, producer: Producer, Conformer { topology, positions, .. }: &Conformer) -> bool {
        self.supply(&[producer], topology).is_ok_and(|supplied| supplied.at(topology, positions, true).is_ok())
    }
}

impl Supplied {
    /// The inputs for a conformation, whose heavy atoms, and `hydrogens` too, must be where they were computed.
    /// # Errors
    /// Fails if the files were computed for other coordinates.
    pub fn at(&self, topology: &Topology, positions: &[DVec3], hydrogens: bool) -> Result<Extras, Error> {
        let mut extras = Extras::default();
        for file in &self.files {
            let moves = topology.atoms().iter().zip(file.positions.iter().zip(positions));
            let mut moves = moves.map(|(atom, (then, now))| (atom, then.distance(*now)));
            if let Some((atom, far)) =
                moves.find(|own| own.1 > SAME_PLACE && (hydrogens || own.0.element != Element::H))
            {
                let (name, id) = (&file.name, &topology.residues()[atom.residue].id);
                let moved = format!("{} of {id} is {far:.2} Å away", atom.name);
                let cause = format!("{name} is for other coordinates: {moved}, and a file serves one frame");
                return Err(Unfit { producer: file.producer.clone(), cause }.into());
            }
            for (all, own) in extras.atoms.iter_mut().zip(&file.values.atoms).filter(|(_, own)| !own.is_empty()) {
                *all = side_by_side(&[all, own], positions.len());
            }
            extras.pairs.extend_from_slice(&file.values.pairs);
            extras.residues.extend_from_slice(&file.values.residues);
        }
        Ok(extras)
    }
}

impl InputFile {
    fn parse(name: &str, bytes: &[u8]) -> Result<Self, Box<dyn std::error::Error>> {
        let (tensors, header) = header::read(bytes)?;
        let producer = header.producer.ok_or("it holds features, from which a helper has yet to make the inputs")?;
        let (keys, slot) = (header.structure, producer.program.slot());
        let mut file = Self { name: name.into(), producer, keys, positions: Vec::new(), values: Extras::default() };
        if slot == Slot::Residues {
            let width = tensors.shape("residues").get(1).copied().unwrap_or_default();
            file.values.residues = tensors.floats("residues", &[file.keys.residues.len(), width])?;
            return Ok(file);
        }
        let atoms = file.keys.residues.iter().map(|residue| residue.atoms.split(' ').count()).sum();
        let point = |point: &[f32; 3]| DVec3::from(point.map(f64::from));
        file.positions = tensors.floats("positions", &[atoms, 3])?.as_chunks().0.iter().map(point).collect();
        for rank in (0..3).filter(|&rank| slot.channels()[rank] > 0) {
            file.values.atoms[rank] = tensors.floats(RANKS[rank], &slot.shape(atoms, rank))?;
        }
        if slot == Slot::Mopac {
            file.values.pairs = pairs(&tensors, atoms)?;
        }
        Ok(file)
    }

    fn slot(&self) -> Slot {
        self.producer.program.slot()
    }

    /// How the structure that it was made for differs from the one with these keys.
    fn difference(&self, now: &[ResidueKey]) -> Option<String> {
        let (made_for, then) = (&self.keys.name, &self.keys.residues);
        let differs = |(then, now): (&ResidueKey, &ResidueKey)| {
            if then.name != now.name {
                Some(format!("{made_for}, which has {} where this has {} {}", then.name, now.name, now.id))
            } else if (then.chain, then.missing > 0) != (now.chain, now.missing > 0) {
                Some(format!("{made_for}, whose chain breaks differently at {}", now.id))
            } else {
                let other_atoms = self.slot() != Slot::Residues && then.atoms != now.atoms;
                other_atoms.then(|| format!("{made_for} with other atoms or protons in {} {}", now.name, now.id))
            }
        };
        let lengths = format!("{made_for}, which has {} residues where this has {}", then.len(), now.len());
        then.iter().zip(now).find_map(differs).or((then.len() != now.len()).then_some(lengths))
    }
}

fn pairs(tensors: &Container, atoms: usize) -> Result<Vec<ElectronicPair>, Box<dyn std::error::Error>> {
    let count = tensors.shape("pairs").first().copied().unwrap_or_default();
    let ends = tensors.indices("pairs", &[count, 2], atoms)?;
    let descriptors = tensors.floats("pair_descriptors", &[count, PAIR_EDGE_DESCRIPTORS])?;
    let blocks = tensors.floats("pair_blocks", &[count, 16])?;
    let rows = ends.as_chunks::<2>().0.iter().zip(descriptors.as_chunks().0).zip(blocks.as_chunks().0);
    let pairs: Vec<_> = rows
        .map(|((&[sender, receiver], &descriptors), &block)| ElectronicPair { receiver, sender, descriptors, block })
        .collect();
    if pairs.iter().any(|pair| pair.sender == pair.receiver)
        || !pairs.is_sorted_by(|a, b| (a.receiver, a.sender) < (b.receiver, b.sender))
    {
        return Err("its pairs are not distinct atoms, in the order of receivers and then senders".into());
    }
    Ok(pairs)
}
