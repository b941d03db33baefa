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
    // Not by name, which a file in the working folder could share.
    let shipped = if simulated { Model::md } else { Model::shipped };
    sources.model.as_deref().map_or_else(shipped, Model::named)?.on(device)
}

pub fn any_model(path: &Path) -> Result<Parent, Error> {
    let as_shift = match Model::named(path) {
        Ok(model) => return Ok(Parent::Shift(model.into())),
        Err(error) => error,
    };
    let other_kind = matches!(as_shift, Error::Checkpoint { cause: nmr_checkpoint::Error::Kind { .. }, .. });
    let as_shielding = TensorModel::named(path).map_err(|error| if other_kind { error } else { as_shift })?;
    Ok(Parent::Shielding(as_shielding.into()))
}
