//! The part of the senders' tables that comes from inputs which never change, such as the embeddings of labels.

use std::ops::Range;
use std::sync::Arc;

use candle_core::{Result, Tensor, bail};

use super::plan::Plan;
use crate::ConvolutionWeights;
use crate::simd::Buffer;
use crate::simd::matrix::{Rows, Target, multiply};
use crate::storage::with_values;

/// What some scalar inputs add to each atom's table, for one set of weights. Clones share it.
#[derive(Clone)]
pub(crate) struct FixedShare {
    pub(super) columns: Range<usize>,
    pub(super) tables: Arc<Buffer>,
}

impl std::fmt::Debug for FixedShare {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "FixedShare({:?})", self.columns)
    }
}

impl FixedShare {
    pub fn new(plan: &Plan, weights: &ConvolutionWeights, first: usize, values: &Tensor) -> Result<Option<Self>> {
        let ((atoms, width), flat) = (values.dims2()?, weights.flat()?);
        let shape = &plan.shape;
        if flat.elem_count() != shape.mixing_weights() * (shape.radial_width + 1) + shape.self_interaction_weights() {
            bail!("the weights are of another convolution");
        } else if first + width > plan.sender_scalars {
            return Ok(None);
        }
        let stride = plan.table_stride();
        let mut tables = Buffer::zeros(atoms * stride);
        with_values([values, &flat], |[values, flat]| {
            let (packed, size) = (plan.pack(flat), [atoms, width, plan.table_length()]);
            let weights = Rows(&packed[plan.receiver_weights() + first * stride..], stride);
            multiply(plan.simd, size, Rows(values, width).upright(), weights, Target::Set(&mut tables, stride));
        })?;
        Ok(Some(Self { columns: first..first + width, tables: Arc::new(tables) }))
    }

    pub(super) fn fits(&self, plan: &Plan, atoms: usize) -> bool {
        self.columns.end <= plan.sender_scalars && self.tables.len() == atoms * plan.table_stride()
    }
}
