//! The model that a name or a path stands for.

use std::path::Path;

use nmr_predict::{Device, Error, Model, TensorModel};
use nmr_train::Parent;

use crate::sources::Sources;
use crate::terminal::tell;

/// The name in lower case, unless there is a file of that name.
fn shipped_name(path: &Path) -> Option<String> {
    path.to_str().filter(|_| !path.is_file()).map(str::to_lowercase)
}

pub fn shift_model(path: &Path) -> Result<Model, Error> {
    match shipped_name(path).as_deref() {
        Some("default") => Model::shipped(),
        Some("md") => Model::md(),
        Some("fast") => Model::fast(),
        _ => Model::open(path),
    }
}

/// The shift model that `--model` names, or else the one that suits the input.
pub fn chosen_model(sources: &Sources, device: &Device) -> Result<Model, Error> {
    let simulated = !sources.trajectory.is_empty();
    let name = sources.model.as_deref().unwrap_or(Path::new(if simulated { "md" } else { "default" }));
    let model = match (&sources.model, simulated) {
        (Some(path), _) => shift_model(path),
        (None, true) => Model::md(),
        (None, false) => Model::shipped(),
    };
    if simulated {
        tell(format_args!("model: {}", name.display()));
    }
    model?.on(device)
}

pub fn shielding_model(path: &Path) -> Result<TensorModel, Error> {
    match shipped_name(path).as_deref() {
        Some("default" | "shielding") => TensorModel::shipped(),
        _ => TensorModel::open(path),
    }
}

pub fn any_model(path: &Path) -> Result<Parent, Error> {
    match (shipped_name(path).as_deref() != Some("shielding")).then(|| shift_model(path)) {
        None | Some(Err(Error::Checkpoint { cause: nmr_checkpoint::Error::Kind { .. }, .. })) => {
            Ok(Parent::Shielding(shielding_model(path)?.into()))
        }
        Some(model) => Ok(Parent::Shift(model?.into())),
    }
}
