//! How much of a reference's residual each row takes.

use nmr_molecule::{DVec3, Flag, Flags, Grid};
use nmr_predict::{Prediction, Row};

use super::kinship::Kinship;
use crate::Comparison;

// The constants were fitted to pairs of lists in training families, with the predictions of a model that saw none of them.
// The gain from a structure was then lowered on the validation split, for a better model.

/// In Å: the distance from the middle of a changed residue at which its effect has fallen to a third.
const REACH: f64 = 6.0;
/// In error bars: a difference between the two structures' predictions that is as likely to be real as to be their noise.
const REAL: f64 = 1.5;
/// In error bars: a residual this large keeps a third of its share, since it may be a slip in the list.
const SLIP: f64 = 8.8;
/// What is left of a share beside a hetero group, when the reference has no structure to say whether its sample had that.
const MAYBE_FREE: f64 = 0.5;

/// How a row and its partner in the reference differ.
struct Difference {
    /// The share of their chains' residues that are not the same.
    sequence: f64,
    /// The changed residues around the atom, each by its nearness, and those that are bonded to its own.
    nearby: f64,
    beside: f64,
    /// In error bars: how far the two predictions lie apart, for the atom and on average for its residue.
    atom: f64,
    residue: f64,
}

impl Difference {
    /// The logarithm of the odds of the share. A structure of the reference's own accounts for much of what differs.
    fn log_odds(&self, has_structure: bool, is_amide: bool) -> f64 {
        let of_sequence = 5.72 * self.sequence.sqrt() + 0.88 * self.nearby.sqrt() + 0.15 * self.beside;
        let gains = 2.4 * self.sequence * f64::from(has_structure) + 0.27 * f64::from(is_amide);
        4.97 + gains - of_sequence - 1.43 * self.atom - 1.73 * self.residue
    }
}

/// What one reference offers a row.
#[derive(Clone, Copy, Debug)]
pub(super) struct Loan {
    /// From 0 to 1.
    pub share: f64,
    /// In ppm: what the row would gain with a share of 1, and how far the two predictions lie apart.
    residual: f64,
    apart: f64,
}

impl Loan {
    /// One loan in place of several. References err alike, so two say less than twice as much as one.
    pub fn joined(loans: impl Iterator<Item = Self> + Clone) -> Option<Self> {
        let odds = |own: Self| own.share / (1.0 - own.share);
        let sum: f64 = loans.clone().map(odds).sum();
        let mean = |value: fn(Self) -> f64| loans.clone().map(|own| odds(own) * value(own)).sum::<f64>() / sum;
        let joint = loans.clone().map(|own| odds(own).powi(2)).sum::<f64>().sqrt();
        (sum > 0.0).then(|| Self {
            share: joint / (1.0 + joint),
            residual: mean(|own| own.residual),
            apart: mean(|own| own.apart),
        })
    }

    /// In ppm.
    pub fn shift(self) -> f64 {
        self.share * self.residual
    }

    /// The error bar that is left of `sigma`. Two samples of one protein still differ by a quarter of it.
    pub fn sigma(self, sigma: f64) -> f64 {
        let left = sigma * (1.0 - 0.94 * self.share).sqrt();
        left.hypot(0.19 * self.shift()).hypot(0.37 * self.apart).min(sigma)
    }
}

/// The flags of a row that say that something is bound nearby.
fn bound(row: &Row) -> Flags {
    row.flags
        .iter()
        .filter(|flag| matches!(flag, Flag::Ligand | Flag::Metal | Flag::NucleicAcid | Flag::Modified))
        .collect()
}

/// For each row of `target`, what the reference offers it. `has_structure` says that `own` is of a structure of its own.
pub(super) fn loans(
    target: &Prediction,
    (own, comparison): (&Prediction, &Comparison),
    kinship: &Kinship,
    has_structure: bool,
) -> Vec<Option<Loan>> {
    let (mut residuals, referencing) = (vec![None; own.rows.len()], comparison.referencing());
    for residual in &comparison.by_peak {
        if comparison.corrected(residual).is_some() && residual.set_aside != Some("paramagnetic") {
            let error = residual.unexplained() - referencing[residual.role as usize];
            residual.outputs.iter().for_each(|&row| residuals[row] = Some(error));
        }
    }
    let partner = |row: &Row| {
        let residue = kinship.partners[row.residue]?;
        let first = own.rows.partition_point(|other| other.residue < residue);
        Some(first + own.rows_of(residue).iter().position(|other| other.site.atom == row.site.atom)?)
    };
    // How far the two structures' predictions lie apart, in error bars.
    let apart = |row: &Row| {
        let other = &own.rows[partner(row)?];
        Some(if has_structure { (other.shift.0 - row.shift.0).abs() / row.sigma.hypot(other.sigma) } else { 0.0 })
    };
    let of_residue = |residue| {
        let distances = Vec::from_iter(target.rows_of(residue).iter().filter_map(apart));
        distances.iter().sum::<f64>() / distances.len().max(1) as f64
    };
    let residues_apart: Vec<_> = (0..target.sequence.len()).map(of_residue).collect();
    let middle = |residue: usize| {
        let positions = Vec::from_iter(target.rows_of(residue).iter().filter_map(|row| row.position));
        (!positions.is_empty()).then(|| (residue, positions.iter().sum::<DVec3>() / positions.len() as f64))
    };
    let changed =
        Grid::new((0..target.sequence.len()).filter(|&own| kinship.differs[own]).filter_map(middle), 2.0 * REACH);
    let loan = |row: &Row| {
        let place = partner(row)?;
        let (other, error, mut nearby) = (&own.rows[place], residuals[place]?, 0.0);
        if let Some(position) = row.position {
            changed
                .for_each_near(position, 2.0 * REACH, |_, offset| nearby += (-(offset.length() / REACH).powi(2)).exp());
        }
        let beside =
            target.sequence[row.residue].neighbours().into_iter().flatten().filter(|&own| kinship.differs[own]).count();
        let (sequence, residue) = (1.0 - kinship.identities[row.residue], residues_apart[row.residue]);
        let difference = Difference { sequence, nearby, beside: beside as f64, atom: apart(row)?, residue };
        // A small difference between two predictions is mostly noise, unless a mutation or a ligand gives it a cause.
        let apart = if has_structure { other.shift.0 - row.shift.0 } else { 0.0 };
        let noise = f64::from(bound(row) == bound(other)) * (-nearby).exp() / (1.0 + (difference.atom / REAL).powi(2));
        let residual = error + noise * apart;
        let odds = difference.log_odds(has_structure, matches!(&*row.site.atom, "H" | "N")).exp();
        let doubt = if has_structure || bound(row) == Flags::default() { 1.0 } else { MAYBE_FREE };
        let share = doubt * odds / (1.0 + odds) * (-(residual / (SLIP * row.sigma.max(other.sigma))).powi(2)).exp();
        Some(Loan { share, residual, apart })
    };
    target.rows.iter().map(loan).collect()
}
