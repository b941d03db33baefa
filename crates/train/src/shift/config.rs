//! How a shift model is trained. The defaults are the shipped model's recipe.

use std::path::Path;

use nmr_predict::TensorModel;
use nmr_shift::{Encoders, ShiftConfig};
use serde::{Deserialize, Serialize};

use crate::task::{Recipe, Schedule};
use crate::{Error, settings};

/// A stretch of training with its own learning-rate schedule. It starts from the last stage's best epoch.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stage {
    /// How many encoders run. A shared one is copied into each of the three branches of a later stage.
    pub encoders: Encoders,
    /// Each epoch draws one entry of every family.
    pub epochs: usize,
    /// The peak of a schedule that warms up, holds, and falls in a line over the last half.
    pub learning_rate: f32,
}

/// Every choice of a training run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TrainingConfig {
    /// Fixes the starting weights, the order of the data and all noise.
    pub seed: u64,
    /// The model's widths. A stage runs no more encoders than the model has.
    pub model: ShiftConfig,
    /// In order.
    pub stages: Vec<Stage>,
    /// The learning rate of the message layers, relative to the stage's.
    pub encoder_rate: f32,
    /// The learning rate of the tables that have a row for each residue:atom pair, relative to the stage's.
    pub table_rate: f32,
    /// AdamW's weight decay for the readouts and embeddings.
    pub weight_decay: f32,
    /// The same for the message layers.
    pub encoder_decay: f32,
    /// The same for the tables.
    pub table_decay: f32,
    /// The share of the readouts' hidden values that is dropped.
    pub dropout: f32,
    /// The standard deviation, in Å, of noise on each coordinate that the encoder sees.
    pub coordinate_noise: f64,
    /// The share of an entry's mean error in a role that the loss puts down to referencing, and forgives.
    pub offset_forgiven: f32,
    /// The weight in the loss of the roles "other H" and "other C", where the others have 1.
    pub side_chain_weight: f32,
    /// The time constant, in epochs, of the running average of the weights. The average is what is scored and saved.
    pub averaging_epochs: f32,
}

impl Default for TrainingConfig {
    fn default() -> Self {
        let stage = |encoders, epochs, learning_rate| Stage { encoders, epochs, learning_rate };
        Self {
            seed: 0,
            model: ShiftConfig::default(),
            stages: vec![
                stage(Encoders::Shared, 4, 3e-3),
                stage(Encoders::Shared, 12, 2e-3),
                stage(Encoders::Independent, 3, 7e-4),
            ],
            encoder_rate: 10.0,
            table_rate: 0.1,
            weight_decay: 0.05,
            encoder_decay: 0.01,
            table_decay: 2.0,
            dropout: 0.0,
            coordinate_noise: 0.03,
            offset_forgiven: 0.5,
            side_chain_weight: 0.5,
            averaging_epochs: 1.0,
        }
    }
}

impl TrainingConfig {
    /// Reads a TOML file. Keys that it leaves out keep their defaults.
    pub fn read(path: &Path) -> Result<Self, Error> {
        settings::read(path, Self::from_toml)
    }

    /// For a run that starts from `parent`: the file's settings, or the defaults, with the parent's encoder widths
    /// wherever the file gives none.
    pub fn for_parent(path: Option<&Path>, parent: &TensorModel) -> Result<Self, Error> {
        let parse = |text: &str| {
            let (mut config, mut encoder) = (Self::from_toml(text)?, *parent.network().settings());
            let table: toml::Table = toml::from_str(text).map_err(|error| error.to_string())?;
            let states = |key| table.get("model").is_some_and(|model| model.get(key).is_some());
            encoder.channels = if states("channels") { config.model.channels } else { encoder.channels };
            encoder.radial_width =
                if states("radial_width") { config.model.radial_width } else { encoder.radial_width };
            encoder.bond_frames = if states("bond_frames") { config.model.bond_frames } else { encoder.bond_frames };
            encoder.graph = if states("graph") { config.model.graph } else { encoder.graph };
            config.model = config.model.with_encoder(encoder);
            config.check_parent(parent).map(|()| config)
        };
        path.map_or_else(|| parse("").map_err(settings::refused), |path| settings::read(path, parse))
    }

    pub(super) fn check_parent(&self, parent: &TensorModel) -> Result<(), String> {
        let wanted = parent.network().settings();
        if self.model.encoder() == *wanted {
            return Ok(());
        }
        let settings = toml::Value::try_from(wanted).map_err(|error| error.to_string())?;
        Err(format!("[model] differs from the encoder that the run starts from, which has {settings}"))
    }

    /// As [`Self::read`], from the text.
    pub fn from_toml(text: &str) -> Result<Self, String> {
        let config: Self = toml::from_str(text).map_err(|error| error.to_string())?;
        config.validate().map(|()| config)
    }

    pub(crate) fn validate(&self) -> Result<(), String> {
        self.model.validate().map_err(|error| error.to_string())?;
        if self.stages.is_empty() || !self.stages.is_sorted_by_key(|stage| stage.encoders) {
            return Err("there must be stages, with their encoders in the order off, shared, independent".into());
        }
        let of_stages = self.stages.iter().flat_map(|stage| {
            [("epochs", stage.epochs as f32, 1.0..=1e6), ("learning_rate", stage.learning_rate, 1e-9..=1.0)]
        });
        let ranges = [
            ("encoder_rate", self.encoder_rate, 0.0..=100.0),
            ("table_rate", self.table_rate, 0.0..=100.0),
            ("weight_decay", self.weight_decay, 0.0..=100.0),
            ("encoder_decay", self.encoder_decay, 0.0..=100.0),
            ("table_decay", self.table_decay, 0.0..=100.0),
            ("dropout", self.dropout, 0.0..=0.9),
            ("coordinate_noise", self.coordinate_noise as f32, 0.0..=0.5),
            ("offset_forgiven", self.offset_forgiven, 0.0..=0.95),
            ("side_chain_weight", self.side_chain_weight, 0.0..=100.0),
            ("averaging_epochs", self.averaging_epochs, 0.0..=1e3),
        ];
        settings::check(of_stages.chain(ranges))
    }

    /// The model that a stage trains.
    pub(crate) fn model_of(&self, stage: usize) -> ShiftConfig {
        ShiftConfig { encoders: self.stages[stage].encoders.min(self.model.encoders), ..self.model.clone() }
    }
}

impl Recipe for TrainingConfig {
    fn seed(&self) -> u64 {
        self.seed
    }

    fn schedules(&self) -> Vec<Schedule> {
        self.stages.iter().map(|&Stage { epochs, learning_rate, .. }| Schedule { epochs, learning_rate }).collect()
    }

    fn averaging_epochs(&self) -> f32 {
        self.averaging_epochs
    }

    fn rate_and_decay(&self, name: &str) -> (f32, f32) {
        match name {
            _ if name.contains(".encoder.layers.") => (self.encoder_rate, self.encoder_decay),
            _ if name.ends_with("bias") || name.contains(".norm.") => (1.0, 0.0),
            _ if name.ends_with("by_pair.weight") && !name.contains(".gates.") => (self.table_rate, self.table_decay),
            _ => (1.0, self.weight_decay),
        }
    }

    fn agrees_through(&self, other: &Self, stage: usize) -> bool {
        let through =
            |config: &Self| Self { stages: config.stages.iter().take(stage + 1).copied().collect(), ..config.clone() };
        through(self) == through(other)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_shows_the_defaults() {
        let manual = include_str!("../../../../docs/training.md");
        let settings = manual.split("```").find_map(|block| block.strip_prefix("toml")).unwrap();
        assert_eq!(TrainingConfig::from_toml(settings), Ok(TrainingConfig::default()));
    }

    #[test]
    fn an_impossible_setting_is_refused_by_name() {
        for (text, name) in
            [("dropout = 1.5", "dropout"), ("stages = []", "stages"), ("[model]\nchannels = 0", "channels")]
        {
            assert!(TrainingConfig::from_toml(text).unwrap_err().contains(name));
        }
    }
}
