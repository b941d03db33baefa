//! The 35 scalars, 8 applicability values and one vector of each atom.

use std::array::from_fn;
use std::iter::successors;

use nmr_molecule::{DVec3, Element, Residue, Topology};
use rayon::prelude::*;

use crate::BondFrames;
use crate::connectivity::Connectivity;
use crate::context::{CONTEXT, ContextProbes, Known};
use crate::dihedrals::{self, Angles, CHI1, CHI2, OMEGA, PHI, PSI, ROTAMER_DESCRIPTORS, Torsion};
use crate::hydrogen_bonds::{Bonding, Partners};
use crate::surroundings::{Sensors, Surroundings};

/// The scalar measurements: first those of the atom's residue, then the atom's own.
#[rustfmt::skip]
pub const SCALARS: [&str; 35] = [
    "cos phi", "sin phi", "cos psi", "sin psi", "cos chi1", "sin chi1", "cos chi2", "sin chi2",
    "previous cos phi", "previous sin phi", "previous cos psi", "previous sin psi", "previous cos chi1", "previous sin chi1",
    "next cos phi", "next sin phi", "next cos psi", "next sin psi", "next cos chi1", "next sin chi1",
    "NH bond", "CO bond", "previous CO bond", "sin omega", "N-CA-C angle", "order", "near end",
    "own bond", "donor cosine", "acceptor cosine",
    "ring current", "peptide anisotropy", "field along bond", "near atoms", "far atoms",
];
/// The values from 0 to 1 that say which measurements apply. They follow the scalars.
pub const APPLICABILITY: [&str; 8] =
    ["phi", "psi", "chi1", "chi2", "previous chi1", "next chi1", "cis peptide", "own bond"];
/// The scalars and applicability values together.
pub const SCALAR_INPUTS: usize = SCALARS.len() + APPLICABILITY.len();

/// The scalars that a residue's atoms share, and where the applicability values start.
const SHARED: usize = 27;
const APPLIES: usize = SCALARS.len();

/// What is measured on one conformation.
#[derive(Clone, Debug, PartialEq)]
pub struct Measurements {
    /// For each atom, [`SCALARS`] and then [`APPLICABILITY`].
    pub scalars: Vec<[f32; SCALAR_INPUTS]>,
    /// For each atom, the electric field in e/Å².
    pub fields: Vec<[f32; 3]>,
    /// For each residue, the rotamer descriptors of single angles and then of pairs.
    pub dihedrals: Vec<[f32; ROTAMER_DESCRIPTORS]>,
    /// Empty unless the [`Featuriser`](crate::Featuriser) was made to measure them.
    pub bond_frames: BondFrames,
    /// For each residue. Empty unless the [`Featuriser`](crate::Featuriser) was made to measure it.
    pub context: Vec<[f32; CONTEXT]>,
}

#[derive(Clone, Debug)]
struct AtomProbe {
    /// The hydrogens or acceptors whose bonds are this atom's own: itself, or those that it carries.
    bonding: Box<[usize]>,
    /// The bonds, each from and to, whose mean direction the field is projected on.
    axis: Box<[[usize; 2]]>,
}

#[derive(Clone, Debug)]
struct ResidueProbe {
    torsions: [Option<Torsion>; 8],
    neighbours: [Option<usize>; 2],
    backbone: Option<[usize; 3]>,
    nearness_to_end: f64,
}

/// What to measure, for one topology.
#[derive(Clone, Debug)]
pub(crate) struct Instruments {
    atoms: Vec<AtomProbe>,
    residues: Vec<ResidueProbe>,
    partners: Partners,
    sensors: Sensors,
    pub context: Option<ContextProbes>,
}

impl Instruments {
    pub(crate) fn new(topology: &Topology, connectivity: &Connectivity) -> Self {
        Self {
            atoms: (0..topology.atoms().len()).map(|atom| atom_probe(topology, atom)).collect(),
            residues: (0..topology.residues().len()).map(|index| residue_probe(topology, index)).collect(),
            partners: Partners::new(topology),
            sensors: Sensors::new(topology, connectivity),
            context: None,
        }
    }

    pub(crate) fn measure(&self, connectivity: &Connectivity, positions: &[DVec3]) -> Measurements {
        let (around, bonds) =
            rayon::join(|| self.sensors.measure(connectivity, positions), || self.partners.bonds(positions));
        let measure =
            |probe: &ResidueProbe| probe.torsions.map(|torsion| torsion.map(|atoms| atoms.measure(positions)));
        let angles: Vec<Angles> = self.residues.iter().map(measure).collect();
        let of_residue = |index| self.of_residue(index, positions, &angles, &bonds, &around);
        let shared: Vec<_> = (0..self.residues.len()).map(of_residue).collect();

        let of_atom = |atom: usize| {
            let (probe, Surroundings { field, dipoles, counts, .. }) = (&self.atoms[atom], &around[atom]);
            let directions = probe.axis.iter().map(|&[from, to]| (positions[to] - positions[from]).normalize_or_zero());
            let along_bond = field.dot(directions.sum()) / probe.axis.len().max(1) as f64;
            let ([strength, donor, acceptor], mut values) =
                (self.own_bond(atom, &bonds), shared[connectivity.residue(atom)]);
            let own = [strength, donor, acceptor, dipoles[0], dipoles[1], along_bond, counts[0], counts[1]];
            values[SHARED..APPLIES].copy_from_slice(&own.map(|value| value as f32));
            values[SCALAR_INPUTS - 1] = f32::from(!probe.bonding.is_empty());
            values
        };
        let known = Known { positions, angles: &angles, bonds: &bonds, around: &around };
        Measurements {
            context: self.context.as_ref().map(|probes| probes.measure(known)).unwrap_or_default(),
            scalars: (0..self.atoms.len()).into_par_iter().with_min_len(512).map(of_atom).collect(),
            fields: around.iter().map(|around| around.field.as_vec3().to_array()).collect(),
            dihedrals: angles.iter().map(dihedrals::descriptors).collect(),
            bond_frames: BondFrames::default(),
        }
    }

    fn own_bond(&self, atom: usize, bonds: &[Bonding]) -> [f64; 3] {
        let partners = &self.atoms[atom].bonding;
        from_fn(|k| partners.iter().map(|&partner| bonds[partner].describe()[k] / partners.len() as f64).sum())
    }

    /// The scalars and applicability values that a residue's atoms share, with zeros for each atom's own.
    fn of_residue(
        &self,
        index: usize,
        positions: &[DVec3],
        angles: &[Angles],
        bonds: &[Bonding],
        around: &[Surroundings],
    ) -> [f32; SCALAR_INPUTS] {
        let probe = &self.residues[index];
        let (own, [previous, next]) = (angles[index], probe.neighbours.map(|k| k.map_or([None; 8], |k| angles[k])));
        let torsions = [&own[PHI..=CHI2], &previous[PHI..=CHI1], &next[PHI..=CHI1]].concat();
        let backbone = |residue: Option<usize>| self.residues[residue?].backbone;
        let bond_at =
            |residue, atom: usize| backbone(residue).map_or(0.0, |atoms| self.own_bond(atoms[atom], bonds)[0]);
        let contacts = |residue| backbone(residue).map_or(0.0, |atoms| atoms.iter().map(|&k| around[k].contacts).sum());
        let order = (0.6
            * (contacts(probe.neighbours[0]) + 2.0 * contacts(Some(index)) + contacts(probe.neighbours[1])))
        .tanh();
        let tau = probe.backbone.map_or(111.0, |[n, ca, c]| {
            let cosine = (positions[n] - positions[ca]).normalize().dot((positions[c] - positions[ca]).normalize());
            cosine.clamp(-1.0, 1.0).acos().to_degrees()
        });
        let [cos_omega, sin_omega] = own[OMEGA].unwrap_or([-1.0, 0.0]);

        let mut scalars: Vec<_> = torsions.into_iter().flat_map(Option::unwrap_or_default).collect();
        scalars.extend([bond_at(Some(index), 0), bond_at(Some(index), 2), bond_at(probe.neighbours[0], 2)]);
        // The tails of the angle are faults of a model, or thermal motion in a simulation.
        scalars.extend([sin_omega, ((tau - 111.0) / 10.0).tanh(), order, probe.nearness_to_end]);
        let defined = [own[PHI], own[PSI], own[CHI1], own[CHI2], previous[CHI1], next[CHI1]];
        scalars.resize(APPLIES, 0.0);
        scalars
            .extend(defined.map(|angle| f64::from(angle.is_some())).into_iter().chain([(1.0 + cos_omega) / 2.0, 0.0]));
        from_fn(|k| scalars[k] as f32)
    }
}

fn atom_probe(topology: &Topology, index: usize) -> AtomProbe {
    let (atoms, atom) = (topology.atoms(), &topology.atoms()[index]);
    let is_outer = |&other: &usize| atoms[other].bonded.len() == 1 && atoms[other].element != Element::S;
    let outer: Vec<_> = atom.bonded.iter().copied().filter(is_outer).collect();
    let axis = match atom.parent {
        Some(parent) if atom.bonded.len() == 1 => [[parent, index]].into(),
        _ => outer.iter().map(|&other| [index, other]).collect(),
    };
    let bare_ring_nitrogen = atom.element == Element::N && atom.parent.is_some() && outer.is_empty();
    let itself = matches!(atom.element, Element::H | Element::O) || bare_ring_nitrogen;
    AtomProbe { bonding: if itself { [index].into() } else { outer.into() }, axis }
}

fn residue_probe(topology: &Topology, index: usize) -> ResidueProbe {
    let residues = topology.residues();
    let to_end =
        |step: fn(&Residue) -> Option<usize>| successors(Some(index), |&k| step(&residues[k])).take(13).count() - 1;
    let nearest_end = to_end(|residue| residue.before.residue()).min(to_end(|residue| residue.after.residue()));
    ResidueProbe {
        torsions: Torsion::of_residue(topology, index),
        neighbours: [residues[index].before.residue(), residues[index].after.residue()],
        backbone: topology.find_all(index, ["N", "CA", "C"]),
        nearness_to_end: (-(nearest_end as f64) / 2.5).exp(),
    }
}
