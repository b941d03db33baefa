//! A topology's labels as rows of one model's tables.

use std::collections::HashMap;

use candle_core::{Device, Result, Tensor};
use nmr_graph::{Chemistry, Label};
use nmr_molecule::Topology;

use crate::FittedInputs;

/// Where each atom of a topology and of its hetero groups stands in the embedding tables.
#[derive(Clone, Debug)]
pub struct LabelRows {
    /// For each table, each atom's row.
    pub tables: Vec<Tensor>,
    /// Each atom's row among the residue:atom pairs.
    pub pairs: Vec<u32>,
    /// Each atom's residue.
    pub residues: Vec<u32>,
    /// Whether that row of the pairs is the atom's own or its nearest standard atom's, and not a mere stand-in.
    pub known: Vec<bool>,
    /// Whether each residue has a category that training never saw.
    pub untrained: Vec<bool>,
}

/// The labels that name the neighbouring residues.
const BESIDE: [Label; 2] = [Label::PreviousResidue, Label::NextResidue];

impl LabelRows {
    /// Gives the rows of this many copies of the topology, one after another.
    /// # Errors
    /// Fails if a tensor cannot be made.
    pub fn repeated(&self, copies: usize) -> Result<Self> {
        let tables = self.tables.iter().map(|table| table.repeat(copies)).collect::<Result<_>>()?;
        let (pairs, known) = (self.pairs.repeat(copies), self.known.repeat(copies));
        let moved = |copy: usize| self.residues.iter().map(move |own| own + (copy * self.untrained.len()) as u32);
        let residues = (0..copies).flat_map(moved).collect();
        Ok(Self { tables, pairs, known, residues, untrained: self.untrained.repeat(copies) })
    }
}

impl FittedInputs {
    fn row_of(&self, label: Label, chemistry: &Chemistry) -> Option<u32> {
        let key = (label, chemistry.category(label));
        self.vocabularies.get(&label)?.row(&key.1).filter(|_| !self.inherited.contains(&key))
    }

    fn look_up(&self, chemistry: &Chemistry) -> [Option<u32>; Label::TABLES.len()] {
        Label::TABLES.map(|table| self.row_of(table.0, chemistry))
    }

    /// The nearest standard atom, for one with a category that training never saw.
    pub fn substitute(&self, chemistry: &Chemistry) -> Option<Chemistry> {
        self.look_up(chemistry).contains(&None).then(|| chemistry.nearest_standard())
    }

    /// Looks up the categories of every atom, or of its substitute. One that is still unknown, as in a model trained
    /// on a few proteins, gets the table's first row.
    /// # Errors
    /// Fails if a tensor cannot be made.
    pub fn label_rows(&self, topology: &Topology) -> Result<LabelRows> {
        let (topology, mut seen) = (topology.with_hetero(), HashMap::new());
        let (mut tables, mut known) = (vec![Vec::new(); Label::TABLES.len()], Vec::new());
        let mut beside = [None; 2];
        let mut untrained = vec![false; topology.residues().len()];
        for (index, atom) in topology.atoms().iter().enumerate() {
            let chemistry = Chemistry::new(topology, index);
            if index == topology.residues()[atom.residue].atoms.start || atom.likeness.is_some() {
                beside = BESIDE.map(|label| self.row_of(label, &chemistry));
            }
            // Few atoms are alike with their neighbouring residues, and most are without them.
            let key = (chemistry.between_glycines(), beside.map(|row| row.is_some()));
            let &mut (mut rows, substituted) = seen.entry(key).or_insert_with(|| {
                let (rows, standard) = (self.look_up(&chemistry), || self.look_up(&chemistry.nearest_standard()));
                if rows.contains(&None) { (standard(), true) } else { (rows, false) }
            });
            BESIDE.into_iter().zip(beside).for_each(|(label, row)| rows[label as usize] = row);
            tables.iter_mut().zip(rows).for_each(|(table, row)| table.push(row.unwrap_or(0)));
            untrained[atom.residue] |= substituted;
            known.push(rows[Label::Pair as usize].is_some());
        }
        let pairs = tables[Label::Pair as usize].clone();
        let tables = tables.into_iter().map(|rows| Tensor::new(rows, &Device::Cpu)).collect::<Result<_>>()?;
        let residues = topology.atoms().iter().map(|atom| atom.residue as u32).collect();
        Ok(LabelRows { pairs, tables, residues, known, untrained })
    }
}
