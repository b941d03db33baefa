//! The models that are built into the program.

use std::path::Path;

use crate::{Error, Head, Model, Trained};

impl<H: Head> Trained<H> {
    /// Loads the default model.
    /// # Errors
    /// Fails only if the program's own copy is damaged.
    pub fn shipped() -> Result<Self, Error> {
        Self::built_in("default")
    }

    fn built_in(name: &str) -> Result<Self, Error> {
        Self::from_bytes(&format!("the {} {name}", H::KIND), nmr_models::checkpoint(H::KIND, name).unwrap_or_default())
    }

    /// Loads the shipped model of this name, if there is one: `default`, `fast` or `md` for shifts, and `default` or
    /// `shielding` for tensors.
    pub fn shipped_as(name: &str) -> Option<Result<Self, Error>> {
        nmr_models::checkpoint(H::KIND, name).map(|_| Self::built_in(name))
    }

    /// Loads a checkpoint or, where there is no such file, the shipped model of that name.
    /// # Errors
    /// Fails as [`Self::open`] does.
    pub fn named(name: &Path) -> Result<Self, Error> {
        name.to_str().filter(|_| !name.is_file()).and_then(Self::shipped_as).unwrap_or_else(|| Self::open(name))
    }
}

impl Model {
    /// Loads the model for long trajectories and for forces.
    /// # Errors
    /// Fails as [`Self::shipped`] does.
    pub fn fast() -> Result<Self, Error> {
        Self::built_in("fast")
    }

    /// Loads the model for simulated frames, which is the default one.
    /// # Errors
    /// Fails as [`Self::shipped`] does.
    pub fn md() -> Result<Self, Error> {
        Self::built_in("md")
    }
}
