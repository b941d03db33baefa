//! The paths that are summed on the receiver, and the self-interaction.

use super::blocks::{BLOCK, SparseRows, drain_into, for_each_block};
use super::moments::{MomentPool, Moments};
use super::neighbourhood::Neighbourhood;
use super::plan::{Group, Plan};
use super::{Gradients, Pass};
use crate::simd::Buffer;
use crate::simd::coupling::{couple, uncouple};
use crate::simd::matrix::{Rows, Target, add, dot_rows, multiply, sum_rows};
use crate::simd::transpose::transpose;

/// The atoms whose moments meet the weights together: enough to fill a register tile, few enough to stay in cache.
const BATCH: usize = 3;

/// Writes every row of the output. Given `pool`, it returns each block's moments, for the backward pass.
pub(super) fn forward(pass: &Pass, pool: Option<&MomentPool>, output: &mut [f32]) -> Vec<Moments> {
    let (plan, width) = (pass.plan, pass.plan.shape.output_dim());
    let mut kept = Vec::new();
    for_each_block(
        pass.receivers.len(),
        || (Batch::new(plan), vec![0.0; BLOCK * width], None),
        |(batch, rows, moments), block| {
            *moments = pool.map(|pool| pool.take(plan));
            for (index, atoms) in pass.receivers[block].chunks(BATCH).enumerate() {
                let first = index * BATCH;
                let moments = moments.as_mut().map(|moments| (moments, first));
                batch.forward(pass, atoms, moments, &mut rows[first * width..]);
            }
        },
        |(_, rows, moments), block| {
            output[block.start * width..block.end * width].copy_from_slice(&rows[..block.len() * width]);
            kept.extend(moments.take());
        },
    );
    kept
}

pub(super) fn backward(pass: &Pass, kept: &[Moments], upstream: &[f32], gradients: &mut Gradients) {
    let width = pass.plan.shape.output_dim();
    for_each_block(
        pass.receivers.len(),
        || (Batch::new(pass.plan), Sums::new(pass)),
        |(batch, sums), block| {
            for (index, atoms) in pass.receivers[block.clone()].chunks(BATCH).enumerate() {
                let first = index * BATCH;
                batch.load_upstream(pass.plan, &upstream[(block.start + first) * width..]);
                batch.weights_backward(pass.plan, atoms.len(), &kept[block.start / BLOCK], first, &mut sums.weights);
                batch.moments_backward(pass, atoms, sums);
            }
        },
        |(_, sums), _| sums.drain(pass.plan, gradients),
    );
}

/// One block's gradients.
struct Sums {
    own_inputs: SparseRows,
    coupled_inputs: SparseRows,
    first_layer: Buffer,
    weights: Buffer,
}

impl Sums {
    fn new(pass: &Pass) -> Self {
        Self {
            own_inputs: SparseRows::new(pass.edges.atoms(), pass.plan.shape.input_dim()),
            coupled_inputs: SparseRows::new(pass.edges.atoms(), pass.plan.coupled_inputs()),
            first_layer: Buffer::zeros(pass.first_layer.len()),
            weights: Buffer::zeros(pass.plan.receiver_weights()),
        }
    }

    fn drain(&mut self, plan: &Plan, totals: &mut Gradients) {
        let width = plan.shape.input_dim();
        self.own_inputs.drain(|atom, row| add(&mut totals.input[atom * width..], row));
        self.coupled_inputs.drain(|atom, row| add(&mut totals.input[atom * width + plan.sender_scalars..], row));
        drain_into(&mut totals.first_layer, &mut self.first_layer);
        drain_into(&mut totals.weights[..plan.receiver_weights()], &mut self.weights);
    }
}

/// Working memory for a few receivers.
struct Batch {
    /// Moments that are not kept, or their gradients.
    moments: Moments,
    /// For each rank, `[atoms × components, outputs]`: the output or its gradient.
    outputs: [Vec<f32>; 3],
    atom: Atom,
}

impl Batch {
    fn new(plan: &Plan) -> Self {
        let outputs = plan.ranks.map(|rank| vec![0.0; BATCH * rank.components * rank.outputs]);
        Self { moments: Moments::new(plan, BATCH), outputs, atom: Atom::default() }
    }

    /// `kept` is where the moments go if they are to last, and the first atom's place there.
    fn forward(&mut self, pass: &Pass, atoms: &[u32], kept: Option<(&mut Moments, usize)>, output: &mut [f32]) {
        let (plan, (moments, first)) = (pass.plan, kept.unwrap_or((&mut self.moments, 0)));
        for (place, &atom) in (first..).zip(atoms) {
            self.atom.load(pass, atom as usize);
            for group in &plan.groups {
                self.atom.couple(plan, group);
                self.atom.sum_moments(plan, group, moments.slots(plan, place, group));
            }
            let input = pass.input_row(atom as usize);
            moments.for_each_own(plan, place, |own, columns| own.copy_from_slice(&input[columns]));
        }
        for (index, (rank, outputs)) in plan.ranks.iter().zip(&mut self.outputs).enumerate() {
            let size = [atoms.len() * rank.components, rank.length, rank.outputs];
            let weights = Rows(&pass.weights[rank.weights..], rank.length);
            dot_rows(plan.simd, size, moments.rows(plan, index, first), weights, Target::Set(outputs, rank.outputs));
            let rows = output.chunks_exact_mut(plan.shape.output_dim()).take(atoms.len());
            for (row, values) in rows.zip(outputs.chunks_exact(rank.components * rank.outputs)) {
                row[rank.output_offset..][..values.len()].copy_from_slice(values);
            }
        }
    }

    fn load_upstream(&mut self, plan: &Plan, upstream: &[f32]) {
        for (rank, outputs) in plan.ranks.iter().zip(&mut self.outputs) {
            let rows = upstream.chunks_exact(plan.shape.output_dim());
            for (row, values) in rows.zip(outputs.chunks_exact_mut(rank.components * rank.outputs)) {
                values.copy_from_slice(&row[rank.output_offset..][..values.len()]);
            }
        }
    }

    fn weights_backward(&self, plan: &Plan, atoms: usize, kept: &Moments, first: usize, gradient: &mut [f32]) {
        for (index, (rank, outputs)) in plan.ranks.iter().zip(&self.outputs).enumerate() {
            let size = [rank.outputs, atoms * rank.components, rank.length];
            let target = Target::Add(&mut gradient[rank.weights..], rank.length);
            multiply(plan.simd, size, Rows(outputs, rank.outputs).transposed(), kept.rows(plan, index, first), target);
        }
    }

    fn moments_backward(&mut self, pass: &Pass, atoms: &[u32], sums: &mut Sums) {
        let plan = pass.plan;
        for (index, (rank, outputs)) in plan.ranks.iter().zip(&self.outputs).enumerate() {
            let size = [atoms.len() * rank.components, rank.outputs, rank.length];
            let weights = Rows(&pass.weights[rank.weights..], rank.length);
            let target = Target::Set(self.moments.rank_mut(index), rank.length);
            multiply(plan.simd, size, Rows(outputs, rank.outputs).upright(), weights, target);
        }
        for (place, &atom) in atoms.iter().enumerate() {
            self.atom.load(pass, atom as usize);
            self.atom.start_backward(plan);
            for group in &plan.groups {
                self.atom.couple(plan, group);
                self.atom.group_backward(plan, group, self.moments.slots(plan, place, group));
            }
            self.atom.finish_backward(pass, atom as usize, sums);
            let gradient = sums.own_inputs.row(atom as usize);
            self.moments.for_each_own(plan, place, |own, columns| add(&mut gradient[columns], own));
        }
    }
}

/// Working memory for one receiver. Each array has one column for each edge.
#[derive(Default)]
struct Atom {
    edges: Neighbourhood,
    /// The senders' inputs.
    features: Buffer,
    /// One group's coupled values.
    coupled: Buffer,
    hidden: Buffer,
    feature_gradient: Buffer,
    coupled_gradient: Buffer,
}

impl Atom {
    fn load(&mut self, pass: &Pass, atom: usize) {
        let plan = pass.plan;
        if plan.groups.is_empty() {
            return;
        }
        self.edges.load(pass, pass.edges.incoming(atom));
        let senders = &pass.edges.list().senders[pass.edges.incoming(atom)];
        let (padded, width) = (self.edges.padded, plan.coupled_inputs());
        let input = Rows(&pass.input[plan.sender_scalars..], plan.shape.input_dim());
        let sender = |edge: usize| senders.get(edge).map_or(atom, |&sender| sender as usize);
        self.features.grow(width * padded);
        transpose(plan.simd, input, sender, [padded, width], &mut self.features, padded);
    }

    fn couple(&mut self, plan: &Plan, group: &Group) {
        let Self { edges, features, coupled, .. } = self;
        coupled.grow(group.couplings.rows() * edges.padded);
        couple(plan.simd, &group.couplings, edges.padded, &edges.harmonics, features, coupled);
    }

    fn sum_moments(&self, plan: &Plan, group: &Group, slots: &mut [f32]) {
        let (rows, padded) = (group.couplings.rows(), self.edges.padded);
        let (size, coupled) = ([rows, self.edges.count, plan.hidden], &self.coupled[..rows * padded]);
        let target = Target::Set(slots, plan.slot());
        multiply(plan.simd, size, Rows(coupled, padded).upright(), self.edges.hidden(), target);
        sum_rows(plan.simd, coupled, padded, &mut slots[plan.hidden..], plan.slot());
    }

    fn start_backward(&mut self, plan: &Plan) {
        let padded = self.edges.padded;
        self.hidden.grow(plan.slot() * padded);
        transpose(plan.simd, self.edges.hidden(), |edge| edge, [padded, plan.slot()], &mut self.hidden, padded);
        self.feature_gradient.grow(plan.coupled_inputs() * padded);
        self.feature_gradient[..plan.coupled_inputs() * padded].fill(0.0);
        self.edges.hidden_gradient[..padded * plan.hidden].fill(0.0);
    }

    fn group_backward(&mut self, plan: &Plan, group: &Group, slot_gradients: &[f32]) {
        let Self { edges, coupled, hidden, feature_gradient, coupled_gradient, .. } = self;
        let (rows, padded, slots) = (group.couplings.rows(), edges.padded, Rows(slot_gradients, plan.slot()));
        coupled_gradient.grow(rows * padded);
        let target = Target::Set(coupled_gradient, padded);
        multiply(plan.simd, [rows, plan.slot(), padded], slots.upright(), Rows(hidden, padded), target);
        uncouple(plan.simd, &group.couplings, padded, &edges.harmonics, coupled_gradient, feature_gradient);
        let target = Target::Add(&mut edges.hidden_gradient, plan.hidden);
        multiply(plan.simd, [edges.count, rows, plan.hidden], Rows(coupled, padded).transposed(), slots, target);
    }

    fn finish_backward(&mut self, pass: &Pass, atom: usize, sums: &mut Sums) {
        let (plan, width) = (pass.plan, pass.plan.coupled_inputs());
        if plan.groups.is_empty() {
            return;
        }
        self.edges.backward(pass, &mut sums.first_layer);
        // The features are spent, so their memory takes the gradient with one row for each edge.
        let gradient = Rows(&self.feature_gradient, self.edges.padded);
        transpose(plan.simd, gradient, |row| row, [width, self.edges.count], &mut self.features, width);
        let senders = &pass.edges.list().senders[pass.edges.incoming(atom)];
        for (&sender, row) in senders.iter().zip(self.features.chunks_exact(width)) {
            add(sums.coupled_inputs.row(sender as usize), row);
        }
    }
}
