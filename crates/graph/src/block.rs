//! What an input block is: one physical idea, with a name, a version and named columns.

use std::fmt;

use serde::{Deserialize, Serialize};

pub(crate) use crate::shared::SharedPreparation;
use crate::shared::{FrameMeasurements, Slopes};

/// A block's values in one frame. For ranks 0, 1 and 2, they are laid out as `[rows, components, columns]`.
pub type Values = [Vec<f32>; 3];
/// Fills a block's columns for one frame.
pub(crate) type Measure = Box<dyn Fn(&FrameMeasurements) -> Values + Send + Sync>;
/// Adds to a frame's slopes those that follow from the slopes by a block's scalars.
pub(crate) type PullBack = Box<dyn Fn(&FrameMeasurements, &[f32], &mut Slopes) + Send + Sync>;
type Prepare = fn(&SharedPreparation) -> Measure;

/// What a block has a row for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rows {
    /// Each atom. Encoders and readouts read these.
    Atoms,
    /// Each residue. The shift readouts alone read these, and only their scalars.
    Residues,
    /// Each atom, for the first layer of a frame network alone. These are many, and are read as they are.
    Sites,
    /// Each edge of the neighbour graph, or each contact between residues.
    Edges,
}

/// How training fits a column's normaliser.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scaling {
    /// To a mean of zero and a standard deviation of one.
    Standardised,
    /// To a root mean square of one, with no centre, so that a vector still rotates.
    Scaled,
    /// The same over the values that are not zero, for a column in which zero means that it does not apply.
    ScaledWhereSet,
    /// Not at all: the values are near one already.
    Unscaled,
    /// Not at all: the column holds categories, which have a vocabulary.
    Categorical,
}

/// One quantity that a block measures.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    /// Its name, which no other column of the block has.
    pub name: String,
    /// 0 for a scalar, 1 for a vector, and 2 for a traceless tensor.
    pub rank: usize,
    /// How it is normalised.
    pub scaling: Scaling,
}

impl Column {
    /// Makes a column for each of the names, which commas set apart.
    pub(crate) fn list(rank: usize, scaling: Scaling, names: &str) -> Vec<Self> {
        names.split(", ").map(|name| Self { name: name.into(), rank, scaling }).collect()
    }

    pub(crate) fn scalars(names: &str) -> Vec<Self> {
        Self::list(0, Scaling::Standardised, names)
    }
}

/// An input of the networks. A checkpoint lists its blocks by name and version, so a block's values must never change.
pub struct Block {
    /// The name that settings and checkpoints use.
    pub name: &'static str,
    /// The version, from 1.
    pub version: u32,
    /// What it has a row for.
    pub rows: Rows,
    /// Lists its columns, by ascending rank.
    pub columns: fn() -> Vec<Column>,
    /// Does the work that depends on the topology alone. The labels and the graphs, which have types of their own, have none.
    pub(crate) prepare: Option<Prepare>,
    /// Prepares its backward pass, if it has one.
    pub(crate) differentiate: Option<fn(&SharedPreparation) -> PullBack>,
}

impl Block {
    /// Version 1 of a block that is measured in each frame.
    pub(crate) const fn new(name: &'static str, rows: Rows, columns: fn() -> Vec<Column>, prepare: Prepare) -> Self {
        Self { name, version: 1, rows, columns, prepare: Some(prepare), differentiate: None }
    }

    /// Version 1 of a block that has a type of its own.
    pub(crate) const fn typed(name: &'static str, rows: Rows, columns: fn() -> Vec<Column>) -> Self {
        Self { name, version: 1, rows, columns, prepare: None, differentiate: None }
    }

    pub(crate) const fn with_backward(self, differentiate: fn(&SharedPreparation) -> PullBack) -> Self {
        Self { differentiate: Some(differentiate), ..self }
    }

    /// Whether forces can be taken through it: it has a backward pass, or does not depend on the positions.
    pub fn is_differentiable(&self) -> bool {
        self.differentiate.is_some() || (self.prepare.is_none() && self.rows != Rows::Edges)
    }

    /// Lists its numeric columns of one rank.
    pub fn measured(&self, rank: usize) -> Vec<Column> {
        (self.columns)().into_iter().filter(|column| self.prepare.is_some() && column.rank == rank).collect()
    }
}

impl fmt::Debug for Block {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.name, self.version)
    }
}
