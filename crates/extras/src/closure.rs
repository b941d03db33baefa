//! Closes a protein's open valences, since quantum chemistry needs a closed shell.

use nmr_molecule::ResidueKind::{Arg, Asp, Cys, Glu, His, Lys, Tyr};
use nmr_molecule::geometry::place;
use nmr_molecule::{DVec3, Element, End, Residue, State};

use crate::Conformer;

/// A hydrogen that the topology lacks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cap {
    pub carrier: usize,
    pub position: DVec3,
}

impl Conformer {
    /// One at each cut end of the backbone, on each neutral acid, and on half of a disulfide.
    pub(crate) fn caps(&self) -> Vec<Cap> {
        let (topology, at, mut caps) = (&self.topology, &self.positions, Vec::new());
        for (index, residue) in topology.residues().iter().enumerate() {
            for (name, length) in [("N", 1.02), ("C", 1.10)] {
                let Some(carrier) = topology.find(index, name) else { continue };
                let atom = &topology.atoms()[carrier];
                if atom.planar && atom.bonded.len() == 2 {
                    let inward: DVec3 = atom.bonded.iter().map(|&k| (at[k] - at[carrier]).normalize_or_zero()).sum();
                    caps.push(Cap { carrier, position: at[carrier] - length * inward.normalize_or_zero() });
                }
            }
            let acids = [
                (residue.after == End::Terminus { charged: false }, ["C", "O", "OXT"]),
                ((residue.kind, residue.state) == (Asp, State::Protonated), ["CG", "OD1", "OD2"]),
                ((residue.kind, residue.state) == (Glu, State::Protonated), ["CD", "OE1", "OE2"]),
            ];
            for [carbon, one, other] in
                acids.iter().filter(|acid| acid.0).flat_map(|acid| topology.find_all(index, acid.1))
            {
                let longer = at[one].distance(at[carbon]) > at[other].distance(at[carbon]);
                let [carrier, bare] = if longer { [one, other] } else { [other, one] };
                let position = place([bare, carbon, carrier].map(|k| at[k]), 0.97, 108f64.to_radians(), 0.0);
                caps.push(Cap { carrier, position });
            }
            if let Some(path @ [.., carrier]) = topology.find_all(index, ["CA", "CB", "SG"])
                && residue.state == State::Disulfide
                && topology.atoms()[carrier].bonded.len() == 1
            {
                let position = place(path.map(|k| at[k]), 1.34, 97f64.to_radians(), std::f64::consts::PI);
                caps.push(Cap { carrier, position });
            }
        }
        caps
    }

    /// With its caps.
    pub(crate) fn charge(&self) -> i32 {
        self.topology.residues().iter().map(formal_charge).sum()
    }
}

/// An arginine is built with all of its protons in any state.
pub(crate) fn formal_charge(residue: &Residue) -> i32 {
    let side_chain = match (residue.kind, residue.state) {
        (Arg, _) | (Lys, State::Standard) | (His, State::Protonated) => 1,
        (Asp | Glu, State::Standard) | (Cys | Tyr, State::Deprotonated) => -1,
        _ => 0,
    };
    let [ammonium, carboxylate] = [residue.before, residue.after].map(|end| end == End::Terminus { charged: true });
    side_chain + i32::from(ammonium) - i32::from(carboxylate)
}

pub(crate) fn atomic_number(element: Element) -> usize {
    [1, 6, 7, 8, 16][element as usize]
}

#[cfg(test)]
mod tests {
    use nmr_formats::{Source, read_structure};
    use nmr_molecule::{Frame, Listing, Ph, Preparation, Protein, Sample};

    use super::*;

    /// Ubiquitin without residues 20 to 22 and 74 to 76.
    fn cut(ph: f64) -> Conformer {
        let structure = read_structure(&Source::Path("../../testdata/1ubi.pdb".into())).unwrap();
        let atoms = structure.listing.atoms.into_iter().zip(structure.frame.unwrap().positions);
        let (atoms, positions) = atoms.filter(|(atom, _)| matches!(atom.residue.number, ..20 | 23..74)).unzip();
        let (listing, frame) = (Listing { atoms, ..Listing::default() }, Frame { positions, cell: None });
        let protein = Protein::prepare(
            listing.into(),
            &frame,
            &Preparation { sample: Sample { ph: Ph::Assumed(ph), ..Sample::default() }, ..Preparation::default() },
        )
        .unwrap();
        Conformer::new("cut", protein.topology().clone(), protein.conformation(&frame).unwrap().positions)
    }

    #[test]
    fn a_cut_protein_has_a_closed_shell_at_any_ph() {
        // Seven lysines, three arginines, one histidine, ten acids, one tyrosine and the amine.
        for (ph, caps, charge) in [(2.0, 13, 12), (7.0, 3, 1), (12.0, 3, -8)] {
            let conformer = cut(ph);
            assert_eq!((conformer.caps().len(), conformer.charge()), (caps, charge));
            let protons: usize = conformer.topology.atoms().iter().map(|atom| atomic_number(atom.element)).sum();
            assert_eq!(((protons + caps) as i32 - charge) % 2, 0);
        }
    }
}
