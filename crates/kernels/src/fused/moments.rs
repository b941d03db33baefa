//! Rows of moments, and their keeping from a forward pass to its backward pass.

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::blocks::BLOCK;
use super::plan::{Group, Plan};
use crate::simd::Buffer;
use crate::simd::matrix::Rows;

/// The moments of some atoms, or their gradients: `[atoms × components, length]` for each rank.
#[derive(Default)]
pub(crate) struct Moments([Buffer; 3]);

impl Moments {
    pub(super) fn new(plan: &Plan, atoms: usize) -> Self {
        Self(plan.ranks.map(|rank| Buffer::zeros(atoms * rank.components * rank.length)))
    }

    /// One rank's rows, from those of `atom` on.
    pub(super) fn rows(&self, plan: &Plan, rank: usize, atom: usize) -> Rows<'_> {
        let length = plan.ranks[rank].length;
        Rows(&self.0[rank][atom * plan.ranks[rank].components * length..], length)
    }

    pub(super) fn rank_mut(&mut self, rank: usize) -> &mut [f32] {
        &mut self.0[rank]
    }

    pub(super) fn slots(&mut self, plan: &Plan, atom: usize, group: &Group) -> &mut [f32] {
        let rank = &plan.ranks[group.rank];
        let start = (atom * rank.components + group.component) * rank.length + group.column;
        &mut self.0[group.rank][start..][..group.couplings.rows() * plan.slot()]
    }

    /// Visits the self-interaction's part of each of an atom's rows, with the input columns that belong there.
    pub(super) fn for_each_own(&mut self, plan: &Plan, atom: usize, mut visit: impl FnMut(&mut [f32], Range<usize>)) {
        for (rank, rows) in plan.ranks.iter().zip(&mut self.0) {
            for component in 0..rank.components {
                let own = &mut rows[(atom * rank.components + component) * rank.length + rank.own_column..];
                let start = rank.input_offset + component * rank.inputs;
                visit(&mut own[..rank.inputs], start..start + rank.inputs);
            }
        }
    }
}

/// Blocks of moments that earlier training steps have finished with. Reusing them avoids the page faults of fresh
/// memory, which cost about as much as computing the moments again.
#[derive(Clone, Default)]
pub(crate) struct MomentPool(Arc<Mutex<Vec<Moments>>>);

impl MomentPool {
    pub(super) fn take(&self, plan: &Plan) -> Moments {
        let spare = self.lock().pop();
        spare.unwrap_or_else(|| Moments::new(plan, BLOCK))
    }

    pub(super) fn give_back(&self, blocks: Vec<Moments>) {
        self.lock().extend(blocks);
    }

    fn lock(&self) -> MutexGuard<'_, Vec<Moments>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl std::fmt::Debug for MomentPool {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "MomentPool({})", self.lock().len())
    }
}
