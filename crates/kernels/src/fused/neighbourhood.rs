//! The harmonics and hidden values of one atom's edges, made afresh wherever they are needed.

use nmr_irreps::HARMONICS;

use super::Pass;
use crate::simd::Buffer;
use crate::simd::geometry::expand;
use crate::simd::matrix::{Rows, Target, multiply};
use crate::simd::silu::{HiddenShape, activate, activate_backward, activate_only};

#[derive(Default)]
pub(super) struct Neighbourhood {
    /// The number of edges.
    pub count: usize,
    /// The same in whole vectors, and at least one. The extra edges have no share.
    pub padded: usize,
    kinds: Vec<u16>,
    /// `[4, padded]`: x, y, z and share.
    geometry: Buffer,
    /// `[9, padded]`, times the share.
    pub harmonics: Buffer,
    /// `[radial_functions, padded]`
    basis: Buffer,
    /// A row for each edge: its hidden values, then 1.
    hidden: Buffer,
    hidden_stride: usize,
    /// `[padded, hidden]`: the derivative of SiLU.
    slopes: Buffer,
    /// `[padded, hidden]`: the caller fills it before [`Self::backward`].
    pub hidden_gradient: Buffer,
}

impl Neighbourhood {
    pub fn load(&mut self, pass: &Pass, edges: impl ExactSizeIterator<Item = usize>) {
        let (plan, functions) = (pass.plan, pass.plan.shape.radial_functions);
        self.resize(pass, edges.len());
        self.gather(pass, edges);
        let basis = &mut self.basis[..functions * self.padded];
        expand(plan.simd, &self.geometry, self.padded, plan.shape.cutoff, &mut self.harmonics, basis);

        let (weight, biases) = pass.first_layer.split_at(functions * plan.hidden);
        let (basis, hidden) = (Rows(basis, self.padded), Target::Set(&mut self.hidden, self.hidden_stride));
        let size = [self.count, functions, plan.hidden];
        multiply(plan.simd, size, basis.transposed(), Rows(weight, plan.hidden), hidden);
        let shape = HiddenShape { width: plan.hidden, stride: self.hidden_stride };
        if pass.is_backward {
            activate(plan.simd, shape, &self.kinds, biases, &mut self.hidden, &mut self.slopes);
        } else {
            activate_only(plan.simd, shape, &self.kinds, biases, &mut self.hidden);
        }
    }

    pub fn hidden(&self) -> Rows<'_> {
        Rows(&self.hidden, self.hidden_stride)
    }

    /// Takes `hidden_gradient` back to the radial network's first layer.
    pub fn backward(&mut self, pass: &Pass, first_layer_gradient: &mut [f32]) {
        let (plan, functions) = (pass.plan, pass.plan.shape.radial_functions);
        let (weight, biases) = first_layer_gradient.split_at_mut(functions * plan.hidden);
        activate_backward(plan.simd, plan.hidden, &self.kinds, &self.slopes, &mut self.hidden_gradient, biases);
        let (basis, gradient) = (Rows(&self.basis, self.padded).upright(), Rows(&self.hidden_gradient, plan.hidden));
        multiply(plan.simd, [functions, self.count, plan.hidden], basis, gradient, Target::Add(weight, plan.hidden));
    }

    fn resize(&mut self, Pass { plan, .. }: &Pass, count: usize) {
        (self.count, self.padded) = (count, plan.simd.pad(count.max(1)));
        self.hidden_stride = plan.simd.pad(plan.slot());
        self.kinds.resize(count, 0);
        self.geometry.grow(4 * self.padded);
        self.harmonics.grow(HARMONICS * self.padded);
        self.basis.grow(plan.shape.radial_functions * self.padded);
        self.slopes.grow(self.padded * plan.hidden);
        self.hidden_gradient.grow(self.padded * plan.hidden);
        if self.hidden.len() < self.padded * self.hidden_stride {
            self.hidden.grow(self.padded * self.hidden_stride);
            self.hidden.chunks_exact_mut(self.hidden_stride).for_each(|row| row[plan.hidden] = 1.0);
        }
    }

    fn gather(&mut self, pass: &Pass, edges: impl Iterator<Item = usize>) {
        let (list, padded, geometry) = (pass.edges.list(), self.padded, &mut *self.geometry);
        geometry[..4 * padded].fill(0.0);
        for (at, (edge, kind)) in edges.zip(&mut self.kinds).enumerate() {
            [geometry[at], geometry[padded + at], geometry[2 * padded + at]] = list.vectors[edge];
            geometry[3 * padded + at] = list.weights[edge];
            *kind = list.kinds[edge];
        }
    }
}
