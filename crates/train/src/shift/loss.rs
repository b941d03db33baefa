//! The robust loss of one protein, and its gradient with respect to the network's outputs.

use nmr_compare::{Observation, Peak};
use nmr_sample::Unknowns;
use nmr_shift::Role;
use nmr_units::Normaliser;

use super::dataset::Dataset;
use super::example::Example;
use super::unknowns::{Evidence, explained};
use crate::TrainingConfig;

/// The loss is quadratic for errors under this share of a pair's spread, and linear beyond.
const KNEE: f64 = 0.25;
/// A geminal pair is fitted under its better assignment, and pushed apart this hard in the deposited direction.
/// Depositors are right more often than not, which keeps the two outputs from trading places. Where they guessed, the
/// pushes cancel, whereas fitting the deposited values would draw the pair together.
const DEPOSITED: f64 = 0.08;
/// An entry's offset in a role is shrunk as if this many more shifts had shown none.
const OFFSET_PRIOR: f64 = 10.0;

/// An error counts for its error bar as no more than this many times the expected one.
const BLUNDER: f64 = 8.0;

/// One comparison of a prediction with a measured shift. A step holds all of this fixed, and follows the outputs alone.
pub(crate) struct Term<'a> {
    peak: &'a Peak,
    normaliser: Normaliser,
    /// In ppm: the shift that the peak is assigned, plus the share of the entry's offset that is forgiven.
    target: f64,
    /// In ppm: the size of the error that the error bar is fitted to. It is forgiven no offset.
    error: f64,
    /// In ppm: the spread of the residue:atom pair.
    spread: f64,
    /// 1 or −1 where the list has it above or below its geminal partner, and otherwise 0.
    side: f64,
    /// Those of the shift and of the error bar.
    weights: [f64; 2],
}

/// The loss of one member on one protein.
pub(crate) struct Loss {
    /// The mean of the shifts' part, which the log shows.
    pub reported: f64,
    /// The sum of all parts, and its derivative by each output.
    #[cfg_attr(not(test), expect(dead_code))]
    pub total: f64,
    pub gradient: Vec<[f32; 2]>,
}

pub(crate) fn loss(terms: &[Term], outputs: &[[f32; 2]]) -> Loss {
    let (mut shifts, mut rest, mut gradient) = (0.0, 0.0, vec![[0.0; 2]; outputs.len()]);
    for &Term { peak, normaliser, target, error, spread, side, weights } in terms {
        let (scale, logarithm) = (f64::from(normaliser.scale), peak.mean(|output| outputs[output][1].into()));
        let relative = (peak.mean(|output| normaliser.restore(outputs[output][0]).into()) - target) / spread;
        // The likelihood of a Laplace distribution, which a blunder does not move far.
        let (smooth, ratio) = (relative.hypot(KNEE), error / (scale * logarithm.exp()));
        let likelihood = logarithm + if ratio > BLUNDER { BLUNDER * (1.0 + (ratio / BLUNDER).ln()) } else { ratio };
        shifts += weights[0] * (smooth - KNEE);
        rest += weights[1] * likelihood - weights[0] * DEPOSITED * side * relative;
        let slopes = [(relative / smooth - DEPOSITED * side) * scale / spread, 1.0 - ratio.min(BLUNDER)];
        for &output in &peak.outputs {
            (0..2).for_each(|k| gradient[output][k] += (weights[k] * slopes[k] / peak.outputs.len() as f64) as f32);
        }
    }
    Loss { reported: shifts / terms.len().max(1) as f64, total: shifts + rest, gradient }
}

/// Assigns and weights a protein's peaks, given one member's `outputs`, which are a mean over some `frames`. A teacher's shifts for the same atoms, if there
/// are any, assign the geminal pairs in their place.
pub(crate) fn terms<'a>(
    config: &TrainingConfig,
    data: &Dataset,
    example: &'a Example,
    (outputs, frames): (&[[f32; 2]], usize),
    taught: Option<&[f64]>,
) -> Vec<Term<'a>> {
    let (mut terms, mut evidence) = (Vec::new(), Vec::new());
    // The error of a mean says nothing of one conformer's error bar.
    let error_bar_weight = if frames > 1 { 0.0 } else { f64::from(config.error_bar_weight) };
    for observation @ &Observation { role, residue, ref peaks, .. } in &example.observations {
        let normaliser = data.fitted.targets[role as usize];
        let of_peaks = |shift: &dyn Fn(usize) -> f64| Vec::from_iter(peaks.iter().map(|peak| peak.mean(shift)));
        let (predicted, scale) =
            (of_peaks(&|output| normaliser.restore(outputs[output][0]).into()), f64::from(normaliser.scale));
        let assigned =
            observation.best_assignment(&taught.map_or(predicted.clone(), |own| of_peaks(&|output| own[output])));
        for ((peak, value), target) in peaks.iter().zip(predicted).zip(assigned) {
            let spread = f64::from(data.statistics[&example.pair(peak.outputs[0])].spread);
            let importance = importance(config, role, spread / scale);
            // A shift counts for less the more uncertain the sample's effect on it is.
            let trust =
                peak.mean(|k| example.corrections[k].kept / (1.0 + example.corrections[k].variance / spread.powi(2)));
            let weights = [example.misfit.powi(-2), error_bar_weight].map(|weight| weight * importance * trust);
            let above = |other: &Peak| f64::from(peak.shift > other.shift) - f64::from(peak.shift < other.shift);
            let side = peaks.iter().map(above).sum();
            terms.push((role as usize, trust, Term { peak, normaliser, target, error: 0.0, spread, side, weights }));
            let (nucleus, Unknowns { deuteration, chain_end }) = (role.nucleus(), example.unknowns[peak.outputs[0]]);
            evidence.push(Evidence { nucleus, residue, error: target - value, spread, deuteration, chain_end });
        }
    }
    let mut offsets = [[0.0, OFFSET_PRIOR]; Role::ALL.len()];
    for ((role, trust, term), (own, explained)) in terms.iter_mut().zip(evidence.iter().zip(explained(&evidence))) {
        let (error, scale, [sum, count]) = (explained - own.error, f64::from(term.normaliser.scale), offsets[*role]);
        offsets[*role] = [sum + *trust * error.clamp(-scale, scale), count + *trust];
        (term.target, term.error) = (term.target - explained, trust.sqrt() * error.abs());
    }
    let forgiven = offsets.map(|[sum, count]| f64::from(config.offset_forgiven) * sum / count);
    terms.into_iter().map(|(role, _, term)| Term { target: term.target + forgiven[role], ..term }).collect()
}

/// Halfway between counting every pair's relative error alike, and counting a role's ppm alike.
fn importance(config: &TrainingConfig, role: Role, relative_spread: f64) -> f64 {
    let side_chain = matches!(role, Role::OtherHydrogen | Role::OtherCarbon);
    relative_spread.sqrt() * if side_chain { f64::from(config.side_chain_weight) } else { 1.0 }
}

/// Adds to `gradient` that of the same loss between each output and what the teachers give for it.
pub(crate) fn add_lesson(
    config: &TrainingConfig,
    data: &Dataset,
    example: &Example,
    (outputs, taught): (&[[f32; 2]], &[f64]),
    gradient: &mut [[f32; 2]],
) {
    for (output, &taught) in taught.iter().enumerate() {
        let Some(known) = data.statistics.get(&example.pair(output)) else { continue };
        let (normaliser, spread) = (data.fitted.targets[known.role as usize], f64::from(known.spread));
        let (relative, scale) =
            ((f64::from(normaliser.restore(outputs[output][0])) - taught) / spread, f64::from(normaliser.scale));
        let weight = f64::from(config.distilled_weight) * importance(config, known.role, spread / scale);
        gradient[output][0] += (weight * relative / relative.hypot(KNEE) * scale / spread) as f32;
    }
}

#[cfg(test)]
mod tests {
    use candle_core::Tensor;
    use nmr_encoder::{Dropout, Parameters};
    use nmr_shift::ShiftModel;

    use super::*;
    use crate::{Corpus, Guides};

    #[test]
    fn the_gradient_of_every_weight_matches_finite_differences_of_the_whole_loss() -> Result<(), crate::Error> {
        let config = TrainingConfig::read("../../testdata/stored/1/shift.toml".as_ref())?;
        let corpus = Corpus::read("../../testdata/stored/1/manifest.csv".as_ref())?;
        let (mut data, parameters) = (Dataset::new(&corpus, &config, None, Guides::default())?, Parameters::seeded(1));
        // The first two shifts become a geminal pair.
        let second = data.training[0].observations.remove(1);
        data.training[0].observations[0].peaks.extend(second.peaks);
        data.fitted.targets.iter_mut().for_each(|own| own.scale = own.scale.max(1.0));
        let (example, model) =
            (&data.training[0], ShiftModel::new(config.model.clone(), data.fitted.clone(), parameters.builder())?);
        let batch = example.structure.batch(&example.structure.conformations[0], config.model.graph());
        let outputs = || model.forward(&example.labels, batch.clone(), &example.atoms, &mut Dropout::default());
        let values =
            |outputs: &Tensor| Ok::<_, crate::Error>(outputs.flatten_all()?.to_vec1::<f32>()?.as_chunks().0.to_vec());

        let start = outputs()?;
        let terms = terms(&config, &data, example, (&values(&start)?, 1), None);
        assert!(
            terms.iter().any(|term| term.side != 0.0)
                && terms.iter().any(|term| term.error > BLUNDER * f64::from(term.normaliser.scale))
        );
        let slopes =
            Tensor::from_vec(loss(&terms, &values(&start)?).gradient.into_flattened(), start.shape(), start.device())?;
        let (gradients, mut checked) = ((start * slopes)?.sum_all()?.backward()?, 0);
        for (name, variable) in parameters.variables() {
            let Some(gradient) = gradients.get(&variable) else { continue };
            let (norm, first) =
                (f64::from(gradient.sqr()?.sum_all()?.sqrt()?.to_scalar::<f32>()?), variable.copy()?.detach());
            let at = |distance: f64| {
                variable.set(&(&first + gradient * (distance / norm.max(1e-9)))?)?;
                Ok::<_, crate::Error>(loss(&terms, &values(&outputs()?)?).total)
            };
            let slope = (at(0.01)? - at(-0.01)?) / 0.02;
            variable.set(&first)?;
            assert!(
                (slope - norm).abs() < 0.03 * norm + 3e-3,
                "{name}: {slope} by differences, {norm} by the backward pass"
            );
            checked += usize::from(norm > 0.1);
        }
        assert!(checked > 50, "{checked}");
        Ok(())
    }
}
