//! A prepared protein with its hydrogens where a file of tensors has them.

use nmr_molecule::{AsListed, Conformation, DVec3, Frame, Placing, Protein, SmolStr};
use nmr_units::Shielding;

use crate::Error;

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
    pub conformation: Conformation,
    /// For each atom, the index in the conformation of the one that has its name in the file.
    pub namesakes: Vec<usize>,
    pub as_listed: AsListed,
}

impl Conformed {
    pub(super) fn new(protein: Protein, frame: &Frame, place: &str) -> Result<Self, Error> {
        let refused = nmr_predict::Error::molecule(place);
        let as_listed = AsListed::new(&protein, frame).map_err(&refused)?;
        let listed = as_listed.conformation(&protein, frame, Placing::Exact).map_err(refused)?;
        Ok(Self { protein, conformation: listed.conformation, namesakes: listed.namesakes, as_listed })
    }

    /// An atom under the file's name, with no tensor.
    pub(super) fn record(&self, atom: usize) -> Record {
        let own = &self.protein.topology().atoms()[atom];
        let position = self.conformation.positions[self.namesakes[atom]];
        Record { residue: own.residue, name: own.name.clone(), position, tensor: None }
    }
}
