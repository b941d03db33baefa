//! The conditions of the sample that a prediction is for.

/// The conditions of a sample. One value goes from the command, Python or a training manifest down to the models.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sample {
    /// The pH, which decides the charges.
    pub ph: Ph,
}

/// The sample's pH, and how it ranks against what a file says of its protons.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ph {
    /// It decides only the charges that neither the file's hydrogens nor its residue names give.
    Assumed(f64),
    /// It decides every charge. A neutral histidine still has the file's tautomer.
    Given(f64),
}

impl Default for Ph {
    fn default() -> Self {
        Self::Assumed(7.0)
    }
}

impl Ph {
    /// The number.
    pub fn value(self) -> f64 {
        let (Self::Assumed(value) | Self::Given(value)) = self;
        value
    }

    /// What the file states, unless the pH outranks it.
    pub(crate) fn unless_given<T>(self, stated: Option<T>) -> Option<T> {
        stated.filter(|_| matches!(self, Self::Assumed(_)))
    }
}
