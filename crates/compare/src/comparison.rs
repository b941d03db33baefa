//! One prediction against one list.

use std::collections::BTreeMap;

use nmr_formats::ShiftList;
use nmr_predict::Prediction;
use nmr_shift::{Nucleus, Role};

use crate::statistics::of_role;
use crate::{Error, Finding, Matching, Offset, Residual, RoleSummary, StereoAssignment, assignment, findings, stereo};

/// An outlier lies this many error bars or more from its prediction.
pub const OUTLIER: f64 = 4.0;

/// How a prediction and a list agree. Its indices are those of the prediction's rows and sequence.
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    /// What was paired with what, and what was left out.
    pub matching: Matching,
    /// Every shift that was compared.
    pub residuals: Vec<Residual>,
    /// The same with one for each peak, and with a methyl's carbon and protons assigned together.
    pub by_peak: Vec<Residual>,
    /// The summary of each role that has shifts.
    pub roles: BTreeMap<Role, RoleSummary>,
    /// The offsets of `H`, `C` and `N`, each over all of its roles that are neither mirrored nor out of register.
    pub nuclei: BTreeMap<&'static str, Offset>,
    /// What is wrong.
    pub findings: Vec<Finding>,
    /// The geminal pairs whose assignment is clear.
    pub stereo: Vec<StereoAssignment>,
}

impl Comparison {
    /// Matches the list to the prediction's chains, and compares what they have in common.
    /// # Errors
    /// Fails as [`Matching::new`] does.
    pub fn new(prediction: &Prediction, list: &ShiftList) -> Result<Self, Error> {
        let (matching, sequence) = (Matching::to_prediction(list, prediction)?, &prediction.sequence[..]);
        let estimates = prediction.estimates();
        let residuals: Vec<_> = matching.observations.iter().flat_map(|own| own.residuals(&estimates)).collect();
        let by_role = Role::ALL.map(|role| (role, of_role(&residuals, role)));
        let mut findings: Vec<_> =
            by_role.iter().filter_map(|(role, own)| findings::scrambled(*role, own, sequence)).collect();
        let sound = Role::ALL.map(|role| findings.iter().all(|finding| finding.spoils() != Some(role)));
        let of_nucleus = |nucleus: Nucleus| {
            let own: Vec<_> =
                residuals.iter().filter(|own| own.role.nucleus() == nucleus && sound[own.role as usize]).collect();
            (!own.is_empty()).then(|| (nucleus.name(), Offset::of(&own)))
        };
        let nuclei: BTreeMap<_, _> = Nucleus::ALL.into_iter().filter_map(of_nucleus).collect();
        let summary = |(role, own): &(Role, Vec<&Residual>)| {
            let enough =
                residuals.iter().filter(|own| own.role.nucleus() == role.nucleus()).count() >= RoleSummary::FEWEST;
            (*role, RoleSummary::new(own, prediction, nuclei.get(role.nucleus().name()).copied().filter(|_| enough)))
        };
        let roles: BTreeMap<_, _> = by_role.iter().filter(|own| !own.1.is_empty()).map(summary).collect();

        let correction = |role: Role| sound[role as usize].then(|| roles[&role].correction);
        let sound_roles = roles.iter().filter(|own| sound[*own.0 as usize]);
        findings.extend(sound_roles.filter_map(|(role, summary)| findings::misreferenced(*role, summary)));
        findings.extend(residuals.iter().filter_map(|own| findings::redox(own, correction(own.role)?, sequence)));
        let assignments = assignment::assign(&matching.observations, prediction, |role| roles[&role].correction);
        let stereo = assignments.iter().flat_map(|own| stereo::suggestions(own, correction, sequence)).collect();
        let by_peak = assignments.into_iter().flat_map(|own| own.parts).flat_map(|part| part.1).collect();
        Ok(Self { matching, residuals, by_peak, roles, nuclei, findings, stereo })
    }

    /// A residual's error after its role's correction, in ppm. A role that is mirrored or out of register has none.
    pub fn corrected(&self, residual: &Residual) -> Option<f64> {
        let sound = self.findings.iter().all(|finding| finding.spoils() != Some(residual.role));
        self.roles.get(&residual.role).filter(|_| sound).map(|role| residual.error() - role.correction)
    }

    /// Gives a residual's corrected error in units of its error bar.
    pub fn z(&self, residual: &Residual) -> Option<f64> {
        self.corrected(residual).map(|error| error / residual.sigma)
    }

    /// The residuals that lie [`OUTLIER`] error bars or more away, each with its [`Self::z`], the farthest first.
    pub fn outliers(&self) -> Vec<(&Residual, f64)> {
        let all = self.residuals.iter().filter_map(|residual| Some((residual, self.z(residual)?)));
        let mut outliers: Vec<_> = all.filter(|outlier| outlier.1.abs() >= OUTLIER).collect();
        outliers.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        outliers
    }
}
