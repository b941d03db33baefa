//! How a shift model is trained.

use std::path::Path;

use nmr_shift::{Encoders, ShiftConfig};
use serde::{Deserialize, Serialize};

use crate::task::{Recipe, Schedule};
use crate::{Error, Parent, settings};

/// A stretch of training with its own learning-rate schedule. It starts from the last stage's best epoch.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stage {
    /// How many encoders run. A shared one is copied into each of the three branches of a later stage.
    pub encoders: Encoders,
    /// The number of epochs. Each draws one entry of every family.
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
    /// Whether the sample's effects are taken out of the labels, and put back in prediction. If it is not said, they are
    /// unless the run fine-tunes a model that has no corrections, or reads other programs' inputs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub corrections: Option<bool>,
    /// The stages, in order.
    pub stages: Vec<Stage>,
    /// The proteins that one step fits.
    pub batch: usize,
    /// Whether the matrices of a frame network take Muon's steps, and not Adam's.
    pub muon: bool,
    /// The weight decay of those matrices.
    pub matrix_decay: f32,
    /// The learning rate of the message layers, relative to the stage's.
    pub encoder_rate: f32,
    /// The learning rate of the tables that have a row for each residue:atom pair, relative to the stage's.
    pub table_rate: f32,
    /// AdamW's weight decay for the readouts and embeddings.
    pub weight_decay: f32,
    /// AdamW's weight decay for the message layers.
    pub encoder_decay: f32,
    /// AdamW's weight decay for the tables.
    pub table_decay: f32,
    /// The share of the readouts' hidden values that is dropped.
    pub dropout: f32,
    /// In Å: the mean size of the noise on each coordinate of a heavy atom. It varies between proteins and residues.
    pub coordinate_noise: f64,
    /// The share of the examples that are fitted as the mean over a few copies with the motion of a simulation.
    pub thermal_share: f64,
    /// The share of an entry's mean error in a role that the loss puts down to referencing, and forgives.
    pub offset_forgiven: f32,
    /// The weight in the loss of the roles "other H" and "other C", where the others have 1.
    pub side_chain_weight: f32,
    /// The weight in the loss of the error bars, where the shifts have 1. They share their hidden values.
    pub error_bar_weight: f32,
    /// Whether to fit the error bars alone, and leave the shifts of the model that the run starts from as they are.
    pub error_bars_only: bool,
    /// Whether to leave out a training list's roles that are mirrored or out of register against `screen`.
    pub screen_lists: bool,
    /// A shift model, by the name of a shipped one or the path of a checkpoint.
    pub screen: String,
    /// In a run that starts from no model, the epochs in which `teacher` says which of a geminal pair has
    /// which shift. The lists do not say that reliably, and later epochs keep whichever way the first ones chose.
    pub taught_epochs: usize,
    /// A shift model, named as `screen` is.
    pub teacher: String,
    /// Shift models, named in the same way. Every atom of each disturbed copy of a structure is also fitted to the mean
    /// of what they predict for the structure itself.
    pub distilled_from: Vec<String>,
    /// The weight of that in the loss, where the lists have 1.
    pub distilled_weight: f32,
    /// The time constant, in epochs, of the running average of the weights. The average is what is scored and saved.
    pub averaging_epochs: f32,
}

impl Default for TrainingConfig {
    fn default() -> Self {
        Self {
            seed: 0,
            corrections: None,
            model: ShiftConfig::default(),
            stages: vec![Stage { encoders: Encoders::Shared, epochs: 13, learning_rate: 3e-3 }],
            batch: 1,
            muon: false,
            matrix_decay: 0.5,
            thermal_share: 0.0,
            distilled_from: Vec::new(),
            distilled_weight: 2.0,
            encoder_rate: 10.0,
            table_rate: 0.03,
            weight_decay: 0.15,
            encoder_decay: 0.01,
            table_decay: 1.0,
            dropout: 0.0,
            coordinate_noise: 0.015,
            offset_forgiven: 0.9,
            side_chain_weight: 0.5,
            error_bar_weight: 0.1,
            error_bars_only: false,
            screen_lists: true,
            screen: "fast".into(),
            taught_epochs: 3,
            teacher: "default".into(),
            averaging_epochs: 1.5,
        }
    }
}

impl TrainingConfig {
    /// Reads a TOML file. Keys that it leaves out keep their defaults.
    /// # Errors
    /// Fails if the file cannot be read, or as [`Self::from_toml`] does.
    pub fn read(path: &Path) -> Result<Self, Error> {
        settings::read(path, Self::from_toml)
    }

    /// For a run that starts from `parent`: the file's settings, and elsewhere those that suit the parent.
    /// # Errors
    /// Fails as [`Self::read`] does, and if the settings do not fit the parent.
    pub fn for_parent(path: Option<&Path>, parent: &Parent) -> Result<Self, Error> {
        let base = match parent {
            Parent::Shielding(_) => Self { model: parent.shaped(ShiftConfig::default()), ..Self::default() },
            Parent::Shift(model) => Self {
                model: model.manifest().config.clone(),
                stages: vec![Stage { encoders: model.manifest().config.encoders, epochs: 3, learning_rate: 3e-4 }],
                ..Self::default()
            },
        };
        let parse = |text: &str| {
            let config = settings::over(&base, text)?;
            config.validate().and_then(|()| config.check_parent(parent)).map(|()| config)
        };
        path.map_or_else(|| parse("").map_err(settings::refused), |path| settings::read(path, parse))
    }

    pub(super) fn check_parent(&self, parent: &Parent) -> Result<(), String> {
        let wanted = parent.shaped(self.model.clone());
        if self.model != wanted {
            let settings = toml::Value::try_from(wanted).map_err(|error| error.to_string())?;
            return Err(format!("[model] does not fit the model that the run starts from, which needs {settings}"));
        }
        match parent {
            Parent::Shift(_) if self.stages.iter().any(|stage| stage.encoders < wanted.encoders) => {
                Err("a stage runs fewer encoders than the model that the run starts from".into())
            }
            _ => Ok(()),
        }
    }

    /// Parses the text of a TOML file.
    /// # Errors
    /// Names a key that is unknown, or a value that is out of its range.
    pub fn from_toml(text: &str) -> Result<Self, String> {
        let config = settings::over(&Self::default(), text)?;
        config.validate().map(|()| config)
    }

    pub(crate) fn validate(&self) -> Result<(), String> {
        self.model.validate().map_err(|error| error.to_string())?;
        if self.corrections == Some(true) && self.model.slots().next().is_some() {
            return Err("corrections need a model that reads the structure alone".into());
        }
        if self.stages.is_empty() || !self.stages.is_sorted_by_key(|stage| stage.encoders) {
            return Err("there must be stages, with their encoders in the order off, shared, independent".into());
        }
        let of_stages = self.stages.iter().flat_map(|stage| {
            [("epochs", stage.epochs as f32, 1.0..=1e6), ("learning_rate", stage.learning_rate, 1e-9..=1.0)]
        });
        let ranges = [
            ("batch", self.batch as f32, 1.0..=256.0),
            ("matrix_decay", self.matrix_decay, 0.0..=100.0),
            ("thermal_share", self.thermal_share as f32, 0.0..=1.0),
            ("distilled_weight", self.distilled_weight, 0.0..=100.0),
            ("encoder_rate", self.encoder_rate, 0.0..=100.0),
            ("table_rate", self.table_rate, 0.0..=100.0),
            ("weight_decay", self.weight_decay, 0.0..=100.0),
            ("encoder_decay", self.encoder_decay, 0.0..=100.0),
            ("table_decay", self.table_decay, 0.0..=100.0),
            ("dropout", self.dropout, 0.0..=0.9),
            ("coordinate_noise", self.coordinate_noise as f32, 0.0..=0.5),
            ("offset_forgiven", self.offset_forgiven, 0.0..=0.95),
            ("side_chain_weight", self.side_chain_weight, 0.0..=100.0),
            ("error_bar_weight", self.error_bar_weight, 0.0..=100.0),
            ("averaging_epochs", self.averaging_epochs, 0.0..=1e3),
        ];
        settings::check(of_stages.chain(ranges))
    }

    /// The version of the corrections that a new run gets.
    pub(super) fn corrections(&self, parent: Option<&Parent>) -> Option<u32> {
        let usual = match parent {
            Some(Parent::Shift(model)) => model.manifest().fitted.corrections.is_some(),
            _ => self.model.slots().next().is_none(),
        };
        self.corrections.unwrap_or(usual).then_some(nmr_sample::VERSION)
    }

    /// Whether a run needs its teacher.
    pub fn is_taught(&self, parent: Option<&Parent>) -> bool {
        self.distilled_from.is_empty() && parent.is_none() && self.taught_epochs > 0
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

    fn batch(&self) -> usize {
        self.batch
    }

    fn is_orthogonalised(&self, name: &str) -> bool {
        self.muon && name.ends_with(".matrix")
    }

    fn rate_and_decay(&self, name: &str) -> (f32, f32) {
        match name {
            _ if self.error_bars_only && !name.contains(".error.") => (0.0, 0.0),
            _ if name.ends_with(".matrix") => (1.0, self.matrix_decay),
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
    fn the_shipped_models_have_the_shapes_of_their_recipes() {
        use nmr_predict::Model;
        let recipe = |name: &str| Path::new("../../recipes").join(name);
        assert_eq!(
            TrainingConfig::read(&recipe("default.toml")).unwrap().model,
            Model::shipped().unwrap().manifest().config
        );
        assert_eq!(TrainingConfig::read(&recipe("fast.toml")).unwrap().model, Model::fast().unwrap().manifest().config);
        for name in ["encoder", "near", "wide"] {
            TrainingConfig::read(&recipe(&format!("teachers/{name}.toml"))).unwrap();
        }
        for name in ["md.toml", "frames.toml"] {
            let tuned =
                TrainingConfig::for_parent(Some(&recipe(name)), &Parent::Shift(Model::shipped().unwrap().into()));
            assert_eq!(tuned.unwrap().model, Model::md().unwrap().manifest().config);
        }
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
