//! What phosphates, ethers and metal ions do to a proton, beyond what a network sees.
//!
//! A network takes a phosphate for a carboxylate, an ether for a hydroxyl and a metal for an ammonium, since it has
//! learned of few. The factors were fitted to the lists of proteins that bind them.

use nmr_molecule::geometry::fade;
use nmr_molecule::{DVec3, Element, Grid, Hetero, HeteroAtom, add_slopes};

/// In ppm: the shift of an N–H that points at an oxygen 2 Å away, if that ends a phosphate and if it joins two atoms.
const OXYGEN: [f64; 2] = [0.55, -2.0];
/// In Å: the distance under which that levels off, and where it starts to fade and is gone.
const CLOSEST: f64 = 1.6;
const BOND: [f64; 2] = [2.7, 3.6];
/// In ppm times Å²: the shift of an N–H and of a C–H that point at a metal.
const METAL: [f64; 2] = [-0.9, 1.5];
/// In Å: where a metal's field starts to fade, and where it is gone.
const REACH: [f64; 2] = [7.0, 12.0];

/// Those oxygens and the metals of one conformation.
pub(crate) struct Charges {
    oxygens: [Grid; 2],
    metals: Grid,
}

impl Charges {
    pub fn new(hetero: &Hetero, positions: &[DVec3]) -> Option<Self> {
        let partners = |own: &HeteroAtom| {
            let covalent = own.bonded.iter().map(|&other| &hetero.atoms[other]).filter(|other| !other.is_metal());
            covalent.filter(|_| own.element == "O").collect::<Vec<_>>()
        };
        let grid = |test: &dyn Fn(&HeteroAtom) -> bool, reach| {
            Grid::new(positions.iter().copied().enumerate().filter(|own| test(&hetero.atoms[own.0])), reach)
        };
        (!positions.is_empty()).then(|| Self {
            oxygens: [
                grid(&|own| matches!(partners(own)[..], [only] if only.element == "P"), BOND[1]),
                grid(&|own| partners(own).len() == 2, BOND[1]),
            ],
            metals: grid(&HeteroAtom::is_metal, REACH[1]),
        })
    }

    /// Visits each hetero atom that moves a proton on this element. It comes with its offset, and with its shift as a
    /// function of the distance and of the cosine between the proton's bond and that offset.
    fn for_each_term(
        &self,
        proton: DVec3,
        element: Element,
        mut visit: impl FnMut(usize, DVec3, &dyn Fn(f64, f64) -> f64),
    ) {
        for (oxygens, factor) in self.oxygens.iter().zip(OXYGEN).filter(|_| element == Element::N) {
            let nearness =
                |distance: f64| 8.0 / distance.powi(3).hypot(CLOSEST.powi(3)) * fade(distance, BOND[0], BOND[1]);
            let shift = |distance, cosine: f64| factor * cosine.max(0.0) * nearness(distance);
            oxygens.for_each_near(proton, BOND[1], |atom, offset| visit(atom, offset, &shift));
        }
        let factor = METAL[usize::from(element == Element::C)];
        let shift = |distance: f64, cosine| {
            factor * cosine / (distance * distance).max(4.0) * fade(distance, REACH[0], REACH[1])
        };
        self.metals.for_each_near(proton, REACH[1], |atom, offset| visit(atom, offset, &shift));
    }

    /// In ppm, for a proton whose carrier has this element and position.
    pub fn shift(&self, proton: DVec3, (element, carrier): (Element, DVec3)) -> f64 {
        let mut sum = 0.0;
        self.for_each_term(proton, element, |_, offset, shift| sum += at(proton - carrier, offset, shift));
        sum
    }

    /// Adds the slopes of `upstream` times that shift to `hetero`, and gives those by the proton and by its carrier.
    pub fn add_slopes(
        &self,
        proton: DVec3,
        (element, carrier): (Element, DVec3),
        upstream: f64,
        hetero: &mut [DVec3],
    ) -> [DVec3; 2] {
        let mut slopes = [DVec3::ZERO; 3];
        self.for_each_term(proton, element, |atom, offset, shift| {
            let value = |own: &[DVec3]| upstream * at(own[0] - own[1], own[2] - own[0], shift);
            add_slopes(&mut [proton, carrier, proton + offset], &[0, 1, 2], &mut slopes, value);
            hetero[atom] += std::mem::take(&mut slopes[2]);
        });
        [slopes[0], slopes[1]]
    }
}

fn at(bond: DVec3, offset: DVec3, shift: &dyn Fn(f64, f64) -> f64) -> f64 {
    shift(offset.length(), bond.normalize_or_zero().dot(offset.normalize_or_zero()))
}
