//! The torsions of each residue.

use std::array::from_fn;

use nmr_molecule::geometry::{torsion, torsion_between};
use nmr_molecule::{DVec3, Topology, add_slopes};

/// For each of five χ: the cosine and sine of three harmonics, and a support flag.
pub const SINGLE_DESCRIPTORS: usize = 35;
/// For each of ten pairs of angles: the 16 products of the cosines and sines of two harmonics.
pub const PAIR_DESCRIPTORS: usize = 160;
/// Both together.
pub const ROTAMER_DESCRIPTORS: usize = SINGLE_DESCRIPTORS + PAIR_DESCRIPTORS;

pub(crate) const OMEGA: usize = 0;
pub(crate) const PHI: usize = 1;
pub(crate) const PSI: usize = 2;
pub(crate) const CHI1: usize = 3;
pub(crate) const CHI2: usize = 4;
pub(crate) const CHI3: usize = 5;
pub(crate) const CHI4: usize = 6;

/// The cosine and sine of ω, φ, ψ and χ1 to χ5, where the residue has them. ω is of the bond before the residue.
pub(crate) type Angles = [Option<[f64; 2]>; 8];

/// The torsions of every residue of a topology.
pub(crate) struct Torsions(Vec<[Option<Torsion>; 8]>);

impl Torsions {
    pub(crate) fn new(topology: &Topology) -> Self {
        Self((0..topology.residues().len()).map(|index| Torsion::of_residue(topology, index)).collect())
    }

    pub(crate) fn measure(&self, positions: &[DVec3]) -> Vec<Angles> {
        self.0.iter().map(|own| own.map(|torsion| torsion.map(|atoms| atoms.measure(positions)))).collect()
    }

    /// Adds to `gradient` what follows from the slopes by each residue's angles.
    pub(crate) fn add_slopes(&self, positions: &mut [DVec3], slopes: &[[f64; 8]], gradient: &mut [DVec3]) {
        for (torsion, &slope) in self.0.as_flattened().iter().zip(slopes.as_flattened()) {
            let Some(torsion @ Torsion { path: [a, b, c, d], twin }) = torsion.filter(|_| slope != 0.0) else {
                continue;
            };
            let [cos, sin] = torsion.measure(positions);
            add_slopes(positions, &[a, b, c, d, twin.unwrap_or(d)], gradient, |positions| {
                let [new_cos, new_sin] = torsion.measure(positions);
                slope * (cos * new_sin - sin * new_cos)
            });
        }
    }
}

/// The atoms of a torsion. Where the last has a symmetric twin, the torsion counts double.
#[derive(Clone, Copy, Debug)]
struct Torsion {
    path: [usize; 4],
    twin: Option<usize>,
}

impl Torsion {
    /// Those of a residue, in the order of [`Angles`].
    fn of_residue(topology: &Topology, index: usize) -> [Option<Self>; 8] {
        let residue = &topology.residues()[index];
        let own = |name| topology.find(index, name);
        let before = |name| topology.find(residue.before.residue()?, name);
        let after = |name| topology.find(residue.after.residue()?, name);
        let plain = |[a, b, c, d]: [Option<usize>; 4]| Some(Self { path: [a?, b?, c?, d?], twin: None });
        let names: Vec<_> = residue.kind.torsion_path().collect();
        let mut chis = names.array_windows::<4>().map(|names| {
            let twin = residue.kind.symmetric_pairs().iter().find(|pair| pair[0] == names[3]);
            Some(Self { twin: twin.and_then(|pair| own(pair[1])), ..plain(names.map(own))? })
        });
        from_fn(|angle| match angle {
            OMEGA => plain([before("CA"), before("C"), own("N"), own("CA")]),
            PHI => plain([before("C"), own("N"), own("CA"), own("C")]),
            PSI => plain([own("N"), own("CA"), own("C"), after("N")]),
            _ => chis.next().flatten(),
        })
    }

    fn measure(self, positions: &[DVec3]) -> [f64; 2] {
        let [a, b, c, d] = self.path.map(|atom| positions[atom]);
        match self.twin {
            None => torsion([a, b, c, d]),
            // Exchanging the twins reverses the line between them exactly, however bent their group is.
            Some(twin) => harmonics(torsion_between(a - b, c - b, d - positions[twin]))[1],
        }
    }
}

/// The cosine and sine of once, twice and three times an angle.
pub(crate) fn harmonics([cos, sin]: [f64; 2]) -> [[f64; 2]; 3] {
    let turn = |[c, s]: [f64; 2]| [c * cos - s * sin, s * cos + c * sin];
    [[cos, sin], turn([cos, sin]), turn(turn([cos, sin]))]
}

/// The slope by an angle of a function of its cosine and sine.
pub(crate) fn slope_by_angle([cos, sin]: [f64; 2], value: impl Fn([f64; 2]) -> f64) -> f64 {
    nmr_molecule::slope(0.0, |turn| value([cos - turn * sin, sin + turn * cos]))
}
