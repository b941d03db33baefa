//! Finds the causes of a list's errors, each among the shifts that the earlier ones leave.

mod aliasing;
mod deuteration;
mod disorder;
mod paramagnetism;
pub(crate) mod roles;
mod states;

use nmr_predict::Prediction;
use nmr_shift::{Nucleus, Role};

use crate::finding::is_sound;
use crate::observation::Explanation;
use crate::statistics::counted;
use crate::{Finding, Observation, Offset, Residual, RoleSummary};
use paramagnetism::{CONTACT, Field};

/// The findings so far, and what they say of each row of the prediction.
pub(crate) struct Diagnosis<'a> {
    prediction: &'a Prediction,
    pub findings: Vec<Finding>,
    pub explanations: Vec<Explanation>,
}

impl<'a> Diagnosis<'a> {
    /// Finds what is wrong with the list itself, and unfolds its aliased peaks.
    pub fn of_list(prediction: &'a Prediction, observations: &mut [Observation]) -> Self {
        let explanations = prediction.rows.iter().map(Explanation::none).collect();
        let (mut own, sequence) = (Self { prediction, findings: Vec::new(), explanations }, &prediction.sequence[..]);
        let residuals = own.residuals(observations);
        // Aliasing can look like a mirror, but then the reflection fits badly.
        let is_scrambled = Role::ALL.map(|role| match roles::scrambled(role, &counted(&residuals, role), sequence) {
            Some(Finding::Mirrored { centre, .. }) => roles::is_reflection(&counted(&residuals, role), centre),
            finding => finding.is_some(),
        });
        let unscrambled: Vec<_> = residuals.iter().filter(|own| !is_scrambled[own.role as usize]).collect();
        own.findings = aliasing::unfold(observations, &unscrambled, sequence);
        let residuals = own.residuals(observations);
        own.findings.extend(
            Role::ALL.into_iter().filter_map(|role| roles::scrambled(role, &counted(&residuals, role), sequence)),
        );
        own
    }

    /// Finds how the sample differs from what was predicted for. Without `geometry`, only its deuteration is looked for.
    pub fn add_sample(&mut self, observations: &[Observation], geometry: bool) {
        if geometry {
            self.add_paramagnetism(&self.centred(observations));
        }
        self.add_deuteration(&self.residuals(observations));
        if geometry {
            self.add_states(&self.centred(observations));
            self.add_disorder(&self.centred(observations));
        }
    }

    pub fn residuals(&self, observations: &[Observation]) -> Vec<Residual> {
        observations.iter().flat_map(|own| own.explained_residuals(&self.explanations)).collect()
    }

    /// The residuals of the sound roles, with each role's offset counted as explained.
    fn centred(&self, observations: &[Observation]) -> Vec<Residual> {
        let mut residuals = self.residuals(observations);
        residuals.retain(|own| is_sound(&self.findings, own.role));
        let offsets = Role::ALL.map(|role| {
            let own = counted(&residuals, role);
            if own.len() >= RoleSummary::FEWEST { Offset::of(&own).offset } else { 0.0 }
        });
        residuals.iter_mut().for_each(|own| own.explained += offsets[own.role as usize]);
        residuals
    }

    fn set_aside<'b>(&mut self, finding: Finding, residuals: impl IntoIterator<Item = &'b Residual>) {
        for &row in residuals.into_iter().flat_map(|own| &own.outputs) {
            self.explanations[row].set_aside.get_or_insert(finding.kind());
        }
        self.findings.push(finding);
    }

    fn add_paramagnetism(&mut self, residuals: &[Residual]) {
        let rows = &self.prediction.rows;
        let protons = residuals.iter().filter(|own| own.role.nucleus() == Nucleus::H);
        let points = protons.filter_map(|own| Some((rows[own.outputs[0]].position?, own.unexplained(), own.sigma)));
        let Some(field) = Field::find(&points.collect::<Vec<_>>()) else { return };
        let placed = || rows.iter().filter_map(|row| Some((row, row.position?.distance(field.centre))));
        let Some((nearest, _)) = placed().min_by(|a, b| a.1.total_cmp(&b.1)) else { return };
        let finding = Finding::Paramagnetic { residue: nearest.site.residue.clone(), size: field.size() };
        for Residual { outputs, sigma, .. } in residuals {
            // The copies of a chain have their centres at like places, and the first one's stands for all.
            let Some(position) = rows[outputs[0]].position else { continue };
            let is_moved = field.at(position).abs() > *sigma || position.distance(field.centre) < 1.5 * CONTACT;
            for &row in outputs {
                let own = &mut self.explanations[row];
                (own.explained, own.set_aside) = (field.at(position), is_moved.then_some(finding.kind()));
            }
        }
        self.findings.push(finding);
    }

    fn add_deuteration(&mut self, residuals: &[Residual]) {
        let Prediction { sequence, sample, rows, .. } = self.prediction;
        let step = |residue: usize, atom: &str| {
            sequence[residue].kind.site_of(atom).map_or(0.0, |site| nmr_sample::of_deuteration(sequence, residue, site))
        };
        let carbons = |role: Role| {
            let carbon = |own: &Residual| [own.unexplained(), own.sigma, step(own.residue, own.site)];
            Some((role, Vec::from_iter(counted(residuals, role).into_iter().map(carbon)))).filter(|own| {
                role.nucleus() == Nucleus::C && own.1.len() >= RoleSummary::FEWEST && is_sound(&self.findings, role)
            })
        };
        let has_protons =
            4 * counted(residuals, Role::AlphaHydrogen).len() > counted(residuals, Role::AlphaCarbon).len();
        let roles: Vec<_> = Role::ALL.into_iter().filter_map(carbons).collect();
        if let Some(level) = deuteration::level(&roles, has_protons, 1.0 - sample.deuteration) {
            for (row, own) in rows.iter().zip(&mut self.explanations) {
                own.explained += level * step(row.residue, &row.site.atom);
            }
            self.findings.push(Finding::Deuterated { level: level + sample.deuteration });
        }
    }

    fn add_states(&mut self, residuals: &[Residual]) {
        for own in residuals.chunk_by(|a, b| a.origin == b.origin) {
            let residue = &self.prediction.sequence[own[0].residue];
            match states::of_residue(residue, own) {
                Some(finding @ Finding::Proline { .. }) => {
                    let before = residuals.iter().filter(|other| Some(other.residue) == residue.neighbours()[0]);
                    self.set_aside(finding, own.iter().chain(before))
                }
                Some(finding @ Finding::Histidine { .. }) => self.set_aside(finding, own),
                finding => self.findings.extend(finding),
            }
        }
    }

    fn add_disorder(&mut self, residuals: &[Residual]) {
        for stretch in disorder::stretches(self.prediction, residuals) {
            let residues = self.prediction.sequence[stretch.clone()].iter().map(|own| own.id.clone()).collect();
            self.set_aside(
                Finding::Disordered { residues },
                residuals.iter().filter(|own| stretch.contains(&own.residue)),
            );
        }
    }
}
