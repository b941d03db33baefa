//! What a run takes from the model that it starts from.

use nmr_graph::Producer;
use nmr_predict::{Model, TensorModel};
use nmr_shielding::ShieldingModel;
use nmr_shift::{Fitted, ShiftConfig, names};

use crate::Error;
use crate::task::Weights;

/// The trained models that guide a run. It needs none of them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Guides<'a> {
    /// The model that the run starts from.
    pub parent: Option<&'a Parent>,
    /// The model of the setting `teacher`, which assigns geminal pairs in the first epochs of a run with no parent.
    pub teacher: Option<&'a Model>,
    /// The models of the setting `distilled_from`. If there are any, they also take the teacher's place.
    pub distilled_from: &'a [Model],
    /// The model of the setting `screen`, against which a list's roles are found mirrored or out of register.
    pub screen: Option<&'a Model>,
}

/// A model that training starts from.
#[derive(Clone, Debug)]
pub enum Parent {
    /// Gives its encoder, and nothing else.
    Shielding(Box<TensorModel>),
    /// Gives everything, to be fine-tuned.
    Shift(Box<Model>),
}

impl Parent {
    /// `config`, with all that the parent's weights fix.
    pub(super) fn shaped(&self, config: ShiftConfig) -> ShiftConfig {
        match self {
            Self::Shielding(model) => config.with_encoder(model.manifest().config.clone()),
            Self::Shift(model) => model.manifest().config.clone(),
        }
    }

    /// Those whose inputs it was trained on.
    pub(super) fn producers(&self) -> &[Producer] {
        match self {
            Self::Shielding(model) => &model.network().fitted().inputs.producers,
            Self::Shift(model) => &model.network().fitted().inputs.producers,
        }
    }

    /// `own` was fitted to the new data.
    pub(super) fn fitted(&self, own: Fitted) -> Fitted {
        match self {
            Self::Shielding(model) => Fitted { inputs: model.network().fitted().inputs.extended(&own.inputs), ..own },
            Self::Shift(model) => model.network().fitted().clone(),
        }
    }

    /// Its tensors, under every name that they may have in a model of this many members.
    ///
    /// The child's vocabularies start with the parent's categories, so these tables are the first rows of its own.
    pub(super) fn weights(&self, members: usize) -> Result<Weights, Error> {
        let model = match self {
            Self::Shielding(model) => model,
            Self::Shift(model) => return Ok(model.weights()?),
        };
        let mut copies = Weights::new();
        for (name, array) in model.weights()? {
            let Some(name) = name.strip_prefix(ShieldingModel::ENCODER).and_then(|rest| rest.strip_prefix('.')) else {
                continue;
            };
            let shared = names::in_shared_encoder(name);
            for name in names::in_branches(&shared).into_iter().flatten().chain([shared]) {
                copies.extend(names::in_members(&name, members).map(|name| (name, array.clone())));
            }
        }
        Ok(copies)
    }
}
