//! Which rows each layer of a frame network reads, for some atoms of one topology.

use std::sync::Arc;

use candle_core::{Result, bail};
use nmr_encoder::Picks;
use nmr_graph::Label;
use nmr_inputs::FittedInputs;

use crate::fitted::Labels;
use crate::groups::Group;

/// The labels that a residue reads. Their tables lie one after another.
pub(super) const RESIDUE_LABELS: [Label; 5] =
    [Label::ResidueType, Label::AmberResidue, Label::PreviousResidue, Label::NextResidue, Label::TerminalState];

/// Some atoms, in the order of their groups.
#[derive(Clone, Debug)]
pub(super) struct Sorted {
    pub atoms: Arc<[u32]>,
    /// Where each group ends.
    pub ends: Vec<usize>,
    /// Each one's rows in a table that has one for each residue:atom pair, and then one for each group.
    pub labels: Picks,
}

#[derive(Clone, Debug)]
pub(crate) struct Layout {
    /// The atoms whose moments are read.
    pub(super) sites: Sorted,
    /// For each residue, the sites of each of its pools.
    pub(super) pools: Picks,
    pub(super) residue_labels: Picks,
    /// For each residue, the one before it, itself, and the one after it.
    pub(super) windows: Picks,
    /// For each residue, the only row of a table.
    pub(super) bias: Picks,
    /// The atoms that are asked for, and for each its site and its residue.
    pub(super) read: Sorted,
    pub(super) read_sites: Arc<[u32]>,
    pub(super) read_residues: Arc<[u32]>,
    /// For each of them in ascending order, its place in `read`, and its residue:atom pair.
    pub(super) places: Picks,
    pub(super) pairs: Picks,
}

impl Sorted {
    fn new(labels: &Labels, pairs: usize, groups: usize, atoms: impl Iterator<Item = usize>) -> Self {
        let mut members = vec![Vec::new(); groups];
        for (atom, group) in atoms.filter_map(|atom| Some((atom as u32, labels.groups[atom]? as usize))) {
            members.get_mut(group).into_iter().for_each(|own| own.push(atom));
        }
        let ends = (1..=groups).map(|count| members[..count].iter().map(Vec::len).sum()).collect();
        let rows = members.iter().enumerate().flat_map(|(group, atoms)| {
            atoms.iter().map(move |&atom| [labels.rows.pairs[atom as usize], (pairs + group) as u32])
        });
        Self { labels: Picks::new(rows), atoms: members.concat().into(), ends }
    }

    /// For each of this many atoms, its place if it has one.
    fn places(&self, atoms: usize) -> Vec<u32> {
        let mut places = vec![0; atoms];
        (0..).zip(&*self.atoms).for_each(|(place, &atom)| places[atom as usize] = place);
        places
    }
}

impl Layout {
    /// `atoms` are in ascending order.
    pub fn new(inputs: &FittedInputs, labels: &Labels, atoms: &[usize]) -> Result<Self> {
        let (pairs, count, residues) = (inputs.rows(Label::Pair), labels.groups.len(), &labels.rows.residues);
        let pool = |atom: usize| labels.groups[atom].and_then(Group::pool);
        let is_site = |atom: &usize| pool(*atom).is_some() || atoms.binary_search(atom).is_ok();
        let sites = Sorted::new(labels, pairs, Group::COUNT, (0..count).filter(is_site));
        let read = Sorted::new(labels, pairs, Group::WITH_SHIFTS, atoms.iter().copied());
        if read.atoms.len() != atoms.len() {
            bail!("shifts were asked for an atom that is not the protein's H, C or N");
        }
        let (site_places, read_places) = (sites.places(count), read.places(count));

        let mut pools = vec![Vec::new(); labels.neighbours.len() * Group::POOLS];
        for (atom, pool) in (0..count).filter_map(|atom| Some((atom, pool(atom)?))) {
            pools[residues[atom] as usize * Group::POOLS + pool].push(site_places[atom]);
        }
        let means = pools.iter().map(|sites| sites.iter().map(|&site| (site, (sites.len() as f32).recip())));

        let (mut rows, mut first) = (vec![[0; RESIDUE_LABELS.len()]; labels.neighbours.len()], 0);
        for (column, label) in RESIDUE_LABELS.into_iter().enumerate() {
            // A residue has the labels of its first atom.
            for (&residue, row) in residues.iter().zip(labels.rows.tables[label as usize].to_vec1::<u32>()?).rev() {
                rows[residue as usize][column] = first + row;
            }
            first += inputs.rows(label) as u32;
        }
        let windows = (0..).zip(&labels.neighbours).flat_map(|(own, &[before, after])| [before, Some(own), after]);
        let of_read = |all: &[u32]| read.atoms.iter().map(|&atom| all[atom as usize]).collect::<Arc<[_]>>();
        Ok(Self {
            pools: Picks::weighted(means),
            bias: Picks::new(rows.iter().map(|_| [0])),
            residue_labels: Picks::new(rows),
            windows: Picks::new(windows),
            read_sites: of_read(&site_places),
            read_residues: of_read(residues),
            pairs: Picks::new(atoms.iter().map(|&atom| [labels.rows.pairs[atom]])),
            places: Picks::new(atoms.iter().map(|&atom| [read_places[atom]])),
            sites,
            read,
        })
    }
}
