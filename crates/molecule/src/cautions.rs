//! The flags that hold for whole residues in every frame, with the notes that explain them.

use crate::confidence::CONFIDENT;
use crate::found::Found;
use crate::{Element, End, Flag, Flags, Listing, Note, Residue, Topology};

/// `sources` has the record of each atom, unless it was built.
pub(crate) fn residue_flags(
    topology: &Topology,
    found: &[Found],
    sources: &[Option<usize>],
    listing: &Listing,
) -> (Vec<Flags>, Vec<Note>) {
    let mut flags = vec![Flags::default(); found.len()];
    let (mut modified, mut caps, mut rebuilt) = (Vec::new(), Vec::new(), Vec::new());
    for (index, (residue, found)) in topology.residues.iter().zip(found).enumerate() {
        if found.renamed || !found.extra.is_empty() || !found.substituted.is_empty() || !found.linked.is_empty() {
            flags[index] |= Flag::Modified;
            modified.push((residue.id.clone(), found.record(listing).residue_name.clone(), residue.kind.code()));
        }
        if residue.before == End::Gap || residue.after == End::Gap {
            let beside = [Some(index), residue.before.residue(), residue.after.residue()];
            beside.into_iter().flatten().for_each(|index| flags[index] |= Flag::Gap);
        }
        if found.plddt.is_some_and(|plddt| plddt < CONFIDENT) {
            flags[index] |= Flag::LowPlddt;
        }
        if residue.atoms.clone().any(|atom| sources[atom].is_none() && topology.atoms[atom].element != Element::H) {
            flags[index] |= Flag::Rebuilt;
            rebuilt.push(residue.id.clone());
        }
        caps.extend(residue.kind.is_cap().then(|| (residue.kind.code(), residue.id.clone())));
    }
    let is_gap = |[a, b]: &&[Residue; 2]| a.after == End::Gap && b.before == End::Gap && a.chain == b.chain;
    let gaps: Vec<_> =
        topology.residues.array_windows().filter(is_gap).map(|pair| pair.clone().map(|r| r.id)).collect();
    let notes = [
        (!gaps.is_empty()).then_some(Note::Gaps(gaps)),
        (!modified.is_empty()).then_some(Note::Modified(modified)),
        (!caps.is_empty()).then_some(Note::Caps(caps)),
        (!rebuilt.is_empty()).then_some(Note::Rebuilt(rebuilt)),
    ];
    (flags, notes.into_iter().flatten().collect())
}
