//! Decides which metals have unpaired electrons.

use super::{Hetero, HeteroAtom};
use crate::Note;

/// The metals that can have unpaired electrons, with the usual anisotropy of their susceptibility in 10⁻³² m³, and
/// whether they nearly always have them. Where it is near zero, 1 stands for the reach of their line broadening.
#[rustfmt::skip]
const METALS: [(&[&str], f64, bool); 7] = [
    (&["TB", "DY", "HO", "ER", "TM"], 30.0, true),
    (&["CO", "YB"], 7.0, true),
    (&["CE", "PR", "ND", "EU"], 3.0, true),
    (&["MN", "GD", "SM", "CR"], 1.0, true),
    (&["FE", "NI", "RU"], 3.0, false),
    (&["CU"], 1.0, false),
    (&["V", "MO", "W"], 1.0, false),
];
/// That of cobalt or of a middling lanthanide, one of which must have taken the place of a metal such as zinc.
const SUBSTITUTE: f64 = 7.0;

/// Sets each metal's anisotropy, and gives the notes that say so. `stated` is whether the sample is paramagnetic.
pub(crate) fn mark_paramagnetic(Hetero { groups, atoms, .. }: &mut Hetero, stated: bool) -> Vec<Note> {
    let known = |atom: &HeteroAtom| METALS.iter().find(|metals| metals.0.contains(&atom.element.as_str()));
    let has_candidate = atoms.iter().any(|atom| known(atom).is_some());
    let (mut paramagnetic, mut assumed) = (Vec::new(), Vec::new());
    for atom in atoms.iter_mut().filter(|atom| atom.is_metal()) {
        let (group, metal) = (&groups[atom.group], (groups[atom.group].id.clone(), atom.element.clone()));
        // In a molecule, as in a cobalamin, cobalt is mostly the diamagnetic Co(III).
        let is_trivalent = atom.element == "CO" && group.atoms.len() > 1;
        atom.anisotropy = match known(atom) {
            Some(&(_, anisotropy, always)) if stated || (always && !is_trivalent) => anisotropy,
            None if stated && !has_candidate => SUBSTITUTE,
            _ => 0.0,
        };
        if atom.anisotropy > 0.0 {
            paramagnetic.push(metal);
        } else if known(atom).is_some() {
            assumed.push(metal);
        }
    }
    let assumed = (!assumed.is_empty()).then_some(Note::Diamagnetic(assumed));
    assumed
        .into_iter()
        .chain((stated || !paramagnetic.is_empty()).then_some(Note::Paramagnetic(paramagnetic)))
        .collect()
}
