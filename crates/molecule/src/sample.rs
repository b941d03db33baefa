//! The conditions of the sample that a prediction is for.

use serde::{Deserialize, Serialize};

use crate::Error;

/// The conditions of a sample. One value goes from the command, Python or a training manifest down to the models.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    /// The pH, which decides the charges.
    pub ph: Ph,
    /// In K.
    pub temperature: f64,
    /// The share of the hydrogens on carbon that are deuterons. Those that exchange with water are protons.
    pub deuteration: f64,
    /// Whether a metal that can have unpaired electrons does. Some, such as manganese, always count as having them.
    pub paramagnetic: bool,
}

impl Default for Sample {
    fn default() -> Self {
        Self { ph: Ph::default(), temperature: 298.0, deuteration: 0.0, paramagnetic: false }
    }
}

impl Sample {
    /// The conditions that a user gives, and elsewhere the default ones.
    pub fn given(ph: Option<f64>, temperature: Option<f64>, deuteration: Option<f64>) -> Self {
        let usual = Self::default();
        Self {
            ph: ph.map(Ph::Given).unwrap_or_default(),
            temperature: temperature.unwrap_or(usual.temperature),
            deuteration: deuteration.unwrap_or(usual.deuteration),
            ..usual
        }
    }

    /// Checks that a solution can have these conditions.
    /// # Errors
    /// Names the condition that is out of its range.
    pub fn check(&self) -> Result<(), Error> {
        match *self {
            Self { ph, .. } if !(0.0..=14.0).contains(&ph.value()) => Err(Error::Ph(ph.value())),
            Self { temperature, .. } if !(250.0..=380.0).contains(&temperature) => Err(Error::Temperature(temperature)),
            Self { deuteration, .. } if !(0.0..=1.0).contains(&deuteration) => Err(Error::Deuteration(deuteration)),
            _ => Ok(()),
        }
    }
}

/// The sample's pH, and how it ranks against what a file says of its protons.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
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
    pub fn unless_given<T>(self, stated: Option<T>) -> Option<T> {
        stated.filter(|_| matches!(self, Self::Assumed(_)))
    }
}
