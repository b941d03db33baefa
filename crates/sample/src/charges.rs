//! What phosphates, ethers and metal ions do to a proton, beyond what a network sees.
//!
//! A network takes a phosphate for a carboxylate, an ether for a hydroxyl and a metal for an ammonium, since it has
//! learned of few. The factors were fitted to the lists of proteins that bind them.

use nmr_molecule::geometry::fade;
use nmr_molecule::{DVec3, Element, Grid, Hetero, HeteroAtom};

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

    /// In ppm, for a proton whose carrier has this element and position.
    pub fn shift(&self, proton: DVec3, (element, carrier): (Element, DVec3)) -> f64 {
        let (bond, mut shift) = ((proton - carrier).normalize_or_zero(), 0.0);
        let cosine = |offset: DVec3| bond.dot(offset.normalize_or_zero());
        for (oxygens, factor) in self.oxygens.iter().zip(OXYGEN).filter(|_| element == Element::N) {
            oxygens.for_each_near(proton, BOND[1], |_, offset| {
                let nearness =
                    8.0 / offset.length().powi(3).hypot(CLOSEST.powi(3)) * fade(offset.length(), BOND[0], BOND[1]);
                shift += factor * cosine(offset).max(0.0) * nearness;
            });
        }
        self.metals.for_each_near(proton, REACH[1], |_, offset| {
            let field = cosine(offset) / offset.length_squared().max(4.0) * fade(offset.length(), REACH[0], REACH[1]);
            shift += METAL[usize::from(element == Element::C)] * field;
        });
        shift
    }
}
