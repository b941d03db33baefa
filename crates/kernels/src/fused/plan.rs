//! Where the fused form keeps each value, worked out once from the paths of the tensor product.
//!
//! On the receiver, each output component is the dot product of a row of *moments* with a row of packed weights. For
//! each path into that rank and each input channel, the row has a *slot*: the sums over edges of the coupled value
//! times each hidden value, and times 1 for the bias. The atom's own features end the row, for the self-interaction.
//!
//! On the sender, an atom's scalars make a *table* with one row of amplitudes for each place in a slot.

use nmr_irreps::Path;

use crate::simd::Buffer;
use crate::simd::coupling::{Couplings, Part};
use crate::{ConvolutionShape, Simd};

#[derive(Debug)]
pub(crate) struct Plan {
    pub shape: ConvolutionShape,
    pub simd: Simd,
    /// The radial width in whole vectors. The extra hidden values have zero weights.
    pub hidden: usize,
    /// The input scalars that are handled on the sender: all of them or none.
    pub sender_scalars: usize,
    /// The 5c amplitudes of an edge, in whole vectors.
    pub amplitudes: usize,
    pub ranks: [RankPlan; 3],
    pub groups: Vec<Group>,
    /// Each path, and for one on the receiver the column of its first slot.
    paths: Vec<(Path, Option<usize>)>,
}

/// The moments and weights of one output rank.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RankPlan {
    pub components: usize,
    pub inputs: usize,
    pub outputs: usize,
    pub input_offset: usize,
    pub output_offset: usize,
    /// The column of the atom's own features.
    pub own_column: usize,
    /// The length of a row of moments, in whole vectors.
    pub length: usize,
    /// Where its `[outputs, length]` packed weights start.
    pub weights: usize,
}

/// The slots of one row of moments that come from one input rank: few enough to be worked in the first-level cache.
#[derive(Debug)]
pub(crate) struct Group {
    pub rank: usize,
    pub component: usize,
    pub column: usize,
    pub couplings: Couplings,
}

impl Plan {
    pub fn new(shape: ConvolutionShape, simd: Simd) -> Self {
        let hidden = simd.pad(shape.radial_width);
        let mut columns = [0; 3];
        let mut paths = Vec::new();
        for path in shape.product().paths() {
            let column = (!shape.on_sender(path)).then_some(columns[path.output.rank]);
            if column.is_some() {
                columns[path.output.rank] += path.left.channels * (hidden + 1);
            }
            paths.push((path.clone(), column));
        }
        let sender_scalars = if paths.iter().any(|(_, column)| column.is_none()) { shape.inputs[0] } else { 0 };
        let (ranks, amplitudes) = (rank_plans(&shape, simd, columns), simd.pad(5 * shape.channels));
        let mut plan = Self { shape, simd, hidden, sender_scalars, amplitudes, ranks, groups: Vec::new(), paths };
        plan.groups = (0..9).flat_map(|pair| plan.groups_between(pair / 3, pair % 3)).collect();
        plan
    }

    pub fn slot(&self) -> usize {
        self.hidden + 1
    }

    /// The input values that are coupled on the receiver. They end an input row.
    pub fn coupled_inputs(&self) -> usize {
        self.shape.input_dim() - self.sender_scalars
    }

    pub fn table_length(&self) -> usize {
        self.slot() * self.amplitudes
    }

    /// The distance between tables: an odd number of cache lines, so that a column of them uses every cache set.
    pub fn table_stride(&self) -> usize {
        (self.table_length().div_ceil(16) | 1) * 16
    }

    /// The packed weights of the receiver come first. One table for each sender scalar follows them.
    pub fn receiver_weights(&self) -> usize {
        self.ranks[2].weights + self.ranks[2].outputs * self.ranks[2].length
    }

    pub fn packed_weights(&self) -> usize {
        self.receiver_weights() + self.sender_scalars * self.table_stride()
    }

    /// Reorders and scales the last radial layer's weight, its bias and the self-interaction, given end to end.
    pub fn pack(&self, flat: &[f32]) -> Buffer {
        let mut buffer = Buffer::zeros(self.packed_weights());
        let packed = &mut *buffer;
        self.for_each_weight(|from, to, scale| packed[to] = scale * flat[from]);
        buffer
    }

    /// The transpose of [`Self::pack`], for gradients.
    pub fn unpack(&self, packed: &[f32], flat: &mut [f32]) {
        self.for_each_weight(|from, to, scale| flat[from] = scale * packed[to]);
    }

    /// Visits each weight's flat index, packed index and scale.
    fn for_each_weight(&self, mut visit: impl FnMut(usize, usize, f32)) {
        let (width, mixing_weights) = (self.shape.radial_width, self.shape.mixing_weights());
        for (path, column) in &self.paths {
            let ([start, by_input, by_output, by_hidden], scale) = self.placement(path, *column);
            for (input, output) in pairs(path.left.channels, path.output.channels) {
                let row = path.weight_offset + input * path.output.channels + output;
                let to = start + input * by_input + output * by_output;
                for hidden in 0..width {
                    visit(row * width + hidden, to + hidden * by_hidden, scale);
                }
                visit(mixing_weights * width + row, to + self.hidden * by_hidden, scale);
            }
        }
        for (index, rank) in self.ranks.iter().enumerate() {
            let start = mixing_weights * (width + 1) + self.shape.self_interaction_offset(index);
            let scale = self.shape.self_interaction_scale(index) as f32;
            for (input, output) in pairs(rank.inputs, rank.outputs) {
                let to = rank.weights + output * rank.length + rank.own_column + input;
                visit(start + input * rank.outputs + output, to, scale);
            }
        }
    }

    /// A path's first packed index, its strides by input channel, output channel and hidden value, and its scale.
    fn placement(&self, path: &Path, column: Option<usize>) -> ([usize; 4], f32) {
        let rank = &self.ranks[path.output.rank];
        if let Some(column) = column {
            return ([rank.weights + column, self.slot(), rank.length, 1], path.scale as f32);
        }
        let amplitude: usize = self.shape.outputs()[..path.output.rank].iter().sum();
        // A scalar couples to each harmonic by the same coefficient.
        let scale = path.scale / (rank.components as f64).sqrt();
        ([self.receiver_weights() + amplitude, self.table_stride(), 1, self.amplitudes], scale as f32)
    }

    /// One group for each component of the output rank. Paths are ordered by input rank, so its slots are adjacent.
    fn groups_between(&self, input_rank: usize, rank: usize) -> Vec<Group> {
        let between = self.paths.iter().filter(|(path, _)| (path.left.rank, path.output.rank) == (input_rank, rank));
        let Some(&(_, Some(column))) = between.clone().next() else { return Vec::new() };
        let group = |component| {
            let components = between.clone().map(|(path, _)| self.parts(path, component)).collect();
            Group { rank, component, column, couplings: Couplings::new(self.shape.inputs[input_rank], components) }
        };
        (0..2 * rank + 1).map(group).collect()
    }

    fn parts(&self, path: &Path, component: usize) -> Vec<Part> {
        let coupling = path.coupling();
        let entries: Vec<_> = coupling.entries().iter().filter(|([.., output], _)| *output == component).collect();
        let part = |entries: &[&([usize; 3], f64)]| {
            let mut feature = self.shape.input_offset(path.left.rank) - self.sender_scalars;
            feature += entries[0].0[0] * path.left.channels;
            let mut part = Part { feature, harmonics: [0; 2], coefficients: [0.0; 2] };
            for (k, ([_, harmonic, _], value)) in entries.iter().enumerate() {
                (part.harmonics[k], part.coefficients[k]) = (path.right.rank.pow(2) + harmonic, *value as f32);
            }
            part
        };
        entries.chunk_by(|a, b| a.0[0] == b.0[0]).map(part).collect()
    }
}

fn rank_plans(shape: &ConvolutionShape, simd: Simd, own_columns: [usize; 3]) -> [RankPlan; 3] {
    let mut weights = 0;
    [0, 1, 2].map(|rank| {
        let plan = RankPlan {
            components: 2 * rank + 1,
            inputs: shape.inputs[rank],
            outputs: shape.outputs()[rank],
            input_offset: shape.input_offset(rank),
            output_offset: shape.output_offset(rank),
            own_column: own_columns[rank],
            length: simd.pad(own_columns[rank] + shape.inputs[rank]),
            weights,
        };
        weights += plan.outputs * plan.length;
        plan
    })
}

fn pairs(rows: usize, columns: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..rows).flat_map(move |row| (0..columns).map(move |column| (row, column)))
}
