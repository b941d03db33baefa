//! The errors of tensors, by role. No offset is fitted.

use std::collections::BTreeMap;

use nmr_predict::{TensorErrors, TensorModel};
use nmr_shielding::ShieldingModel;
use nmr_shift::Role;
use rayon::prelude::*;

use super::dataset::Example;
use crate::{Corpus, Error};

/// Scores a model on a split, at the conformations that the tensors were computed for.
/// # Errors
/// Fails if the split is empty, or an entry cannot be read or was computed for another structure.
pub fn evaluate_shielding(
    model: &TensorModel,
    corpus: &Corpus,
    split: &str,
) -> Result<BTreeMap<Role, TensorErrors>, Error> {
    let (entries, network) = (corpus.required_split(split)?, model.network());
    let examples = entries.into_par_iter().map(|entry| Example::held_out(entry, network.settings(), network.fitted()));
    errors(model.network(), &examples.collect::<Result<Vec<_>, _>>()?)
}

pub(super) fn errors(model: &ShieldingModel, examples: &[Example]) -> Result<BTreeMap<Role, TensorErrors>, Error> {
    let predict =
        |example: &Example| model.predict(&example.labels, example.batch(&model.settings().graph), &example.atoms);
    let predicted = examples.par_iter().map(predict).collect::<Result<Vec<_>, _>>()?;
    let mut sums: BTreeMap<Role, [f64; 5]> = BTreeMap::new();
    for (target, predicted) in examples.iter().flat_map(|example| &example.targets).zip(predicted.iter().flatten()) {
        let Some(role) = target.role else { continue };
        let (isotropic, traceless) = (predicted.isotropic() - target.tensor.isotropic(), target.tensor.traceless());
        let missed = predicted.traceless().iter().zip(traceless).map(|(found, wanted)| (found - wanted).powi(2)).sum();
        let terms =
            [1.0, isotropic.abs(), isotropic.powi(2), missed, traceless.iter().map(|value| value * value).sum()];
        sums.entry(role).or_default().iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
    }
    let summary = |[count, absolute, squared, missed, norm]: [f64; 5]| TensorErrors {
        labels: count as usize,
        mae: absolute / count,
        rmse: (squared / count).sqrt(),
        traceless: (missed / norm.max(f64::EPSILON)).sqrt(),
    };
    Ok(sums.into_iter().map(|(role, sums)| (role, summary(sums))).collect())
}
