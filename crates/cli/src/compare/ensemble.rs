//! One of several simulations, as `--ensemble` names it.

use std::path::PathBuf;
use std::str::FromStr;

use anyhow::Result;
use nmr_predict::{Input, Weights};

use crate::sources::{expand, source};

#[derive(Clone)]
pub struct Ensemble {
    pub name: String,
    /// The topology, and then the trajectories.
    files: Vec<PathBuf>,
    weights: Option<PathBuf>,
}

impl FromStr for Ensemble {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let advice = "write NAME=TOPOLOGY,TRAJECTORY,... with no blanks, and any weights last, as weights=FILE";
        let (name, files) =
            text.split_once('=').filter(|own| !own.0.is_empty() && !own.0.contains(',')).ok_or(advice)?;
        let (files, weights) = files.split_once(",weights=").map_or((files, None), |own| (own.0, Some(own.1.into())));
        let files =
            expand(&Vec::from_iter(files.split(',').map(str::trim).filter(|own| !own.is_empty()).map(PathBuf::from)));
        if files.is_empty() { Err(advice) } else { Ok(Self { name: name.into(), files, weights }) }
    }
}

impl Ensemble {
    /// Every file that is read.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.iter().chain(&self.weights)
    }

    /// With the choices of `common`.
    pub fn input(&self, common: &Input) -> Result<Input> {
        let (structure, trajectories) = (source(&self.files[0]), self.files[1..].to_vec());
        let (weights, replicas) =
            (self.weights.as_deref().map(Weights::read).transpose()?, common.replicas && self.files.len() > 1);
        Ok(Input { structure, trajectories, replicas, weights, ..common.clone() })
    }
}
