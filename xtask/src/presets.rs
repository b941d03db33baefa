//! The ten published models, built with random weights.

use std::collections::BTreeMap;

use candle_core::Result;
use nmr_encoder::Parameters;
use nmr_graph::{Condition, Label};
use nmr_inputs::{EncoderSettings, FittedBlock, FittedInputs};
use nmr_shielding::ShieldingModel;
use nmr_shift::{ResidueEmbedding, ShiftConfig, ShiftModel};
use nmr_units::{Normaliser, Vocabulary};

#[cfg(test)]
mod tests;

/// The rows of the 17 tables, in the order of [`Label::TABLES`].
const ROWS: [usize; 17] = [5, 83, 20, 10, 4, 5, 21, 3, 10, 400, 21, 21, 4, 3, 6, 3, 8];
/// Where the trajectory models' training set had more categories.
const TRAJECTORY_ROWS: [(Label, usize); 4] =
    [(Label::AmberResidue, 27), (Label::ResidueVariant, 4), (Label::PolarHydrogen, 12), (Label::Pair, 403)];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Shielding,
    StaticShift,
    TrajectoryShift,
}

#[derive(Clone, Copy, Debug)]
pub struct Preset {
    pub kind: Kind,
    pub condition: Condition,
}

impl Preset {
    /// Vocabularies of the published sizes, which start with the categories of `seen`, and normalisers that do nothing.
    pub fn inputs(self, seen: &BTreeMap<Label, Vocabulary>) -> FittedInputs {
        let vocabulary = |(label, ..): (Label, _, _)| {
            let larger = TRAJECTORY_ROWS.iter().find(|table| table.0 == label && self.kind == Kind::TrajectoryShift);
            let seen = seen.get(&label).cloned().unwrap_or_default();
            let others = seen.categories().len()..larger.map_or(ROWS[label as usize], |table| table.1);
            (label, seen.extended(&Vocabulary::from_counts(others.map(|row| (row.to_string(), 0)))))
        };
        let blocks = match self.kind {
            Kind::Shielding => EncoderSettings::published(self.condition).all_blocks(),
            _ => ShiftConfig::published(self.condition, None).all_blocks(),
        };
        FittedInputs {
            vocabularies: Label::TABLES.map(vocabulary).into(),
            blocks: blocks.into_iter().map(|block| FittedBlock::new(block, &[])).collect(),
            extras: self.condition.channels().map(|channels| vec![Normaliser::IDENTITY; channels]),
            ..FittedInputs::default()
        }
    }

    pub fn shielding(self, inputs: FittedInputs, parameters: &Parameters) -> Result<ShieldingModel> {
        let fitted = nmr_shielding::Fitted { inputs, targets: BTreeMap::new(), calibrated: false };
        ShieldingModel::new(EncoderSettings::published(self.condition), fitted, parameters.builder())
    }

    pub fn shift(self, inputs: FittedInputs, parameters: &Parameters) -> Result<ShiftModel> {
        let embedding = (self.kind == Kind::StaticShift).then_some(ResidueEmbedding::OPENFOLD);
        ShiftModel::new(ShiftConfig::published(self.condition, embedding), inputs.into(), parameters.builder())
    }

    /// The tensors that the model asks for as it is built.
    pub fn parameters(self) -> Result<Parameters> {
        let (inputs, parameters) = (self.inputs(&BTreeMap::new()), Parameters::seeded(0));
        match self.kind {
            Kind::Shielding => self.shielding(inputs, &parameters).map(drop),
            _ => self.shift(inputs, &parameters).map(drop),
        }?;
        Ok(parameters)
    }
}
