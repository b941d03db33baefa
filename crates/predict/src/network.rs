//! What the run over frames needs of a model, whether it gives shifts or tensors.

use nmr_extras::Supplied;
use nmr_graph::Featuriser;
use nmr_inputs::FittedInputs;
use nmr_molecule::{Conformation, DVec3, Flags, Frame, Note, Protein, Sample, SmolStr, Topology, View};

use crate::{AnyRow, Device, Error, Row, Site, Support};

/// Chains that are predicted together.
pub struct Part<Plan> {
    pub protein: Protein,
    pub featuriser: Featuriser,
    pub supplied: Supplied,
    pub plan: Plan,
    /// The atoms that get rows, in ascending order.
    pub atoms: Vec<usize>,
}

/// The other names of a row that belongs to one record of the file.
#[derive(Clone, Default)]
pub struct Names {
    /// The record's own.
    pub listed: Option<SmolStr>,
    /// The one that the atom's handedness gives it, which its shift has.
    pub handed: SmolStr,
}

/// One site's result over all frames.
pub struct Mean {
    pub site: Site,
    /// The index of the site's residue, which orders the rows.
    pub residue: usize,
    pub names: Names,
    pub numbers: Vec<f64>,
    /// The standard deviation of the first number.
    pub spread: f64,
    pub frames: usize,
    pub flags: Flags,
    pub position: Option<DVec3>,
    pub support: Support,
}

pub trait Network: Sync {
    /// The numbers that it gives for an atom. The spread over frames is that of the first.
    const WIDTH: usize;
    /// What it works out once for a protein.
    type Plan: Send + Sync;
    type Row: AnyRow;

    /// `shift` is the same atom's row from a shift model, if one runs alongside.
    fn row(mean: Mean, shift: Option<&Row>) -> Self::Row;

    /// Gives the values that are shown for each frame, from an atom's numbers.
    fn frame_values(numbers: &[f64]) -> impl IntoIterator<Item = f64>;

    fn featuriser(&self, topology: &Topology) -> Featuriser;

    fn inputs(&self) -> &FittedInputs;

    fn device(&self) -> &Device;

    /// What it is shown of a structure. Only a model that sees standard states corrects for the sample.
    fn view(&self) -> View {
        self.inputs().view()
    }

    /// The plan, and those of the `wanted` atoms that can be predicted, in ascending order.
    fn plan(
        &self,
        protein: &Protein,
        sample: Sample,
        first: LabelledFrame,
        wanted: impl Fn(usize) -> bool,
    ) -> Result<(Self::Plan, Vec<usize>), Error>;

    /// What the user should know of a plan.
    fn notes(_: &Self::Plan) -> &[Note] {
        &[]
    }

    fn names(_: &Part<Self::Plan>, _atom: usize) -> Names {
        Names::default()
    }

    /// The values and flags of the part's atoms in each frame. `first` is the plan for the same chains in the
    /// structure's first model. There is one frame, unless the device joins them.
    fn predict(
        &self,
        part: &Part<Self::Plan>,
        first: &Self::Plan,
        frames: &[LabelledFrame],
    ) -> Result<Vec<Values>, Error>;
}

/// A frame with the label that error messages use for it.
#[derive(Clone, Copy)]
pub struct LabelledFrame<'a> {
    pub frame: &'a Frame,
    pub place: &'a str,
}

/// The results of one frame.
#[derive(Clone, Default)]
pub struct Values {
    /// [`Network::WIDTH`] for each atom. They are NaN for one that is left out of the frame.
    pub numbers: Vec<f64>,
    pub flags: Vec<Flags>,
    /// Where each atom is, if its rows say that.
    pub positions: Vec<DVec3>,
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
        Self { left_out: numbers.len(), numbers, flags: vec![Flags::default(); atoms], ..Self::default() }
    }

    pub(crate) fn append(&mut self, other: Self) {
        self.numbers.extend(other.numbers);
        self.flags.extend(other.flags);
        self.positions.extend(other.positions);
        self.left_out += other.left_out;
        self.broken_bond = self.broken_bond.take().or(other.broken_bond);
    }

    /// Whether every atom that is not left out has finite numbers.
    pub(crate) fn is_finite(&self) -> bool {
        self.numbers.iter().filter(|number| !number.is_finite()).count() == self.left_out
    }
}
