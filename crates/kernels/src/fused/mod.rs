//! The fused form: the whole convolution as one Candle operation.
//!
//! Nothing is kept for an edge. When a gradient is wanted, each receiver's moments are kept for the backward pass,
//! which recomputes the rest one atom at a time.

mod blocks;
mod fixed;
mod moments;
mod neighbourhood;
mod pass;
mod plan;
mod receiver;
mod sender;

use std::sync::{Arc, OnceLock};

use candle_core::{CpuStorage, CustomOp3, Layout, Result, Shape, Tensor, bail};

use crate::simd::Buffer;
use crate::storage::{values, with_values};
use crate::{ConvolutionShape, ConvolutionWeights, Edges, Simd};
pub(crate) use fixed::FixedShare;
use moments::{MomentPool, Moments};
use pass::{Gradients, Pass};
use plan::Plan;

/// What lasts from one call to the next.
#[derive(Clone, Debug)]
pub(crate) struct Fused {
    pub plan: Arc<Plan>,
    pool: MomentPool,
}

impl Fused {
    pub fn new(shape: ConvolutionShape, simd: Simd) -> Self {
        Self { plan: Arc::new(Plan::new(shape, simd)), pool: MomentPool::default() }
    }

    pub fn apply(
        &self,
        weights: &ConvolutionWeights,
        input: &Tensor,
        edges: &Edges,
        receivers: Vec<u32>,
        fixed: Option<&FixedShare>,
    ) -> Result<Tensor> {
        // A custom operation takes at most three tensors.
        let first_layer = first_layer(&self.plan, weights, edges)?;
        let flat = weights.flat()?;
        let pool = [input, &first_layer, &flat].into_iter().any(Tensor::track_op).then(|| self.pool.clone());
        // The fixed inputs and their weights would get no gradient.
        let fixed = fixed.filter(|fixed| pool.is_none() && fixed.fits(&self.plan, edges.atoms())).cloned();
        let operation =
            Operation { plan: self.plan.clone(), edges: edges.clone(), receivers, fixed, pool, kept: OnceLock::new() };
        input.contiguous()?.apply_op3(&first_layer, &flat, operation)
    }
}

/// The radial network's first layer with the descriptors folded in: one row of weights for each radial function,
/// then one row of biases for each kind of edge.
fn first_layer(plan: &Plan, weights: &ConvolutionWeights, edges: &Edges) -> Result<Tensor> {
    let (shape, kinds) = (&plan.shape, &edges.list().kind_descriptors);
    // A graph with no edges may have no kinds, and Candle cannot multiply an empty matrix.
    let (mut descriptors, rows) = (kinds.concat(), kinds.len().max(1));
    descriptors.resize(rows * shape.connectivity, 0.0);
    let descriptors = Tensor::from_vec(descriptors, (rows, shape.connectivity), weights.hidden_bias.device())?;
    let biases = descriptors.matmul(&weights.connectivity_weight.t()?)?.broadcast_add(&weights.hidden_bias)?;
    let layer = Tensor::cat(&[weights.hidden_weight.t()?, biases], 0)?;
    layer.pad_with_zeros(1, 0, plan.hidden - shape.radial_width)?.contiguous()
}

struct Operation {
    plan: Arc<Plan>,
    edges: Edges,
    receivers: Vec<u32>,
    fixed: Option<FixedShare>,
    /// Present if a gradient is wanted.
    pool: Option<MomentPool>,
    kept: OnceLock<Vec<Moments>>,
}

impl Drop for Operation {
    fn drop(&mut self) {
        if let (Some(pool), Some(kept)) = (&self.pool, self.kept.take()) {
            pool.give_back(kept);
        }
    }
}

impl<'a> Pass<'a> {
    fn new(Operation { plan, edges, receivers, fixed, .. }: &'a Operation, tensors: [&'a [f32]; 3]) -> Self {
        let [input, unaligned, flat] = tensors;
        let mut first_layer = Buffer::zeros(unaligned.len());
        first_layer[..unaligned.len()].copy_from_slice(unaligned);
        let (fixed, weights) = (fixed.as_ref(), plan.pack(flat));
        Self { plan, edges, receivers, input, fixed, is_backward: false, first_layer, weights }
    }

    fn forward(&self, pool: Option<&MomentPool>) -> (Vec<f32>, Vec<Moments>) {
        let mut output = vec![0.0; self.receivers.len() * self.plan.shape.output_dim()];
        let kept = receiver::forward(self, pool, &mut output);
        if self.plan.sender_scalars > 0 {
            sender::forward(self, &mut output);
        }
        (output, kept)
    }

    fn backward(&self, kept: &[Moments], upstream: &[f32]) -> Gradients {
        let mut gradients = Gradients {
            input: vec![0.0; self.input.len()],
            first_layer: vec![0.0; self.first_layer.len()],
            weights: vec![0.0; self.weights.len()],
        };
        receiver::backward(self, kept, upstream, &mut gradients);
        if self.plan.sender_scalars > 0 {
            sender::backward(self, upstream, &mut gradients);
        }
        gradients
    }
}

impl CustomOp3 for Operation {
    fn name(&self) -> &'static str {
        "convolution"
    }

    fn cpu_fwd(
        &self,
        input: &CpuStorage,
        input_layout: &Layout,
        first_layer: &CpuStorage,
        first_layer_layout: &Layout,
        flat: &CpuStorage,
        flat_layout: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        let tensors =
            [values(input, input_layout)?, values(first_layer, first_layer_layout)?, values(flat, flat_layout)?];
        let shape = (self.receivers.len(), self.plan.shape.output_dim());
        let (output, kept) = Pass::new(self, tensors).forward(self.pool.as_ref());
        self.kept.get_or_init(|| kept);
        Ok((CpuStorage::F32(output), shape.into()))
    }

    fn bwd(
        &self,
        input: &Tensor,
        first_layer: &Tensor,
        flat: &Tensor,
        _output: &Tensor,
        upstream: &Tensor,
    ) -> Result<(Option<Tensor>, Option<Tensor>, Option<Tensor>)> {
        let Some(kept) = self.kept.get() else { bail!("the convolution has had no forward pass") };
        let gradients = with_values([input, first_layer, flat, upstream], |[input, first_layer, flat, upstream]| {
            Pass { is_backward: true, ..Pass::new(self, [input, first_layer, flat]) }.backward(kept, upstream)
        })?;
        let mut flat_gradient = vec![0.0; flat.elem_count()];
        self.plan.unpack(&gradients.weights, &mut flat_gradient);
        let like = |tensor: &Tensor, mut values: Vec<f32>| {
            values.truncate(tensor.elem_count());
            Tensor::from_vec(values, tensor.shape(), tensor.device()).map(Some)
        };
        Ok((like(input, gradients.input)?, like(first_layer, gradients.first_layer)?, like(flat, flat_gradient)?))
    }
}
