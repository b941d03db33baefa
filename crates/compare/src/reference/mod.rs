//! Improves a prediction with the measured shifts of the same protein or of a relative.

mod kinship;
mod loan;

use nmr_formats::ShiftList;
use nmr_predict::{Borrowed, Input, Model, Note, Options, Prediction, Sample};

use crate::{Comparison, Error, Matching, take_conditions};
use kinship::Kinship;
use loan::Loan;

/// The measured shifts of the wild type, the free form or a homologue.
#[derive(Clone, Debug)]
pub struct Reference {
    list: ShiftList,
    /// What is predicted for its own structure and how that agrees with it, if it has one.
    own: Option<(Prediction, Comparison)>,
}

/// The conditions that a list states, and otherwise `sample`'s. Its deuteration is left for the comparison to find.
fn sample_of(list: &ShiftList, sample: Sample) -> Sample {
    let mut own = Sample { deuteration: 0.0, ..sample };
    take_conditions(list, &mut own, [true; 2]);
    own
}

impl Reference {
    /// Predicts the reference's own structure, if it has one. Without one, each structure that borrows stands in for it.
    /// # Errors
    /// Fails if that structure cannot be predicted, or is of another protein than the list.
    pub fn new(list: ShiftList, structure: Option<&Input>, model: &Model, options: &Options) -> Result<Self, Error> {
        let &Options { isolate, without_ligands, sample, .. } = options;
        let options = Options { sample: sample_of(&list, sample), isolate, without_ligands, ..Options::default() };
        let prediction = structure.map(|input| model.predict(input, &options)).transpose()?;
        let own = prediction.map(|own| Comparison::new(&own, &list).map(|comparison| (own, comparison))).transpose()?;
        Ok(Self { list, own })
    }

    /// A loan for each row that it has a residual for, and a line that describes them.
    fn loans(&self, target: &Prediction) -> Result<(Vec<Option<Loan>>, String), Error> {
        let stand_in;
        let ((prediction, comparison), kinship) = match &self.own {
            Some(own) => (own, Kinship::of_structures(&self.list.name, target, (&own.0, &own.1))?),
            None => {
                let prediction = at_conditions(target, sample_of(&self.list, target.sample));
                let comparison =
                    Comparison::of_matching(&prediction, Matching::to_relative(&self.list, &prediction)?, true);
                stand_in = (prediction, comparison);
                (&stand_in, Kinship::of_list(target, &stand_in.1))
            }
        };
        let loans = loan::loans(target, (prediction, comparison), &kinship, self.own.is_some());
        let (name, count) = (&self.list.name, loans.iter().flatten().count());
        let mut line =
            format!("borrowed from {name}, which is {:.0}% identical, for {count} rows", 100.0 * kinship.identity());
        let findings = comparison.findings.iter().map(ToString::to_string);
        line.extend(comparison.matching.choice_of_lists().into_iter().chain(findings).map(|own| format!("; {own}")));
        Ok((loans, line))
    }
}

/// A prediction moved to other conditions, as far as a disordered chain would move.
fn at_conditions(prediction: &Prediction, sample: Sample) -> Prediction {
    let mut moved = Prediction { sample, ..prediction.clone() };
    for row in moved.rows.iter_mut().filter(|_| sample != prediction.sample) {
        let site = prediction.sequence[row.residue].kind.site_of(&row.site.atom).unwrap_or_default();
        let effect = |sample| nmr_sample::effects_in_coil(&prediction.sequence, sample, row.residue, site)[0];
        row.shift.0 += effect(&sample) - effect(&prediction.sample);
    }
    moved
}

/// Any number of references.
#[derive(Clone, Debug, Default)]
pub struct References(pub Vec<Reference>);

impl References {
    /// The options to predict with before [`Self::lend`]. What a row borrows depends on the atoms around it, so all are
    /// predicted.
    pub fn widened(&self, options: &Options) -> Options {
        let (atoms, residues) = Default::default();
        if self.0.is_empty() { options.clone() } else { Options { atoms, residues, ..options.clone() } }
    }

    /// Carries their residuals over to a prediction, narrows its error bars, and keeps the rows that `options` select.
    /// # Errors
    /// Fails if a reference has no chain that is related to one of the prediction's, or no row is selected.
    pub fn lend(&self, prediction: &mut Prediction, options: &Options) -> Result<(), Error> {
        if self.0.is_empty() {
            return Ok(());
        }
        let (loans, lines): (Vec<_>, _) = self.0.iter().map(|own| own.loans(prediction)).collect::<Result<_, _>>()?;
        for (index, row) in prediction.rows.iter_mut().enumerate() {
            if let Some(loan) = Loan::joined(loans.iter().filter_map(|own| own[index])) {
                row.borrowed = Borrowed { share: loan.share, shift: loan.shift() };
                (row.shift.0, row.sigma) = (row.shift.0 + loan.shift(), loan.sigma(row.sigma));
                row.frame_sigmas = [row.sigma; 2];
            }
        }
        let Prediction { rows, sequence, notes, references, .. } = prediction;
        rows.retain(|row| options.selects(&sequence[row.residue], &row.site.atom));
        let unused: Vec<Note> = options.unused(rows.iter().map(|row| (&sequence[row.residue], &*row.site.atom)));
        notes.extend(unused);
        *references = lines;
        if rows.is_empty() { Err(nmr_predict::Error::NothingToPredict("the selection".into()).into()) } else { Ok(()) }
    }
}
