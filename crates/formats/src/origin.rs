//! What a header says of where its coordinates came from.

use nmr_molecule::Origin;

use crate::field::mentions;

/// Programs that put pLDDT in the B-factor column, and the score itself.
const PREDICTORS: [&str; 9] =
    ["alphafold", "colabfold", "esmfold", "openfold", "omegafold", "rosettafold", "boltz-", "chai-1", "plddt"];

/// Parts of the wwPDB's names for experimental methods: those that give a map of the density, and the others.
const DENSITY_METHODS: [&str; 3] = ["diffraction", "microscopy", "crystallography"];
const SOLUTION_METHODS: [&str; 5] = ["nmr", "scattering", "epr", "infrared", "fluorescence"];

/// Predictors name themselves in a title or a short remark. Stopping here bounds the time spent on a huge header.
const SEARCHED_BYTES: usize = 1 << 18;

/// The evidence that a header has given so far.
#[derive(Default)]
pub(crate) struct Evidence {
    /// A method that gives a map, or a resolution.
    pub density: bool,
    solution: bool,
    pub prediction: bool,
    pub fractional_frame: bool,
    /// A space group other than P 1.
    symmetry: bool,
    searched: usize,
}

impl Evidence {
    /// Notes the stated method. A theoretical model says nothing: MODELLER's B-factors are no pLDDT.
    pub fn note_method(&mut self, text: &[u8]) {
        if self.may_search(text) {
            self.density |= DENSITY_METHODS.iter().any(|method| mentions(text, method));
            self.solution |= SOLUTION_METHODS.iter().any(|method| mentions(text, method));
        }
    }

    /// Notes a title, a remark or a program's name.
    pub fn note_prose(&mut self, text: &[u8]) {
        self.prediction |= self.may_search(text) && PREDICTORS.iter().any(|name| mentions(text, name));
    }

    fn may_search(&mut self, text: &[u8]) -> bool {
        self.searched = self.searched.saturating_add(text.len());
        self.searched <= SEARCHED_BYTES
    }

    /// Notes a Hermann–Mauguin symbol. Simulation programs write P 1 or nothing.
    pub fn note_space_group(&mut self, symbol: &[u8]) {
        let letters = symbol.iter().filter(|byte| !byte.is_ascii_whitespace()).map(u8::to_ascii_uppercase);
        self.symmetry |= !symbol.trim_ascii().is_empty() && !letters.eq(*b"P1");
    }

    /// An experiment comes first, since many name AlphaFold as their starting model.
    pub fn origin(&self) -> Origin {
        match (self.density || self.solution, self.prediction) {
            (true, _) => Origin::Experiment,
            (false, true) => Origin::Prediction,
            (false, false) => Origin::Unstated,
        }
    }

    /// Whether a stated cell is a simulation's box, and not a crystal's unit cell or a map's extent.
    pub fn cell_is_a_box(&self) -> bool {
        !(self.density || self.solution || self.symmetry || self.fractional_frame)
    }

    /// Whether the structure is a crystal's or a map's, so that its models may be the copies in an assembly.
    pub fn may_have_copies(&self) -> bool {
        (self.density || self.symmetry) && !self.solution
    }
}
