//! One prediction against one list.

use std::collections::BTreeMap;

use nmr_formats::ShiftList;
use nmr_predict::Prediction;
use nmr_shift::{Nucleus, Role};

use crate::assignment::assign;
use crate::diagnosis::Diagnosis;
use crate::diagnosis::roles::misreferenced;
use crate::finding::is_sound;
use crate::statistics::counted;
use crate::{Error, Finding, Matching, Offset, Residual, RoleSummary, StereoAssignment, stereo};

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
        Ok(Self::of_matching(prediction, Matching::to_prediction(list, prediction)?, true))
    }

    /// Without `geometry`, no finding is made that would need the structure.
    pub(crate) fn of_matching(prediction: &Prediction, mut matching: Matching, geometry: bool) -> Self {
        let mut diagnosis = Diagnosis::of_list(prediction, &mut matching.observations);
        diagnosis.add_sample(&matching.observations, geometry);
        let (residuals, sound) =
            (diagnosis.residuals(&matching.observations), Role::ALL.map(|own| is_sound(&diagnosis.findings, own)));
        let of_nucleus = |nucleus: Nucleus| {
            let roles = Role::ALL.into_iter().filter(|&role| role.nucleus() == nucleus && sound[role as usize]);
            Vec::from_iter(roles.flat_map(|role| counted(&residuals, role)))
        };
        let offset = |nucleus| Some(of_nucleus(nucleus)).filter(|own| !own.is_empty()).map(|own| Offset::of(&own));
        let nuclei: BTreeMap<_, _> =
            Nucleus::ALL.into_iter().filter_map(|own| Some((own.name(), offset(own)?))).collect();
        let summary = |role: Role| {
            let own: Vec<_> = residuals.iter().filter(|own| own.role == role).collect();
            let element =
                nuclei.get(role.nucleus().name()).filter(|_| of_nucleus(role.nucleus()).len() >= RoleSummary::FEWEST);
            (!own.is_empty()).then(|| (role, RoleSummary::new(&own, prediction, element.copied())))
        };
        let roles: BTreeMap<_, _> = Role::ALL.into_iter().filter_map(summary).collect();

        let Diagnosis { mut findings, explanations, .. } = diagnosis;
        let sound_roles = roles.iter().filter(|own| sound[*own.0 as usize]);
        let offsets =
            sound_roles.filter_map(|(&role, own)| misreferenced(role, &counted(&residuals, role), own.offset));
        findings.extend(offsets);
        // Those of the whole list come first.
        findings.sort_by_key(|finding| !finding.residues().is_empty());
        let correction = |role: Role| sound[role as usize].then(|| roles[&role].correction);
        let assignments = assign(&matching.observations, prediction, &explanations, |role| roles[&role].correction);
        let stereo = assignments.iter().flat_map(|own| stereo::suggestions(own, correction, prediction)).collect();
        let by_peak = assignments.into_iter().flat_map(|own| own.parts).flat_map(|part| part.1).collect();
        Self { matching, residuals, by_peak, roles, nuclei, findings, stereo }
    }

    /// A residual's error less what findings explain and its role's correction, in ppm. A role that is mirrored or out of
    /// register has none.
    pub fn corrected(&self, residual: &Residual) -> Option<f64> {
        self.roles
            .get(&residual.role)
            .filter(|_| is_sound(&self.findings, residual.role))
            .map(|own| residual.unexplained() - own.correction)
    }

    /// In ppm, for each role: the part of its offset that is clearly the list's referencing, and not the model's bias.
    ///
    /// Roles that are measured on one axis share theirs, unless one is far from the others.
    pub fn referencing(&self) -> [f64; Role::ALL.len()] {
        let axis = |role: Role| (role.nucleus(), role == Role::Carbonyl);
        let offset = |roles: &[Role]| {
            let own = Vec::from_iter(
                roles
                    .iter()
                    .filter(|&&own| is_sound(&self.findings, own))
                    .flat_map(|&own| counted(&self.residuals, own)),
            );
            (own.len() >= RoleSummary::FEWEST).then(|| Offset::of(&own))
        };
        let apart = |own: &Offset, from: f64| (own.offset - from).abs() > own.interval;
        Role::ALL.map(|role| {
            let shared = offset(&Vec::from_iter(Role::ALL.into_iter().filter(|&own| axis(own) == axis(role))));
            let shared = shared.or_else(|| {
                offset(&Vec::from_iter(Role::ALL.into_iter().filter(|own| own.nucleus() == role.nucleus())))
            });
            let shared = shared.filter(|own| apart(own, 0.0)).map_or(0.0, |own| own.offset);
            offset(&[role])
                .filter(|own| (own.offset - shared).abs() > 2.0 * own.interval)
                .map_or(shared, |own| own.offset)
        })
    }

    /// Gives a residual's corrected error in units of its error bar, unless it is set aside.
    pub fn z(&self, residual: &Residual) -> Option<f64> {
        self.corrected(residual).filter(|_| residual.set_aside.is_none()).map(|error| error / residual.sigma)
    }

    /// The residuals that lie [`OUTLIER`] error bars or more away, each with its [`Self::z`], the farthest first.
    pub fn outliers(&self) -> Vec<(&Residual, f64)> {
        let all = self.residuals.iter().filter_map(|residual| Some((residual, self.z(residual)?)));
        let mut outliers: Vec<_> = all.filter(|outlier| outlier.1.abs() >= OUTLIER).collect();
        outliers.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        outliers
    }
}
