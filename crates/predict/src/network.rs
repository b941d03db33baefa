//! What the run over frames needs of a model, whether it gives shifts or tensors.

use nmr_extras::Supplied;
use nmr_graph::{Featuriser, ModelBatch, Producer};
use nmr_molecule::{Conformation, Flags, Frame, Note, Protein, SmolStr, Topology};

use crate::{Device, Error};

/// Chains that are predicted together.
pub(crate) struct Part<Plan> {
    pub protein: Protein,
    pub featuriser: Featuriser,
    pub supplied: Supplied,
    pub plan: Plan,
    /// The atoms that get rows, in ascending order.
    pub atoms: Vec<usize>,
}

pub(crate) trait Network: Sync {
    /// The numbers that it gives for an atom. The spread over frames is that of the first.
    const WIDTH: usize;
    /// What it works out once for a protein.
    type Plan: Send + Sync;

    fn featuriser(&self, topology: &Topology) -> Featuriser;

    fn producers(&self) -> &[Producer];

    fn device(&self) -> &Device;

    /// The plan, and those of the `wanted` atoms that can be predicted, in ascending order.
    fn plan(
        &self,
        protein: &Protein,
        first: Shot,
        wanted: impl Fn(usize) -> bool,
    ) -> Result<(Self::Plan, Vec<usize>), Error>;

    /// What the user should know of a plan.
    fn notes(_: &Self::Plan) -> &[Note] {
        &[]
    }

    /// An atom's name in the file, where its row belongs to one record there.
    fn listed_name(_: &Part<Self::Plan>, _atom: usize) -> Option<SmolStr> {
        None
    }

    /// The values and flags of the part's atoms in each frame. `first` is the plan for the same chains in the
    /// structure's first model. There is one frame, unless the device joins them.
    fn predict(&self, part: &Part<Self::Plan>, first: &Self::Plan, frames: &[Shot]) -> Result<Vec<Values>, Error>;
}

/// A frame, and what messages call it.
#[derive(Clone, Copy)]
pub(crate) struct Shot<'a> {
    pub frame: &'a Frame,
    pub place: &'a str,
}

/// Several frames' batches as one, and each frame's `atoms` as atoms of that.
pub(crate) fn join<'a>(
    frames: impl IntoIterator<Item = (ModelBatch, &'a [usize])>,
) -> Option<(ModelBatch, Vec<usize>)> {
    frames.into_iter().map(|(batch, atoms)| (batch, atoms.to_vec())).reduce(|(mut all, mut atoms), (batch, more)| {
        atoms.extend(more.iter().map(|atom| atom + all.measurements.scalars.len()));
        all.append(batch);
        (all, atoms)
    })
}

/// The results of one frame.
#[derive(Clone, Default)]
pub(crate) struct Values {
    /// [`Network::WIDTH`] for each atom. They are NaN for one that is left out of the frame.
    pub numbers: Vec<f64>,
    pub flags: Vec<Flags>,
    /// How many of the numbers are NaN for that reason.
    left_out: usize,
    /// A bond that is broken in the frame, in words.
    pub broken_bond: Option<String>,
}

impl Values {
    /// With no atoms yet.
    pub(crate) fn of(topology: &Topology, conformation: &Conformation) -> Self {
        let describe = |&[a, b]: &[usize; 2]| {
            let name = |atom: usize| format!("{} {}", topology.residue_of(atom).id, topology.atoms()[atom].name);
            let length = conformation.positions[a].distance(conformation.positions[b]);
            format!("{} and {} are {length:.2} Å apart", name(a), name(b))
        };
        Self { broken_bond: conformation.broken_bonds.first().map(describe), ..Self::default() }
    }

    /// Adds an atom, which is left out of the frame if it is `spoiled`.
    pub(crate) fn push<const WIDTH: usize>(&mut self, numbers: [f64; WIDTH], flags: Flags, spoiled: bool) {
        self.numbers.extend(if spoiled { [f64::NAN; WIDTH] } else { numbers });
        self.flags.push(flags);
        self.left_out += if spoiled { WIDTH } else { 0 };
    }

    /// A frame that every one of `atoms` is left out of.
    pub(crate) fn none(atoms: usize, width: usize) -> Self {
        let numbers = vec![f64::NAN; atoms * width];
        Self { left_out: numbers.len(), numbers, flags: vec![Flags::default(); atoms], broken_bond: None }
    }

    pub(crate) fn append(&mut self, other: Self) {
        self.numbers.extend(other.numbers);
        self.flags.extend(other.flags);
        self.left_out += other.left_out;
        self.broken_bond = self.broken_bond.take().or(other.broken_bond);
    }

    /// Whether every atom that is not left out has finite numbers.
    pub(crate) fn is_finite(&self) -> bool {
        self.numbers.iter().filter(|number| !number.is_finite()).count() == self.left_out
    }
}
