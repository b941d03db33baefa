//! The model that a name or a path stands for.

use std::path::Path;

use nmr_predict::{Device, Error, Model, TensorModel};
use nmr_train::Parent;

use crate::sources::Sources;
use crate::terminal::tell;

/// The shift model that `--model` names, or else the one that suits the input.
pub fn chosen_model(sources: &Sources, device: &Device) -> Result<Model, Error> {
    let simulated = !sources.trajectory.is_empty();
    let name = sources.model.as_deref().unwrap_or(Path::new(if simulated { "md" } else { "default" }));
    if simulated {
        tell(format_args!("model: {}", name.display()));
    }
    Model::named(name)?.on(device)
}

pub fn any_model(path: &Path) -> Result<Parent, Error> {
    match (Model::named(path), TensorModel::named(path)) {
        (Ok(model), _) => Ok(Parent::Shift(model.into())),
        (_, Ok(model)) => Ok(Parent::Shielding(model.into())),
        (Err(Error::Checkpoint { cause: nmr_checkpoint::Error::Kind { .. }, .. }), Err(error)) | (Err(error), _) => {
            Err(error)
        }
    }
}
