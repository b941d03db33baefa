//! Joins a protein and its hetero groups into one topology, which is what a network sees.

use std::sync::Arc;

use smol_str::format_smolstr;

use super::likeness::{Arm, Skeleton};
use super::{HeteroAtom, Likeness};
use crate::{Atom, Element, End, Frame, Residue, ResidueKind, State, Topology};

/// The heavy atoms of the largest side chain. A group that is no larger, and is bonded to a residue, is part of that.
const LARGEST_SIDE_CHAIN: usize = 10;

/// Gives a topology its complex. `sources` and `records` have the record of each protein atom and each hetero atom.
pub(crate) fn add_complex(protein: &mut Topology, sources: &[Option<usize>], records: &[usize], frame: &Frame) {
    let hetero = &protein.hetero;
    let arms = |(atom, &record): (&HeteroAtom, &usize)| {
        let arm = |other, element, to| Arm { other, element, vector: frame.offset(record, to) };
        let others = atom.bonded.iter().filter(|&&other| !hetero.atoms[other].is_metal());
        let own = others.map(|&other| arm(Some(other), hetero.atoms[other].element.as_str(), records[other]));
        let to_protein = atom.bonded_to_protein.iter();
        let to_protein = to_protein.filter_map(|&k| Some(arm(None, protein.atoms[k].element.symbol(), sources[k]?)));
        own.chain(to_protein).filter(|_| !atom.is_metal()).collect()
    };
    let skeleton = Skeleton::new(hetero, hetero.atoms.iter().zip(records).map(arms).collect());
    let (mut complex, mut places) = (protein.clone(), Vec::new());
    let first_chain = protein.residues.iter().map(|residue| residue.chain + 1).max().unwrap_or_default();
    for (number, group) in hetero.groups.iter().enumerate() {
        let (residue, first) = (complex.residues.len(), complex.atoms.len());
        let covalent = hetero.atoms[group.atoms.clone()].iter().filter(|atom| !atom.is_metal());
        let anchor = covalent.flat_map(|atom| &atom.bonded_to_protein).next();
        let anchor = anchor.filter(|_| group.atoms.len() <= LARGEST_SIDE_CHAIN);
        let host = anchor.map_or(residue, |&atom| protein.atoms[atom].residue);
        let mut add = |likeness: Likeness, planar: bool, parent: Option<usize>| {
            // No search for a backbone atom or for an atom's equivalents finds such a name.
            let (name, element) = (format_smolstr!("*{}", complex.atoms.len()), Element::of_name(likeness.site));
            let (site, likeness, bonded) = (name.clone(), Some(likeness.into()), Vec::new());
            complex.atoms.push(Atom { name, site, element, residue, parent, planar, bonded, likeness });
            parent.into_iter().for_each(|carrier| complex.bond(carrier, complex.atoms.len() - 1));
        };
        let described: Vec<_> = group.atoms.clone().map(|atom| skeleton.describe(atom)).collect();
        described.iter().for_each(|&(planar, _, model)| add(Likeness::new(model, None, host), planar, None));
        for (carrier, &(_, hydrogens, model)) in (first..).zip(&described) {
            (0..hydrogens).for_each(|number| add(Likeness::new(model, Some(number), host), false, Some(carrier)));
        }
        places.extend(first..first + described.len());
        complex.residues.push(Residue {
            id: group.id.clone(),
            kind: ResidueKind::Gly,
            state: State::Standard,
            chain: first_chain + number,
            before: End::Open,
            after: End::Open,
            atoms: first..complex.atoms.len(),
        });
    }
    for (atom, &place) in hetero.atoms.iter().zip(&places).filter(|(atom, _)| !atom.is_metal()) {
        let others = atom.bonded.iter().filter(|&&other| !hetero.atoms[other].is_metal()).map(|&other| places[other]);
        let others: Vec<_> = atom.bonded_to_protein.iter().copied().chain(others).collect();
        others.iter().filter(|&&other| other < place).for_each(|&other| complex.bond(other, place));
        complex.atoms[place].parent = others.first().copied();
    }
    for topology in [&mut complex, protein] {
        topology.hetero.atoms.iter_mut().zip(&places).for_each(|(atom, &place)| atom.place = Some(place));
    }
    protein.complex = Some(Arc::new(complex));
}
