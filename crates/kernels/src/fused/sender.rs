//! The paths from many scalars, which meet the radial network's last layer on the sender.
//!
//! The work is ordered by sender, so only one block's tables exist at a time, and each is read while in cache.

use std::ops::Range;

use super::blocks::{BLOCK, SparseRows, drain_into, for_each_block};
use super::neighbourhood::Neighbourhood;
use super::plan::Plan;
use super::{Gradients, Pass};
use crate::simd::Buffer;
use crate::simd::matrix::{Rows, Target, add, dot_rows, multiply};
use crate::simd::spread::{OutgoingEdges, collect, spread};
use crate::simd::transpose::transpose;

/// Adds the messages to the output.
pub(super) fn forward(pass: &Pass, output: &mut [f32]) {
    let (plan, rows) = (pass.plan, output_rows(pass));
    let channels = plan.shape.channels;
    let (scalars, padded) = (plan.simd.pad(3 * channels), plan.simd.pad(channels));
    for_each_block(
        pass.edges.atoms(),
        || (Block::new(plan, &rows), SparseRows::new(pass.receivers.len(), scalars + 8 * padded)),
        |(block, messages), atoms| block.forward(pass, atoms, messages),
        |(_, messages), _| {
            messages.drain(|row, message| {
                let output = &mut output[row * 11 * channels..];
                add(&mut output[..3 * channels], message);
                for (component, run) in message[scalars..].chunks_exact(padded).enumerate() {
                    add(&mut output[(3 + component) * channels..][..channels], run);
                }
            });
        },
    );
}

pub(super) fn backward(pass: &Pass, upstream: &[f32], gradients: &mut Gradients) {
    let (plan, rows) = (pass.plan, output_rows(pass));
    let upstream = [upstream, &vec![0.0; plan.simd.lanes()]].concat();
    for_each_block(
        pass.edges.atoms(),
        || (Block::new(plan, &rows), Sums::new(pass)),
        |(block, sums), atoms| block.backward(pass, atoms, &upstream, sums),
        |(_, sums), atoms| sums.drain(plan, atoms, gradients),
    );
}

/// Each atom's row of the output, if it has one.
fn output_rows(pass: &Pass) -> Vec<Option<u32>> {
    let mut rows = vec![None; pass.edges.atoms()];
    for (row, &atom) in pass.receivers.iter().enumerate() {
        rows[atom as usize] = Some(row as u32);
    }
    rows
}

/// One block's gradients.
struct Sums {
    scalars: Vec<f32>,
    first_layer: Buffer,
    weights: Buffer,
}

impl Sums {
    fn new(pass: &Pass) -> Self {
        Self {
            scalars: vec![0.0; BLOCK * pass.plan.sender_scalars],
            first_layer: Buffer::zeros(pass.first_layer.len()),
            weights: Buffer::zeros(pass.plan.sender_scalars * pass.plan.table_stride()),
        }
    }

    fn drain(&mut self, plan: &Plan, atoms: Range<usize>, totals: &mut Gradients) {
        for (atom, row) in atoms.zip(self.scalars.chunks_exact(plan.sender_scalars)) {
            add(&mut totals.input[atom * plan.shape.input_dim()..], row);
        }
        drain_into(&mut totals.first_layer, &mut self.first_layer);
        add(&mut totals.weights[plan.receiver_weights()..], &self.weights);
    }
}

/// Working memory for a block of senders.
struct Block<'a> {
    output_rows: &'a [Option<u32>],
    /// One `[slot, amplitudes]` table for each sender.
    tables: Buffer,
    transposed_table: Buffer,
    /// One sender's edges to atoms that have a row of the output, and those rows.
    chosen: Vec<usize>,
    receivers: Vec<u32>,
    edges: Neighbourhood,
    /// `[edges, amplitudes]`: the values or their gradient.
    amplitudes: Buffer,
}

impl<'a> Block<'a> {
    fn new(plan: &Plan, output_rows: &'a [Option<u32>]) -> Self {
        Self {
            output_rows,
            tables: Buffer::zeros(BLOCK * plan.table_stride()),
            transposed_table: Buffer::zeros(plan.amplitudes * plan.hidden),
            chosen: Vec::new(),
            receivers: Vec::new(),
            edges: Neighbourhood::default(),
            amplitudes: Buffer::default(),
        }
    }

    fn forward(&mut self, pass: &Pass, atoms: Range<usize>, messages: &mut SparseRows) {
        let plan = pass.plan;
        self.make_tables(pass, &atoms);
        for (index, atom) in atoms.enumerate() {
            self.load_edges(pass, atom);
            self.receivers.iter_mut().for_each(|row| *row = messages.place(*row as usize));
            let Self { tables, receivers, edges, amplitudes, .. } = self;
            let table = Rows(&tables[index * plan.table_stride()..], plan.amplitudes);
            let size = [edges.count, plan.slot(), plan.amplitudes];
            multiply(plan.simd, size, edges.hidden().upright(), table, Target::Set(amplitudes, plan.amplitudes));
            let amplitudes = Rows(amplitudes, plan.amplitudes);
            spread(plan.simd, outgoing(plan, edges, receivers), amplitudes, &mut messages.values);
        }
    }

    fn backward(&mut self, pass: &Pass, atoms: Range<usize>, upstream: &[f32], sums: &mut Sums) {
        let plan = pass.plan;
        self.make_tables(pass, &atoms);
        for (index, atom) in atoms.clone().enumerate() {
            self.load_edges(pass, atom);
            self.table_backward(plan, index, upstream);
            self.edges.backward(pass, &mut sums.first_layer);
        }
        let (scalars, length, stride) = (plan.sender_scalars, plan.table_length(), plan.table_stride());
        let (tables, target) = (Rows(&self.tables, stride), Target::Set(&mut sums.scalars, scalars));
        dot_rows(plan.simd, [atoms.len(), length, scalars], tables, weights(pass), target);
        let target = Target::Set(&mut sums.weights, stride);
        multiply(plan.simd, [scalars, atoms.len(), length], inputs(pass, &atoms).transposed(), tables, target);
    }

    /// Finds the gradient of the hidden values, then replaces the sender's table by its gradient.
    fn table_backward(&mut self, plan: &Plan, index: usize, upstream: &[f32]) {
        let Self { tables, transposed_table, receivers, edges, amplitudes, .. } = self;
        let (table, width) = (&mut tables[index * plan.table_stride()..], plan.amplitudes);
        collect(plan.simd, outgoing(plan, edges, receivers), upstream, amplitudes, width);
        let amplitudes = Rows(amplitudes, width);

        transpose(plan.simd, Rows(table, width), |row| row, [plan.hidden, width], transposed_table, plan.hidden);
        let size = [edges.count, 5 * plan.shape.channels, plan.hidden];
        let target = Target::Set(&mut edges.hidden_gradient, plan.hidden);
        multiply(plan.simd, size, amplitudes.upright(), Rows(transposed_table, plan.hidden), target);

        let size = [plan.slot(), edges.count, width];
        multiply(plan.simd, size, edges.hidden().transposed(), amplitudes, Target::Set(table, width));
    }

    fn make_tables(&mut self, pass: &Pass, atoms: &Range<usize>) {
        let plan = pass.plan;
        let (stride, (Rows(inputs, width), Rows(weights, _))) =
            (plan.table_stride(), (inputs(pass, atoms), weights(pass)));
        let Some(fixed) = pass.fixed else {
            let (size, target) =
                ([atoms.len(), plan.sender_scalars, plan.table_length()], Target::Set(&mut self.tables, stride));
            return multiply(plan.simd, size, Rows(inputs, width).upright(), Rows(weights, stride), target);
        };
        self.tables[..atoms.len() * stride].copy_from_slice(&fixed.tables[atoms.start * stride..atoms.end * stride]);
        for columns in [0..fixed.columns.start, fixed.columns.end..plan.sender_scalars] {
            let (inputs, weights) =
                (Rows(&inputs[columns.start..], width), Rows(&weights[columns.start * stride..], stride));
            let size = [atoms.len(), columns.len(), plan.table_length()];
            multiply(plan.simd, size, inputs.upright(), weights, Target::Add(&mut self.tables, stride));
        }
    }

    fn load_edges(&mut self, pass: &Pass, atom: usize) {
        self.chosen.clear();
        self.receivers.clear();
        for outgoing in pass.edges.outgoing(atom) {
            if let Some(row) = self.output_rows[outgoing.receiver as usize] {
                self.chosen.push(outgoing.edge as usize);
                self.receivers.push(row);
            }
        }
        self.edges.load(pass, self.chosen.iter().copied());
        self.amplitudes.grow(self.edges.count * pass.plan.amplitudes + pass.plan.simd.lanes());
    }
}

fn inputs<'a>(pass: &'a Pass, atoms: &Range<usize>) -> Rows<'a> {
    let width = pass.plan.shape.input_dim();
    Rows(&pass.input[atoms.start * width..], width)
}

fn weights<'a>(pass: &'a Pass) -> Rows<'a> {
    Rows(&pass.weights[pass.plan.receiver_weights()..], pass.plan.table_stride())
}

fn outgoing<'a>(plan: &Plan, edges: &'a Neighbourhood, receivers: &'a [u32]) -> OutgoingEdges<'a> {
    OutgoingEdges { channels: plan.shape.channels, harmonics: Rows(&edges.harmonics, edges.padded), receivers }
}
