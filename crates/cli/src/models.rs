//! The model that a name or a path stands for.

use std::path::Path;

use nmr_predict::{Device, Error, Head, Model, TensorModel, Trained};
use nmr_train::Parent;

/// Loads the model that `--model` names, or else the default one.
pub fn chosen_model<H: Head>(name: Option<&Path>, device: &Device) -> Result<Trained<H>, Error> {
    name.map_or_else(Trained::shipped, Trained::named)?.on(device)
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
