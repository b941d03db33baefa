//! A topology's labels as rows of one model's tables.

use std::collections::HashMap;

use candle_core::{Device, Result, Tensor};
use nmr_graph::{Chemistry, Label};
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

impl Fitted {
    /// Looks up every atom's categories.
    ///
    /// An atom with one that training never saw is taken as its nearest standard atom. Where even that was never
    /// seen, as in a model trained on a few proteins, it gets the table's commonest category.
    pub fn labels(&self, topology: &Topology) -> Result<Labels> {
        let look_up = |chemistry: &Chemistry| {
            Label::TABLES.map(|(label, ..)| self.vocabularies.get(&label)?.row(&chemistry.category(label)))
        };
        let mut known = HashMap::new();
        let mut tables = vec![Vec::new(); Label::TABLES.len()];
        let mut untrained = vec![false; topology.residues().len()];
        let mut observable = Vec::new();
        for (index, atom) in topology.atoms().iter().enumerate() {
            let &mut (rows, exact) = known.entry(Chemistry::new(topology, index)).or_insert_with_key(|chemistry| {
                let rows = look_up(chemistry);
                if rows.contains(&None) { (look_up(&chemistry.nearest_standard()), false) } else { (rows, true) }
            });
            tables.iter_mut().zip(rows).for_each(|(table, row)| table.push(row.unwrap_or(0)));
            untrained[atom.residue] |= !exact;
            let residue = topology.residue_of(index);
            let amine = matches!(residue.before, End::Terminus { .. }) && matches!(atom.site.as_str(), "N" | "H%");
            let has_pair = rows[Label::Pair as usize].is_some();
            observable.push(has_pair && !amine && !residue.kind.is_cap() && Role::of_atom(&atom.name).is_some());
        }
        Ok(Labels {
            pairs: tables[Label::Pair as usize].clone(),
            tables: tables.into_iter().map(|rows| Tensor::new(rows, &Device::Cpu)).collect::<Result<_>>()?,
            residues: topology.atoms().iter().map(|atom| atom.residue as u32).collect(),
            roles: topology.atoms().iter().map(|atom| Role::of_atom(&atom.name)).collect(),
            observable,
            untrained,
        })
    }

    /// The atoms whose shifts the model was trained to predict, in ascending order.
    pub fn predicted_atoms(&self, labels: &Labels) -> Vec<usize> {
        let pairs = self.vocabularies.get(&Label::Pair).map_or(&[][..], |vocabulary| vocabulary.categories());
        let measured: Vec<_> = pairs.iter().map(|pair| self.measured_pairs.contains(pair)).collect();
        let predicted =
            |&atom: &usize| labels.observable[atom] && measured.get(labels.pairs[atom] as usize) == Some(&true);
        (0..labels.pairs.len()).filter(predicted).collect()
    }
}
