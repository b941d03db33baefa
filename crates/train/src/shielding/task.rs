//! Shielding training, as the loop sees it.

use std::array::from_fn;
use std::ops::ControlFlow;
use std::path::Path;

use candle_core::Tensor;
use candle_nn::VarBuilder;
use nmr_encoder::Dropout;
use nmr_predict::{Device, Manifest, TensorProvenance};
use nmr_shielding::{COMPONENTS, Fitted, ShieldingModel};
use nmr_shift::Role;
use rand_chacha::ChaCha8Rng;

use super::dataset::{Dataset, Target};
use super::{ShieldingConfig, score};
use crate::run::run;
use crate::task::Task;
use crate::{Corpus, EpochMetrics, Error, Event, Outcome, settings};

/// The loss is quadratic for normalised errors under these, isotropic and traceless, and linear beyond.
const KNEES: [f32; 2] = [0.2, 0.08];

/// Starts or resumes the run in `folder`. It saves and returns when `observe` breaks.
/// # Errors
/// Fails if the settings or an entry are invalid, the folder holds another run, or training diverges.
pub fn train_shielding(
    device: &Device,
    corpus: &Corpus,
    config: &ShieldingConfig,
    folder: &Path,
    observe: impl FnMut(Event) -> ControlFlow<()>,
) -> Result<Outcome, Error> {
    config.validate().map_err(settings::refused)?;
    let prepare = |fitted| Ok(Tensors { config, device, data: Dataset::new(corpus, config, fitted)? });
    run(folder, config, corpus.checksum(&Default::default())?, prepare, observe)
}

struct Tensors<'a> {
    config: &'a ShieldingConfig,
    device: &'a Device,
    data: Dataset,
}

impl Task for Tensors<'_> {
    const KIND: &'static str = "shielding training run";
    type Config = ShieldingConfig;
    type Head = ShieldingModel;

    fn fitted(&self) -> &Fitted {
        &self.data.fitted
    }

    fn families(&self) -> &[Vec<usize>] {
        &self.data.families
    }

    fn prepared(&self) -> Event<'_> {
        let [tensors, unmatched] = self.data.tensors;
        Event::PreparedTensors { tensors, unmatched, theories: &self.data.theories }
    }

    fn model(&self, _: usize, vb: VarBuilder) -> candle_core::Result<ShieldingModel> {
        ShieldingModel::on(self.device, self.config.model.clone(), self.data.fitted.clone(), vb)
    }

    fn loss(
        &self,
        model: &ShieldingModel,
        example: usize,
        _: usize,
        random: ChaCha8Rng,
    ) -> Result<(Tensor, f64, Vec<f32>), Error> {
        let example = &self.data.training[example];
        let (batch, dropout) =
            (example.batch(&self.config.model.graph), &mut Dropout::new(self.config.dropout, random));
        let outputs = model.forward(&example.labels, batch, &example.atoms, dropout)?;
        let values = outputs.flatten_all()?.to_vec1()?;
        let of_atom = |(target, &output)| atom_loss(self.config, target, output);
        let (losses, slopes): (Vec<_>, Vec<_>) = example.targets.iter().zip(values.as_chunks().0).map(of_atom).unzip();
        Ok((outputs, f64::from(losses.iter().sum::<f32>()) / losses.len() as f64, slopes.into_flattened()))
    }

    fn validate(&self, model: &ShieldingModel, metrics: &mut EpochMetrics) -> Result<(), Error> {
        metrics.tensors = score::errors(model, &self.data.validation)?;
        Ok(())
    }

    fn manifest(&self, _: usize, steps: usize, metrics: Option<&EpochMetrics>) -> Manifest<ShieldingModel> {
        let Dataset { names, theories, tensors: [tensors, _], fitted, .. } = &self.data;
        let validation = metrics.map(|metrics| metrics.tensors.clone()).unwrap_or_default();
        let (entries, theories) = (names.clone(), theories.clone());
        let provenance = TensorProvenance { entries, theories, tensors: *tensors, steps, validation };
        Manifest { config: self.config.model.clone(), fitted: fitted.clone(), provenance }
    }
}

/// A smoothed absolute error of the isotropic part, plus one of the traceless part's RMS error, and their slopes.
/// No rotation changes either.
fn atom_loss(config: &ShieldingConfig, target: &Target, output: [f32; COMPONENTS]) -> (f32, [f32; COMPONENTS]) {
    let wanted = target.normaliser.normalise(target.tensor);
    let errors: [f32; COMPONENTS] = from_fn(|k| output[k] - wanted[k]);
    let isotropic = errors[0].hypot(KNEES[0]);
    let traceless = (errors[1..].iter().map(|error| error * error).sum::<f32>() / 5.0).sqrt().hypot(KNEES[1]);
    let side_chain = matches!(target.role, None | Some(Role::OtherHydrogen | Role::OtherCarbon));
    let weight = if side_chain { config.side_chain_weight } else { 1.0 };
    let slope =
        |k| weight * errors[k] * if k == 0 { isotropic.recip() } else { config.traceless_weight / (5.0 * traceless) };
    (weight * (isotropic - KNEES[0] + config.traceless_weight * (traceless - KNEES[1])), from_fn(slope))
}

#[cfg(test)]
mod tests {
    use nmr_shielding::TargetNormaliser;
    use nmr_units::{Normaliser, Shielding};

    use super::*;

    #[test]
    fn the_slopes_match_finite_differences() {
        let normaliser = TargetNormaliser { isotropic: Normaliser { centre: 30.0, scale: 0.5 }, traceless: 3.0 };
        let target = Target { role: None, tensor: Shielding([28.0, 1.0, -2.0, 35.0, 0.5, 26.0]), normaliser };
        let (config, output) = (ShieldingConfig::default(), [0.3, -0.2, 0.9, 1.1, 0.0, 0.4]);
        for (k, slope) in atom_loss(&config, &target, output).1.into_iter().enumerate() {
            let at =
                |step: f32| atom_loss(&config, &target, from_fn(|j| output[j] + if j == k { step } else { 0.0 })).0;
            assert!(((at(0.01) - at(-0.01)) / 0.02 - slope).abs() < 1e-3, "{k}");
        }
    }
}
