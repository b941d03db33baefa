//! Chooses the hetero groups that count for some chains in one frame.

use super::elements::is_metal;
use super::{HeteroKind, ListedGroup};
use crate::found::Found;
use crate::grid::PeriodicGrid;
use crate::inspect::TOUCH;
use crate::{Frame, Listing, Note};

/// In Å: a group counts if it is this near to the protein. Most lipids of a membrane are not, and cost no time.
const KEPT: f64 = 12.0;
/// In Å: a group that was left out has an effect once it comes this near.
const FELT: f64 = 9.0;
/// In Å: atoms that are closer are one atom in two copies or conformers.
const OVERLAP: f64 = 1.1;

#[derive(Clone, Debug, Default)]
pub(crate) struct Selection {
    pub groups: Vec<ListedGroup>,
    /// The records of the groups that are too far away to count.
    distant: Vec<usize>,
    pub note: Option<Note>,
}

impl Selection {
    /// The modifications of these residues, and those of the `others` that are near. A metal may act from afar, so it
    /// always counts. A chain that is isolated keeps only the groups that touch it.
    pub(crate) fn new(
        (found, is_isolated): (&[Found], bool),
        others: &[ListedGroup],
        listing: &Listing,
        frame: &Frame,
    ) -> Self {
        let added = |own: &Found| ListedGroup::of_kind(HeteroKind::Modification, &listing.atoms, &own.extra);
        let mut selection = Self { groups: found.iter().filter_map(added).collect(), ..Self::default() };
        if selection.groups.is_empty() && others.is_empty() {
            return selection;
        }
        let protein = || found.iter().flat_map(|own| &own.heavy).map(|atom| (0, frame.positions[atom.1]));
        let grid = PeriodicGrid::new(protein(), if is_isolated { TOUCH } else { KEPT }, frame.cell);
        for group in others {
            let counts = |(record, element): &(usize, crate::SmolStr)| {
                (!is_isolated && is_metal(element)) || grid.any_near(frame.positions[*record], |_, _| true)
            };
            if group.atoms.iter().any(counts) {
                selection.groups.push(group.clone());
            } else if !is_isolated {
                selection.distant.extend(group.atoms.iter().map(|atom| atom.0));
            }
        }

        // The groups are numbered from 1, after the protein.
        let numbered = (1..).zip(&selection.groups);
        let atoms = numbered.flat_map(|(k, own)| own.atoms.iter().map(move |atom| (k, frame.positions[atom.0])));
        let (grid, mut number) = (PeriodicGrid::new(protein().chain(atoms), OVERLAP, frame.cell), 0);
        let overlaps = |group: &mut ListedGroup| {
            number += 1;
            let is_taken = |atom: &&(usize, _)| grid.any_near(frame.positions[atom.0], |other, _| other < number);
            2 * group.atoms.iter().filter(is_taken).count() > group.atoms.len()
        };
        let records = selection.groups.extract_if(.., overlaps).map(|group| &listing.atoms[group.atoms[0].0]);
        let overlapping: Vec<_> = records.map(|atom| (atom.residue.clone(), atom.residue_name.clone())).collect();
        Self { note: (!overlapping.is_empty()).then_some(Note::Overlapping(overlapping)), ..selection }
    }

    /// Whether the groups that were left out are far from the `protein`'s records in another frame too.
    pub(crate) fn holds_in(&self, protein: impl Iterator<Item = usize>, frame: &Frame) -> bool {
        self.distant.is_empty() || {
            let grid = PeriodicGrid::new(protein.map(|record| (0, frame.positions[record])), FELT, frame.cell);
            !self.distant.iter().any(|&record| grid.any_near(frame.positions[record], |_, _| true))
        }
    }
}
