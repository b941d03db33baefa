//! Makes one model of several, whose predictions it averages.

use std::collections::BTreeMap;

use nmr_predict::{FrameRange, Manifest, Model, Provenance, Sample};
use nmr_shift::{Fitted, ShiftConfig, ShiftModel, names};

use super::calibration::calibration;
use crate::{Corpus, Error, evaluate};

const NAME: &str = "the joined model";

/// The checkpoint of a model with the members of all `models`, which come with their names. Its error bars are
/// calibrated on the corpus's validation split.
/// # Errors
/// Fails if the models differ in their settings or training data, or the split cannot be scored.
pub fn join(models: &[(String, Model)], corpus: &Corpus) -> Result<Vec<u8>, Error> {
    let shape = |model: &Model| {
        let fitted = Fitted { calibration: BTreeMap::new(), ..model.network().fitted().clone() };
        let Manifest { config, provenance, .. } = model.manifest();
        (ShiftConfig { members: 0, ..config.clone() }, fitted, provenance.entries.clone())
    };
    let (first, model) = models.first().ok_or(Error::NothingToJoin)?;
    let (mut config, fitted, entries) = shape(model);
    let mut provenance = Provenance { entries, shifts: model.manifest().provenance.shifts, ..Provenance::default() };
    let mut weights = BTreeMap::new();
    for (name, other) in models {
        if shape(other) != shape(model) {
            return Err(Error::Unlike { first: first.clone(), other: name.clone() });
        }
        weights.extend(
            other.weights()?.into_iter().map(|(name, array)| (names::after_members(&name, config.members), array)),
        );
        config.members += other.manifest().config.members;
        provenance.steps += other.manifest().provenance.steps;
    }
    let mut manifest = Manifest { config, fitted, provenance };
    let bytes = |manifest: &Manifest<ShiftModel>| {
        manifest.clone().checkpoint(weights.clone()).map_err(|cause| Error::Checkpoint { path: NAME.into(), cause })
    };
    let evaluation = evaluate(
        &Model::from_bytes(NAME, &bytes(&manifest)?)?,
        corpus,
        "validation",
        Some(Sample::default()),
        FrameRange::default(),
    )?;
    manifest.fitted.calibration = calibration(evaluation.lists(), &BTreeMap::new());
    let errors = evaluation.scores().into_iter().map(|(role, score)| (role, score.mae));
    manifest.provenance.validation_mae = errors.filter(|role| role.1.is_finite()).collect();
    bytes(&manifest)
}
