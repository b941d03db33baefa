//! What the run over frames needs of a model, whether it gives shifts or tensors.

use nmr_graph::Featuriser;
use nmr_inputs::EncoderSettings;
use nmr_molecule::{Flags, Frame, Note, Protein, SmolStr};

use crate::Error;

/// Chains that are predicted together.
pub(crate) struct Part<Plan> {
    pub protein: Protein,
    pub featuriser: Featuriser,
    pub plan: Plan,
    /// The atoms that get rows, in ascending order.
    pub atoms: Vec<usize>,
}

pub(crate) trait Network: Sync {
    /// The numbers that it gives for an atom. The spread over frames is that of the first.
    const WIDTH: usize;
    /// What it works out once for a protein.
    type Plan: Send + Sync;

    fn encoder(&self) -> EncoderSettings;

    /// The plan, and the atoms that can be predicted, in ascending order. `place` names the frame in messages.
    fn plan(&self, protein: &Protein, frame: &Frame, place: &str) -> Result<(Self::Plan, Vec<usize>), Error>;

    /// What the user should know of a plan.
    fn notes(_: &Self::Plan) -> &[Note] {
        &[]
    }

    /// An atom's name in the file, where its row belongs to one record there.
    fn listed_name(_: &Part<Self::Plan>, _atom: usize) -> Option<SmolStr> {
        None
    }

    /// The values and flags of the part's atoms. `first` is the plan for the same chains in the structure's first model.
    fn predict(&self, part: &Part<Self::Plan>, first: &Self::Plan, frame: &Frame, place: &str)
    -> Result<Values, Error>;
}

/// The results of one frame.
#[derive(Default)]
pub(crate) struct Values {
    /// [`Network::WIDTH`] for each atom.
    pub numbers: Vec<f64>,
    pub flags: Vec<Flags>,
}
