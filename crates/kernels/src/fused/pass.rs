//! What the forward and backward passes read and give.

use super::fixed::FixedShare;
use super::plan::Plan;
use crate::Edges;
use crate::simd::Buffer;

/// All that a forward or backward pass reads.
pub(super) struct Pass<'a> {
    pub plan: &'a Plan,
    pub edges: &'a Edges,
    pub receivers: &'a [u32],
    pub input: &'a [f32],
    pub fixed: Option<&'a FixedShare>,
    pub is_backward: bool,
    pub first_layer: Buffer,
    /// In the plan's packed order.
    pub weights: Buffer,
}

/// The gradients of a [`Pass`]'s fields of the same names.
pub(super) struct Gradients {
    pub input: Vec<f32>,
    pub first_layer: Vec<f32>,
    pub weights: Vec<f32>,
}

impl Pass<'_> {
    pub fn input_row(&self, atom: usize) -> &[f32] {
        let width = self.plan.shape.input_dim();
        &self.input[atom * width..][..width]
    }
}
