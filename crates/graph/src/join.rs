//! Several conformations as one, whose parts have no edges between them. A GPU needs that much work at once.

use crate::{ElectronicPair, ModelBatch, NeighbourGraph};

impl ModelBatch {
    /// Puts the atoms and residues of `other` after its own.
    pub fn append(&mut self, other: Self) {
        let Self { measurements, graph, extras } = other;
        let atoms = self.measurements.scalars.len();
        self.measurements.scalars.extend(measurements.scalars);
        self.measurements.fields.extend(measurements.fields);
        self.measurements.dihedrals.extend(measurements.dihedrals);
        self.measurements.context.extend(measurements.context);
        self.measurements
            .bond_frames
            .0
            .iter_mut()
            .zip(measurements.bond_frames.0)
            .for_each(|(own, new)| own.extend(new));
        self.extras.atoms.iter_mut().zip(extras.atoms).for_each(|(own, new)| own.extend(new));
        self.extras.residues.extend(extras.residues);
        let moved = |pair: ElectronicPair| ElectronicPair {
            receiver: pair.receiver + atoms,
            sender: pair.sender + atoms,
            ..pair
        };
        self.extras.pairs.extend(extras.pairs.into_iter().map(moved));
        if let (Some(own), Some(NeighbourGraph { offsets, senders, vectors, weights, kinds })) =
            (&mut self.graph, graph)
        {
            let edges = own.senders.len() as u32;
            own.offsets.extend(offsets.iter().skip(1).map(|offset| offset + edges));
            own.senders.extend(senders.iter().map(|sender| sender + atoms as u32));
            own.vectors.extend(vectors);
            own.weights.extend(weights);
            own.kinds.extend(kinds);
        }
    }
}
