//! The input blocks that a model was trained on, with the normalisers of their columns.

use std::array::from_fn;

use candle_core::{Result, bail};
use nmr_graph::{BLOCKS, Block, Column, Measurements, Rows, Scaling};
use nmr_units::Normaliser;
use serde::{Deserialize, Serialize};

/// A block as a checkpoint lists it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FittedBlock {
    /// The block's name.
    pub name: String,
    /// The block's version.
    pub version: u32,
    /// What it has a row for.
    pub rows: Rows,
    /// For ranks 0, 1 and 2, one for each measured column.
    pub normalisers: [Vec<Normaliser>; 3],
}

impl FittedBlock {
    /// Fits each column's normaliser to the values that `measurements` have for the block.
    pub fn new(block: &Block, measurements: &[&Measurements]) -> Self {
        let all = || measurements.iter().flat_map(|own| &own.blocks).filter(|own| own.0.name == block.name);
        let of_rank = |rank: usize| {
            let columns = block.measured(rank);
            let fit = |(place, column): (usize, &Column)| {
                let values = all().flat_map(|own| own.1[rank].iter().skip(place).step_by(columns.len())).copied();
                match column.scaling {
                    Scaling::Standardised => Normaliser::standardising(values),
                    Scaling::Scaled => Normaliser::scaling(values),
                    Scaling::ScaledWhereSet => Normaliser::scaling(values.filter(|&value| value != 0.0)),
                    Scaling::Unscaled | Scaling::Categorical => Normaliser::IDENTITY,
                }
            };
            columns.iter().enumerate().map(fit).collect()
        };
        Self { name: block.name.into(), version: block.version, rows: block.rows, normalisers: from_fn(of_rank) }
    }

    /// Checks that this program computes the block as it was trained on.
    pub(crate) fn check(&self) -> Result<()> {
        let block = find_block(&self.name, self.rows)?;
        if block.version != self.version {
            let (name, read, known) = (&self.name, self.version, block.version);
            bail!("it reads version {read} of the input block {name}, but this nmr has version {known}");
        } else if (0..3).any(|rank| block.measured(rank).len() != self.normalisers[rank].len()) {
            bail!("the input block {} has other columns than its normalisers", self.name);
        }
        Ok(())
    }
}

/// Finds a block of atoms, residues or edges by its name.
/// # Errors
/// Names the block, and those that this program has.
pub fn find_block(name: &str, rows: Rows) -> Result<&'static Block> {
    let candidates = || BLOCKS.iter().filter(|block| block.rows == rows);
    let Some(block) = candidates().find(|block| block.name == name) else {
        let (known, rows) = (Vec::from_iter(candidates().map(|block| block.name)), format!("{rows:?}").to_lowercase());
        bail!("this nmr has no input block of {rows} named {name}; it has {}", known.join(", "))
    };
    Ok(block)
}
