//! Faults of a list that its comparison shows.

use std::collections::HashMap;
use std::fmt;

use nmr_molecule::{Monomer, ResidueId, ResidueKind};
use nmr_shift::Role;

use crate::statistics::{correlation, median};
use crate::{Offset, Residual, RoleSummary};

/// An offset is named past this many of its 95% intervals, since a sound list has nine roles to be unlucky in.
const OFFSET_INTERVALS: f64 = 2.0;
/// A role is out of register if a neighbour's predictions leave less than this share of its error.
const REGISTER_GAIN: f64 = 0.75;
/// In ppm: a cysteine's CB is reduced below the first and oxidised above the second, with a margin around the overlap
/// that Sharma and Rajarathnam found (J. Biomol. NMR 18, 165, 2000).
const CYSTEINE_CB: [f64; 2] = [32.0, 36.0];

/// Something wrong with a list, or between it and the structure.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Finding {
    /// All of a role's shifts are moved by the same amount.
    Misreferenced { role: Role, offset: Offset },
    /// A role's shifts fall as the predictions rise. `centre` is the ppm that they are reflected about.
    Mirrored { role: Role, centre: f64 },
    /// A role's shifts belong to the residue `step` further along the chain.
    OutOfRegister { role: Role, step: i32 },
    /// A cysteine's CB, in ppm, is of the other state than the structure's.
    Redox { residue: ResidueId, disulfide: bool, shift: f64 },
}

impl Finding {
    /// A word for its kind.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Misreferenced { .. } => "misreferenced",
            Self::Mirrored { .. } => "mirrored",
            Self::OutOfRegister { .. } => "out_of_register",
            Self::Redox { .. } => "redox",
        }
    }

    /// The role that it concerns as a whole.
    pub fn role(&self) -> Option<Role> {
        match *self {
            Self::Misreferenced { role, .. } | Self::Mirrored { role, .. } | Self::OutOfRegister { role, .. } => {
                Some(role)
            }
            Self::Redox { .. } => None,
        }
    }

    /// The role whose shifts no offset can mend.
    pub fn spoils(&self) -> Option<Role> {
        self.role().filter(|_| !matches!(self, Self::Misreferenced { .. }))
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.role().map_or("", Role::name);
        match self {
            Self::Misreferenced { role, offset: Offset { offset, interval } } => {
                write!(f, "{name} is misreferenced: its shifts are {offset:+.2} ± {interval:.2} ppm")?;
                f.write_str(" from the predictions")?;
                let aliphatic = matches!(role, Role::AlphaCarbon | Role::BetaCarbon | Role::OtherCarbon);
                f.write_str(if aliphatic && (-1.3..0.0).contains(offset) { "; deuteration does that too" } else { "" })
            }
            Self::Mirrored { centre, .. } => {
                write!(f, "{name} is mirrored about {centre:.1} ppm: its shifts fall as the predictions rise")
            }
            Self::OutOfRegister { step, .. } => {
                write!(f, "{name} is out of register: the shift listed for residue i fits residue i{step:+}")
            }
            Self::Redox { residue, disulfide, shift } => {
                let [structure, list] =
                    if *disulfide { ["in a disulfide", "reduced"] } else { ["reduced", "oxidised"] };
                write!(f, "Cys {residue} is {structure} in the structure, ")?;
                write!(f, "but its CB at {shift:.1} ppm says that it is {list}")
            }
        }
    }
}

/// The fault that makes one role's shifts worthless as listed, if there is one.
pub(crate) fn scrambled(role: Role, residuals: &[&Residual], sequence: &[Monomer]) -> Option<Finding> {
    if residuals.len() < RoleSummary::FEWEST {
        return None;
    }
    let points: Vec<_> = residuals.iter().map(|own| [own.measured, own.predicted]).collect();
    if correlation(&points).is_some_and(|r| r < -0.3 && r * (points.len() as f64).sqrt() < -2.5) {
        return Some(Finding::Mirrored { role, centre: median(points.iter().map(|[a, b]| (a + b) / 2.0).collect()) });
    }
    let predicted: HashMap<_, _> = residuals.iter().map(|own| ((own.residue, own.site), own.predicted)).collect();
    let gain = |step: i32| {
        let along = |residue: usize, _| sequence[residue].neighbours()[usize::from(step > 0)];
        let errors = |own: &&Residual| {
            let neighbour = (0..step.abs()).try_fold(own.residue, along)?;
            Some((own.error(), own.measured - predicted.get(&(neighbour, own.site))?))
        };
        let (listed, moved): (Vec<_>, Vec<_>) = residuals.iter().filter_map(errors).unzip();
        (listed.len() >= 2 * RoleSummary::FEWEST).then(|| (scatter(moved) / scatter(listed), step))
    };
    let (share, step) = [-2, -1, 1, 2].into_iter().filter_map(gain).min_by(|a, b| a.0.total_cmp(&b.0))?;
    (share < REGISTER_GAIN).then_some(Finding::OutOfRegister { role, step })
}

/// The summed distance from the median, which no offset changes.
fn scatter(errors: Vec<f64>) -> f64 {
    let centre = median(errors.clone());
    errors.iter().map(|error| (error - centre).abs()).sum()
}

pub(crate) fn misreferenced(role: Role, &RoleSummary { count, offset, .. }: &RoleSummary) -> Option<Finding> {
    let clear = count >= RoleSummary::FEWEST && offset.offset.abs() > OFFSET_INTERVALS * offset.interval;
    clear.then_some(Finding::Misreferenced { role, offset })
}

/// `correction` is taken from the measured shift first.
pub(crate) fn redox(residual: &Residual, correction: f64, sequence: &[Monomer]) -> Option<Finding> {
    let (residue @ Monomer { id, kind, .. }, shift) = (&sequence[residual.residue], residual.measured - correction);
    let disagrees = if residue.is_oxidised() { shift < CYSTEINE_CB[0] } else { shift > CYSTEINE_CB[1] };
    let finding = Finding::Redox { residue: id.clone(), disulfide: residue.is_oxidised(), shift };
    // A thioether or a metal moves CB as a disulfide does.
    (*kind == ResidueKind::Cys && residual.site == "CB" && residue.attachment.is_none() && disagrees).then_some(finding)
}
