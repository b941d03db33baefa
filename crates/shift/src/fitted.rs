//! What a shift model needs beside its weights, and what that makes of a topology.

use std::collections::{BTreeMap, BTreeSet};

use candle_core::{Device, Result, Tensor, bail};
use nmr_graph::{Label, Measurements};
use nmr_inputs::{FittedInputs, LabelRows};
use nmr_molecule::{Element, End, Topology, View};
use nmr_units::Normaliser;
use serde::{Deserialize, Serialize};

use crate::Role;
use crate::groups::Group;

/// The vocabularies and normalisers that are fitted to the training data before any weight is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fitted {
    /// The vocabularies and normalisers of the inputs.
    pub inputs: FittedInputs,
    /// The normaliser of each role's shifts, in the order of [`Role::ALL`].
    pub targets: [Normaliser; 9],
    /// The residue:atom pairs that had measured shifts. No other is predicted.
    pub measured_pairs: BTreeSet<String>,
    /// What each role's error bars are multiplied by, so that they hold for proteins that training did not fit.
    pub calibration: BTreeMap<Role, f64>,
    /// The version of the corrections for the sample that were taken out of its labels, if any were.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub corrections: Option<u32>,
}

/// What a model makes of each atom of a topology.
#[derive(Clone, Debug)]
pub struct Labels {
    /// The rows of the embedding tables.
    pub rows: LabelRows,
    /// Each atom's role, if it is the protein's H, C or N.
    pub roles: Vec<Option<Role>>,
    /// Whether each atom could have a shift: it is not in a cap, nor a chain's first N or one of its protons.
    pub observable: Vec<bool>,
    /// The heavy atoms, in ascending order.
    pub(crate) heavy: Vec<u32>,
    /// For each atom, the place in `heavy` of itself or of the atom that carries it.
    pub(crate) carriers: Vec<u32>,
    pub(crate) groups: Vec<Option<Group>>,
    /// For each residue, those that are bonded before it and after it.
    pub(crate) neighbours: Vec<[Option<u32>; 2]>,
}

impl Labels {
    /// Gives the labels of this many copies of the topology, one after another.
    /// # Errors
    /// Fails if a tensor cannot be made.
    pub fn repeated(&self, copies: usize) -> Result<Self> {
        let (roles, observable) = (self.roles.repeat(copies), self.observable.repeat(copies));
        let moved = |own: &[u32], step: usize| {
            (0..copies).flat_map(|copy| own.iter().map(move |index| index + (copy * step) as u32)).collect()
        };
        let (heavy, carriers) = (moved(&self.heavy, self.roles.len()), moved(&self.carriers, self.heavy.len()));
        let firsts = (0..copies).map(|copy| (copy * self.neighbours.len()) as u32);
        let neighbours = firsts.flat_map(|first| self.neighbours.iter().map(move |own| own.map(|k| Some(first + k?))));
        let (groups, neighbours) = (self.groups.repeat(copies), neighbours.collect());
        Ok(Self { rows: self.rows.repeated(copies)?, roles, observable, heavy, carriers, groups, neighbours })
    }

    pub(crate) fn roles_of(&self, atoms: &[usize]) -> Result<Vec<Role>> {
        match atoms.iter().map(|&atom| *self.roles.get(atom)?).collect() {
            Some(roles) if !atoms.is_empty() => Ok(roles),
            _ => bail!("shifts were asked for no atom, or for one that is not H, C or N"),
        }
    }

    /// Each table's rows for some atoms, on the CPU.
    pub(crate) fn tables_of(&self, atoms: &[u32]) -> Result<Vec<Tensor>> {
        let atoms = Tensor::new(atoms, &Device::Cpu)?;
        self.rows.tables.iter().map(|table| table.index_select(&atoms, 0)).collect()
    }
}

impl From<FittedInputs> for Fitted {
    /// Leaves the targets' normalisers for training to set.
    fn from(inputs: FittedInputs) -> Self {
        let (measured_pairs, calibration) = Default::default();
        Self { inputs, targets: [Normaliser::IDENTITY; 9], measured_pairs, calibration, corrections: None }
    }
}

impl Fitted {
    /// Fits the vocabularies and the inputs' normalisers.
    pub fn to_inputs(topologies: &[&Topology], measurements: &[&Measurements]) -> Self {
        FittedInputs::new(topologies, measurements).into()
    }

    /// What the model is shown of a structure.
    pub fn view(&self) -> View {
        if self.corrections.is_some() { View::Standard } else { self.inputs.view() }
    }

    /// Looks up every atom's categories and role.
    /// # Errors
    /// Fails if a tensor cannot be made.
    pub fn labels(&self, topology: &Topology) -> Result<Labels> {
        let (rows, topology) = (self.inputs.label_rows(topology)?, topology.with_hetero());
        let roles: Vec<_> = topology.atoms().iter().map(|atom| Role::of_atom(&atom.name)).collect();
        let observable = topology.atoms().iter().enumerate().map(|(index, atom)| {
            let residue = &topology.residues()[atom.residue];
            let amine = matches!(residue.before, End::Terminus { .. }) && matches!(atom.site.as_str(), "N" | "H%");
            rows.known[index] && !amine && !residue.kind.is_cap() && roles[index].is_some()
        });
        let heavy: Vec<_> = topology.heavy_atoms().map(|atom| atom as u32).collect();
        let carriers = topology.atoms().iter().enumerate().map(|(index, atom)| {
            let carrier = atom.parent.filter(|_| atom.element == Element::H).unwrap_or(index);
            heavy.partition_point(|&own| (own as usize) < carrier) as u32
        });
        let groups = (0..roles.len()).map(|atom| Group::of(topology, atom)).collect();
        let ends = topology.residues().iter().map(|own| [own.before, own.after]);
        let neighbours = ends.map(|ends| ends.map(|end| end.residue().map(|own| own as u32))).collect();
        Ok(Labels {
            observable: observable.collect(),
            carriers: carriers.collect(),
            heavy,
            rows,
            roles,
            groups,
            neighbours,
        })
    }

    /// Lists the atoms whose shifts the model was trained to predict, in ascending order.
    pub fn predicted_atoms(&self, Labels { rows, observable, .. }: &Labels) -> Vec<usize> {
        let pairs = self.inputs.categories(Label::Pair);
        let measured: Vec<_> = pairs.iter().map(|pair| self.measured_pairs.contains(pair)).collect();
        (0..observable.len())
            .filter(|&atom| observable[atom] && measured.get(rows.pairs[atom] as usize) == Some(&true))
            .collect()
    }
}
