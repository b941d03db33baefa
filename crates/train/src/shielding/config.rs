//! How a shielding model is trained. The defaults are the shipped model's recipe.

use std::path::Path;

use nmr_inputs::EncoderSettings;
use serde::{Deserialize, Serialize};

use crate::task::{Recipe, Schedule};
use crate::{Error, settings};

/// Every choice of a shielding model's training run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ShieldingConfig {
    /// Fixes the starting weights and the order of the data.
    pub seed: u64,
    /// The model's widths.
    pub model: EncoderSettings,
    /// The number of epochs. Each draws one entry of every family.
    pub epochs: usize,
    /// The peak of a schedule that warms up, holds, and falls in a line over the last half.
    pub learning_rate: f32,
    /// The learning rate of the message layers, relative to that.
    pub encoder_rate: f32,
    /// AdamW's weight decay for the readouts and embeddings.
    pub weight_decay: f32,
    /// AdamW's weight decay for the message layers.
    pub encoder_decay: f32,
    /// The share of the encoder's scalar inputs that is dropped.
    pub dropout: f32,
    /// The weight in the loss of the traceless part, where the isotropic part has 1.
    pub traceless_weight: f32,
    /// The weight in the loss of the roles "other H" and "other C", and of O and S, where the others have 1.
    pub side_chain_weight: f32,
    /// Whether each protein is also shown with residues missing. A model that reads other programs' inputs never is.
    pub gaps: bool,
    /// The time constant, in epochs, of the running average of the weights. The average is what is scored and saved.
    pub averaging_epochs: f32,
}

impl Default for ShieldingConfig {
    fn default() -> Self {
        Self {
            seed: 0,
            model: EncoderSettings::default(),
            epochs: 100,
            learning_rate: 8e-3,
            encoder_rate: 6.0,
            weight_decay: 0.07,
            encoder_decay: 0.07,
            dropout: 0.05,
            traceless_weight: 3.0,
            side_chain_weight: 0.4,
            gaps: true,
            averaging_epochs: 2.0,
        }
    }
}

impl ShieldingConfig {
    /// Reads a TOML file. Keys that it leaves out keep their defaults.
    /// # Errors
    /// Fails if the file cannot be read, or as [`Self::from_toml`] does.
    pub fn read(path: &Path) -> Result<Self, Error> {
        settings::read(path, Self::from_toml)
    }

    /// Parses the text of a TOML file.
    /// # Errors
    /// Names a key that is unknown, or a value that is out of its range.
    pub fn from_toml(text: &str) -> Result<Self, String> {
        let config = settings::over(&Self::default(), text)?;
        config.validate().map(|()| config)
    }

    pub(super) fn validate(&self) -> Result<(), String> {
        self.model.validate().map_err(|error| error.to_string())?;
        settings::check([
            ("epochs", self.epochs as f32, 1.0..=1e6),
            ("learning_rate", self.learning_rate, 1e-9..=1.0),
            ("encoder_rate", self.encoder_rate, 0.0..=100.0),
            ("weight_decay", self.weight_decay, 0.0..=100.0),
            ("encoder_decay", self.encoder_decay, 0.0..=100.0),
            ("dropout", self.dropout, 0.0..=0.9),
            ("traceless_weight", self.traceless_weight, 0.0..=100.0),
            ("side_chain_weight", self.side_chain_weight, 0.0..=100.0),
            ("averaging_epochs", self.averaging_epochs, 0.0..=1e3),
        ])
    }
}

impl Recipe for ShieldingConfig {
    fn seed(&self) -> u64 {
        self.seed
    }

    fn schedules(&self) -> Vec<Schedule> {
        vec![Schedule { epochs: self.epochs, learning_rate: self.learning_rate }]
    }

    fn averaging_epochs(&self) -> f32 {
        self.averaging_epochs
    }

    fn rate_and_decay(&self, name: &str) -> (f32, f32) {
        if name.contains(".layers.") { (self.encoder_rate, self.encoder_decay) } else { (1.0, self.weight_decay) }
    }

    fn agrees_through(&self, other: &Self, _: usize) -> bool {
        self == other
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_condition_has_its_recipe() {
        for name in ["structure", "aimnet", "mopac", "mopac_aimnet"] {
            let recipe = ShieldingConfig::read(format!("../../recipes/inputs/shielding-{name}.toml").as_ref()).unwrap();
            assert_eq!(serde_json::to_value(recipe.model.condition).unwrap(), name);
        }
    }

    #[test]
    fn the_manual_shows_the_defaults() {
        let manual = include_str!("../../../../docs/shielding-training.md");
        let settings = manual.split("```").find_map(|block| block.strip_prefix("toml")).unwrap();
        assert_eq!(ShieldingConfig::from_toml(settings), Ok(ShieldingConfig::default()));
        assert_eq!(ShieldingConfig::from_toml("model.graph.cutoff = 8.0"), Ok(ShieldingConfig::default()));
    }
}
