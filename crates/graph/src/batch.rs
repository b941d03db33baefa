//! The inputs of a network for one conformation.

use crate::{Block, Contacts, ElectronicPair, Extras, NeighbourGraph, Values};

/// The values of some blocks in one conformation.
#[derive(Clone, Debug, Default)]
pub struct Measurements {
    /// The number of atoms. Row i of a block of atoms is atom i of the topology.
    pub atoms: usize,
    /// The number of residues.
    pub residues: usize,
    /// Each block with its values.
    pub blocks: Vec<(&'static Block, Values)>,
}

impl Measurements {
    /// Gives the values of a block's column, row by row and within a row component by component.
    pub fn column(&self, block: &str, name: &str) -> Option<impl Iterator<Item = f32> + Clone> {
        let (block, values) = self.blocks.iter().find(|own| own.0.name == block)?;
        (0..3).find_map(|rank| {
            let columns = block.measured(rank);
            let place = columns.iter().position(|column| column.name == name)?;
            Some(values[rank].iter().skip(place).step_by(columns.len()).copied())
        })
    }
}

/// Everything that a network reads of one conformation, apart from the labels.
#[derive(Clone, Debug, Default)]
pub struct ModelBatch {
    /// The values of the blocks.
    pub measurements: Measurements,
    /// The graph, for a model with an encoder.
    pub graph: Option<NeighbourGraph>,
    /// The contacts between residues. There are none unless the block `residue_contacts` is read.
    pub contacts: Contacts,
    /// What other programs computed. It is empty for a model that reads the structure alone.
    pub extras: Extras,
}

impl ModelBatch {
    /// Several frames' batches as one, and each frame's atoms as atoms of that.
    pub fn join<'a>(frames: impl IntoIterator<Item = (Self, &'a [usize])>) -> (Self, Vec<usize>) {
        let joined = frames.into_iter().map(|(batch, atoms)| (batch, atoms.to_vec())).reduce(
            |(mut all, mut atoms), (batch, more)| {
                atoms.extend(more.iter().map(|atom| atom + all.measurements.atoms));
                all.append(batch);
                (all, atoms)
            },
        );
        joined.unwrap_or_default()
    }

    /// Puts the atoms and residues of `other` after its own, with no edges between them. A GPU needs that much work at once.
    pub fn append(&mut self, Self { measurements, graph, contacts, extras }: Self) {
        self.contacts.append(contacts, self.measurements.residues);
        let atoms = self.measurements.atoms;
        self.measurements.atoms += measurements.atoms;
        self.measurements.residues += measurements.residues;
        let own = self.measurements.blocks.iter_mut().flat_map(|block| &mut block.1).chain(&mut self.extras.atoms);
        let new = measurements.blocks.into_iter().flat_map(|block| block.1).chain(extras.atoms);
        own.zip(new).for_each(|(own, new)| own.extend(new));
        self.extras.residues.extend(extras.residues);
        let moved =
            |own: ElectronicPair| ElectronicPair { receiver: own.receiver + atoms, sender: own.sender + atoms, ..own };
        self.extras.pairs.extend(extras.pairs.into_iter().map(moved));
        if let (Some(own), Some(new)) = (&mut self.graph, graph) {
            let edges = own.senders.len() as u32;
            own.offsets.extend(new.offsets.iter().skip(1).map(|offset| offset + edges));
            own.senders.extend(new.senders.iter().map(|sender| sender + atoms as u32));
            own.vectors.extend(new.vectors);
            own.weights.extend(new.weights);
            own.kinds.extend(new.kinds);
        }
    }
}

/// Joins matrices that each have `rows` rows into one, side by side.
pub fn side_by_side(parts: &[&[f32]], rows: usize) -> Vec<f32> {
    let width = |length: usize| length / rows.max(1);
    let (mut joined, mut start) = (vec![0.0; parts.iter().map(|part| part.len()).sum()], 0);
    let stride = width(joined.len());
    for part in parts.iter().filter(|part| width(part.len()) > 0) {
        for (target, row) in joined[start..].chunks_mut(stride).zip(part.chunks_exact(width(part.len()))) {
            if let [value] = row { target[0] = *value } else { target[..row.len()].copy_from_slice(row) }
        }
        start += width(part.len());
    }
    joined
}
