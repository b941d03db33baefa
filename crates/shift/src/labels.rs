//! What a shift model makes of a topology.

use candle_core::{Result, Tensor, bail};
use nmr_graph::Label;
use nmr_inputs::LabelRows;
use nmr_molecule::{End, Topology};

use crate::{Fitted, Role};

/// What a model makes of each atom of a topology.
#[derive(Clone, Debug)]
pub struct Labels {
    /// For each table, each atom's row.
    pub(crate) tables: Vec<Tensor>,
    /// Each atom's row among the residue:atom pairs.
    pub pairs: Vec<u32>,
    pub(crate) residues: Vec<u32>,
    /// Each atom's role, if it is H, C or N.
    pub roles: Vec<Option<Role>>,
    /// Whether each atom could have a shift: it is not in a cap, nor a chain's first N or one of its protons.
    pub observable: Vec<bool>,
    /// Whether each residue has a category that training never saw.
    pub untrained: Vec<bool>,
}

impl Labels {
    /// Those of this many copies of the topology, one after another.
    pub fn repeated(&self, copies: usize) -> Result<Self> {
        let moved =
            |copy: usize| self.residues.iter().map(move |residue| residue + (copy * self.untrained.len()) as u32);
        Ok(Self {
            tables: self.tables.iter().map(|table| table.repeat(copies)).collect::<Result<_>>()?,
            pairs: self.pairs.repeat(copies),
            residues: (0..copies).flat_map(moved).collect(),
            roles: self.roles.repeat(copies),
            observable: self.observable.repeat(copies),
            untrained: self.untrained.repeat(copies),
        })
    }

    pub(crate) fn roles_of(&self, atoms: &[usize]) -> Result<Vec<Role>> {
        match atoms.iter().map(|&atom| *self.roles.get(atom)?).collect() {
            Some(roles) if !atoms.is_empty() => Ok(roles),
            _ => bail!("shifts were asked for no atom, or for one that is not H, C or N"),
        }
    }

    /// Each table's rows for some atoms, on the CPU.
    pub(crate) fn tables_of(&self, atoms: &[u32]) -> Result<Vec<Tensor>> {
        let atoms = Tensor::new(atoms, &candle_core::Device::Cpu)?;
        self.tables.iter().map(|table| table.index_select(&atoms, 0)).collect()
    }
}

impl Fitted {
    /// Looks up every atom's categories and role.
    pub fn labels(&self, topology: &Topology) -> Result<Labels> {
        let LabelRows { tables, pairs, known, untrained } = self.inputs.label_rows(topology)?;
        let observable = topology.atoms().iter().zip(known).map(|(atom, known)| {
            let residue = &topology.residues()[atom.residue];
            let amine = matches!(residue.before, End::Terminus { .. }) && matches!(atom.site.as_str(), "N" | "H%");
            known && !amine && !residue.kind.is_cap() && Role::of_atom(&atom.name).is_some()
        });
        Ok(Labels {
            pairs,
            tables,
            residues: topology.atoms().iter().map(|atom| atom.residue as u32).collect(),
            roles: topology.atoms().iter().map(|atom| Role::of_atom(&atom.name)).collect(),
            observable: observable.collect(),
            untrained,
        })
    }

    /// The atoms whose shifts the model was trained to predict, in ascending order.
    pub fn predicted_atoms(&self, labels: &Labels) -> Vec<usize> {
        let pairs = self.inputs.categories(Label::Pair);
        let measured: Vec<_> = pairs.iter().map(|pair| self.measured_pairs.contains(pair)).collect();
        let predicted =
            |&atom: &usize| labels.observable[atom] && measured.get(labels.pairs[atom] as usize) == Some(&true);
        (0..labels.pairs.len()).filter(predicted).collect()
    }
}
